//! How one asset names another.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// What a file of a project holds. The end of its name says which.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum AssetKind {
    /// A level.
    Level,
    /// A behaviour tree.
    Tree,
    /// A state machine.
    Machine,
    /// A utility behaviour.
    Behavior,
    /// A set of utility behaviours.
    Archetype,
    /// An environment query.
    Query,
    /// A saved set of an entity's parts.
    Prefab,
    /// A Rhai script.
    Script,
    /// The declarations of a game's own kinds of node.
    Kinds,
    /// A test that a designer can write.
    Scenario,
    /// `prowl.ron`.
    Settings,
}

impl AssetKind {
    /// The kinds that a project can hold any number of.
    pub const CREATABLE: [Self; 10] = [
        Self::Level,
        Self::Tree,
        Self::Machine,
        Self::Behavior,
        Self::Archetype,
        Self::Query,
        Self::Prefab,
        Self::Script,
        Self::Kinds,
        Self::Scenario,
    ];
    /// The kinds that a brain or a state can run.
    pub const RUNNABLE: [Self; 3] = [Self::Tree, Self::Machine, Self::Archetype];

    /// How a file of this kind ends.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Level => ".level.ron",
            Self::Tree => ".tree.ron",
            Self::Machine => ".machine.ron",
            Self::Behavior => ".behavior.ron",
            Self::Archetype => ".archetype.ron",
            Self::Query => ".query.ron",
            Self::Prefab => ".prefab.ron",
            Self::Script => ".rhai",
            Self::Kinds => ".kinds.ron",
            Self::Scenario => ".scenario.ron",
            Self::Settings => "prowl.ron",
        }
    }

    /// The kind of a file with this name, in any letter case.
    pub fn of_file(name: &str) -> Option<Self> {
        let end = |length: usize| &name.as_bytes()[name.len().saturating_sub(length)..];
        let settings = name.eq_ignore_ascii_case(Self::Settings.suffix()).then_some(Self::Settings);
        let ends_as = |kind: &Self| end(kind.suffix().len()).eq_ignore_ascii_case(kind.suffix().as_bytes());
        settings.or_else(|| Self::CREATABLE.into_iter().find(ends_as))
    }
}

impl fmt::Display for AssetKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Level => "level",
            Self::Tree => "behaviour tree",
            Self::Machine => "state machine",
            Self::Behavior => "utility behaviour",
            Self::Archetype => "archetype",
            Self::Query => "environment query",
            Self::Prefab => "prefab",
            Self::Script => "script",
            Self::Kinds => "list of game nodes",
            Self::Scenario => "scenario",
            Self::Settings => "project settings",
        })
    }
}

/// A file's path from the project's folder, with forward slashes.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct AssetPath(Arc<str>);

impl AssetPath {
    /// Takes a path as people type it, with either kind of slash and with or without a leading `./`.
    pub fn new(path: &str) -> Self {
        Self(path.replace('\\', "/").trim_start_matches("./").into())
    }

    /// The path.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The kind of asset that the name promises, if any.
    #[doc(hidden)]
    pub fn kind(&self) -> Option<AssetKind> {
        AssetKind::of_file(&self.0)
    }

    /// Whether it names a text asset that a game runs. A scenario is none.
    pub fn is_for_play(&self) -> bool {
        self.kind().is_some_and(|kind| kind != AssetKind::Scenario)
    }

    /// The path without the suffix of its kind: `guard/chase` for `guard/chase.tree.ron`.
    #[doc(hidden)]
    pub fn stem(&self) -> &str {
        let suffix = self.kind().filter(|&kind| kind != AssetKind::Settings).map_or("", AssetKind::suffix);
        &self.0[..self.0.len() - suffix.len()]
    }

    /// The stem without its folders: `chase` for `guard/chase.tree.ron`.
    pub fn name(&self) -> &str {
        self.stem().rsplit('/').next().unwrap_or_default()
    }
}

impl From<String> for AssetPath {
    fn from(path: String) -> Self {
        Self::new(&path)
    }
}

impl From<AssetPath> for String {
    fn from(path: AssetPath) -> Self {
        path.0.to_string()
    }
}

impl fmt::Display for AssetPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}
