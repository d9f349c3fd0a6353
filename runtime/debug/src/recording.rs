//! A recording of a run: snapshots, and the inputs between them.

use std::collections::{BTreeMap, VecDeque};
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, PoisonError};

use prowl_core::logic::{AssetPath, EntityId};
use prowl_core::project::{Assets, ProjectError};
use prowl_core::save::{Snapshot, SnapshotError};
use prowl_core::sim::{Journal, OpenJournal, RULES_VERSION, Stage};
use prowl_core::trace::TraceLine;
use prowl_core::world::{Input, TileTiming, World};
use serde::{Deserialize, Serialize};

use super::moves::{MovePacker, MoveUnpacker, PackedMoves};
use super::notes::{Note, NoteWriter, TimelineEvent};
use super::rays::{step_logging_rays, step_with_logged_rays};

/// Seconds between snapshots. A seek simulates at most this long, so a world with fewer entities can use a longer time.
const SNAPSHOT_INTERVAL: RangeInclusive<f32> = 1.0..=4.0;
/// The target for a segment's length in seconds times its number of entities.
const SEGMENT_WORK: f32 = 80.0;
/// While a recording grows by more bytes per second than this, its snapshots are further apart, up to the longest interval.
const MODEST_GROWTH: f32 = 1.5e6;
const DEFAULT_LIMIT: usize = 256 << 20;
/// The estimated bytes of a project's compiled logic, for the memory limit.
const TEMPLATE_BYTES: usize = 256 << 10;

/// Why a recording cannot be read or replayed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RecordingError {
    /// The file is not a recording.
    #[error("This is not a Prowl recording. Make one with `prowl run --record`.")]
    NotARecording,
    /// A later release wrote the file, in this format version.
    #[error("This recording has format version {0}, which is newer than this Prowl reads. Update Prowl to open it.")]
    Newer(u32),
    /// The file was finished, but has since been truncated. Holds its actual and expected size in bytes.
    #[error("This recording is cut short: it has {0} of its {1} bytes. Copy it again.")]
    CutShort(u64, u64),
    /// The recording was cut off before its first snapshot.
    #[error("This recording was cut off before its first tick, so there is nothing to replay.")]
    Empty,
    /// The data that starts at this byte is corrupt.
    #[error("This recording is corrupt at byte {0}.")]
    Corrupt(usize),
    /// One of the recording's snapshots cannot be loaded.
    #[error("This recording cannot be replayed. {0}")]
    Snapshot(#[from] SnapshotError),
    /// The project in the recording has errors.
    #[error("The project in this recording cannot be played. {0}")]
    Project(#[from] ProjectError),
    /// Replaying from the first of these ticks did not reproduce the state that was recorded at the second.
    #[error(
        "The replay differs from the recording between ticks {0} and {1}. The game changed its world in a way that was not recorded."
    )]
    Differs(u64, u64),
}

/// A tick to open a recording at, and why.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bookmark {
    /// The tick to open at.
    pub tick: u64,
    /// The agent to select.
    pub agent: Option<EntityId>,
    /// What happened at that tick.
    pub message: String,
}

/// Everything that came from outside the world in one step.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TickInputs {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    inputs: Vec<Input>,
    /// If there are many moves, they are here and not in `inputs`.
    #[serde(skip_serializing_if = "Option::is_none")]
    moves: Option<PackedMoves>,
    /// Sorted hashes of the rays that the game's ray cast answered. The lowest bit is the answer.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rays: Vec<u64>,
    /// What the game's own nodes did. It is written as a separate chunk.
    #[serde(skip)]
    pub journal: Option<Arc<Journal>>,
}

impl TickInputs {
    pub fn is_empty(&self) -> bool {
        self.inputs.is_empty() && self.moves.is_none() && self.rays.is_empty() && self.journal.is_none()
    }
}

/// A snapshot, and the steps from it to the next one.
#[derive(Clone)]
pub(crate) struct Segment {
    pub tick: u64,
    /// An empty world with the assets and the geometry in use. The snapshot is restored into a copy of it.
    pub template: Arc<World>,
    pub snapshot: Snapshot,
    /// The version of the simulation's rules that ran these steps.
    pub rules: u32,
    pub inputs_by_tick: BTreeMap<u64, TickInputs>,
    pub notes: Vec<Note>,
    /// The estimated size in bytes, without the notes.
    bytes_used: usize,
}

