//! A recording as a series of chunks, for files and for the debug link.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use prowl_core::logic::{AssetKind, AssetPath, EntityId, GameCode, Kinds, Registry};
use prowl_core::project::{Asset, Assets, Project, Storage};
use prowl_core::save::Snapshot;
use prowl_core::sim::{AddedGeometry, Journal, Sim, Stage};
use prowl_core::world::{Seed, World};
use serde::{Deserialize, Serialize};

use super::notes::{Note, TimelineEvent};
use super::recording::{Segment, TickInputs};
use super::{Bookmark, Recording, RecordingError};

/// One part of a recording. Every later release reads these, so a field keeps its name, and a new one needs a default.
#[derive(Serialize, Deserialize)]
#[doc(hidden)]
pub enum Chunk {
    /// The level, the assets and the geometry, from the next snapshot on.
    Setting {
        level: AssetPath,
        assets: Assets,
        stage: Stage,
    },
    Snapshot {
        tick: u64,
        snapshot: Snapshot,
        /// The version of the rules that ran the steps after it.
        #[serde(default)]
        rules: u32,
        /// The snapshot's added geometry: what the snapshot before did not have, and the hashes of the rest.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        new_geometry: Vec<AddedGeometry>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        kept_geometry: Vec<u64>,
    },
    /// One step.
    Tick {
        #[serde(default, skip_serializing_if = "TickInputs::is_empty")]
        inputs: TickInputs,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        notes: Vec<(EntityId, TimelineEvent)>,
    },
    Bookmark(Bookmark),
    /// Applies to the next `Setting` chunk: the kinds that the game has code for, the size of each one's state, and the
    /// keys that the code uses.
    GameCode {
        kinds: Assets,
        state_sizes: Vec<usize>,
        keys: Vec<String>,
    },
    /// What the game's own nodes did in the next step.
    Journal(Arc<Journal>),
}

/// How much of a recording has been written as chunks.
#[derive(Default)]
pub(crate) struct Cursor {
    position: Option<CursorPosition>,
    template: Option<Arc<World>>,
}

struct CursorPosition {
    /// The last snapshot that was written.
    snapshot: Snapshot,
    snapshot_tick: u64,
    /// The tick of the next step to write.
    next_tick: u64,
}

impl Cursor {
    /// The chunks of the next snapshot or step, or `None` if there is nothing new. If the recording has dropped the
    /// cursor's position or has restarted, the cursor goes back to the beginning.
    pub fn next(&mut self, recording: &Recording) -> Option<Vec<Chunk>> {
        let Some(position) = &mut self.position else { return Some(self.snapshot(&recording.segments[0])) };
        let index = recording.segment_index(position.snapshot_tick);
        if !position.snapshot.is_clone_of(&recording.segments[index].snapshot) {
            return Some(self.snapshot(&recording.segments[0]));
        }
        let tick = position.next_tick;
        match recording.segments.get(index + 1) {
            Some(next) if next.tick == tick => Some(self.snapshot(next)),
            _ if tick >= recording.end => None,
            _ => {
                position.next_tick += 1;
                Some(step(&recording.segments[index], tick))
            }
        }
    }

    pub(super) fn snapshot(&mut self, segment: &Segment) -> Vec<Chunk> {
        let (template, mut chunks) = (&segment.template, Vec::new());
        if self.template.replace(template.clone()).is_none_or(|known| !Arc::ptr_eq(&known, template)) {
            let GameCode { kinds, state_sizes, keys } = template.registry.game_code();
            // Inputs may name the keys of the game's registry, so a replay needs those too.
            if !kinds.is_empty() || keys.len() > prowl_core::logic::KeyDeclaration::built_in().count() {
                let list =
                    (AssetPath::new(AssetKind::Kinds.suffix()), Asset::Kinds(Kinds { kinds, ..Kinds::default() }));
                chunks.push(Chunk::GameCode { kinds: Assets::from_iter([list]), state_sizes, keys });
            }
            chunks.push(Chunk::Setting {
                level: template.level.clone(),
                assets: template.assets.clone(),
                stage: template.nav_overrides.original.clone(),
            });
        }
        let written = self.position.iter().flat_map(|position| position.snapshot.geometry.iter());
        let written = BTreeSet::from_iter(written.map(AddedGeometry::hash));
        let (kept, new_geometry): (Vec<_>, _) =
            segment.snapshot.geometry.iter().cloned().partition(|geometry| written.contains(&geometry.hash()));
        let kept_geometry = kept.iter().map(AddedGeometry::hash).collect();
        self.position = Some(CursorPosition {
            snapshot: segment.snapshot.clone(),
            snapshot_tick: segment.tick,
            next_tick: segment.tick,
        });
        chunks.push(Chunk::Snapshot {
            tick: segment.tick,
            snapshot: segment.snapshot.clone(),
            rules: segment.rules,
            new_geometry,
            kept_geometry,
        });
        chunks
    }
}

