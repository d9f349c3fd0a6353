//! The obstacles and switched links that make a world's navmeshes differ from the baked ones.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use prowl_nav::{BakeProgress, Geometry, NavMesh, Transform, TriangleMesh, Volume};

use super::World;
use crate::project::Level;
use crate::sim::Stage;

/// The vertices and the triangles that a script has added.
type Added = Arc<(Vec<Vec3>, Vec<[u32; 3]>)>;

#[derive(Clone)]
pub struct NavOverrides {
    pub baked: Stage,
    /// What scripts' triangles are added to.
    pub plain: Stage,
    pub(crate) added: Option<Added>,
    /// By name, each with whether it is switched on.
    pub obstacles: BTreeMap<String, (Volume, bool)>,
    /// Only those that an input has switched.
    pub links: BTreeMap<String, bool>,
    /// The cover points that were generated are of another stage, or by other settings.
    pub needs_cover: bool,
    needs_carving: bool,
    needs_switching: bool,
}

impl NavOverrides {
    pub fn new(baked: Stage, level: &Level) -> Self {
        let mut nav_overrides = Self {
            plain: baked.clone(),
            added: None,
            baked,
            obstacles: BTreeMap::new(),
            links: BTreeMap::new(),
            needs_cover: true,
            needs_carving: true,
            needs_switching: false,
        };
        nav_overrides.follow_edit(&Level::default(), level);
        nav_overrides
    }

    pub fn replace_stage(&mut self, baked: Stage, added: Option<Added>) {
        (self.baked, self.added, self.needs_carving, self.needs_cover) = (baked, added, true, true);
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
    /// Bakes the level with these triangles, in place of any that were added before.
    pub(super) fn bake_with(&mut self, added: Added) -> Result<(), Box<dyn std::error::Error>> {
        let mut geometry = Geometry::clone(self.nav_overrides.plain.geometry());
        let mesh = TriangleMesh::new(added.0.clone(), added.1.clone())?;
        geometry.add_mesh("the script's triangles", &mesh, &Transform::default());
        let (mut stage, none) = (Stage::new(geometry), NavMesh::default());
        for (profile, settings) in self.assets.level(&self.level).into_iter().flat_map(|level| level.bakes()) {
            let before = self.nav_overrides.baked.mesh(profile).unwrap_or(&none);
            stage = stage
                .with_mesh(profile, Arc::new(before.rebake(stage.geometry(), settings, &BakeProgress::default())?));
        }
        self.nav_overrides.replace_stage(stage, Some(added));
        Ok(())
    }

    /// Bakes again if these are not the triangles that are added now.
    pub(crate) fn restore_added_triangles(&mut self, added: Option<Added>) -> Result<(), Box<dyn std::error::Error>> {
        match added {
            added if added == self.nav_overrides.added => {}
            Some(added) => self.bake_with(added)?,
            None => self.nav_overrides.replace_stage(self.nav_overrides.plain.clone(), None),
        }
        if self.nav_overrides.needs_cover {
            self.generate_cover();
        }
        Ok(())
    }

    pub(crate) fn restore_obstacles_and_links(
        &mut self,
        obstacles: BTreeMap<String, (Volume, bool)>,
        links: BTreeMap<String, bool>,
    ) {
        let overrides = &mut self.nav_overrides;
        overrides.needs_carving |= overrides.obstacles != obstacles || overrides.links != links;
        overrides.obstacles = obstacles;
        overrides.links = links;
        overrides.apply_to(&mut Arc::make_mut(&mut self.view).stage);
    }

    /// Each obstacle by name, with whether it now blocks the way.
    pub fn obstacles(&self) -> impl Iterator<Item = (&str, Volume, bool)> {
        self.nav_overrides.obstacles.iter().map(|(name, &(volume, enabled))| (name.as_str(), volume, enabled))
    }
}
