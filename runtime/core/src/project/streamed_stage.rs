//! Opens the navmeshes of a streamed level. This reads only the index of each file, and keeps no tiles.

use std::sync::{Arc, Mutex};

use prowl_nav::{BakeError, BakeProgress, BakeSettings, Geometry, NavMesh, NavMeshFile, TileBaker};

use super::{Finding, Level, Storage, TileOrigin};
use crate::logic::{AssetPath, FindingCode};
use crate::sim::{Stage, StreamedMesh, TileFile};

/// A missing coarse graph is baked on load only for a level of up to this many tiles, which takes seconds.
const MAX_TILES_FOR_GRAPH: usize = 65_536;

/// A stage with one more streamed navmesh.
pub struct OpenedStage {
    /// Its new navmesh has no tiles.
    pub stage: Stage,
    /// Why the navmesh's file is not up to date. Its tiles are then baked.
    pub problem: Option<Finding>,
}

impl Storage {
    /// Adds a streamed navmesh to the stage of the level at `path`. It fails only if the level cannot be baked.
    #[doc(hidden)]
    pub fn stream_navmesh(
        &self,
        stage: &Stage,
        path: &AssetPath,
        level: &Level,
        (profile, settings): (Option<&str>, &BakeSettings),
    ) -> Result<OpenedStage, Finding> {
        let bake_error = |error| Level::bake_error(path, profile, &error);
        let baker = TileBaker::new(stage.geometry(), settings).map_err(bake_error)?;
        let path = Level::navmesh_path(path, profile);
        let not_baked = |message: String| Finding::error(&path, message).with_code(FindingCode::NavMeshNotBaked);
        let opened = self
            .open(&path)
            .map_err(|problem| not_baked(format!("{} Bake the level, to save its coarse graph.", problem.message)));
        let opened = opened.and_then(|reader| NavMeshFile::open(reader).map_err(|error| not_baked(error.to_string())));

        let mut streamed = StreamedMesh { profile: profile.map(str::to_owned), settings: settings.clone(), file: None };
        let (mesh, problem) = match opened {
            Ok(file) if baker.can_stream(&file.empty_mesh()) => {
                let mesh = file.empty_mesh();
                let wants_tiles = level.streaming.as_ref().is_some_and(|it| it.tiles == TileOrigin::File);
                let mut problem = None;
                if wants_tiles && file.tile_positions().len() == 0 {
                    let message = "This file has no tiles, but the level reads its tiles from it. Bake it again.";
                    problem = Some(not_baked(message.to_owned()));
                } else if wants_tiles {
                    streamed.file = Some(Arc::new(TileFile { path, file: Mutex::new(file) }));
                }
                (mesh, problem)
            }
            Ok(stale) => {
                let message = "The level has changed since this was baked, or was not streamed then. Bake it again.";
                // Most of a level stays as it was, so an old coarse graph is better than none.
                let mut mesh = baker.empty_mesh().map_err(bake_error)?;
                mesh.keep_coarse_graph_of(&stale.empty_mesh());
                (mesh, Some(not_baked(message.to_owned())))
            }
            Err(problem) => (baker.empty_mesh().map_err(bake_error)?, Some(problem)),
        };
        Ok(OpenedStage { stage: stage.with_streamed_mesh(streamed, mesh), problem })
    }

    /// Makes all the navmeshes of a stage streamed. Also returns a warning for each file that is not up to date, or
    /// fails for one unless `may_bake` is true.
    pub(super) fn stream_stage(
        &self,
        mut stage: Stage,
        path: &AssetPath,
        level: &Level,
        may_bake: bool,
    ) -> Result<(Stage, Vec<Finding>), Finding> {
        let mut warnings = Vec::new();
        for bake in level.bakes() {
            let opened = self.stream_navmesh(&stage, path, level, bake)?;
            stage = opened.stage;
            match opened.problem {
                Some(problem) if may_bake => warnings.push(problem.into_warning()),
                Some(problem) => return Err(problem),
                None => {}
            }
        }
        Ok((stage, warnings))
    }
}

impl Stage {
    /// Bakes the coarse graph of each streamed navmesh that got none from a file, unless the level is very large. Without
    /// a graph, agents have no floor beyond the loaded tiles. Returns whether it baked any.
    #[doc(hidden)]
    pub fn bake_missing_graphs(&mut self, progress: &BakeProgress) -> Result<bool, BakeError> {
        let mut has_baked = false;
        for StreamedMesh { profile, settings, .. } in self.streamed.clone() {
            let profile = profile.as_deref();
            let baker = TileBaker::new(self.geometry(), &settings)?;
            if self.mesh(profile).is_some_and(|mesh| mesh.has_coarse_graph())
                || baker.tile_count() > MAX_TILES_FOR_GRAPH
            {
                continue;
            }
            match prowl_base::pool::apart_from_steps(|| baker.coarse_mesh(progress)) {
                Ok(mesh) => *self = self.with_mesh(profile, Arc::new(mesh)),
                // The game may add the floor later.
                Err(BakeError::NothingWalkable(_)) => continue,
                Err(error) => return Err(error),
            }
            has_baked = true;
        }
        Ok(has_baked)
    }
}

impl Level {
    /// The contents of the file for one of this level's navmeshes, which was baked whole from this geometry with these
    /// settings.
    #[doc(hidden)]
    pub fn navmesh_bytes(
        &self,
        mesh: &NavMesh,
        geometry: &Geometry,
        settings: &BakeSettings,
        progress: &BakeProgress,
    ) -> Result<Vec<u8>, BakeError> {
        match &self.streaming {
            Some(streaming) => {
                mesh.to_streaming_bytes(geometry, settings, streaming.tiles == TileOrigin::File, progress)
            }
            None => Ok(mesh.to_bytes().unwrap_or_default()),
        }
    }
}
