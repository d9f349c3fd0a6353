//! A world at some tick of its recording.

use std::collections::BTreeMap;

use prowl_core::world::{Input, Watch, World};

use super::{Recording, RecordingError};

/// Seconds for which a frame shows how nodes ended. With few agents, a seek replays this long before its target.
const RESULT_DISPLAY_TIME: f32 = 1.5;
const FEW_AGENTS: usize = 32;

#[derive(Clone)]
pub(super) struct Run {
    pub recording: Recording,
    pub world: World,
    /// The inputs of a discarded future. They are sent again as the run reaches their ticks.
    pub planned: BTreeMap<u64, Vec<Input>>,
}

impl Run {
    pub fn tick(&self) -> u64 {
        self.world.clock().tick
    }

    pub fn is_in_past(&self) -> bool {
        self.tick() < self.recording.end
    }

    /// Replays one step. At the end of the recording, runs a new step with the inputs in `sent`.
    pub fn step(&mut self, sent: &mut Vec<Input>) {
        if self.is_in_past() {
            self.recording.replay_step(&mut self.world);
            return self.correct_drift();
        }
        let planned = self.planned.remove(&self.tick()).unwrap_or_default();
        for input in planned.into_iter().chain(sent.drain(..)) {
            _ = self.world.send(input);
        }
        self.recording.step(&mut self.world);
    }

    /// A replay under different rules drifts from the recording. Each snapshot corrects that.
    fn correct_drift(&mut self) {
        let segment = &self.recording.segments[self.recording.segment_index(self.tick())];
        if segment.tick == self.tick() && !segment.snapshot.matches(&self.world) {
            _ = segment.snapshot.restore(&mut self.world);
        }
    }

    /// Restores the best snapshot to replay to `tick` from, unless the world is already on the way there. Leaves enough
    /// steps to replay for a frame to show recent results. Returns true if it restored a snapshot.
    pub fn restore_toward(&mut self, tick: u64, watch: &Watch, must_restore: bool) -> Result<bool, RecordingError> {
        let is_cheap = self.world.agents().nth(FEW_AGENTS).is_none();
        let lead = if is_cheap { self.world.clock().ticks_in(RESULT_DISPLAY_TIME) } else { 1 };
        let segment = &self.recording.segments[self.recording.segment_index(tick.saturating_sub(lead))];
        let must_move = must_restore || !(segment.tick..=tick).contains(&self.tick());
        if must_move {
            self.world = segment.world()?;
            self.world.set_watch(watch.clone());
        }
        Ok(must_move)
    }

    /// Discards everything after the current tick, and plans to send its inputs again.
    pub fn branch(&mut self) {
        let now = self.tick();
        for (tick, input) in self.recording.inputs_from(now) {
            self.planned.entry(tick).or_default().push(input);
        }
        self.recording.truncate(now);
    }
}
