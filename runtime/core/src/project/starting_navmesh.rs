//! A level's navmesh as it is when the level starts, for pathfinding without a world.

use prowl_nav::NavMesh;

use super::{Finding, Project, ProjectError};
use crate::logic::{AssetPath, FindingCode};

impl Project {
    /// The navmesh of a profile, or the main navmesh, with the level's enabled obstacles carved out. It is baked if no
    /// up-to-date one is saved. Errors in the level's entities and logic are ignored.
    pub fn starting_navmesh(&self, path: &AssetPath, profile: Option<&str>) -> Result<NavMesh, ProjectError> {
        let level = self.require_geometry(path)?;
        let Some(bake) = level.bakes().find(|(name, _)| *name == profile) else {
            let names = Vec::from_iter(level.profiles.iter().map(|known| format!("`{}`", known.name)));
            let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            let message = format!("There is no profile `{}`. The level has {known}.", profile.unwrap_or_default());
            return Err(Finding::error(path, message).with_code(FindingCode::UnknownName).into());
        };
        if level.geometry.is_empty() {
            return Err(Finding::error(path, "The level has no geometry, and so no navmesh. Add a floor.")
                .with_code(FindingCode::MissingValue)
                .into());
        }
        let geometry = level.load_geometry(&self.storage)?;
        let mesh = self.load_navmesh(path, level, bake, &geometry)?.mesh;
        let blocking = Vec::from_iter(level.obstacles.iter().filter(|it| it.enabled).map(|it| it.volume));
        Ok(if blocking.is_empty() { mesh } else { mesh.carve(blocking) })
    }
}