/// The history of a world, which can be replayed or rewound to any tick. It includes the assets and the geometry, so it
/// still replays after the project changes.
#[derive(Clone)]
#[doc(alias("Replay", "Demo"))]
pub struct Recording {
    /// Never empty.
    pub(super) segments: VecDeque<Segment>,
    pub(super) end: u64,
    /// Where the editor opens the recording.
    #[doc(hidden)]
    pub bookmark: Option<Bookmark>,
    /// The memory limit in bytes. Over the limit, the oldest ticks are dropped.
    pub limit: usize,
    note_writer: NoteWriter,
    /// It starts afresh with each segment.
    move_packer: MovePacker,
    /// Keeps its place, so that a replay unpacks each step once.
    move_unpacker: Arc<Mutex<MoveUnpacker>>,
}

impl std::fmt::Debug for Recording {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Recording({}, ticks {:?})", self.level(), self.ticks())
    }
}

impl Segment {
    pub fn new(tick: u64, template: Arc<World>, snapshot: Snapshot, rules: u32) -> Self {
        let bytes_used = size_of::<Self>() + snapshot.size() + TEMPLATE_BYTES;
        Self { tick, template, snapshot, rules, inputs_by_tick: BTreeMap::new(), notes: Vec::new(), bytes_used }
    }

    pub fn of(world: &World, before: Option<&Self>) -> Self {
        let is_same = |template: &&Arc<World>| {
            Arc::ptr_eq(&template.logic, &world.logic)
                && Arc::ptr_eq(template.nav_overrides.original.geometry(), world.nav_overrides.original.geometry())
                && template.nav_overrides.original.revisions().eq(world.nav_overrides.original.revisions())
        };
        let template = before.map(|before| &before.template).filter(is_same).cloned().unwrap_or_else(|| {
            let mut template = world.emptied();
            template.set_ray_cast(None);
            template.watch(&[]);
            Arc::new(template)
        });
        Self::new(world.clock().tick, template, Snapshot::of(world), RULES_VERSION)
    }

    pub fn add(&mut self, tick: u64, tick_inputs: TickInputs) {
        if !tick_inputs.is_empty() {
            self.bytes_used += tick_inputs.moves.as_ref().map_or(0, PackedMoves::size);
            self.bytes_used += tick_inputs.journal.as_deref().map_or(0, Journal::size);
            self.bytes_used +=
                2 * size_of::<TickInputs>() + size_of_val(&tick_inputs.inputs[..]) + size_of_val(&tick_inputs.rays[..]);
            self.inputs_by_tick.insert(tick, tick_inputs);
        }
    }

    pub fn world(&self) -> Result<World, SnapshotError> {
        let mut world = World::clone(&self.template);
        // A what-if run goes on from here, and must give the same answer each time.
        world.set_tile_timing(TileTiming::Fixed);
        self.snapshot.restore(&mut world)?;
        if world.clock().tick == self.tick { Ok(world) } else { Err(SnapshotError::Damaged) }
    }

    fn size(&self) -> usize {
        // Some notes hold text of their own.
        self.bytes_used + self.notes.capacity() * (size_of::<Note>() + 8)
    }
}

fn is_snapshot_due(world: &World, last: &Segment) -> bool {
    let seconds = (SEGMENT_WORK / world.population() as f32).max(last.size() as f32 / MODEST_GROWTH);
    world.clock().has_passed(seconds.clamp(*SNAPSHOT_INTERVAL.start(), *SNAPSHOT_INTERVAL.end()), last.tick)
}

impl Recording {
    /// Starts a recording from the world's current state.
    pub fn new(world: &World) -> Self {
        Self::starting_with(Segment::of(world, None))
    }

    pub(super) fn starting_with(first: Segment) -> Self {
        Self {
            end: first.tick,
            segments: [first].into(),
            bookmark: None,
            limit: DEFAULT_LIMIT,
            note_writer: NoteWriter::default(),
            move_packer: MovePacker::default(),
            move_unpacker: Arc::default(),
        }
    }

    /// Steps the world and records the step. Call this instead of [`World::step`].
    ///
    /// If the world is not at the recording's last tick, such as after a restore, the recording starts again.
    pub fn step(&mut self, world: &mut World) {
        self.step_with(world, &());
    }

