//! Loads a level's geometry and navmeshes.

use std::collections::BTreeSet;
use std::sync::Arc;

use prowl_nav::{BakeError, BakeProgress, BakeSettings, Geometry, NavMesh, NavMeshFile};

use super::{Asset, Finding, Level, Project, ProjectError, Storage};
use crate::logic::{AssetKind, AssetPath, FindingCode};
use crate::sim::Stage;

/// A navmesh that a level can run on.
pub(super) struct LoadedNavMesh {
    pub mesh: NavMesh,
    pub was_baked: bool,
    /// The problem with the saved navmesh, if there is one.
    pub problem: Option<Finding>,
    pub damage: Vec<Finding>,
}

/// A navmesh from its file.
pub struct SavedNavMesh {
    /// Any tile that is damaged in the file has been baked.
    pub mesh: NavMesh,
    /// A warning for each of those tiles.
    pub damage: Vec<Finding>,
}

/// A file that is cut short can have thousands of damaged tiles. This many are listed.
const MAX_LISTED_TILES: usize = 20;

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

    /// The navmesh saved in `file`, or why it cannot be used: it is missing or stale, or its index is damaged.
    #[doc(hidden)]
    pub fn read_navmesh(
        &self,
        file: &AssetPath,
        geometry: &Geometry,
        settings: &BakeSettings,
    ) -> Result<SavedNavMesh, Finding> {
        let bytes = self.read(file).map_err(|problem| {
            Finding::error(file, format!("{} Bake the level.", problem.message)).with_code(FindingCode::NavMeshNotBaked)
        })?;
        let not_baked = |message: String| Finding::error(file, message).with_code(FindingCode::NavMeshNotBaked);
        let opened = NavMeshFile::open(std::io::Cursor::new(&bytes[..]));
        let (mesh, errors) = opened.map_err(|error| not_baked(error.to_string()))?.read_all();
        let is_up_to_date = if errors.is_empty() {
            mesh.is_bake_of(geometry, settings)
        } else {
            mesh.is_part_of_bake(geometry, settings)
        };
        if !is_up_to_date {
            return Err(not_baked("The level has changed since this was baked. Bake it again.".to_owned()));
        }
        let Some(first) = errors.first() else { return Ok(SavedNavMesh { mesh, damage: Vec::new() }) };
        let mesh =
            mesh.rebake(geometry, settings, &BakeProgress::default()).map_err(|_| not_baked(first.to_string()))?;
        let mut messages = Vec::from_iter(errors.iter().take(MAX_LISTED_TILES).map(ToString::to_string));
        if errors.len() > MAX_LISTED_TILES {
            messages.push(format!("{} more tiles are cut short or corrupt.", errors.len() - MAX_LISTED_TILES));
        }
        Ok(SavedNavMesh { mesh, damage: messages.into_iter().map(|text| not_baked(text).into_warning()).collect() })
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
    ///
    /// The navmeshes of a streamed level have no tiles. A world loads those.
    #[doc(alias = "load_navmesh", alias = "load_geometry")]
    pub fn load_stage(&self, path: &AssetPath) -> Result<(Stage, bool), ProjectError> {
        let level = self.require_playable(path)?;
        let mut stage = Stage::new(level.load_geometry(&self.storage)?);
        if level.geometry.is_empty() {
            return Ok((stage, false));
        }
        if level.streaming.is_some() {
            let (mut stage, warnings) = self.storage.stream_stage(stage, path, level, level.bake_on_load)?;
            let baked = stage.bake_missing_graphs(&BakeProgress::default());
            let baked = baked.map_err(|error| Level::bake_error(path, None, &error))?;
            return Ok((stage.with_warnings(warnings), baked));
        }
        let mut baked = false;
        for (profile, settings) in level.bakes() {
            let loaded = self.load_navmesh(path, level, (profile, settings), stage.geometry())?;
            baked |= loaded.was_baked;
            stage = stage.with_mesh(profile, Arc::new(loaded.mesh)).with_warnings(loaded.damage);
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
        if level.streaming.is_some() {
            let may_bake = level.bake_on_load || has_added_geometry;
            let (mut stage, warnings) = self.storage.stream_stage(stage, path, level, may_bake)?;
            stage.bake_missing_graphs(progress).map_err(|error| Level::bake_error(path, None, &error))?;
            // No bake of the level would make its file fit the game's geometry.
            return Ok(if has_added_geometry { stage } else { stage.with_warnings(warnings) });
        }
        for (profile, settings) in level.bakes() {
            let geometry = stage.geometry();
            let mut before = earlier.into_iter().flat_map(|earlier| &earlier.meshes);
            let before = before.find(|(name, _)| name.as_deref() == profile).map(|(_, mesh)| mesh);
            let saved = || self.storage.read_navmesh(&Level::navmesh_path(path, profile), geometry, settings);
            let mut damage = Vec::new();
            let mesh = match before.filter(|mesh| mesh.is_bake_of(geometry, settings)) {
                Some(fresh) => fresh.clone(),
                None => Arc::new(match saved() {
                    Ok(saved) => {
                        damage = saved.damage;
                        saved.mesh
                    }
                    Err(_) if !level.bake_on_load && !has_added_geometry => {
                        self.load_navmesh(path, level, (profile, settings), geometry)?.mesh
                    }
                    Err(_) => before
                        .map_or(&NavMesh::default(), |mesh| &**mesh)
                        .rebake(geometry, settings, progress)
                        .map_err(|error| Level::bake_error(path, profile, &error))?,
                }),
            };
            stage = stage.with_mesh(profile, mesh).with_warnings(damage);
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
            Ok(SavedNavMesh { mesh, damage }) => {
                return Ok(LoadedNavMesh { mesh, was_baked: false, problem: None, damage });
            }
            Err(problem) => problem,
        };
        // The file of a streamed level may have no tiles.
        if level.bake_on_load || level.streaming.is_some() {
            let mesh = NavMesh::bake(geometry, settings).map_err(|error| Level::bake_error(path, profile, &error))?;
            return Ok(LoadedNavMesh { mesh, was_baked: true, problem: Some(problem), damage: Vec::new() });
        }
        // Release 0.1.0 read no materials, and the navmeshes that it saved must still load.
        let single_sided = level.build_geometry(&level.read_geometry_files(&self.storage)?.single_sided())?;
        let SavedNavMesh { mesh, damage } =
            self.storage.read_navmesh(&file, &single_sided, settings).map_err(|_| problem)?;
        let problem = Finding::warning(&file, "This was baked without the level's double-sided floors. Bake it again.")
            .with_code(FindingCode::NavMeshNotBaked);
        Ok(LoadedNavMesh { mesh, was_baked: false, problem: Some(problem), damage })
    }
}
