//! The definition of a scenario: actions that are applied to a level, and the results that are expected.

use glam::Vec3;
use prowl_base::sparse::sparse_struct;
use ron::error::SpannedError;
use serde::{Deserialize, Serialize};

use super::Assets;
use super::TraceEvent;
use crate::brains::tree::NodeId;
use crate::logic::{
    AssetFormat, AssetPath, Comparison, FormatVersion, Step, Value, read_ron, ron_options, ron_style, words,
};
use crate::places::DoorOrder;
use crate::spawn::SpawnerOrder;

/// The longest that a scenario may last.
pub const MAX_SCENARIO_SECONDS: f32 = 3600.0;

sparse_struct! {
    /// A `.scenario.ron` file.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Scenario {
        /// The format version.
        pub version: FormatVersion = FormatVersion => always,
        /// A description of what it tests.
        pub note: String = String::new(),
        /// The level to play. `None` is the project's start level.
        pub level: Option<AssetPath> = None,
        /// The first and the last seed. It runs once for each.
        pub seeds: (u64, u64) = (0, 0),
        /// How long it plays, in seconds.
        pub seconds: f32 = 10.0 => always,
        /// The actions to apply to the world.
        pub happenings: Vec<TimedAction> = Vec::new(),
        /// The expectations that must hold.
        pub expect: Vec<Expectation> = Vec::new(),
        /// Silences the checker's warnings about this scenario.
        pub quiet: bool = false,
    }
}

/// An action, and when to apply it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TimedAction {
    /// Seconds from the start.
    #[serde(default)]
    pub at: f32,
    /// The action.
    pub action: Action,
}

/// Something that a scenario can do. `who` is an entity's name. A name that ends in `*` matches every name with that
/// prefix.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Action {
    /// Teleports an entity to a point. `yaw` is in degrees about +Y.
    Put {
        who: String,
        at: Vec3,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        yaw: Option<f32>,
    },
    /// Makes an agent walk to a point. `pace` multiplies its speed.
    Walk {
        who: String,
        to: Vec3,
        #[serde(default = "one")]
        pace: f32,
    },
    /// Moves an agent at a velocity, as a player's keys do, until another velocity is given.
    Drive { who: String, velocity: Vec3 },
    /// Makes a noise that carries `reach` meters. `by` and `kind` may be empty.
    Noise {
        at: Vec3,
        reach: f32,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        by: String,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        kind: String,
    },
    /// Damages an entity. `by` is the attacker, and may be empty.
    Damage {
        who: String,
        amount: f32,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        by: String,
    },
    /// Sets a blackboard key. With no value, it clears the key.
    SetKey {
        who: String,
        key: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        value: Option<Value>,
    },
    /// Sets a blackboard key to the entity with this name.
    SetEntity { who: String, key: String, entity: String },
    /// Fires a state machine event.
    Fire { who: String, event: String },
    /// Enables or disables an obstacle.
    Obstacle { name: String, blocks: bool },
    /// Enables or disables an off-mesh link.
    Link { name: String, open: bool },
    /// Enables or disables an agent's brain.
    Brain { who: String, thinks: bool },
    /// Sets how quickly an entity is noticed.
    Visibility { who: String, visibility: f32 },
    /// Spawns a prefab.
    Spawn { prefab: AssetPath, at: Vec3 },
    /// Removes an entity from the world.
    Remove { who: String },
    /// Gives an order to a spawner.
    Spawner { who: String, order: SpawnerOrder },
    /// Pauses or resumes all brains.
    Freeze { frozen: bool },
    /// Opens, shuts, locks or unlocks a door. It needs no key.
    Door { name: String, order: DoorOrder },
    /// Makes an entity open or shut the door within its reach, as a player's key does.
    UseDoor { who: String },
    /// Makes an entity crouch or stand up.
    Crouch { who: String, crouches: bool },
    /// Switches an entity to one of the level's routes. With no name, it goes back to the route that it started with.
    Route {
        who: String,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        name: String,
    },
    /// Puts an entity in another team.
    Team { who: String, team: u32 },
    /// Gives an entity a tag, or takes the tag away.
    Tag { who: String, tag: String, has: bool },
}

fn one() -> f32 {
    1.0
}

/// How an expectation's facts must hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Rule {
    /// All facts hold together on at least one tick.
    Eventually,
    /// All facts hold on every tick, forevery entity that they name.
    Always,
    /// There is no tick on which all facts hold together.
    Never,
    /// Each fact holds at some time, and no earlier than the fact before it.
    InOrder,
}

sparse_struct! {
    /// One assertion of a scenario.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Expectation {
        /// How its facts must hold.
        pub rule: Rule = Rule::Eventually => always,
        /// Seconds from the start until the check begins.
        pub after: f32 = 0.0,
        /// Seconds for which the check lasts. With `None` it lasts until the end.
        pub within: Option<f32> = None,
        /// The facts.
        pub that: Vec<Fact> = Vec::new() => always,
    }
}