    /// Like [`step`](Self::step), in place of [`World::step_with`]. A replay does not need the data, because the
    /// recording holds what the game's nodes did.
    pub fn step_with(&mut self, world: &mut World, data: &(dyn std::any::Any + Sync)) {
        let clock = world.clock();
        if clock.tick != self.end || world.level != self.last().template.level {
            *self = Self { limit: self.limit, ..Self::new(world) };
        } else if is_snapshot_due(world, self.last()) {
            self.last_mut().notes.shrink_to_fit();
            self.push_segment(Segment::of(world, Some(self.last())));
            self.trim_to_limit();
        }
        world.send_tile_arrivals(|_, _| false);
        let (moves, inputs) = self.move_packer.pack(world.next_inputs());
        let open =
            if world.registry.has_game_code() { Some(Arc::new(OpenJournal::Writing(Mutex::default()))) } else { None };
        let rays = with_journal(world, open.clone(), |world| match world.view.ray_cast.clone() {
            Some(cast) => step_logging_rays(world, cast, |world| world.step_with(data)),
            None => {
                world.step_with(data);
                Vec::new()
            }
        });
        let journal = open.map(|open| open.close()).filter(|journal| !journal.is_empty()).map(Arc::new);
        let last = self.segments.back_mut().expect("there is always a segment");
        last.add(clock.tick, TickInputs { inputs, moves, rays, journal });
        self.note_writer.after_step(world, &mut last.notes);
        self.end += 1;
    }

    pub(super) fn push_segment(&mut self, mut segment: Segment) {
        if Arc::ptr_eq(&segment.template, &self.last().template) {
            segment.bytes_used -= TEMPLATE_BYTES;
        }
        self.segments.push_back(segment);
        self.move_packer = MovePacker::default();
    }

    pub(super) fn trim_to_limit(&mut self) {
        let mut size = self.size();
        while size > self.limit && self.segments.len() > 1 {
            size -= self.segments.pop_front().map_or(0, |oldest| oldest.size());
        }
    }

    pub(super) fn last(&self) -> &Segment {
        &self.segments[self.segments.len() - 1]
    }

    pub(super) fn last_mut(&mut self) -> &mut Segment {
        self.segments.back_mut().expect("there is always a segment")
    }

    /// The range of recorded ticks.
    pub fn ticks(&self) -> RangeInclusive<u64> {
        self.segments[0].tick..=self.end
    }

    /// The approximate memory use, in bytes.
    pub fn size(&self) -> usize {
        self.segments.iter().map(Segment::size).sum()
    }

    /// The recorded level.
    #[doc(hidden)]
    pub fn level(&self) -> &AssetPath {
        &self.segments[0].template.level
    }

    /// The assets and the geometry at the start of the recording.
    #[doc(hidden)]
    pub fn setting(&self) -> (&Assets, &Stage) {
        let template = &self.segments[0].template;
        (&template.assets, &template.nav_overrides.original)
    }

    /// The kinds that the game had code for.
    #[doc(hidden)]
    pub fn game_kinds(&self) -> Vec<prowl_core::logic::Declaration> {
        self.segments[0].template.registry.game_code().kinds
    }

    /// The index of the segment that contains the step from `tick`.
    pub(super) fn segment_index(&self, tick: u64) -> usize {
        self.segments.partition_point(|segment| segment.tick <= tick).saturating_sub(1)
    }

    /// Whether the recording was made by a release with different simulation rules. It still opens, but see
    /// [`is_exact_at`](Self::is_exact_at).
    pub fn has_other_rules(&self) -> bool {
        self.segments.iter().any(|segment| segment.rules != RULES_VERSION)
    }

    /// Whether [`world_at`](Self::world_at) returns exactly the recorded state.
    ///
    /// Under different simulation rules, only the ticks of snapshots are exact. Other ticks are simulated from the
    /// previous snapshot, with this release's rules.
    pub fn is_exact_at(&self, tick: u64) -> bool {
        let segment = &self.segments[self.segment_index(tick)];
        segment.rules == RULES_VERSION || tick.min(self.end) <= segment.tick
    }

    /// Checks that each snapshot can be restored, and returns the hash that is stored with the last one.
    #[doc(hidden)]
    pub fn stored_hash(&self) -> Result<u64, RecordingError> {
        for segment in &self.segments {
            segment.world()?;
        }
        Ok(self.last().snapshot.hash()?)
    }

    /// Returns the world as it was at `tick`, or at the nearest recorded tick.
    pub fn world_at(&self, tick: u64) -> Result<World, RecordingError> {
        let mut world = self.segments[self.segment_index(tick)].world()?;
        while world.clock().tick < tick.min(self.end) {
            self.replay_step(&mut world);
        }
        Ok(world)
    }

