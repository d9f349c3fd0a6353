//! The obstacles and switched links that make a world's navmeshes differ from the baked ones.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use super::World;
use crate::nav::{Geometry, Volume};
use crate::project::Level;
use crate::sim::Stage;

#[derive(Serialize)]
pub(super) struct Terrain {
    #[serde(skip)]
    pub baked: Stage,
    /// The geometry that scripts' triangles are added to.
    #[serde(skip)]
    pub plain: Arc<Geometry>,
    /// By name, each with whether it is switched on.
    pub obstacles: BTreeMap<String, (Volume, bool)>,
    /// Only those that an input has switched.
    pub links: BTreeMap<String, bool>,
    /// The cover points that were generated are of another stage, or by other settings.
    #[serde(skip)]
    pub needs_cover: bool,
    #[serde(skip)]
    needs_carving: bool,
    #[serde(skip)]
    needs_switching: bool,
}

impl Terrain {
    pub fn new(baked: Stage, level: &Level) -> Self {
        let mut terrain = Self {
            plain: baked.geometry().clone(),
            baked,
            obstacles: BTreeMap::new(),
            links: BTreeMap::new(),
            needs_cover: true,
            needs_carving: true,
            needs_switching: false,
        };
        terrain.follow_edit(&Level::default(), level);
        terrain
    }

    pub fn replace_stage(&mut self, baked: Stage) {
        (self.baked, self.needs_carving, self.needs_cover) = (baked, true, true);
    }

    pub fn set_obstacle(&mut self, name: &str, obstacle: Option<(Volume, bool)>) {
        let before = match obstacle {
            Some(obstacle) => self.obstacles.insert(name.to_owned(), obstacle),
            None => self.obstacles.remove(name),
        };
        self.needs_carving |= before != obstacle;
    }

    pub fn switch_link(&mut self, name: String, enabled: bool) {
        self.needs_switching |= self.links.insert(name, enabled) != Some(enabled);
    }

    /// Takes on what an edit did to a level's obstacles. The others stay as the game has left them.
    pub fn follow_edit(&mut self, before: &Level, after: &Level) {
        self.needs_cover |= before.cover != after.cover;
        for gone in before.obstacles.iter().filter(|obstacle| !after.obstacles.contains(obstacle)) {
            self.set_obstacle(&gone.name, None);
        }
        for new in after.obstacles.iter().filter(|obstacle| !before.obstacles.contains(obstacle)) {
            self.set_obstacle(&new.name, Some((new.volume, new.enabled)));
        }
    }

    /// Brings the stage that agents walk up to date, once for however many changes.
    pub fn apply_to(&mut self, stage: &mut Stage) {
        if std::mem::take(&mut self.needs_carving) {
            (*stage, self.needs_switching) = (self.baked.clone(), true);
            let blocking = self.obstacles.values().filter_map(|&(volume, enabled)| enabled.then_some(volume));
            if blocking.clone().next().is_some() {
                stage.meshes.iter_mut().for_each(|(_, mesh)| *mesh = Arc::new(mesh.carve(blocking.clone())));
            }
        }
        if std::mem::take(&mut self.needs_switching) {
            for (_, mesh) in &mut stage.meshes {
                self.links.iter().for_each(|(name, &enabled)| _ = Arc::make_mut(mesh).set_link_enabled(name, enabled));
            }
        }
    }
}

impl World {
    /// Each obstacle by name, with whether it now blocks the way.
    pub fn obstacles(&self) -> impl Iterator<Item = (&str, Volume, bool)> {
        self.terrain.obstacles.iter().map(|(name, &(volume, enabled))| (name.as_str(), volume, enabled))
    }
}
