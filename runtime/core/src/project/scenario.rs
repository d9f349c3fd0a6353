//! A scenario as the editor edits it: what happens on a level, and what must come of it.

use glam::Vec3;
use prowl_base::sparse::sparse_struct;
use ron::error::SpannedError;
use serde::{Deserialize, Serialize};

use super::Assets;
use crate::brains::tree::NodeId;
use crate::logic::{
    AssetFormat, AssetPath, Comparison, FormatVersion, Step, Value, read_ron, ron_options, ron_style, words,
};
use crate::sim::TraceEvent;
use crate::spawn::SpawnerOrder;

/// The longest that a scenario may last.
pub const MAX_SCENARIO_SECONDS: f32 = 3600.0;

sparse_struct! {
    /// A `.scenario.ron` file.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Scenario {
        /// The format version.
        pub version: FormatVersion = FormatVersion => always,
        /// What it tests.
        pub note: String = String::new(),
        /// Where it plays. `None` is the project's start level.
        pub level: Option<AssetPath> = None,
        /// The first and the last seed. It runs once for each.
        pub seeds: (u64, u64) = (0, 0),
        /// How long it plays.
        pub seconds: f32 = 10.0 => always,
        /// What is done to the world.
        pub happenings: Vec<TimedAction> = Vec::new(),
        /// What must come of it.
        pub expect: Vec<Expectation> = Vec::new(),
        /// Silences the warnings about it.
        pub quiet: bool = false,
    }
}

/// Something that is done at a time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TimedAction {
    /// Seconds from the start.
    #[serde(default)]
    pub at: f32,
    /// What is done.
    pub action: Action,
}

/// What a scenario can do. `who` is an entity's name, which may end in `*` for all whose names start so.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Action {
    /// Puts someone at a point at once, facing so many degrees about +Y if that is given.
    Put {
        who: String,
        at: Vec3,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        yaw: Option<f32>,
    },
    /// Has someone walk to a point, at a factor on its speed.
    Walk {
        who: String,
        to: Vec3,
        #[serde(default = "one")]
        pace: f32,
    },
    /// Moves someone at a velocity, as a player's keys do, until another is given.
    Drive { who: String, velocity: Vec3 },
    /// Makes a noise that carries so many metres. `by` and `kind` may be empty.
    Noise {
        at: Vec3,
        reach: f32,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        by: String,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        kind: String,
    },
    /// Hurts someone. `by` may be empty.
    Damage {
        who: String,
        amount: f32,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        by: String,
    },
    /// Writes a key, or with no value unsets it.
    SetKey {
        who: String,
        key: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        value: Option<Value>,
    },
    /// Writes an entity, by its name, to a key.
    SetEntity { who: String, key: String, entity: String },
    /// Fires a state machine event.
    Fire { who: String, event: String },
    /// Shuts or opens a door, or any other obstacle.
    Obstacle { name: String, blocks: bool },
    /// Switches a link on or off.
    Link { name: String, open: bool },
    /// Starts or stops someone's brain.
    Brain { who: String, thinks: bool },
    /// Sets how quickly someone is noticed.
    Visibility { who: String, visibility: f32 },
    /// Puts a prefab in the world.
    Spawn { prefab: AssetPath, at: Vec3 },
    /// Takes someone out of it.
    Remove { who: String },
    /// Gives an order to a spawner.
    Spawner { who: String, order: SpawnerOrder },
    /// Keeps every brain from thinking, or lets them go on.
    Freeze { frozen: bool },
}

fn one() -> f32 {
    1.0
}

/// How an expectation's facts must hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Rule {
    /// All at once, on some tick.
    Eventually,
    /// All, on every tick, and of everyone who is named.
    Always,
    /// All at once, on no tick.
    Never,
    /// Each in its turn, and none on an earlier tick than the one before it.
    InOrder,
}

sparse_struct! {
    /// One thing that must come of a scenario.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Expectation {
        /// How its facts must hold.
        pub rule: Rule = Rule::Eventually => always,
        /// Seconds from the start, before which nothing counts.
        pub after: f32 = 0.0,
        /// For how many seconds from then. `None` is until the end.
        pub within: Option<f32> = None,
        /// The facts.
        pub that: Vec<Fact> = Vec::new() => always,
    }
}

/// What a distance is measured to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Spot {
    /// The nearest other entity with this name.
    Entity(String),
    /// A point.
    Point(Vec3),
}

/// Something that is true or false of someone on a tick. `who` is as in an [`Action`], and any of them will do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Fact {
    /// One of its machines is in this state.
    State { who: String, name: String },
    /// It runs this behaviour.
    Behavior { who: String, name: String },
    /// It runs this node.
    Node { who: String, tree: AssetPath, id: NodeId },
    /// It runs a node of this kind, such as `MoveTo`.
    Runs { who: String, kind: String },
    /// One of its keys passes a test. An entity compares as its name.
    Key {
        who: String,
        key: String,
        test: Comparison,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        value: Option<Value>,
    },
    /// It has this event, with this name unless that is empty.
    Event {
        who: String,
        event: TraceEvent,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        name: String,
    },
    /// It is no more than so many metres from a spot.
    Near { who: String, spot: Spot, metres: f32 },
    /// It is more than so many metres from a spot.
    Far { who: String, spot: Spot, metres: f32 },
}

