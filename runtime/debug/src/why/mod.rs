//! Why an agent did or did not do something, in sentences. The past is run again with its values traced.

mod behavior;
mod causes;
mod machine;
mod node;
mod words;

pub use words::for_quoting;

pub(crate) use words::{seconds, shown};

use prowl_core::brains::{Brain, Program};
use prowl_core::logic::{EntityId, LogicId, TraceOptions, Traced};
use prowl_core::world::{EntityRef, Watch, World};
use prowl_nav::NavAgent;

use super::{Recording, RecordingError, Subject};

/// How many steps of single entities a question may run again, so that a large world is answered in seconds.
const BUDGET: usize = 1_000_000;

/// A clause, and the sentences that say what lies behind it.
#[derive(Clone, Debug, Default)]
struct Reason {
    clause: String,
    causes: Vec<String>,
}

impl Reason {
    fn new(clause: impl Into<String>) -> Self {
        Self { clause: clause.into(), causes: Vec::new() }
    }

    fn all(reasons: impl IntoIterator<Item = Self>) -> Option<Self> {
        reasons.into_iter().reduce(|mut all, other| {
            all.clause = format!("{}, and {}", all.clause, other.clause);
            all.causes.extend(other.causes);
            all
        })
    }

    fn after(&self, headline: &str) -> String {
        let fresh = self.causes.iter().enumerate().filter(|(place, cause)| !self.causes[..*place].contains(cause));
        fresh.fold(format!("{headline}: {}.", self.clause), |text, (_, cause)| format!("{text} {cause}"))
    }
}

/// An agent just after a step that was run again.
struct Step<'a> {
    agent: EntityRef<'a>,
    traced: Vec<&'a Traced>,
    /// As its brain found it.
    nav_before: Option<NavAgent>,
}

struct Inquiry<'a> {
    recording: &'a Recording,
    /// At the tick that is asked about.
    agent: EntityRef<'a>,
    brain: &'a Brain,
}

impl Recording {
    /// Why, at a tick, an agent is or is not running a part of its logic, with the values of that moment.
    #[doc(hidden)]
    pub fn why(&self, tick: u64, agent: EntityId, subject: &Subject) -> Result<String, RecordingError> {
        let world = self.world_at(tick)?;
        let Some(agent) = world.entity(agent) else {
            return Ok("That agent is not in the world at this time.".to_owned());
        };
        let name = agent.name();
        let Some(brain) = agent.brain() else { return Ok(format!("{name} has no brain.")) };
        let is_asleep = || {
            world.viewer().is_some_and(|viewer| {
                world.level_of_detail().interval_at(viewer.distance(agent.pose().position)).is_none()
            })
        };
        let halt = match brain.last_think() {
            _ if !agent.is_thinking() => return Ok(format!("{name} does not think, for its brain is switched off.")),
            _ if world.are_brains_frozen() => "All brains are frozen. ".to_owned(),
            _ if is_asleep() => format!("{name} is too far from the viewer to think. "),
            None => return Ok(format!("{name} has yet to think for the first time.")),
            Some(_) => String::new(),
        };
        let answer = Inquiry { recording: self, agent, brain }.answer(subject);
        Ok(halt + answer.unwrap_or_else(|| format!("That is no part of what {name} can run at this time.")).as_str())
    }
}

impl Inquiry<'_> {
    fn world(&self) -> &World {
        self.agent.world
    }

    fn answer(&self, subject: &Subject) -> Option<String> {
        match subject {
            Subject::Node(tree, node) => self.of_node(tree, *node),
            Subject::State(machine, name) => self.of_state(machine, name),
            Subject::Transition(machine, index) => self.of_transition(machine, *index),
            Subject::Behavior(behavior) => self.of_behavior(behavior),
        }
    }

    /// What is running, from its logic down.
    fn active_logic(&self) -> impl Iterator<Item = LogicId> + '_ {
        let (runs, library) = (self.brain.runs(), self.world().library());
        let below = move |&logic: &LogicId| runs.iter().find(|run| run.logic == logic)?.choice(library)?.1;
        std::iter::successors(runs.first().map(|run| run.logic), below)
    }

    /// Why the state or the behaviour that would run some logic does not. `None` if the logic is running.
    fn of_holder(&self, logic: LogicId, what: &str) -> Option<String> {
        let (library, active) = (self.world().library(), Vec::from_iter(self.active_logic()));
        let holders = self.brain.runs().iter().filter(|_| !active.contains(&logic)).filter_map(|run| {
            let program = library.program(run.logic)?;
            let (name, _) = program.choices().into_iter().find(|(_, body)| *body == Some(logic))?;
            let holder = match program {
                Program::Machine(_) => Subject::State(library.path(run.logic).clone(), name.to_owned()),
                _ => Subject::Behavior(prowl_core::logic::AssetPath::new(name)),
            };
            Some((!active.contains(&run.logic), holder))
        });
        let (_, holder) = holders.min()?;
        let label = holder.label(&self.world().assets, &self.world().logic.registry)?;
        Some(format!("{what} runs only in {label}. {}", self.answer(&holder)?))
    }

    /// Runs the past again, a stretch at a time from the latest back, until what `note` has made of it `is_enough`.
    /// Gives that oldest first.
    fn look_back<T>(&self, note: impl Fn(&Step, &mut Vec<T>), is_enough: impl Fn(&[T]) -> bool) -> Vec<T> {
        let (mut found, mut end, mut spent) = (Vec::new(), self.world().clock().tick, 0);
        let (id, scrutiny) = (self.agent.id(), TraceOptions { of_values: true, of_time: false });
        for segment in self.recording.segments.range(..=self.recording.place_of(end.saturating_sub(1))).rev() {
            let Some(mut world) = segment.world().ok().filter(|_| spent < BUDGET && !is_enough(&found)) else { break };
            world.set_watch(Watch { agents: vec![id], is_of_all: false, scrutiny });
            let mut earlier = Vec::new();
            for _ in segment.tick..end {
                let nav_before = world.entity(id).and_then(|agent| agent.nav().cloned());
                self.recording.replay_step(&mut world);
                let traced = Vec::from_iter(world.sightings.traced.iter().map(|(_, entry)| entry));
                world.entity(id).inspect(|&agent| note(&Step { agent, traced, nav_before }, &mut earlier));
            }
            spent += world.entities().count() * end.saturating_sub(segment.tick) as usize;
            earlier.append(&mut found);
            (found, end) = (earlier, segment.tick);
        }
        found
    }

    /// A reason that was noted at a tick. Unless that was just now, it says that its values are old.
    fn as_of(&self, tick: u64, mut reason: Reason) -> Reason {
        if let Some(first) = reason.causes.first_mut().filter(|_| self.world().clock().has_passed(1.0, tick)) {
            first.insert_str(0, "As of then: ");
        }
        reason
    }

    /// Of the step that led to a tick, as the log has it.
    fn time(&self, tick: u64) -> String {
        seconds(tick.saturating_sub(1), self.world())
    }
}
