//! Debugging a utility AI. Each behavior's file is one subject.

mod why;

use prowl_core::brains::utility::{Archetype, Behavior};
use prowl_core::logic::{AssetPath, Registry, Signal};
use prowl_core::sim::Sim;

use super::inquiry::Inquiry;
use super::{DebugLogic, Subject, SubjectChange};

impl DebugLogic for Behavior {
    const HAS_SUBJECTS: bool = true;

    fn subjects(&self, file: &AssetPath) -> Vec<Subject> {
        vec![Subject::Behavior(file.clone())]
    }

    fn label(&self, subject: &Subject, _: &Registry<Sim>) -> Option<String> {
        let Subject::Behavior(file) = subject else { return None };
        Some(self.name_or(file).to_owned())
    }

    fn started_subject(&self, file: &AssetPath, _: usize) -> Option<Subject> {
        Some(Subject::Behavior(file.clone()))
    }

    fn choice_subject(&self, _: &AssetPath, _: &str) -> Option<Subject> {
        None
    }

    fn signaled_change(&self, subject: &Subject, signal: &Signal) -> Option<SubjectChange> {
        match (subject, signal) {
            (Subject::Behavior(file), Signal::BehaviorEnded(name, ending)) if **name == *self.name_or(file) => {
                Some(SubjectChange { subject: subject.clone(), ending: Some(*ending) })
            }
            _ => None,
        }
    }

    fn explain(subject: &Subject, inquiry: &Inquiry) -> Option<String> {
        let Subject::Behavior(file) = subject else { return None };
        inquiry.explain_behavior(file)
    }
}

/// An archetype has no subjects of its own. Its choices are subjects in the files of its behaviors.
impl DebugLogic for Archetype {
    const HAS_SUBJECTS: bool = false;

    fn subjects(&self, _: &AssetPath) -> Vec<Subject> {
        Vec::new()
    }

    fn label(&self, _: &Subject, _: &Registry<Sim>) -> Option<String> {
        None
    }

    fn started_subject(&self, _: &AssetPath, _: usize) -> Option<Subject> {
        None
    }

    fn choice_subject(&self, _: &AssetPath, behavior: &str) -> Option<Subject> {
        Some(Subject::Behavior(AssetPath::new(behavior)))
    }

    fn signaled_change(&self, _: &Subject, _: &Signal) -> Option<SubjectChange> {
        None
    }

    fn explain(_: &Subject, _: &Inquiry) -> Option<String> {
        None
    }
}
