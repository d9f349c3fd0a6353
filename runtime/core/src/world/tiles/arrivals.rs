//! The work of each step: announcing tiles, putting them into the navmeshes, and asking for more.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec3;
use prowl_nav::{NavMesh, TilePosition};

use super::TileTiming;
use super::prepared::{Exchange, PreparedMesh, apply_changes};
use super::profile_tiles::TileChange;
use super::queue::FIXED_DELAY;
use super::window::MAX_LOADED;
use crate::assets::Streaming;
use crate::places::{Claim, CoverId};
use crate::sim::TilePlace;
use crate::world::{Input, World};

/// An unloaded tile is freed within this many seconds.
const RELEASE_PERIOD: f32 = 2.0;

impl World {
    /// Sends an input for each tile that arrives in the next step, unless `is_planned` says that its arrival will come
    /// from elsewhere. A step does this itself if it has not been done.
    #[doc(hidden)]
    pub fn send_tile_arrivals(&mut self, is_planned: impl Fn(Option<&str>, TilePosition) -> bool) {
        if std::mem::replace(&mut self.tiles.are_arrivals_sent, true) {
            return;
        }
        for tiles in &self.tiles.profiles {
            tiles.queue.start_jobs(&self.tiles.threads);
            let mesh = self.view.stage.own_mesh(tiles.profile.as_deref());
            let due = if self.tiles.prepares_meshes() && !tiles.queue.has_urgent_request() {
                match tiles.prepared.as_ref().zip(mesh) {
                    Some((prepared, mesh)) if !prepared.is_worth_waiting_for(mesh, self.clock.tick) => {
                        prepared.arrivals().collect()
                    }
                    // The step that first finds a tile ready prepares the navmesh for it.
                    _ => Vec::new(),
                }
            } else {
                tiles.queue.due(self.clock.tick, self.clock.ticks_in(FIXED_DELAY), self.tiles.timing)
            };
            for position in due {
                if !is_planned(tiles.profile.as_deref(), position) {
                    let arrival = Input::TileArrived { profile: tiles.profile.clone(), position };
                    self.inputs.entry(self.clock.tick).or_default().push(arrival);
                }
            }
        }
    }

    pub(in crate::world) fn note_arrival(&mut self, profile: Option<&str>, position: TilePosition) {
        let index = self.tiles.profiles.iter().position(|tiles| tiles.profile.as_deref() == profile);
        self.tiles.arrived.extend(index.map(|index| (index, position)));
    }

    /// Puts the tiles that the step's inputs have announced into the navmeshes, and takes out some that are out of reach.
    pub(in crate::world) fn exchange_tiles(&mut self) {
        self.tiles.are_arrivals_sent = false;
        let arrived = std::mem::take(&mut self.tiles.arrived);
        for index in 0..self.tiles.profiles.len() {
            let tiles = &mut self.tiles.profiles[index];
            let own = arrived.iter().filter(|&&(profile, _)| profile == index);
            let exchanges = tiles.exchanges(own.map(|&(_, position)| position).collect());
            if exchanges.is_empty() {
                continue;
            }
            for exchange in &exchanges {
                tiles.note_exchange(exchange, self.clock.tick);
            }
            let profile = tiles.profile.clone();
            let width = tiles.tile_width();
            let prepared = tiles.prepared.take().zip(self.view.stage.own_mesh(profile.as_deref()));
            let prepared = prepared.and_then(|(prepared, mesh)| prepared.result_for(mesh, &exchanges));
            let changes = Vec::from_iter(exchanges.iter().map(Exchange::change));
            self.change_mesh(profile.as_deref(), &changes, prepared);
            if profile.is_none() {
                self.change_cover(changes, width);
            }
        }
        self.report_tile_problems();
    }

    /// `prepared` is the navmesh with these changes, if that has been made already.
    pub(super) fn change_mesh(&mut self, profile: Option<&str>, tiles: &[TileChange], prepared: Option<Arc<NavMesh>>) {
        let Some(mesh) = Arc::make_mut(&mut self.view).stage.own_mesh_mut(profile) else { return };
        let mut problems =
            Vec::from_iter(tiles.iter().filter_map(|tile| Some(tile.made.problem.as_ref()?.to_string())));
        match prepared {
            Some(prepared) => *mesh = prepared,
            None => problems.append(&mut apply_changes(Arc::make_mut(mesh), tiles)),
        }
        for message in problems {
            self.tiles.note_problem(message);
        }
    }

