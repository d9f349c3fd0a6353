//! Which tiles a world's navmeshes have, and when: streaming, and geometry that changes at run time.
//!
//! The world asks for a tile, a background thread makes it, and an `Input::TileArrived` puts it into the navmesh. A tile
//! depends only on its position and on the geometry, so inputs and saved games name tiles and never hold them.

mod arrivals;
mod edits;
mod geometry;
mod job;
mod loading;
mod prepared;
mod profile_tiles;
mod queue;
mod saved;
mod sources;
mod threads;
mod window;

use std::collections::BTreeSet;

use glam::Vec3;
use prowl_nav::TilePosition;

use edits::Edits;
use profile_tiles::ProfileTiles;
pub(crate) use saved::{FindGeometry, SavedTiles};
use sources::Sources;
pub use threads::{BackgroundJob, Threads};

use super::apply::Sender;
use super::{EntityRef, World};
use crate::sim::{AddedGeometry, Warning, WarningCode};

/// When a tile that is read or baked in the background enters the navmesh. A recording replays exactly either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TileTiming {
    /// In a step that finds the tile ready. No step waits, but tiles can arrive at other ticks in another run.
    #[default]
    WhenReady,
    /// At a tick that depends only on the world's state, so the same inputs always give the same run. If a tile is not
    /// ready by then, the step waits for it.
    Fixed,
}

#[derive(Clone, Default)]
pub(crate) struct Tiles {
    pub sources: Sources,
    edits: Edits,
    /// Empty while the level is not streamed and its geometry has not changed.
    profiles: Vec<ProfileTiles>,

    pub threads: Threads,
    timing: TileTiming,
    /// Whether the next step's arrivals are among its inputs already.
    pub are_arrivals_sent: bool,
    /// What this step's inputs have announced: the index of a profile, and a tile.
    arrived: Vec<(usize, TilePosition)>,
    /// The problems with tiles that the next step reports, and all that have been found. They are not part of the state.
    unreported: Vec<String>,
    known_problems: BTreeSet<String>,
}

impl Tiles {
    /// With fixed timing, a step may follow the last at once, so there is no time to prepare a navmesh for it.
    fn prepares_meshes(&self) -> bool {
        self.timing == TileTiming::WhenReady && self.threads.has_background()
    }

    fn note_problem(&mut self, message: String) {
        if self.known_problems.insert(message.clone()) {
            self.unreported.push(message);
        }
    }

    /// As in a stage, a profile that the level does not have is the main one.
    fn of_profile(&self, profile: Option<&str>) -> Option<&ProfileTiles> {
        self.profiles.iter().find(|tiles| tiles.profile.as_deref() == profile).or(self.profiles.first())
    }
}

impl World {
    /// Sets the threads that run the steps, and those that read and bake tiles.
    pub fn set_threads(&mut self, threads: Threads) {
        self.tiles.threads = threads;
    }

    /// Sets when tiles that are read or baked in the background arrive. Tests and lockstep multiplayer games, whose
    /// runs must be equal, need [`TileTiming::Fixed`].
    pub fn set_tile_timing(&mut self, timing: TileTiming) {
        self.tiles.timing = timing;
    }

    /// The tiles of a profile's navmesh that are on their way, in the order in which they will arrive.
    pub fn pending_tiles(&self, profile: Option<&str>) -> impl Iterator<Item = TilePosition> + use<'_> {
        self.tiles.of_profile(profile).into_iter().flat_map(|tiles| tiles.queue.requests().map(|it| it.position))
    }

    /// Whether the tile at a point is loaded in a profile's navmesh. In a level that is not streamed, every tile is.
    pub fn is_loaded_at(&self, point: Vec3, profile: Option<&str>) -> bool {
        let Some((tiles, mesh)) = self.tiles.of_profile(profile).zip(self.stage().mesh(profile)) else { return true };
        tiles.is_loaded(mesh.tile_position(point))
    }

    /// The geometry that inputs have added, with any that tiles on their way still need.
    pub(crate) fn added_geometry(&self) -> impl Iterator<Item = &AddedGeometry> {
        self.tiles.edits.all().filter_map(|edit| edit.geometry.as_ref())
    }

    fn report_tile_problems(&mut self) {
        for message in std::mem::take(&mut self.tiles.unreported) {
            self.warn(Sender::Game, None, Warning::new(WarningCode::TileProblem, message));
        }
    }
}

impl EntityRef<'_> {
    /// Whether a streamed level loads the tiles around it. A player is a streaming source too.
    pub fn is_streaming_source(self) -> bool {
        self.world.tiles.sources.contains(self.id(), &self.world.view.directory.players)
    }
}
