//! Debugging a state machine. Its subjects are its states and its transitions.

mod why;

use prowl_core::brains::state_machine::Machine;
use prowl_core::logic::{AssetPath, Ending, Registry, Signal};
use prowl_core::sim::Sim;

use super::inquiry::Inquiry;
use super::{DebugLogic, Subject, SubjectChange};

impl DebugLogic for Machine {
    const HAS_SUBJECTS: bool = true;

    fn subjects(&self, file: &AssetPath) -> Vec<Subject> {
        let states = self.states.iter().map(|state| Subject::State(file.clone(), state.name.clone()));
        let transitions = (0..self.transitions.len()).map(|index| Subject::Transition(file.clone(), index));
        states.chain(transitions).collect()
    }

    fn label(&self, subject: &Subject, _: &Registry<Sim>) -> Option<String> {
        match subject {
            Subject::State(_, name) => Some(self.states.iter().find(|state| state.name == *name)?.name.clone()),
            Subject::Transition(_, index) => {
                let transition = self.transitions.get(*index)?;
                Some(format!("{} → {}", transition.from, transition.to))
            }
            _ => None,
        }
    }

    fn started_subject(&self, file: &AssetPath, index: usize) -> Option<Subject> {
        Some(Subject::Transition(file.clone(), index))
    }

    fn choice_subject(&self, file: &AssetPath, name: &str) -> Option<Subject> {
        Some(Subject::State(file.clone(), name.to_owned()))
    }

    fn signaled_change(&self, subject: &Subject, signal: &Signal) -> Option<SubjectChange> {
        let Subject::State(_, state) = subject else { return None };
        let ending = match signal {
            Signal::StateEntered(name) if **name == *state => None,
            Signal::StateExited(name) if **name == *state => Some(Ending::Succeeded),
            _ => return None,
        };
        Some(SubjectChange { subject: subject.clone(), ending })
    }

    fn explain(subject: &Subject, inquiry: &Inquiry) -> Option<String> {
        match subject {
            Subject::State(file, name) => inquiry.explain_state(file, name),
            Subject::Transition(file, index) => inquiry.explain_transition(file, *index),
            _ => None,
        }
    }
}
