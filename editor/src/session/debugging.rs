//! Going back in a run, stopping it at breakpoints, and asking why.

use prowl_core::logic::AssetKind;
use prowl_debug::{Breakpoint, Moment, Recording, Subject, Trigger};

use super::{Play, Selection, Session};
use crate::workers::simulation::SimCommand;

impl Play {
    pub fn is_in_past(&self) -> bool {
        self.frame.clock.tick < self.frame.timeline.end
    }

    /// Pauses, and shows a tick.
    pub fn seek(&mut self, tick: u64) {
        self.jump(SimCommand::Seek(tick));
    }

    pub fn step_back(&mut self) {
        self.jump(SimCommand::Rewind(1));
    }

    fn jump(&mut self, command: SimCommand) {
        self.pause_at_once();
        self.simulation.send(command);
        self.asked = None;
    }

    pub fn keep_what_if(&self) {
        self.simulation.send(SimCommand::KeepWhatIf);
    }

    /// The run so far, and the tick that is shown.
    pub fn recording(&self) -> Result<(Recording, u64), String> {
        self.simulation.wait_for(SimCommand::Copy).ok_or_else(|| "The run has ended.".to_owned())
    }
}

impl Session {
    /// The node, state, transition or behaviour that is selected.
    pub fn selected_subject(&self) -> Option<Subject> {
        self.subject_at(&self.selection)
    }

    pub fn subject_at(&self, selection: &Selection) -> Option<Subject> {
        Some(match selection.clone() {
            Selection::Node(tree, node) => Subject::Node(tree, node),
            Selection::State(file, index) => {
                let name = self.docs.assets().machine(&file)?.states.get(index)?.name.clone();
                Subject::State(file, name)
            }
            Selection::Transition(machine, index) => Subject::Transition(machine, index),
            Selection::Listed(_, file) | Selection::Asset(file) if file.kind() == Some(AssetKind::Behavior) => {
                Subject::Behavior(file)
            }
            _ => return None,
        })
    }

    /// The reverse.
    pub fn selection_of(&self, subject: &Subject) -> Selection {
        match subject.clone() {
            Subject::Node(tree, node) => Selection::Node(tree, node),
            Subject::Transition(machine, index) => Selection::Transition(machine, index),
            Subject::State(file, name) => {
                let index =
                    self.docs.assets().machine(&file).and_then(|it| it.states.iter().position(|it| it.name == name));
                index.map_or(Selection::Asset(file.clone()), |index| Selection::State(file, index))
            }
            other => Selection::Asset(other.file().clone()),
        }
    }

    pub fn label_of(&self, subject: &Subject) -> Option<String> {
        subject.label(self.docs.assets(), self.registry())
    }

    /// Asks why the watched agent does or does not run something. Gives the latest answer about that, with its tick.
    pub fn why(&mut self, subject: Subject, may_ask: bool) -> Option<(u64, &str)> {
        let play = self.play.as_mut()?;
        let question = (play.frame.clock.tick, play.frame.detail.as_ref()?.id, subject);
        if may_ask && play.asked.replace(question.clone()).as_ref() != Some(&question) {
            play.simulation.send(SimCommand::Ask(question.clone()));
        }
        let ((tick, ..), answer) =
            play.answer.as_ref().filter(|((_, agent, about), _)| (agent, about) == (&question.1, &question.2))?;
        Some((*tick, answer))
    }

    /// Those of the run, or while stopped those of the level.
    pub fn agent_names(&self) -> Vec<String> {
        match &self.play {
            Some(play) => {
                play.frame.agents.iter().filter(|it| it.part.is_none()).map(|it| it.name.to_string()).collect()
            }
            None => self.resolved_entities().filter(|it| it.is_agent()).map(|it| it.name.clone()).collect(),
        }
    }

    /// Watches another agent, and keeps any logic selected, so that the same question can be asked of that one.
    pub fn switch_agent(&mut self, name: &str) {
        match self.selected_subject() {
            Some(_) => self.agent = Some(name.to_owned()),
            None => self.watch(name),
        }
    }

    pub fn has_breakpoint(&self, trigger: &Trigger) -> bool {
        self.breakpoints.iter().any(|(it, _)| it.trigger == *trigger)
    }

    /// Whether any breakpoint that is switched on is at this.
    pub fn stops_at(&self, selection: &Selection) -> bool {
        let mut subjects = self.breakpoints.iter().filter_map(|(it, is_on)| match &it.trigger {
            Trigger::Logic(subject, _) if *is_on => Some(subject),
            _ => None,
        });
        subjects.any(|subject| self.subject_at(selection).as_ref() == Some(subject))
    }

    /// A new one is for `agent`, or with none for all.
    pub fn switch_breakpoint(&mut self, trigger: Trigger, agent: Option<String>) {
        if self.breakpoints.extract_if(.., |(it, _)| it.trigger == trigger).count() == 0 {
            self.breakpoints.push((Breakpoint { trigger, agent }, true));
        }
    }

    /// A breakpoint's trigger at the selection, if that has such a moment.
    pub fn trigger_at_selection(&self, moment: Moment) -> Option<Trigger> {
        match (self.selected_subject()?, moment) {
            (Subject::Transition(..), Moment::Exit | Moment::Failure) | (Subject::State(..), Moment::Failure) => None,
            (subject, _) => Some(Trigger::Logic(subject, moment)),
        }
    }
}
