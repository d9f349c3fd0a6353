//! Going back in a run, stopping it at breakpoints, and asking why.

use prowl_debug::{Moment, Recording, Subject, Trigger};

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

    /// Asks why the watched agent does or does not run something, or with `None` why it does or does not move. Gives
    /// the latest answer about that, with its tick.
    pub fn why(&mut self, subject: Option<Subject>, may_ask: bool) -> Option<(u64, &str)> {
        let question = (self.frame.clock.tick, self.frame.detail.as_ref()?.id, subject);
        if may_ask && self.asked.as_ref() != Some(&question) {
            self.asked = Some(question.clone());
            self.simulation.send(SimCommand::Ask(question.clone()));
        }
        let ((tick, ..), answer) =
            self.answer.as_ref().filter(|((_, agent, about), _)| (agent, about) == (&question.1, &question.2))?;
        Some((*tick, answer))
    }

    /// The run so far, and the tick that is shown.
    pub fn recording(&self) -> Result<(Recording, u64), String> {
        self.simulation.wait_for(SimCommand::Copy).ok_or_else(|| "The run has ended.".to_owned())
    }
}

impl Session {
    /// The node, state, transition or behavior that is selected.
    pub fn selected_subject(&self) -> Option<Subject> {
        self.subject_at(&self.selection)
    }

    pub fn subject_at(&self, selection: &Selection) -> Option<Subject> {
        self.model_for(selection)?.subject_at(self, selection)
    }

    /// What selects a node, a state, a transition or a behavior. If it has no selection of its own, that is its file.
    pub fn selection_of(&self, subject: &Subject) -> Selection {
        let part = self.model_of(subject.file()).and_then(|model| model.selection_of(self, subject));
        part.unwrap_or_else(|| Selection::Asset(subject.file().clone()))
    }

    pub fn label_of(&self, subject: &Subject) -> Option<String> {
        subject.label(self.docs.assets(), self.registry())
    }

    /// Watches another agent, and keeps any logic selected, so that the same question can be asked of that one.
    pub fn switch_agent(&mut self, name: &str) {
        match self.selected_subject() {
            Some(_) => self.agent = Some(name.to_owned()),
            None => self.watch(name),
        }
    }

    /// A breakpoint's trigger at the selection, if that has such a moment.
    pub fn trigger_at_selection(&self, moment: Moment) -> Option<Trigger> {
        let subject = self.selected_subject()?;
        if !self.model_of(subject.file())?.can_break_on(&subject, moment) {
            return None;
        }
        Some(Trigger::Logic(subject, moment))
    }
}
