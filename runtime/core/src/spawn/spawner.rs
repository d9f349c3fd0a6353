//! When a spawner spawns, and how many.

use prowl_base::sparse::sparse_struct;
use serde::{Deserialize, Serialize};

use crate::logic::{AssetPath, EntityId};
use crate::tactics::{Stopwatch, TensionPhase};

sparse_struct! {
    /// Requires an entity with a tag to be near a spawner.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Nearby {
        /// The tag that the entity must have.
        pub tag: String = "player".to_owned() => always,
        /// The maximum distance, in meters.
        pub within: f32 = 20.0 => always,
    }
}

sparse_struct! {
    /// The component that makes an entity spawn a prefab in waves.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Spawner {
        /// The prefab to spawn.
        pub prefab: Option<AssetPath> = None,
        /// The number of entities in a wave.
        pub wave: u32 = 1,
        /// Seconds between waves.
        pub interval: f32 = 5.0,
        /// Seconds before the first wave.
        pub first_delay: f32 = 0.0,
        /// The maximum number of spawned entities alive at once, or 0 for no limit.
        pub max_alive: u32 = 5,
        /// The maximum number of entities to spawn in total, or 0 for no limit.
        pub total: u32 = 0,
        /// Entities appear within this many meters of the spawner.
        pub radius: f32 = 3.0,
        /// If set, the timer runs only while a matching entity is near.
        pub needs: Option<Nearby> = None,
        /// The team of the spawned entities. If `None`, they keep the prefab's team.
        pub team: Option<u32> = None,
        /// The name of the tension director that paces it.
        pub director: Option<String> = None,
        /// Whether it runs from the start.
        pub running: bool = true,
    }
}

impl Spawner {
    /// The most that can be spawned in one wave, or by one order.
    pub const MAX_WAVE: u32 = 10_000;

    /// How many entities the first wave is certain to spawn.
    pub(crate) fn certain_spawns(&self) -> u32 {
        let is_certain = self.running && self.needs.is_none() && self.director.is_none();
        let limits = [self.max_alive, self.total, Self::MAX_WAVE].into_iter().filter(|&limit| limit > 0);
        if is_certain { limits.fold(self.wave, u32::min) } else { 0 }
    }
}

/// A command to a spawner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SpawnerOrder {
    /// Resume spawning.
    Start,
    /// Stop spawning waves.
    Stop,
    /// Start again, with the first delay and a total of 0. Living entities still count as this spawner's.
    Restart,
    /// Spawn this many in this tick, ignoring the timer and the limits.
    SpawnNow(u32),
    /// Spawn this prefab from now on.
    SetPrefab(AssetPath),
}

/// The runtime state of a spawner.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[doc(alias = "SpawnerState")]
pub struct SpawnerRun {
    pub(crate) settings: Spawner,
    /// Set by an order. Overrides the prefab in `settings`.
    pub(crate) prefab: Option<AssetPath>,
    pub(crate) is_running: bool,
    pub(crate) is_finished: bool,
    pub(crate) has_had_wave: bool,
    pub(crate) waited: Stopwatch,
    /// Ordered for this tick.
    pub(crate) pending: u32,
    pub(crate) total: u32,
    pub(crate) living: Vec<EntityId>,
}

impl SpawnerRun {
    pub(crate) fn new(settings: Spawner) -> Self {
        Self {
            is_running: settings.running,
            settings,
            prefab: None,
            is_finished: false,
            has_had_wave: false,
            waited: Stopwatch::default(),
            pending: 0,
            total: 0,
            living: Vec::new(),
        }
    }

    /// The spawner's settings.
    pub fn settings(&self) -> &Spawner {
        &self.settings
    }

    /// The prefab that the spawner currently spawns.
    pub fn prefab(&self) -> Option<&AssetPath> {
        self.prefab.as_ref().or(self.settings.prefab.as_ref())
    }

    /// Whether the spawner is started and has not reached its total.
    pub fn is_running(&self) -> bool {
        self.is_running && !self.is_spent()
    }

    /// Whether the spawner has reached its total, and all its entities are gone.
    pub fn is_finished(&self) -> bool {
        self.is_finished
    }

    /// How many entities the spawner has spawned since it started or restarted.
    pub fn total(&self) -> u32 {
        self.total
    }

    /// The spawned entities that are still in the world, oldest first.
    pub fn living(&self) -> &[EntityId] {
        &self.living
    }

    fn is_spent(&self) -> bool {
        self.settings.total > 0 && self.total >= self.settings.total
    }

    pub(crate) fn apply_order(&mut self, order: SpawnerOrder) {
        match order {
            SpawnerOrder::Start => self.is_running = true,
            SpawnerOrder::Stop => self.is_running = false,
            SpawnerOrder::Restart => {
                self.is_running = true;
                self.has_had_wave = false;
                self.waited = Stopwatch::default();
                self.total = 0;
            }
            SpawnerOrder::SpawnNow(count) => self.pending = self.pending.saturating_add(count).min(Spawner::MAX_WAVE),
            SpawnerOrder::SetPrefab(prefab) => self.prefab = Some(prefab),
        }
    }

    /// Advances by `dt` seconds, and returns how many to spawn. At `max_alive`, a wave waits until there is room.
    pub(crate) fn due(&mut self, dt: f32, is_anyone_near: bool, phase: Option<TensionPhase>) -> u32 {
        let pace = match phase {
            _ if !(self.is_running && is_anyone_near) => 0.0,
            Some(TensionPhase::Rest) => 2.0,
            Some(TensionPhase::BuildUp) | None => 1.0,
            Some(TensionPhase::Relax) => 0.5,
            Some(TensionPhase::Peak) => 0.0,
        };
        let Spawner { wave, interval, first_delay, max_alive, total, .. } = self.settings;
        let room = |limit: u32, used: u32| if limit == 0 { u32::MAX } else { limit.saturating_sub(used) };
        let is_time = pace > 0.0 && self.waited.has_reached(if self.has_had_wave { interval } else { first_delay });
        let count =
            if is_time { wave.min(room(max_alive, self.living.len() as u32)).min(room(total, self.total)) } else { 0 };
        if count > 0 {
            self.has_had_wave = true;
            self.waited = Stopwatch::default();
        }
        self.waited.add(dt * pace);
        count + std::mem::take(&mut self.pending)
    }

    pub(crate) fn adopt(&mut self, spawn: EntityId) {
        self.total = self.total.saturating_add(1);
        self.living.push(spawn);
    }

    pub(crate) fn forget(&mut self, has_left: impl Fn(EntityId) -> bool) {
        self.living.retain(|&spawn| !has_left(spawn));
    }

    /// Whether the spawner has finished since the last call.
    pub(crate) fn has_just_finished(&mut self) -> bool {
        let is_finished = self.is_spent() && self.living.is_empty();
        let was_finished = std::mem::replace(&mut self.is_finished, is_finished);
        is_finished && !was_finished
    }
}