/// The target that a distance is measured to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Spot {
    /// The nearest other entity with this name.
    Entity(String),
    /// A point.
    Point(Vec3),
}

/// What a [`Fact::Door`] says of a door.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DoorCondition {
    /// It is at least half open.
    Open,
    /// It is less than half open.
    Shut,
    /// It needs a key.
    Locked,
    /// It needs no key.
    Unlocked,
}

impl DoorCondition {
    /// Every condition.
    pub const ALL: [Self; 4] = [Self::Open, Self::Shut, Self::Locked, Self::Unlocked];
}

impl std::fmt::Display for DoorCondition {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Self::Open => "open",
            Self::Shut => "shut",
            Self::Locked => "locked",
            Self::Unlocked => "unlocked",
        })
    }
}

/// A statement about an entity or a door that is true or false on each tick. `who` is as in an [`Action`]. If it matches several
/// entities, the fact needs to hold for only one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Fact {
    /// One of the agent's state machines is in this state.
    State { who: String, name: String },
    /// The agent runs this utility behavior.
    Behavior { who: String, name: String },
    /// The agent runs this node.
    Node { who: String, tree: AssetPath, id: NodeId },
    /// The agent runs a node of this kind, such as `MoveTo`.
    Runs { who: String, kind: String },
    /// One of the agent's keys passes a test. A key that holds an entity is compared by the entity's name.
    Key {
        who: String,
        key: String,
        test: Comparison,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        value: Option<Value>,
    },
    /// The agent raised this event on this tick. Unless `name` is empty, the event must have that name. A door
    /// that no entity moves raises its events as `World`, which `*` matches too.
    Event {
        who: String,
        event: TraceEvent,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        name: String,
    },
    /// The entity is at most this many meters from the target.
    Near { who: String, spot: Spot, metres: f32 },
    /// The entity is more than this many meters from the target.
    Far { who: String, spot: Spot, metres: f32 },
    /// The door with this name is open, shut, locked or unlocked. The name may end in `*`.
    Door { name: String, is: DoorCondition },
}

/// Whether `name` matches `wanted`, which may end in `*` to match a prefix.
pub fn is_named(name: &str, wanted: &str) -> bool {
    wanted.strip_suffix('*').map_or(name == wanted, |start| name.starts_with(start))
}

impl Action {
    /// The names of the entities that the action refers to.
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
            | Self::UseDoor { who }
            | Self::Route { who, .. }
            | Self::Team { who, .. }
            | Self::Tag { who, .. }
            | Self::Crouch { who, .. }
            | Self::Spawner { who, .. } => vec![who],
            Self::Obstacle { .. }
            | Self::Door { .. }
            | Self::Link { .. }
            | Self::Spawn { .. }
            | Self::Freeze { .. } => Vec::new(),
        }
    }
}

impl Fact {
    /// The name of the entity or the door that the fact is about.
    pub fn who(&self) -> &str {
        let (Self::State { who, .. }
        | Self::Behavior { who, .. }
        | Self::Node { who, .. }
        | Self::Runs { who, .. }
        | Self::Key { who, .. }
        | Self::Event { who, .. }
        | Self::Near { who, .. }
        | Self::Far { who, .. }
        | Self::Door { name: who, .. }) = self;
        who
    }

    /// The names of the entities that the fact refers to, starting with [`who`](Self::who).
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
            Self::Door { .. } => Vec::new(),
        }
    }

    /// The name of the door that the fact refers to.
    pub fn door_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Door { name, .. } => Some(name),
            Self::Event { event: TraceEvent::DoorOpened | TraceEvent::DoorClosed, name, .. } => {
                Some(name).filter(|name| !name.is_empty())
            }
            _ => None,
        }
    }

    /// Whether it is about an event that may have no entity, and is meant to match that.
    pub fn may_be_of_world(&self) -> bool {
        matches!(self, Self::Event { who, .. } if is_named("World", who))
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
                return match value {
                    Some(value) if test.has_operand() => format!("`{key}` of {who} {test} {value}"),
                    _ => format!("`{key}` of {who} {test}"),
                };
            }
            Self::Event { event, name, .. } => event.phrase(name),
            Self::Near { spot, metres, .. } => format!("is within {metres} m of {spot}"),
            Self::Far { spot, metres, .. } => format!("is over {metres} m from {spot}"),
            Self::Door { is, .. } => format!("is {is}"),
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
        for timed in &mut self.happenings {
            if let Action::Spawn { prefab, .. } | Action::Spawner { order: SpawnerOrder::SetPrefab(prefab), .. } =
                &mut timed.action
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