fn step(segment: &Segment, tick: u64) -> Vec<Chunk> {
    let notes = segment.notes[segment.notes.partition_point(|note| note.tick <= tick)..].iter();
    let notes = notes.take_while(|note| note.tick == tick + 1).map(|note| (note.agent, note.what.clone()));
    let tick_inputs = segment.inputs_by_tick.get(&tick).cloned().unwrap_or_default();
    let mut chunks = Vec::new();
    if let Some(journal) = &tick_inputs.journal {
        chunks.push(Chunk::Journal(journal.clone()));
    }
    chunks.push(Chunk::Tick { inputs: tick_inputs, notes: notes.collect() });
    chunks
}

/// Decoded chunks, ready to be added to a recording.
pub(crate) enum RecordingUpdate {
    Snapshot(Segment),
    Tick(TickInputs, Vec<(EntityId, TimelineEvent)>),
    Bookmark(Bookmark),
}

/// Turns chunks into updates of a recording. It compiles the assets of each `Setting` chunk.
pub(crate) struct Assembler {
    registry: Arc<Registry<Sim>>,
    game_code: GameCode,
    template: Option<Arc<World>>,
    journal: Option<Arc<Journal>>,
    /// The added geometry of the last snapshot, by hash.
    geometry: BTreeMap<u64, AddedGeometry>,
}

impl Assembler {
    pub fn new(registry: Arc<Registry<Sim>>) -> Self {
        Self { registry, game_code: GameCode::default(), template: None, journal: None, geometry: BTreeMap::new() }
    }

    /// `at` is the chunk's offset in the file, for the error if the chunk is out of order.
    pub fn take(&mut self, chunk: Chunk, at: usize) -> Result<Option<RecordingUpdate>, RecordingError> {
        match chunk {
            Chunk::GameCode { kinds: list, state_sizes, keys } => {
                self.game_code = GameCode { kinds: list.declared_kinds().cloned().collect(), state_sizes, keys };
            }
            Chunk::Setting { level, assets, stage } => {
                let listed = |name: &str| assets.declared_kinds().find(|kind| kind.name == name);
                let registry = self.registry.with_stand_ins(&std::mem::take(&mut self.game_code), listed);
                let project = Project::from_assets(assets, Storage::default(), Arc::new(registry));
                self.template = Some(Arc::new(World::on_stage(&project, &level, stage, Seed(0))?.emptied()));
            }
            Chunk::Snapshot { tick, mut snapshot, rules, new_geometry, kept_geometry } => {
                snapshot.geometry =
                    kept_geometry.iter().filter_map(|hash| self.geometry.remove(hash)).chain(new_geometry).collect();
                self.geometry = snapshot.geometry.iter().map(|geometry| (geometry.hash(), geometry.clone())).collect();
                let template = match &self.template {
                    Some(template) if tick < 1 << 53 => template.clone(),
                    _ => return Err(RecordingError::Corrupt(at)),
                };
                return Ok(Some(RecordingUpdate::Snapshot(Segment::new(tick, template, snapshot, rules))));
            }
            Chunk::Journal(journal) => self.journal = Some(journal),
            Chunk::Tick { inputs: mut tick_inputs, notes } => {
                tick_inputs.journal = self.journal.take();
                return Ok(Some(RecordingUpdate::Tick(tick_inputs, notes)));
            }
            Chunk::Bookmark(bookmark) => return Ok(Some(RecordingUpdate::Bookmark(bookmark))),
        }
        Ok(None)
    }
}

impl Recording {
    /// Starts a recording. Returns `None` unless the first update is a snapshot.
    pub(crate) fn from_first_update(first: RecordingUpdate) -> Option<Self> {
        let RecordingUpdate::Snapshot(segment) = first else { return None };
        Some(Self::starting_with(segment))
    }

    /// Returns false if the update does not continue the recording. The recording then restarts from it.
    pub(crate) fn apply_update(&mut self, update: RecordingUpdate) -> bool {
        match update {
            RecordingUpdate::Snapshot(segment) if segment.tick == self.end && segment.tick > self.last().tick => {
                self.push_segment(segment);
            }
            RecordingUpdate::Snapshot(segment) => {
                *self = Self::starting_with(segment);
                return false;
            }
            RecordingUpdate::Tick(tick_inputs, notes) => {
                let (tick, last) = (self.end, self.last_mut());
                last.add(tick, tick_inputs);
                last.notes.extend(notes.into_iter().map(|(agent, what)| Note { tick: tick + 1, agent, what }));
                self.end += 1;
            }
            RecordingUpdate::Bookmark(bookmark) => self.bookmark = Some(bookmark),
        }
        true
    }
}
