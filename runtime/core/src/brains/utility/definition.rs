//! Behaviours and archetypes as the editor edits them.

use prowl_base::sparse::sparse_struct;
use prowl_nav::NavSettings;
use serde::{Deserialize, Serialize};

use super::Curve;
use crate::logic::{AssetPath, Call, FormatVersion};
use crate::perception::{Hearing, Sight};

/// An eligible behaviour of a higher category beats any of a lower one, whatever their scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Category {
    /// For when nothing else can run.
    Fallback,
    /// Standing about.
    Idle,
    /// Everyday work, such as a patrol.
    ActiveIdle,
    /// Looking into something.
    Investigate,
    /// Following an order.
    Command,
    /// Fighting.
    Combat,
    /// What cannot wait, such as being stunned.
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
    /// One fact that a behaviour weighs.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Consideration {
        /// What it reads.
        pub input: Call = Call::new("TargetDistance") => always,
        /// The raw input that becomes 0.
        pub min: f32 = 0.0,
        /// The raw input that becomes 1.
        pub max: f32 = 1.0,
        /// Shapes the result. Without one, the result is the mapped input itself.
        pub curve: Option<Curve> = None,
    }
}

sparse_struct! {
    /// A `.behavior.ron` file.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Behavior {
        /// The format version.
        pub version: FormatVersion = FormatVersion => always,
        /// What events and the editor call it. Left empty, it is the file's name.
        pub name: String = String::new(),
        /// A designer's remark.
        pub note: String = String::new(),
        /// The checker gives no warning about it.
        pub quiet: bool = false,
        /// Its rank among other behaviours.
        pub category: Category = Category::Idle => always,
        /// The tree or machine that it runs.
        pub logic: Option<AssetPath> = None,
        /// One task that it runs in place of `logic`, such as one of the game's own.
        pub task: Option<Call> = None,
        /// Its tree starts again when it finishes, and does not end the behaviour.
        pub looping: bool = false,
        /// Multiplies its score.
        pub weight: f32 = 1.0,
        /// While it runs, a challenger must beat its utility by more than this.
        pub commit: f32 = 0.1,
        /// Seconds after it ends before it can be picked again.
        pub cooldown: f32 = 0.0,
        /// Their outputs are multiplied, so any zero is a veto.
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
    /// A behaviour in an archetype's list.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Listed {
        /// The behaviour's file.
        pub behavior: AssetPath = AssetPath::default() => always,
        /// Multiplies its score for agents of this archetype.
        pub scale: f32 = 1.0,
        /// The checker gives no warning about its place in this list.
        pub quiet: bool = false,
    }
}

sparse_struct! {
    /// An `.archetype.ron` file. What it leaves out comes from the archetype that it extends.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Archetype {
        /// The format version.
        pub version: FormatVersion = FormatVersion => always,
        /// An archetype whose behaviours come first. Listing one of them again changes its scale.
        pub extends: Option<AssetPath> = None,
        /// Ties go to the earlier.
        pub behaviors: Vec<Listed> = Vec::new(),
        /// Seconds after which `behavior_lock` lets go. With 0, or none, it never does.
        pub lock_timeout: Option<f32> = None,
        /// A higher category must beat the running behaviour's commit too, each category counting as 1 of utility.
        pub commit_across_categories: Option<bool> = None,
        /// How its agents move, unless they say otherwise.
        pub movement: Option<NavSettings> = None,
        /// How its agents see, unless they say otherwise.
        pub sight: Option<Sight> = None,
        /// How its agents hear, unless they say otherwise.
        pub hearing: Option<Hearing> = None,
    }
}

impl Archetype {
    /// This archetype with everything that it inherits. `find` looks another up. A cycle is followed once round.
    pub fn with_inherited<'a>(&'a self, find: impl Fn(&AssetPath) -> Option<&'a Self>) -> Self {
        let mut line = vec![self];
        while let Some(parent) = line[line.len() - 1].extends.as_ref().and_then(&find)
            && line.len() <= crate::logic::MAX_NESTING
            && !line.iter().any(|known| std::ptr::eq(*known, parent))
        {
            line.push(parent);
        }
        line.into_iter().rev().fold(Self::default(), |mut all, child| {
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
