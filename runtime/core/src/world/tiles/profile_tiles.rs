//! The tiles of one profile's navmesh, as far as they differ from those of the stage.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use prowl_nav::{Geometry, TilePosition};

use super::edits::{Edit, LEVEL, Version};
use super::job::Job;
use super::prepared::{Exchange, PreparedMesh};
use super::queue::{Queue, Request, Urgency};
use super::window::{MAX_LOADED, Window};
use crate::assets::Streaming;
use crate::sim::{MadeTile, TileMaker, square_around};

/// The most tiles that the geometry of one name can touch.
pub(super) const MAX_EDITED: usize = 65_536;

/// The coarse graph does not know of edits, so their tiles stay loaded, unless there are more than this.
const MAX_PINNED: usize = 4096;

/// A loaded tile that is not in the queue is as a bake of the present geometry would make it.
#[derive(Clone)]
pub(super) struct ProfileTiles {
    pub profile: Option<String>,
    pub level_maker: Arc<TileMaker>,
    /// For the present geometry, and that geometry's version.
    pub edited_maker: Arc<TileMaker>,
    pub version: Version,
    /// A tile that no edit touches is the level's own, and is not listed.
    pub edited: BTreeMap<TilePosition, TouchingEdits>,
    /// `None` if the level is not streamed. Every tile is loaded then.
    pub window: Option<Window>,
    pub queue: Queue,
    /// It is not part of the state.
    pub prepared: Option<Arc<PreparedMesh>>,
}

/// Unlike a version, this can be compared with that of another run.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct TouchingEdits {
    count: u32,
    hash: u64,
}

pub(super) struct HeldTile {
    pub version: Version,
    /// `None` for a tile that waits for a newer one.
    pub edits: Option<TouchingEdits>,
}

/// A tile that comes, changes or goes.
pub(super) struct TileChange {
    pub position: TilePosition,
    pub made: MadeTile,
}

fn is_pinned(edited: &BTreeMap<TilePosition, TouchingEdits>, position: TilePosition) -> bool {
    edited.len() <= MAX_PINNED && edited.contains_key(&position)
}

impl ProfileTiles {
    /// With no edits, and nothing on its way.
    pub fn new(profile: Option<&str>, level_maker: TileMaker) -> Self {
        let level_maker = Arc::new(level_maker);
        Self {
            profile: profile.map(str::to_owned),
            edited_maker: level_maker.clone(),
            level_maker,
            version: LEVEL,
            edited: BTreeMap::new(),
            window: None,
            queue: Queue::default(),
            prepared: None,
        }
    }

    pub fn tile_width(&self) -> f32 {
        self.level_maker.baker().tile_width()
    }

    pub fn is_loaded(&self, position: TilePosition) -> bool {
        self.window.as_ref().is_none_or(|window| window.loaded.contains(&position))
    }

    /// The version that a tile has once it is up to date.
    pub fn version_of(&self, position: TilePosition) -> Version {
        if self.edited.contains_key(&position) { self.version } else { LEVEL }
    }

    /// The tiles whose polygons, links or cover the pieces with a name can change. `None` if there are too many.
    pub fn touched_by(&self, geometry: &Geometry, name: &str) -> Option<BTreeSet<TilePosition>> {
        let mut under = BTreeSet::new();
        for bounds in geometry.part_bounds(name) {
            under.extend(self.level_maker.baker().tiles_affected_by(bounds).take(MAX_EDITED + 1));
            if under.len() > MAX_EDITED {
                return None;
            }
        }
        // The baker has added the rings of tiles whose links can change.
        let rings = (self.level_maker.cover_rings() - self.level_maker.baker().link_rings()).max(0);
        Some(under.into_iter().flat_map(|position| square_around(position, rings)).collect())
    }

    /// The tiles that an edit keeps from being the level's own. `geometry` has the edit.
    pub fn touched_by_edit(&self, geometry: &Geometry, name: &str) -> Option<BTreeSet<TilePosition>> {
        let mut touched = self.touched_by(self.level_maker.baker().geometry(), name)?;
        touched.append(&mut self.touched_by(geometry, name)?);
        Some(touched)
    }

    pub fn count_edit(&mut self, edit: &Edit, touched: &BTreeSet<TilePosition>) {
        for &position in touched {
            let edits = self.edited.entry(position).or_default();
            edits.count += 1;
            edits.hash ^= edit.hash();
        }
    }

    pub fn uncount_edit(&mut self, edit: &Edit, touched: &BTreeSet<TilePosition>) {
        for position in touched {
            match self.edited.get_mut(position) {
                Some(edits) if edits.count > 1 => {
                    edits.count -= 1;
                    edits.hash ^= edit.hash();
                }
                _ => _ = self.edited.remove(position),
            }
        }
    }