    /// Steps a world with the inputs that were recorded for its tick.
    pub(super) fn replay_step(&self, world: &mut World) {
        let tick = world.clock().tick;
        let segment = &self.segments[self.segment_index(tick)];
        if segment.rules == RULES_VERSION && tick < self.end {
            // Tiles arrive only at the recorded ticks.
            world.send_tile_arrivals(|_, _| true);
        }
        let Some(tick_inputs) = segment.inputs_by_tick.get(&tick) else {
            return world.step();
        };
        for input in self.inputs_of(segment, tick) {
            // A damaged file can hold an invalid input. The world refuses it, and the replay goes on.
            _ = world.send(input);
        }
        let open = tick_inputs.journal.clone().map(|journal| Arc::new(OpenJournal::Reading(journal, Mutex::default())));
        with_journal(world, open, |world| step_with_logged_rays(world, &tick_inputs.rays));
    }

    /// Replays the whole recording, and checks the state against each snapshot. Returns the final world.
    #[doc(hidden)]
    pub fn verify(&self) -> Result<World, RecordingError> {
        let mut world = self.segments[0].world()?;
        for (index, segment) in self.segments.iter().enumerate() {
            let next = self.segments.get(index + 1);
            for _ in segment.tick..next.map_or(self.end, |next| next.tick) {
                self.replay_step(&mut world);
            }
            if let Some(next) = next.filter(|next| !next.snapshot.matches(&world)) {
                return Err(RecordingError::Differs(segment.tick, next.tick));
            }
        }
        Ok(world)
    }

    /// The inputs of one of a segment's steps.
    fn inputs_of(&self, segment: &Segment, tick: u64) -> Vec<Input> {
        let Some(TickInputs { inputs, moves, .. }) = segment.inputs_by_tick.get(&tick) else { return Vec::new() };
        let Some(moves) = moves else { return inputs.clone() };
        let mut unpacker = self.move_unpacker.lock().unwrap_or_else(PoisonError::into_inner);
        let mut missed = Vec::new();
        let mut later = moves;
        for earlier in segment.inputs_by_tick.range(..tick).rev().filter_map(|(_, step)| step.moves.as_ref()) {
            if later.is_first || unpacker.is_after(earlier) {
                break;
            }
            missed.push(earlier);
            later = earlier;
        }
        for earlier in missed.into_iter().rev() {
            unpacker.unpack(earlier, &[]);
        }
        unpacker.unpack(moves, inputs)
    }

    /// Each input from a tick on, with the tick of its step.
    pub(crate) fn inputs_from(&self, first: u64) -> impl Iterator<Item = (u64, Input)> {
        let steps = self
            .segments
            .iter()
            .flat_map(move |segment| segment.inputs_by_tick.range(first..).map(move |(&tick, _)| (segment, tick)));
        steps.flat_map(|(segment, tick)| self.inputs_of(segment, tick).into_iter().map(move |input| (tick, input)))
    }

    /// Drops everything after `tick`.
    pub(super) fn truncate(&mut self, tick: u64) {
        self.segments.truncate(self.segment_index(tick) + 1);
        let last = self.last_mut();
        last.inputs_by_tick.split_off(&tick);
        last.notes.retain(|note| note.tick <= tick);
        self.end = tick;
        self.note_writer = NoteWriter::default();
        self.move_packer = MovePacker::default();
        self.bookmark = None;
    }

    pub(crate) fn notes(&self, ticks: RangeInclusive<u64>) -> impl DoubleEndedIterator<Item = &Note> {
        let (first, last) = (self.segment_index(ticks.start().saturating_sub(1)), self.segment_index(*ticks.end()));
        self.segments
            .range(first.min(last)..=last)
            .flat_map(|segment| &segment.notes)
            .filter(move |note| ticks.contains(&note.tick))
    }

    /// What agents did up to `tick`, latest first. Arrivals and footsteps are left out.
    #[doc(hidden)]
    pub fn lines_before(&self, tick: u64) -> impl Iterator<Item = TraceLine> + '_ {
        let rate = f64::from(self.segments[0].template.clock().rate);
        self.notes(0..=tick).rev().filter_map(move |note| match &note.what {
            TimelineEvent::Event(event, agent, name) => Some(TraceLine {
                time: note.tick.saturating_sub(1) as f64 / rate,
                agent: agent.to_string(),
                event: *event,
                name: name.to_string(),
            }),
            _ => None,
        })
    }
}

fn with_journal<T>(world: &mut World, journal: Option<Arc<OpenJournal>>, step: impl FnOnce(&mut World) -> T) -> T {
    if journal.is_none() {
        return step(world);
    }
    Arc::make_mut(&mut world.view).journal = journal;
    let result = step(world);
    Arc::make_mut(&mut world.view).journal = None;
    result
}
