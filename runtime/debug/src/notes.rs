//! The timeline notes that a recording stores for each tick, so that the timeline needs no replay.

use std::sync::Arc;

use prowl_core::logic::{Clock, Ending, EntityId, NodeRef, Signal};
use prowl_core::perception::Footsteps;
use prowl_core::sim::{EventKind, TraceEvent};
use prowl_core::tactics::TensionPhase;
use prowl_core::world::{EntityRef, World};
use prowl_nav::NavEvent;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::symptoms::{CHOICE_OSCILLATION, Failing, Flapping, Progress, REMINDER, TASK_OSCILLATION};

/// Seconds between the samples of scores and of tension.
pub(super) const SAMPLE_STEP: f32 = 0.25;

/// A row of a timeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Lane {
    /// The active states. For an agent with no state machine, the state of its lost-target tracker.
    State,
    /// The running utility behaviors.
    Behavior,
    /// The running task.
    Task,
    /// The events that happened to the agent.
    Event,
    /// Signs that something is wrong.
    Symptom,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum TimelineEvent {
    /// The text that a lane shows from this tick on. Empty if nothing is running.
    Lane(Lane, Arc<str>),
    /// An event, the agent's name, and the event's name.
    Event(TraceEvent, Arc<str>, Arc<str>),
    /// Each behavior's utility, in 255ths.
    Scores(SmallVec<[u8; 16]>),
    Tension(f32, TensionPhase),
}

#[derive(Clone, Debug)]
pub(crate) struct Note {
    /// The first tick that shows the note: the clock's tick after the step.
    pub tick: u64,
    pub agent: EntityId,
    pub what: TimelineEvent,
}

/// What was last noted for one agent.
#[derive(Clone, Default)]
struct AgentHistory {
    id: Option<EntityId>,
    /// For the lanes of state, behavior and task.
    flapping: [Flapping; 3],
    task: Option<NodeRef>,
    scores: SmallVec<[u8; 16]>,
    failing: Failing,
    progress: Progress,
    flagged_at: Option<u64>,
}

/// Writes the notes for each step. Indexed by entity slot.
#[derive(Clone, Default)]
pub(super) struct NoteWriter(Vec<AgentHistory>);

/// The current text of an agent's state, behavior or task lane.
pub(crate) fn lane_text(agent: EntityRef, lane: Lane) -> Arc<str> {
    let (Some(brain), library) = (agent.brain(), agent.world.library()) else { return Arc::default() };
    let names: SmallVec<[&Arc<str>; 4]> = match lane {
        Lane::State => brain.states(library).collect(),
        Lane::Behavior => brain.running_behaviors(library).collect(),
        _ => running_task(agent).and_then(|task| Some(&library.origin(task)?.1.title)).into_iter().collect(),
    };
    match &names[..] {
        // Without a state machine, the tracker's state is the closest equivalent.
        [] if lane == Lane::State => agent.tracker().map(|it| it.state().to_string().into()).unwrap_or_default(),
        [] => Arc::default(),
        [only] => Arc::clone(only),
        several => Vec::from_iter(several.iter().map(|name| &***name)).join(" › ").into(),
    }
}

fn running_task(agent: EntityRef) -> Option<NodeRef> {
    let mut trees = agent.data.trees(agent.world.library());
    agent
        .brain()?
        .tick_state()
        .last_task
        .filter(|task| trees.any(|(tree, _, state)| tree == task.0 && state.is_running()))
}

struct AgentNoteWriter<'a> {
    history: &'a mut AgentHistory,
    notes: &'a mut Vec<Note>,
    agent: EntityRef<'a>,
    clock: Clock,
}

impl NoteWriter {
    fn open<'a>(&'a mut self, agent: EntityRef<'a>, notes: &'a mut Vec<Note>) -> AgentNoteWriter<'a> {
        let slot = agent.id().index as usize;
        if self.0.len() <= slot {
            self.0.resize_with(slot + 1, AgentHistory::default);
        }
        if self.0[slot].id != Some(agent.id()) {
            self.0[slot] = AgentHistory { id: Some(agent.id()), ..AgentHistory::default() };
        }
        AgentNoteWriter { history: &mut self.0[slot], notes, agent, clock: agent.world.clock() }
    }

    pub fn after_step(&mut self, world: &World, notes: &mut Vec<Note>) {
        let clock = world.clock();
        for event in world.events() {
            match &event.kind {
                EventKind::Brain(Signal::StateUpdated(_)) | EventKind::Nav(NavEvent::DestinationReached) => continue,
                EventKind::NoiseHeard(noise) if noise.kind.as_deref() == Some(Footsteps::KIND) => continue,
                _ => {}
            }
            // A warning about no entity belongs in the log, but has no lanes.
            if event.agent == EntityId::NONE {
                if let Some(line) = world.line_of(event) {
                    let what = TimelineEvent::Event(line.event, line.agent.into(), line.name.into());
                    notes.push(Note { tick: clock.tick, agent: event.agent, what });
                }
                continue;
            }
            if let Some((line, agent)) = world.line_of(event).zip(world.name_of(event.agent)) {
                notes.push(Note {
                    tick: clock.tick,
                    agent: event.agent,
                    what: TimelineEvent::Event(line.event, agent.clone(), line.name.into()),
                });
            }
            match world.entity(event.agent) {
                Some(agent) => self.open(agent, notes).handle_event(&event.kind),
                None => notes.extend([Lane::State, Lane::Behavior, Lane::Task].map(|lane| Note {
                    tick: clock.tick,
                    agent: event.agent,
                    what: TimelineEvent::Lane(lane, Arc::default()),
                })),
            }
        }
        let is_sampled = (clock.tick - 1).is_multiple_of(clock.ticks_in(SAMPLE_STEP));
        for agent in world.entities() {
            if agent.brain().is_some_and(|brain| brain.last_think() == Some(clock.tick - 1)) {
                self.open(agent, notes).after_think();
            }
            if is_sampled {
                self.open(agent, notes).sample();
            }
        }
    }
}