/// Whether a name is the one asked for, or starts as one that ends in `*` does.
pub fn is_named(name: &str, wanted: &str) -> bool {
    wanted.strip_suffix('*').map_or(name == wanted, |start| name.starts_with(start))
}

impl Action {
    /// The names of the entities that it concerns.
    pub fn names_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Damage { who, by, .. } => std::iter::once(who).chain(Some(by).filter(|by| !by.is_empty())).collect(),
            Self::Noise { by, .. } => Vec::from_iter(Some(by).filter(|by| !by.is_empty())),
            Self::SetEntity { who, entity, .. } => vec![who, entity],
            Self::Put { who, .. }
            | Self::Walk { who, .. }
            | Self::Drive { who, .. }
            | Self::SetKey { who, .. }
            | Self::Fire { who, .. }
            | Self::Brain { who, .. }
            | Self::Visibility { who, .. }
            | Self::Remove { who }
            | Self::Spawner { who, .. } => vec![who],
            Self::Obstacle { .. } | Self::Link { .. } | Self::Spawn { .. } | Self::Freeze { .. } => Vec::new(),
        }
    }
}

impl Fact {
    /// Whom it is about.
    pub fn who(&self) -> &str {
        let (Self::State { who, .. }
        | Self::Behavior { who, .. }
        | Self::Node { who, .. }
        | Self::Runs { who, .. }
        | Self::Key { who, .. }
        | Self::Event { who, .. }
        | Self::Near { who, .. }
        | Self::Far { who, .. }) = self;
        who
    }

    /// The names of the entities that it concerns, the one that it is about first.
    pub fn names_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Near { who, spot, .. } | Self::Far { who, spot, .. } => match spot {
                Spot::Entity(other) => vec![who, other],
                Spot::Point(_) => vec![who],
            },
            Self::State { who, .. }
            | Self::Behavior { who, .. }
            | Self::Node { who, .. }
            | Self::Runs { who, .. }
            | Self::Key { who, .. }
            | Self::Event { who, .. } => vec![who],
        }
    }

    /// In words: "Guard is in Chase".
    pub fn describe(&self, assets: &Assets) -> String {
        let what = match self {
            Self::State { name, .. } => format!("is in {name}"),
            Self::Behavior { name, .. } => format!("runs {name}"),
            Self::Node { tree, id, .. } => {
                let kind = assets.tree(tree).and_then(|tree| tree.node(*id)).map(|node| words(&node.call.kind));
                format!("runs its {} in {}", kind.unwrap_or("node".to_owned()), tree.name())
            }
            Self::Runs { kind, .. } => format!("runs {}", words(kind)),
            Self::Key { who, key, test, value } => {
                let operand = value.as_ref().filter(|_| test.has_operand()).map(|value| format!(" {value}"));
                return format!("`{key}` of {who} {test}{}", operand.unwrap_or_default());
            }
            Self::Event { event, name, .. } => event.phrase(name),
            Self::Near { spot, metres, .. } => format!("is within {metres} m of {spot}"),
            Self::Far { spot, metres, .. } => format!("is over {metres} m from {spot}"),
        };
        format!("{} {what}", self.who())
    }
}

impl std::fmt::Display for Spot {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Entity(name) => f.write_str(name),
            Self::Point(point) => Value::Vec3(*point).fmt(f),
        }
    }
}

impl Expectation {
    /// In words: "Guard is in Chase, within 5 s".
    pub fn describe(&self, assets: &Assets) -> String {
        let facts: Vec<String> = self.that.iter().map(|fact| fact.describe(assets)).collect();
        let facts = facts.join(if self.rule == Rule::InOrder { ", then " } else { " and " });
        let when = match (self.after, self.within) {
            (0.0, None) => String::new(),
            (0.0, Some(within)) => format!(" in the first {within} s"),
            (after, None) => format!(" after {after} s"),
            (after, Some(within)) => format!(" from {after} s to {} s", after + within),
        };
        match self.rule {
            Rule::Eventually => format!("at some time{when}, {facts}"),
            Rule::Always => format!("at all times{when}, {facts}"),
            Rule::Never => format!("at no time{when}, {facts}"),
            Rule::InOrder => format!("in this order{when}, {facts}"),
        }
    }
}

impl AssetFormat for Scenario {
    fn from_text(text: &str) -> Result<Self, SpannedError> {
        read_ron(text)
    }

    /// An action or an expectation is easiest to read on one line.
    fn to_text(&self) -> Result<String, ron::Error> {
        Ok(ron_options().to_string_pretty(self, ron_style().depth_limit(2))? + "\n")
    }

    fn is_quiet_at(&self, _: &[Step]) -> bool {
        self.quiet
    }

    fn for_each_reference(&mut self, visit: &mut impl FnMut(&mut AssetPath)) {
        for happening in &mut self.happenings {
            if let Action::Spawn { prefab, .. } | Action::Spawner { order: SpawnerOrder::SetPrefab(prefab), .. } =
                &mut happening.action
            {
                visit(prefab);
            }
        }
        for fact in self.expect.iter_mut().flat_map(|expectation| &mut expectation.that) {
            if let Fact::Node { tree, .. } = fact {
                visit(tree);
            }
        }
        if let Some(level) = &mut self.level {
            visit(level);
        }
    }
}
