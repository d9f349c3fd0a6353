//! The saved form of cover points, smart objects, spawners and tension directors.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::logic::{AssetPath, EntityId};
use crate::places::{CoverHeight, SmartObject};
use crate::sim::WorldObjectParts;
use crate::spawn::{Director, DirectorState, Spawner, SpawnerRun};
use crate::tactics::{Stopwatch, TensionDirector, TensionPhase, TensionSettings};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct SavedObjectParts {
    cover: Option<CoverHeight>,
    smart_object: Option<Arc<SmartObject>>,
    spawner: Option<SavedSpawner>,
    director: Option<SavedDirector>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct SavedSpawner {
    settings: Spawner,
    /// The prefab that an order has set, in place of the one in its settings.
    prefab: Option<AssetPath>,
    is_running: bool,
    is_finished: bool,
    has_had_wave: bool,
    seconds_waited: f64,
    pending: u32,
    total: u32,
    living: Vec<EntityId>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct SavedDirector {
    settings: Director,
    tension_settings: TensionSettings,
    level: f32,
    phase: TensionPhase,
    seconds_in_phase: f64,
    threat: f32,
}

impl From<&WorldObjectParts> for SavedObjectParts {
    fn from(WorldObjectParts { cover, object, spawner, director }: &WorldObjectParts) -> Self {
        Self {
            cover: *cover,
            smart_object: object.clone(),
            spawner: spawner.as_deref().cloned().map(SavedSpawner::from),
            director: director.as_deref().cloned().map(SavedDirector::from),
        }
    }
}

impl From<SavedObjectParts> for WorldObjectParts {
    fn from(saved: SavedObjectParts) -> Self {
        Self {
            cover: saved.cover,
            object: saved.smart_object,
            spawner: saved.spawner.map(|spawner| Arc::new(spawner.into())),
            director: saved.director.map(|director| Arc::new(director.into())),
        }
    }
}

impl From<SpawnerRun> for SavedSpawner {
    fn from(run: SpawnerRun) -> Self {
        let SpawnerRun { settings, prefab, is_running, is_finished, has_had_wave, waited, pending, total, living } =
            run;
        Self {
            settings,
            prefab,
            is_running,
            is_finished,
            has_had_wave,
            seconds_waited: waited.0,
            pending,
            total,
            living,
        }
    }
}

impl From<SavedSpawner> for SpawnerRun {
    fn from(saved: SavedSpawner) -> Self {
        let SavedSpawner {
            settings,
            prefab,
            is_running,
            is_finished,
            has_had_wave,
            seconds_waited,
            pending,
            total,
            living,
        } = saved;
        Self {
            settings,
            prefab,
            is_running,
            is_finished,
            has_had_wave,
            waited: Stopwatch(seconds_waited),
            pending,
            total,
            living,
        }
    }
}

impl From<DirectorState> for SavedDirector {
    fn from(DirectorState { settings, tension, threat }: DirectorState) -> Self {
        let TensionDirector { settings: tension_settings, level, phase, in_phase } = tension;
        Self { settings, tension_settings, level, phase, seconds_in_phase: in_phase.0, threat }
    }
}

impl From<SavedDirector> for DirectorState {
    fn from(
        SavedDirector { settings, tension_settings, level, phase, seconds_in_phase, threat }: SavedDirector,
    ) -> Self {
        let tension =
            TensionDirector { settings: tension_settings, level, phase, in_phase: Stopwatch(seconds_in_phase) };
        Self { settings, tension, threat }
    }
}
