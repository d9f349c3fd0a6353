//! Debugging a behavior tree. Its subjects are its nodes.

mod why;

use prowl_core::brains::tree::{Node, Tree};
use prowl_core::logic::{AssetPath, Registry, Signal, words};
use prowl_core::sim::Sim;

use super::inquiry::Inquiry;
use super::{DebugLogic, Subject, SubjectChange};

impl DebugLogic for Tree {
    const HAS_SUBJECTS: bool = true;

    fn subjects(&self, file: &AssetPath) -> Vec<Subject> {
        let mut subjects = Vec::new();
        let mut pending = Vec::<&Node>::from_iter(&self.root);
        while let Some(node) = pending.pop() {
            if !node.is_left_out() {
                subjects.push(Subject::Node(file.clone(), node.id));
                pending.extend(node.children.iter().rev());
            }
        }
        subjects
    }

    fn label(&self, subject: &Subject, registry: &Registry<Sim>) -> Option<String> {
        let Subject::Node(_, id) = subject else { return None };
        let call = &self.node(*id)?.call;
        Some(match registry.declaration(&call.kind) {
            Some(declaration) => declaration.summarize(call),
            None => words(&call.kind),
        })
    }

    /// A tree traces `Traced::Node` instead.
    fn started_subject(&self, _: &AssetPath, _: usize) -> Option<Subject> {
        None
    }

    fn choice_subject(&self, _: &AssetPath, _: &str) -> Option<Subject> {
        None
    }

    fn signaled_change(&self, _: &Subject, _: &Signal) -> Option<SubjectChange> {
        None
    }

    fn explain(subject: &Subject, inquiry: &Inquiry) -> Option<String> {
        let Subject::Node(file, id) = subject else { return None };
        inquiry.explain_node(file, *id)
    }
}
