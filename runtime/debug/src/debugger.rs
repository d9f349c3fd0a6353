//! A world that can be paused, rewound, changed in the past and asked why.

use std::sync::Arc;

use prowl_core::logic::{EntityId, TraceOptions};
use prowl_core::world::{Input, InputError, Watch, World};

use super::observer::{Observer, summary_of};
use super::profile::Profiler;
use super::run::Run;
use super::timeline::TimelineBuilder;
use super::{Breakpoint, Frame, Hit, Recording, RecordingError, Trigger, WhatIf};

/// Runs a world and always records it. Only the inputs that are sent through the debugger change the run.
pub struct Debugger {
    run: Run,
    /// During a what-if, the old run, which is kept at the same tick as the new one.
    ghost: Option<(Run, WhatIf)>,
    /// The inputs for the next step that is not a replay.
    sent: Vec<Input>,
    observer: Observer,
    timeline: TimelineBuilder,
    breakpoints: Vec<Breakpoint>,
    profiler: Option<Profiler>,
}

/// Whether an input is a change to try out, rather than something that happens in the world.
fn is_edit(input: &Input) -> bool {
    matches!(input, Input::Reload(_) | Input::SetStage(_) | Input::SetKey(..))
}

impl Debugger {
    /// Takes over a world as it is now.
    pub fn new(mut world: World) -> Self {
        let planned = world.take_inputs();
        Self::of(Run { recording: Recording::new(&world), world, planned })
    }

    /// Opens a recording at its bookmark, or else at its start.
    pub fn open(recording: Recording) -> Result<Self, RecordingError> {
        let bookmark = recording.bookmark.clone();
        let mut debugger = Self::of(Run { world: recording.world_at(0)?, recording, planned: Default::default() });
        if let Some(bookmark) = bookmark {
            debugger.watch(bookmark.agent);
            debugger.seek(bookmark.tick)?;
        }
        Ok(debugger)
    }

    fn of(run: Run) -> Self {
        Self {
            run,
            ghost: None,
            sent: Vec::new(),
            observer: Observer::default(),
            timeline: TimelineBuilder::default(),
            breakpoints: Vec::new(),
            profiler: None,
        }
    }

    /// The world at the tick that is shown.
    pub fn world(&self) -> &World {
        &self.run.world
    }

    /// The whole recording, including the ticks after the one that is shown.
    pub fn recording(&self) -> &Recording {
        &self.run.recording
    }

    /// Runs one tick, which is a replay if the tick has been recorded already. Returns the first breakpoint that was
    /// hit.
    pub fn step(&mut self) -> Option<Hit> {
        let before = Breakpoint::keys_before(&self.breakpoints, &self.run.world);
        if let Some((ghost, _)) = &mut self.ghost {
            if ghost.is_in_past() && !self.run.is_in_past() {
                // A tile that the old run waits for too arrives when it did there, or the runs would differ for that alone.
                self.run
                    .world
                    .send_tile_arrivals(|profile, tile| ghost.world.pending_tiles(profile).any(|it| it == tile));
            }
            // The old run gets the same new inputs, except the edits that are being tried out.
            let mut shared = Vec::new();
            if !self.run.is_in_past() {
                shared.extend(self.sent.iter().filter(|input| !is_edit(input)).cloned());
            }
            ghost.step(&mut shared);
        }
        self.run.step(&mut self.sent);
        let world = &self.run.world;
        self.observer.after_step(world);
        if let Some(profiler) = &mut self.profiler {
            profiler.after_step(world);
        }
        let tick = world.clock().tick;
        if let Some((ghost, what_if)) = &mut self.ghost
            && what_if.first_difference.is_none()
            && tick > what_if.since
            && let Some(name) = first_to_differ(world, &ghost.world)
        {
            what_if.first_difference = Some((tick, name));
        }
        Breakpoint::first_hit(&self.breakpoints, &before, world)
    }

    /// Goes to a tick, or to the nearest one that was recorded.
    pub fn seek(&mut self, tick: u64) -> Result<(), RecordingError> {
        self.go_to(tick, false)
    }

    fn go_to(&mut self, tick: u64, must_restore: bool) -> Result<(), RecordingError> {
        let ticks = self.run.recording.ticks();
        let tick = tick.clamp(*ticks.start(), *ticks.end());
        if self.run.restore_toward(tick, &self.needed_watch(), must_restore)? {
            self.observer = Observer::of(&self.run.world, self.observer.watched);
        }
        while self.run.tick() < tick {
            self.run.step(&mut Vec::new());
            self.observer.after_step(&self.run.world);
        }
        if self.ghost.as_ref().is_some_and(|(ghost, _)| !ghost.recording.ticks().contains(&tick)) {
            self.ghost = None;
        }
        if let Some((ghost, _)) = &mut self.ghost {
            ghost.restore_toward(tick, &Watch::default(), false)?;
            for _ in ghost.tick()..tick {
                ghost.step(&mut Vec::new());
            }
        }
        Ok(())
    }