impl AgentNoteWriter<'_> {
    fn note(&mut self, what: TimelineEvent) {
        self.notes.push(Note { tick: self.clock.tick, agent: self.agent.id(), what });
    }

    fn flag(&mut self, symptom: impl FnOnce() -> String) {
        if self.history.flagged_at.is_none_or(|tick| self.clock.has_passed(REMINDER, tick)) {
            self.history.flagged_at = Some(self.clock.tick);
            self.note(TimelineEvent::Lane(Lane::Symptom, symptom().into()));
        }
    }

    fn fail(&mut self, symptom: impl FnOnce() -> String) {
        if self.history.failing.note(self.clock) {
            self.flag(symptom);
        }
    }

    fn change(&mut self, lane: Lane) {
        let name = lane_text(self.agent, lane);
        let (choice, limit) = match self.history.task {
            Some((tree, node)) if lane == Lane::Task => (u64::from(tree.0) << 32 | u64::from(node), &TASK_OSCILLATION),
            _ => (xxhash_rust::xxh3::xxh3_64(name.as_bytes()), &CHOICE_OSCILLATION),
        };
        if let Some(symptom) = self.history.flapping[lane as usize].note(choice, &name, limit, self.clock) {
            self.flag(|| symptom);
        }
        let is_noted = |note: &Note| (note.tick, note.agent) == (self.clock.tick, self.agent.id());
        let mut recent = self.notes.iter().rev().take_while(|note| is_noted(note));
        if !recent.any(|note| matches!(note.what, TimelineEvent::Lane(noted, _) if noted == lane)) {
            self.note(TimelineEvent::Lane(lane, name));
        }
    }

    fn handle_event(&mut self, event: &EventKind) {
        match event {
            EventKind::Brain(Signal::StateEntered(_) | Signal::StateExited(_)) | EventKind::TrackerChanged(_) => {
                self.change(Lane::State)
            }
            EventKind::Brain(Signal::BehaviorStarted(_)) => self.change(Lane::Behavior),
            EventKind::Brain(Signal::BehaviorEnded(name, ending)) => {
                self.change(Lane::Behavior);
                if *ending == Ending::Failed {
                    self.fail(|| format!("keeps failing at {name}"));
                }
            }
            EventKind::Nav(NavEvent::PathFailed) => self.fail(|| "keeps failing to find a way".to_owned()),
            _ => {}
        }
    }

    fn follow_task(&mut self) {
        let task = running_task(self.agent);
        if std::mem::replace(&mut self.history.task, task) != task {
            self.change(Lane::Task);
        }
    }

    fn after_think(&mut self) {
        self.follow_task();
        if let Some(tree) = self.agent.brain().and_then(|brain| brain.tick_state().failed_tree) {
            let library = self.agent.world.library();
            self.fail(|| format!("keeps failing at {}", library.path(tree).name()));
        }
    }

    fn sample(&mut self) {
        self.follow_task();
        if self.history.progress.is_stuck(self.agent, self.clock) {
            self.flag(|| "is stuck".to_owned());
        }
        if let Some(director) = self.agent.tension() {
            self.note(TimelineEvent::Tension(director.level(), director.phase()));
        }
        let utilities = self.agent.brain().into_iter().flat_map(|brain| brain.utilities(self.agent.world.library()));
        let scores: SmallVec<_> = utilities.map(|utility| (utility * 255.0).round() as u8).collect();
        // Unchanged scores are also noted now and then, so that a plot never has to search far back.
        if scores != self.history.scores
            || (!scores.is_empty() && (self.clock.tick - 1).is_multiple_of(self.clock.ticks_in(SAMPLE_STEP) * 8))
        {
            self.history.scores.clone_from(&scores);
            self.note(TimelineEvent::Scores(scores));
        }
    }
}
