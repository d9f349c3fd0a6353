//! What the debugger knows of each kind of logic. Each kind has a folder, and implements [`DebugLogic`] there.

mod state_machine;
mod tree;
mod utility;

mod inquiry;
mod kind;

use prowl_core::brains::tree::NodeId;
use prowl_core::logic::{AssetPath, Ending};

use kind::DebugLogic;
pub(crate) use kind::has_subjects;
pub use kind::subjects_of;

/// A part of a project's logic. You can ask why it runs, set a breakpoint on it, and see whether a scenario covers it.
///
/// The kind of its file decides which `DebugLogic` handles it. So a new kind of brain can reuse a variant or add one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    /// A node of the tree in this file.
    Node(AssetPath, NodeId),
    /// The state with this name, of the machine in this file.
    State(AssetPath, String),
    /// The transition with this index, of the machine in this file.
    Transition(AssetPath, usize),
    /// The utility behavior in this file.
    Behavior(AssetPath),
}

#[deny(clippy::wildcard_enum_match_arm)]
impl Subject {
    /// The file that it is in.
    pub fn file(&self) -> &AssetPath {
        let (Self::Node(file, _) | Self::State(file, _) | Self::Transition(file, _) | Self::Behavior(file)) = self;
        file
    }

    /// Whether it is a part of a scenario's coverage.
    pub(crate) fn counts_for_coverage(&self) -> bool {
        match self {
            Self::Node(..) | Self::Transition(..) | Self::Behavior(_) => true,
            // The transitions that lead to it count instead.
            Self::State(..) => false,
        }
    }

    /// The verb in "Guard entered “Chase”". `ending` is `None` when the subject starts.
    pub(crate) fn verb(&self, ending: Option<Ending>) -> &'static str {
        match self {
            Self::Transition(..) => "took",
            Self::State(..) if ending.is_none() => "entered",
            Self::State(..) => "left",
            Self::Node(..) | Self::Behavior(_) => match ending {
                None => "started",
                Some(Ending::Succeeded) => "finished",
                Some(Ending::Failed) => "failed at",
                Some(Ending::Aborted) => "aborted",
            },
        }
    }
}

/// A subject started or ended.
pub(crate) struct SubjectChange {
    pub subject: Subject,
    /// `None` if it started.
    pub ending: Option<Ending>,
}
