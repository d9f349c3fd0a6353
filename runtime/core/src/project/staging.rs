//! Loads a level's geometry and navmeshes.

use std::collections::BTreeSet;
use std::sync::Arc;

use prowl_nav::{BakeError, BakeProgress, BakeSettings, Geometry, NavMesh};

use super::{Asset, Finding, Level, Project, ProjectError, Storage};
use crate::logic::{AssetKind, AssetPath, FindingCode};
use crate::sim::Stage;

/// A navmesh that a level can run on.
pub(super) struct LoadedNavMesh {
    pub mesh: NavMesh,
    pub was_baked: bool,
    /// The problem with the saved navmesh, if there is one.
    pub problem: Option<Finding>,
}

impl Storage {
    /// The files, other than text assets, that the project's levels read: meshes, heightmaps, and navmeshes that may
    /// have been saved. A game that keeps a project in memory must fetch these too. A level that cannot be read adds no
    /// files.
    pub fn stage_files(&self) -> BTreeSet<AssetPath> {
        let mut files = BTreeSet::new();
        for path in self.list().into_iter().flatten().filter(|path| path.kind() == Some(AssetKind::Level)) {
            if let Ok(Asset::Level(level)) = self.read_text(&path).and_then(|text| Asset::parse(&path, &text)) {
                files.extend(level.linked_files().cloned());
                files.extend(level.bakes().map(|(profile, _)| Level::navmesh_path(&path, profile)));
            }
        }
        files
    }

    /// The navmesh saved in `file`, or why it cannot be used: it is missing, damaged or stale.
    #[doc(hidden)]
    pub fn read_navmesh(
        &self,
        file: &AssetPath,
        geometry: &Geometry,
        settings: &BakeSettings,
    ) -> Result<NavMesh, Finding> {
        let bytes = self.read(file).map_err(|problem| {
            Finding::error(file, format!("{} Bake the level.", problem.message)).with_code(FindingCode::NavMeshNotBaked)
        })?;
        let mesh = NavMesh::from_bytes(&bytes)
            .map_err(|error| Finding::error(file, error).with_code(FindingCode::NavMeshNotBaked))?;
        if !mesh.is_bake_of(geometry, settings) {
            return Err(Finding::error(file, "The level has changed since this was baked. Bake it again.")
                .with_code(FindingCode::NavMeshNotBaked));
        }
        Ok(mesh)
    }
}

impl Level {
    /// The finding for a failed bake. It names the file and the profile.
    pub fn bake_error(path: &AssetPath, profile: Option<&str>, error: &BakeError) -> Finding {
        Finding::error(path, profile.map_or(error.to_string(), |name| format!("Profile `{name}`: {error}")))
            .with_code(FindingCode::BakeFailed)
    }
}

impl Project {
    /// Loads a level's geometry and navmeshes. A saved navmesh is used if it is up to date, and is otherwise baked
    /// again. A level with no geometry has no navmesh. The second value says whether anything was baked.
    #[doc(alias = "load_navmesh", alias = "load_geometry")]
    pub fn load_stage(&self, path: &AssetPath) -> Result<(Stage, bool), ProjectError> {
        let level = self.require_playable(path)?;
        let mut stage = Stage::new(level.load_geometry(&self.storage)?);
        if level.geometry.is_empty() {
            return Ok((stage, false));
        }
        let mut baked = false;
        for (profile, settings) in level.bakes() {
            let loaded = self.load_navmesh(path, level, (profile, settings), stage.geometry())?;
            baked |= loaded.was_baked;
            stage = stage.with_mesh(profile, Arc::new(loaded.mesh));
        }
        Ok((stage, baked))
    }

    /// Like [`load_stage`](Self::load_stage), but `add` can add the game's own geometry. The bake uses the level's
    /// settings and profiles.
    ///
    /// Only the tiles that differ from those of `earlier` are baked. If nothing differs, the result equals `earlier`.
    /// If `add` adds nothing, saved navmeshes are used as in `load_stage`.
    pub fn load_stage_with(
        &self,
        path: &AssetPath,
        add: impl FnOnce(&mut Geometry),
        earlier: Option<&Stage>,
        progress: &BakeProgress,
    ) -> Result<Stage, ProjectError> {
        let level = self.require_playable(path)?;
        let mut geometry = level.load_geometry(&self.storage)?;
        let own_triangles = geometry.triangles().len();
        add(&mut geometry);
        let has_added_geometry = geometry.triangles().len() > own_triangles;
        let mut stage = Stage::new(geometry);
        if level.geometry.is_empty() && !has_added_geometry {
            return Ok(stage);
        }
        for (profile, settings) in level.bakes() {
            let geometry = stage.geometry();
            let mut before = earlier.into_iter().flat_map(|earlier| &earlier.meshes);
            let before = before.find(|(name, _)| name.as_deref() == profile).map(|(_, mesh)| mesh);
            let saved = || self.storage.read_navmesh(&Level::navmesh_path(path, profile), geometry, settings);
            let mesh = match before.filter(|mesh| mesh.is_bake_of(geometry, settings)) {
                Some(fresh) => fresh.clone(),
                None => Arc::new(match saved() {
                    Ok(saved) => saved,
                    Err(_) if !level.bake_on_load && !has_added_geometry => {
                        self.load_navmesh(path, level, (profile, settings), geometry)?.mesh
                    }
                    Err(_) => before
                        .map_or(&NavMesh::default(), |mesh| &**mesh)
                        .rebake(geometry, settings, progress)
                        .map_err(|error| Level::bake_error(path, profile, &error))?,
                }),
            };
            stage = stage.with_mesh(profile, mesh);
        }
        Ok(stage)
    }

    /// One of a level's navmeshes: the saved one if it is up to date, or else a new bake.
    pub(super) fn load_navmesh(
        &self,
        path: &AssetPath,
        level: &Level,
        (profile, settings): (Option<&str>, &BakeSettings),
        geometry: &Geometry,
    ) -> Result<LoadedNavMesh, Finding> {
        let file = Level::navmesh_path(path, profile);
        let problem = match self.storage.read_navmesh(&file, geometry, settings) {
            Ok(mesh) => return Ok(LoadedNavMesh { mesh, was_baked: false, problem: None }),
            Err(problem) => problem,
        };
        if level.bake_on_load {
            let mesh = NavMesh::bake(geometry, settings).map_err(|error| Level::bake_error(path, profile, &error))?;
            return Ok(LoadedNavMesh { mesh, was_baked: true, problem: Some(problem) });
        }
        // Release 0.1.0 read no materials, and the navmeshes that it saved must still load.
        let single_sided = level.build_geometry(&level.read_geometry_files(&self.storage)?.single_sided())?;
        let mesh = self.storage.read_navmesh(&file, &single_sided, settings).map_err(|_| problem)?;
        let problem = Finding::warning(&file, "This was baked without the level's double-sided floors. Bake it again.")
            .with_code(FindingCode::NavMeshNotBaked);
        Ok(LoadedNavMesh { mesh, was_baked: false, problem: Some(problem) })
    }
}