    /// Sends an input for the next step. If the shown tick is in the past, this begins a what-if: the run continues
    /// from here with the recorded inputs and this one, and the old run is shown as ghosts.
    pub fn send(&mut self, input: Input) -> Result<(), InputError> {
        self.run.world.check_input(&input)?;
        if self.run.is_in_past() {
            let mut ghost = self.run.clone();
            ghost.world.watch(&[]);
            self.ghost = Some((ghost, WhatIf { since: self.run.tick(), first_difference: None }));
            self.run.branch();
            self.timeline = TimelineBuilder::default();
        }
        if let Input::Reload(_) | Input::SetStage(_) = input {
            // A recorded input of the same kind would undo this one.
            let is_other = |other: &Input| std::mem::discriminant(other) != std::mem::discriminant(&input);
            for inputs in self.run.planned.values_mut().chain([&mut self.sent]) {
                inputs.retain(is_other);
            }
        }
        self.sent.push(input);
        Ok(())
    }

    /// Adds what a game has recorded. Returns false if the game started a new recording, or if the shown tick has been
    /// dropped from the recording. The first tick is then shown.
    #[cfg(feature = "link")]
    pub(crate) fn extend(
        &mut self,
        updates: impl Iterator<Item = super::RecordingUpdate>,
    ) -> Result<bool, RecordingError> {
        let mut is_continuation = true;
        for update in updates {
            is_continuation &= self.run.recording.apply_update(update);
        }
        self.run.recording.trim_to_limit();
        if is_continuation && self.run.recording.ticks().contains(&self.run.tick()) {
            return Ok(true);
        }
        self.timeline = TimelineBuilder::default();
        self.go_to(0, true)?;
        Ok(false)
    }

    /// Ends a what-if: it drops the old run, and keeps the new one.
    pub fn keep_what_if(&mut self) {
        self.ghost = None;
    }

    /// Picks the agent that frames have detail for.
    pub fn watch(&mut self, agent: Option<EntityId>) {
        if self.observer.watched != agent {
            self.observer = Observer::of(&self.run.world, agent);
            self.run.world.set_watch(self.needed_watch());
            // Replay the last moments to learn how the agent's nodes ended. If that fails, only those marks are
            // missing.
            if agent.is_some() {
                _ = self.go_to(self.run.tick(), true);
            }
        }
    }

    /// Replaces the breakpoints.
    pub fn set_breakpoints(&mut self, breakpoints: Vec<Breakpoint>) {
        self.breakpoints = breakpoints;
        self.run.world.set_watch(self.needed_watch());
    }

    /// Starts or stops timing phases and nodes.
    pub fn set_profiling(&mut self, on: bool) {
        if on {
            self.profiler.get_or_insert_default();
        } else {
            self.profiler = None;
        }
        self.run.world.set_watch(self.needed_watch());
    }

    fn needed_watch(&self) -> Watch {
        let records_time = self.profiler.is_some();
        let is_of_all = records_time || self.breakpoints.iter().any(|it| matches!(it.trigger, Trigger::Logic(..)));
        Watch {
            agents: Vec::from_iter(self.observer.watched),
            is_of_all,
            trace_options: TraceOptions { records_values: false, records_time },
        }
    }

    /// The state of the world at the tick that is shown.
    pub fn frame(&mut self) -> Frame {
        let Run { world, recording, .. } = &self.run;
        let mut frame = self.observer.frame(world);
        let clock = world.clock();
        frame.timeline = self.timeline.timeline(recording, self.observer.watched, clock.rate);
        frame.timeline.is_approximate = !recording.is_exact_at(clock.tick);
        frame.profile = self.profiler.as_ref().map(|profiler| profiler.profile(clock.rate));
        if world.entities().any(|entity| entity.tension().is_some()) {
            frame.tension = recording.tension_at(clock);
        }
        let mut symptoms = recording.symptoms_at(clock);
        for agent in &mut frame.agents {
            agent.symptom = symptoms.remove(&agent.id);
        }
        if let Some((ghost, what_if)) = &self.ghost {
            frame.ghosts = ghost.world.agents().map(summary_of).collect();
            frame.timeline.what_if = Some(what_if.clone());
        }
        if let Some(detail) = &mut frame.detail {
            detail.scores = recording.scores_at(detail.id, clock);
            // Show an edit at once, although the world applies it only in the next step.
            let pending = if self.run.is_in_past() { &[] } else { &self.sent[..] };
            for input in pending {
                match input {
                    Input::SetKey(id, key, Some(value)) if *id == detail.id => {
                        detail.blackboard.insert(key.clone(), (value.clone(), Some(clock.tick)));
                    }
                    Input::SetKey(id, key, None) if *id == detail.id => {
                        detail.blackboard.remove(key);
                    }
                    _ => {}
                }
            }
        }
        frame
    }
}

/// The name of an entity that has different events in the last step of the two worlds, or a different pose after it.
fn first_to_differ(new: &World, old: &World) -> Option<Arc<str>> {
    let has_other_event = |a: &World, b: &World| {
        let event = a
            .events()
            .iter()
            .enumerate()
            .find(|(index, event)| b.events().get(*index) != Some(event) && !b.events().contains(event));
        a.name_of(event?.1.agent).cloned()
    };
    let has_other_pose = || new.entities().find(|it| old.entity(it.id()).map(|old| old.pose()) != Some(it.pose()));
    has_other_event(new, old).or_else(|| has_other_event(old, new)).or_else(|| Some(has_other_pose()?.name().clone()))
}
