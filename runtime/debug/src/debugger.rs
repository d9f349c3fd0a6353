//! A world that can be paused, rewound, changed in the past and asked why.

use std::sync::Arc;

use prowl_core::logic::{EntityId, TraceOptions};
use prowl_core::world::{Input, InputError, Watch, World};

use super::observer::{Observer, summary_of};
use super::profile::Profiler;
use super::run::Run;
use super::timeline::TimelineBuilder;
use super::{Breakpoint, Frame, Hit, Recording, RecordingError, Trigger, WhatIf};

/// Runs a world and always records it. Nothing that it does changes the run, but the inputs sent through it.
pub struct Debugger {
    run: Run,
    /// The run that a change in the past replaced, at the same tick.
    ghost: Option<(Run, WhatIf)>,
    /// For the next new step.
    sent: Vec<Input>,
    observer: Observer,
    chronicle: TimelineBuilder,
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
        let (ghost, sent, observer, chronicle, breakpoints, profiler) = Default::default();
        Self { run, ghost, sent, observer, chronicle, breakpoints, profiler }
    }

    /// The world at the tick that is shown.
    pub fn world(&self) -> &World {
        &self.run.world
    }

    /// The run so far, with what comes after that tick.
    pub fn recording(&self) -> &Recording {
        &self.run.recording
    }

    /// Runs one tick: again if it is in the past, and otherwise for the first time. Gives the first breakpoint met.
    pub fn step(&mut self) -> Option<Hit> {
        let before = Breakpoint::keys_before(&self.breakpoints, &self.run.world);
        if let Some((ghost, _)) = &mut self.ghost {
            let mut shared =
                Vec::from_iter(self.sent.iter().filter(|it| !is_edit(it) && !self.run.is_in_past()).cloned());
            ghost.step(&mut shared);
        }
        self.run.step(&mut self.sent);
        let world = &self.run.world;
        self.observer.after_step(world);
        self.profiler.iter_mut().for_each(|profiler| profiler.after_step(world));
        if let Some((ghost, what_if @ WhatIf { parted: None, .. })) = &mut self.ghost {
            what_if.parted = first_to_differ(world, &ghost.world)
                .filter(|_| world.clock().tick > what_if.since)
                .map(|name| (world.clock().tick, name));
        }
        Breakpoint::first_hit(&self.breakpoints, &before, world)
    }

    /// Shows a tick, or the nearest that was recorded.
    pub fn seek(&mut self, tick: u64) -> Result<(), RecordingError> {
        self.wind_to(tick, false)
    }

    fn wind_to(&mut self, tick: u64, must_restore: bool) -> Result<(), RecordingError> {
        let ticks = self.run.recording.ticks();
        let tick = tick.clamp(*ticks.start(), *ticks.end());
        if self.run.wind_towards(tick, &self.wanted_watch(), must_restore)? {
            self.observer = Observer::of(&self.run.world, self.observer.watched);
        }
        while self.run.tick() < tick {
            self.run.step(&mut Vec::new());
            self.observer.after_step(&self.run.world);
        }
        self.ghost.take_if(|(ghost, _)| !ghost.recording.ticks().contains(&tick));
        if let Some((ghost, _)) = &mut self.ghost {
            ghost.wind_towards(tick, &Watch::default(), false)?;
            (ghost.tick()..tick).for_each(|_| ghost.step(&mut Vec::new()));
        }
        Ok(())
    }

    /// Sends an input for the next step. In the past, that begins a what-if: the run goes on from here with the same
    /// inputs as before and this one, and the old run stays as ghosts.
    pub fn send(&mut self, input: Input) -> Result<(), InputError> {
        self.run.world.check_input(&input)?;
        if self.run.is_in_past() {
            let mut ghost = self.run.clone();
            ghost.world.watch(&[]);
            self.ghost = Some((ghost, WhatIf { since: self.run.tick(), parted: None }));
            self.run.branch();
            self.chronicle = TimelineBuilder::default();
        }
        if let Input::Reload(_) | Input::SetStage(_) = input {
            // Those of the old future would undo this one.
            let is_other = |other: &Input| std::mem::discriminant(other) != std::mem::discriminant(&input);
            self.run.planned.values_mut().chain([&mut self.sent]).for_each(|inputs| inputs.retain(is_other));
        }
        self.sent.push(input);
        Ok(())
    }

    /// Adds what a game has recorded. False if that began afresh, or pushed out the tick that was shown: then the
    /// first tick is shown.
    #[cfg(feature = "link")]
    pub(crate) fn extend(&mut self, pieces: impl Iterator<Item = super::Piece>) -> Result<bool, RecordingError> {
        let mut follows_on = true;
        pieces.for_each(|piece| follows_on &= self.run.recording.add_piece(piece));
        self.run.recording.keep_to_limit();
        if follows_on && self.run.recording.ticks().contains(&self.run.tick()) {
            return Ok(true);
        }
        self.chronicle = TimelineBuilder::default();
        self.wind_to(0, true).map(|()| false)
    }

    /// Drops the ghosts, and keeps the new run.
    pub fn keep_what_if(&mut self) {
        self.ghost = None;
    }

    /// Picks the agent that frames have detail for.
    pub fn watch(&mut self, agent: Option<EntityId>) {
        if self.observer.watched != agent {
            self.observer = Observer::of(&self.run.world, agent);
            self.run.world.set_watch(self.wanted_watch());
            // Running the last moments again shows how its nodes ended. Without that it is only less marked.
            _ = agent.map(|_| self.wind_to(self.run.tick(), true));
        }
    }

    /// Replaces the breakpoints.
    pub fn set_breakpoints(&mut self, breakpoints: Vec<Breakpoint>) {
        self.breakpoints = breakpoints;
        self.run.world.set_watch(self.wanted_watch());
    }

    /// Starts or stops timing phases and nodes.
    pub fn set_profiling(&mut self, on: bool) {
        self.profiler = on.then(|| self.profiler.take().unwrap_or_default());
        self.run.world.set_watch(self.wanted_watch());
    }

    fn wanted_watch(&self) -> Watch {
        let (of_time, is_on_logic) =
            (self.profiler.is_some(), |it: &Breakpoint| matches!(it.trigger, Trigger::Logic(..)));
        let is_of_all = of_time || self.breakpoints.iter().any(is_on_logic);
        Watch {
            agents: Vec::from_iter(self.observer.watched),
            is_of_all,
            scrutiny: TraceOptions { of_values: false, of_time },
        }
    }

    /// A picture of the tick that is shown.
    pub fn frame(&mut self) -> Frame {
        let Run { world, recording, .. } = &self.run;
        let (mut frame, clock) = (self.observer.frame(world), world.clock());
        frame.timeline = self.chronicle.timeline(recording, self.observer.watched, clock.rate);
        frame.profile = self.profiler.as_ref().map(|profiler| profiler.profile(clock.rate));
        if world.entities().any(|entity| entity.tension().is_some()) {
            frame.tension = recording.tension_at(clock);
        }
        let mut symptoms = recording.symptoms_at(clock);
        frame.agents.iter_mut().for_each(|agent| agent.symptom = symptoms.remove(&agent.id));
        if let Some((ghost, what_if)) = &self.ghost {
            frame.ghosts = ghost.world.agents().map(summary_of).collect();
            frame.timeline.what_if = Some(what_if.clone());
        }
        if let Some(detail) = &mut frame.detail {
            detail.scores = recording.scores_at(detail.id, clock);
            // An edit shows at once, though it waits for the next step.
            for input in self.sent.iter().filter(|_| !self.run.is_in_past()) {
                match input {
                    Input::SetKey(id, key, Some(value)) if *id == detail.id => {
                        _ = detail.blackboard.insert(key.clone(), (value.clone(), Some(clock.tick)))
                    }
                    Input::SetKey(id, key, None) if *id == detail.id => _ = detail.blackboard.remove(key),
                    _ => {}
                }
            }
        }
        frame
    }
}

/// The name of someone who did something else in the last step, or stands elsewhere after it.
fn first_to_differ(new: &World, old: &World) -> Option<Arc<str>> {
    let acts_otherwise = |a: &World, b: &World| {
        let event = a
            .events()
            .iter()
            .enumerate()
            .find(|(place, event)| b.events().get(*place) != Some(event) && !b.events().contains(event));
        a.name_of(event?.1.agent).cloned()
    };
    let stands_elsewhere = || new.entities().find(|it| old.entity(it.id()).map(|old| old.pose()) != Some(it.pose()));
    acts_otherwise(new, old).or_else(|| acts_otherwise(old, new)).or_else(|| Some(stands_elsewhere()?.name().clone()))
}
