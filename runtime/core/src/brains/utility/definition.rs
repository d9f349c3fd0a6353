//! The definitions of utility behaviors and archetypes, as their files have them.

use prowl_base::sparse::sparse_struct;
use prowl_nav::NavSettings;
use serde::{Deserialize, Serialize};

use super::Curve;
use crate::logic::{AssetPath, Call, FormatVersion};
use crate::perception::{Hearing, Sight};

/// The priority of a behavior. An eligible behavior of a higher category beats any of a lower one, whatever their
/// scores are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Category {
    /// For when nothing else can run.
    Fallback,
    /// Standing around.
    Idle,
    /// Everyday work, such as a patrol.
    ActiveIdle,
    /// Looking into something.
    Investigate,
    /// Following an order.
    Command,
    /// Fighting.
    Combat,
    /// Reactions that cannot wait, such as being stunned.
    Interrupt,
}

impl Category {
    /// From the highest to the lowest.
    pub const ALL: [Self; 7] =
        [Self::Interrupt, Self::Combat, Self::Command, Self::Investigate, Self::ActiveIdle, Self::Idle, Self::Fallback];
}

impl std::fmt::Display for Category {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&crate::logic::words(&format!("{self:?}")))
    }
}

sparse_struct! {
    /// One input to a behavior's score, with its range and its response curve.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Consideration {
        /// The input to read.
        pub input: Call = Call::new("TargetDistance") => always,
        /// The raw input that becomes 0.
        pub min: f32 = 0.0,
        /// The raw input that becomes 1.
        pub max: f32 = 1.0,
        /// The response curve. Without one, the output is the normalized input.
        pub curve: Option<Curve> = None,
    }
}

sparse_struct! {
    /// A `.behavior.ron` file.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Behavior {
        /// The format version.
        pub version: FormatVersion = FormatVersion => always,
        /// The name that events and the editor show. If it is empty, the file's name is used.
        pub name: String = String::new(),
        /// A comment for designers.
        pub note: String = String::new(),
        /// Silences the checker's warnings about this behavior.
        pub quiet: bool = false,
        /// Its priority among other behaviors.
        pub category: Category = Category::Idle => always,
        /// The tree or machine that it runs.
        pub logic: Option<AssetPath> = None,
        /// One task that it runs in place of `logic`, such as one of the game's own.
        pub task: Option<Call> = None,
        /// If set, its tree starts again when it finishes, instead of ending the behavior.
        pub looping: bool = false,
        /// Multiplies its score.
        pub weight: f32 = 1.0,
        /// Hysteresis: while this behavior runs, another must beat its utility by more than this to replace it.
        pub commit: f32 = 0.1,
        /// Seconds after it ends before it can be picked again.
        pub cooldown: f32 = 0.0,
        /// Their outputs are multiplied, so an output of 0 vetoes the behavior.
        pub considerations: Vec<Consideration> = Vec::new(),
    }
}

impl Behavior {
    /// Its name, or else that of its file.
    pub fn name_or<'a>(&'a self, file: &'a AssetPath) -> &'a str {
        if self.name.is_empty() { file.name() } else { &self.name }
    }
}

sparse_struct! {
    /// A behavior in an archetype's list.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Listed {
        /// The behavior's file.
        pub behavior: AssetPath = AssetPath::default() => always,
        /// Multiplies its score for agents of this archetype.
        pub scale: f32 = 1.0,
        /// Silences the checker's warnings about this entry.
        pub quiet: bool = false,
    }
}

sparse_struct! {
    /// An `.archetype.ron` file: the behaviors that a kind of agent chooses among. Values that it leaves out come from
    /// the archetype that it extends.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Archetype {
        /// The format version.
        pub version: FormatVersion = FormatVersion => always,
        /// An archetype whose behaviors come first. Listing one of them again changes its scale.
        pub extends: Option<AssetPath> = None,
        /// The behaviors. If two have the same score, the earlier one wins.
        pub behaviors: Vec<Listed> = Vec::new(),
        /// Seconds after which `behavior_lock` is cleared. With 0 or `None`, it never times out.
        pub lock_timeout: Option<f32> = None,
        /// If set, a behavior of a higher category must also beat the running behavior's `commit`. Each step of
        /// category counts as 1 of utility.
        pub commit_across_categories: Option<bool> = None,
        /// The default movement settings of its agents.
        pub movement: Option<NavSettings> = None,
        /// The default sight of its agents.
        pub sight: Option<Sight> = None,
        /// The default hearing of its agents.
        pub hearing: Option<Hearing> = None,
    }
}

impl Archetype {
    /// This archetype with everything that it inherits. `find` looks up a parent. It stops where a cycle would repeat.
    pub fn with_inherited<'a>(&'a self, find: impl Fn(&AssetPath) -> Option<&'a Self>) -> Self {
        let mut chain = vec![self];
        while let Some(parent) = chain[chain.len() - 1].extends.as_ref().and_then(&find)
            && chain.len() <= crate::logic::MAX_NESTING
            && !chain.iter().any(|known| std::ptr::eq(*known, parent))
        {
            chain.push(parent);
        }
        chain.into_iter().rev().fold(Self::default(), |mut all, child| {
            for listed in &child.behaviors {
                match all.behaviors.iter_mut().find(|known| known.behavior == listed.behavior) {
                    Some(known) => known.scale = listed.scale,
                    None => all.behaviors.push(listed.clone()),
                }
            }
            Self {
                lock_timeout: child.lock_timeout.or(all.lock_timeout),
                commit_across_categories: child.commit_across_categories.or(all.commit_across_categories),
                movement: child.movement.clone().or(all.movement),
                sight: child.sight.clone().or(all.sight.take()),
                hearing: child.hearing.clone().or(all.hearing.take()),
                ..all
            }
        })
    }
}