    fn prepare_meshes(&mut self) {
        let prepares_meshes = self.tiles.prepares_meshes();
        for tiles in &mut self.tiles.profiles {
            let is_wanted = prepares_meshes && !tiles.queue.has_urgent_request();
            let Some(mesh) = self.view.stage.own_mesh(tiles.profile.as_deref()) else { continue };
            if is_wanted && tiles.prepared.as_ref().is_some_and(|prepared| prepared.is_for(mesh, tiles)) {
                continue;
            }
            let since = tiles.prepared.take().map_or(self.clock.tick, |outdated| outdated.since);
            if is_wanted {
                let ready = tiles.queue.due(self.clock.tick, 0, TileTiming::WhenReady);
                let exchanges = tiles.exchanges(ready.into_iter().collect());
                if !exchanges.is_empty() {
                    tiles.prepared = Some(PreparedMesh::start(mesh, exchanges, since, &self.tiles.threads));
                }
            }
        }
    }

    fn change_cover(&mut self, tiles: Vec<TileChange>, width: f32) {
        let cover = &mut Arc::make_mut(&mut self.view).claim_table.generated_cover;
        let mut changed = BTreeSet::new();
        for TileChange { position, made } in tiles {
            changed.extend(cover.set_tile(TilePlace { position, width }, made.cover));
        }
        if !changed.is_empty() {
            self.revoke(|claim| matches!(claim, Claim::Cover(CoverId::Generated(id)) if changed.contains(&id)));
        }
    }

    pub(super) fn source_positions(&self) -> Vec<Vec3> {
        self.tiles
            .sources
            .ids(&self.view.directory.players)
            .filter_map(|id| Some(self.entity(id)?.feet().position))
            .collect()
    }

    pub(super) fn streaming_settings(&self) -> Streaming {
        self.assets.level(&self.level).and_then(|level| level.streaming.clone()).unwrap_or_default()
    }

    /// Asks for the tiles that the streaming sources have come near, and starts the background work.
    pub(in crate::world) fn request_tiles(&mut self) {
        if self.tiles.profiles.is_empty() {
            return;
        }
        let positions = if self.stage().is_streamed() { self.source_positions() } else { Vec::new() };
        let settings = self.streaming_settings();
        let mut has_room = true;
        for tiles in &mut self.tiles.profiles {
            if let Some(mesh) = self.view.stage.mesh(tiles.profile.as_deref()) {
                has_room &= tiles.move_window(&centers_of(&positions, mesh), &settings, self.clock.tick);
            }
            tiles.queue.start_jobs(&self.tiles.threads);
        }
        if !has_room {
            self.tiles.note_problem(format!(
                "Some tiles were not loaded, because a streamed navmesh holds at most {MAX_LOADED} tiles. Use a smaller \
                 streaming radius, fewer streaming sources or larger tiles."
            ));
        }
        self.prepare_meshes();
        self.release_old_meshes();
        if !self.tiles.edits.replaced.is_empty() {
            let requests = self.tiles.profiles.iter().flat_map(|tiles| tiles.queue.requests());
            let versions = requests.flat_map(|request| request.present.into_iter().chain([request.version])).collect();
            self.tiles.edits.keep_only_for(&versions);
        }
    }

    /// An agent that stands still keeps the navmesh that it last walked on, with all its tiles. Each tick gives a few
    /// agents the present one.
    fn release_old_meshes(&mut self) {
        let period = self.clock.ticks_in(RELEASE_PERIOD).max(1);
        for slot in (self.clock.tick % period..self.store.slot_count() as u64).step_by(period as usize) {
            let id = self.store.in_slot(slot as u32).map(|data| data.body.id);
            if let Some(data) = id.and_then(|id| self.store.get_quietly(id)) {
                data.body.measure_paths_on(&self.view.stage);
            }
        }
    }
}

/// The tiles that these points are in, sorted.
pub(super) fn centers_of(points: &[Vec3], mesh: &NavMesh) -> Vec<TilePosition> {
    let mut centers = Vec::from_iter(points.iter().map(|&point| mesh.tile_position(point)));
    centers.sort_unstable();
    centers.dedup();
    centers
}