    fn request(&mut self, position: TilePosition, present: Option<Version>, urgency: Urgency, tick: u64) {
        let version = self.version_of(position);
        let maker = if version == LEVEL { &self.level_maker } else { &self.edited_maker };
        let request = Request { position, urgency, tick, version, present, is_outdated: false };
        self.queue.push(request, Job::new(maker.clone(), position));
    }

    /// Asks again for a tile whose geometry has changed. It was of version `before`, unless it is in the queue.
    pub fn refresh(&mut self, position: TilePosition, before: Version, urgency: Urgency, tick: u64) {
        let is_loaded = self.is_loaded(position);
        let held = self.window.as_ref().map_or(0, |window| window.loaded.len()) + self.queue.requests().len();
        let must_load = is_pinned(&self.edited, position) && held < MAX_LOADED;
        match self.queue.get_mut(position) {
            // To start again each time would keep a tile from ever arriving under geometry that moves all the time.
            Some(request) if request.tick < tick && urgency != Urgency::NextTick => request.is_outdated = true,
            Some(&mut request) => self.request(position, request.present, urgency.min(request.urgency), tick),
            None if is_loaded => self.request(position, Some(before), urgency, tick),
            None if must_load => self.request(position, None, Urgency::Streaming, tick),
            None => {}
        }
    }

    /// For a new window, whose tiles are all made at once.
    pub fn add_pinned_to_window(&mut self) {
        let Some(window) = &mut self.window else { return };
        let pinned = self.edited.keys().filter(|&&position| is_pinned(&self.edited, position));
        let room = MAX_LOADED.saturating_sub(window.loaded.len());
        for &position in pinned.take(room) {
            window.load(position);
        }
    }

    /// Follows the streaming sources. Returns false if some tiles were left out, because too many are loaded.
    pub fn move_window(&mut self, centers: &[TilePosition], settings: &Streaming, tick: u64) -> bool {
        let tile_width = self.tile_width();
        let Some(window) = &mut self.window else { return true };
        let shift = window.move_to(centers, settings, tile_width);
        if shift.has_shrunk {
            let loading = self.queue.requests().filter(|request| request.present.is_none());
            let is_needless = |&position: &TilePosition| !window.keeps(position) && !is_pinned(&self.edited, position);
            for position in Vec::from_iter(loading.map(|it| it.position).filter(is_needless)) {
                self.queue.remove(position);
            }
        }
        let room = MAX_LOADED.saturating_sub(window.loaded.len());
        for position in shift.wanted {
            if self.queue.requests().len() >= room {
                return false;
            }
            if !self.queue.contains(position) {
                self.request(position, None, Urgency::Streaming, tick);
            }
        }
        true
    }

    /// What a step does in which these tiles are announced: those that were asked for arrive, and some others go.
    pub fn exchanges(&self, announced: BTreeSet<TilePosition>) -> Vec<Exchange> {
        let arrival = |position| Some(Exchange { position, job: Some(self.queue.job_of(position)?) });
        let mut exchanges = Vec::from_iter(announced.into_iter().filter_map(arrival));
        let stays = |position: TilePosition| is_pinned(&self.edited, position);
        let unloaded =
            self.window.as_ref().map_or(Vec::new(), |window| window.next_to_unload(!exchanges.is_empty(), stays));
        exchanges.extend(unloaded.into_iter().map(|position| Exchange { position, job: None }));
        exchanges
    }

    pub fn note_exchange(&mut self, exchange: &Exchange, tick: u64) {
        let position = exchange.position;
        let request = self.queue.remove(position);
        match &mut self.window {
            Some(window) if exchange.job.is_none() => return window.unload(position),
            Some(window) => window.load(position),
            None => {}
        }
        if let Some(request) = request.filter(|request| request.is_outdated) {
            self.request(position, Some(request.version), Urgency::Edit, tick);
        }
    }

    /// Each tile that the navmesh has in place of the stage's.
    pub fn held(&self) -> BTreeMap<TilePosition, HeldTile> {
        let up_to_date = |&position: &TilePosition| {
            let edits = self.edited.get(&position).copied().unwrap_or_default();
            (position, HeldTile { version: self.version_of(position), edits: Some(edits) })
        };
        let mut held: BTreeMap<_, _> = match &self.window {
            Some(window) => window.loaded.iter().map(up_to_date).collect(),
            None => self.edited.keys().map(up_to_date).collect(),
        };
        for request in self.queue.requests() {
            held.extend(request.present.map(|version| (request.position, HeldTile { version, edits: None })));
        }
        held
    }
}
