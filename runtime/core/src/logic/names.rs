//! Keys and events: how a project declares them, and the numbers that stand for their names at run time.

use std::sync::Arc;

use prowl_base::hash::ByName;
use prowl_base::sparse::sparse_struct;
use serde::{Deserialize, Serialize};

use super::{Value, ValueType};

sparse_struct! {
    /// A key that a project uses, so that the editor can offer it and the checker knows its type.
    #[derive(Clone, Debug, PartialEq)]
    pub struct KeyDeclaration {
        /// The name that logic uses.
        pub name: String = String::new() => always,
        /// The type of its value.
        pub holds: ValueType = ValueType::Bool => always,
        /// The initial value on every blackboard. Without one, the key starts unset.
        pub default: Option<Value> = None,
        /// A description for designers.
        pub description: String = String::new(),
        /// The game writes the key, so no logic has to.
        pub from_game: bool = false,
        /// The squad shares the key: when one member writes it, all members have the value on the next tick.
        pub squad: bool = false,
    }
}

sparse_struct! {
    /// An event that state machines can wait for.
    #[derive(Clone, Debug, PartialEq)]
    pub struct EventDeclaration {
        /// The name that logic uses.
        pub name: String = String::new() => always,
        /// A description for designers.
        pub description: String = String::new(),
        /// The game fires the event, so no logic has to.
        pub from_game: bool = false,
    }
}

/// A blackboard key. [`Names`] looks one up by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key(pub(super) u32);

/// A state machine event. [`Names`] looks one up by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EventId(u32);

impl EventId {
    /// The id as 64 bits, for other languages. It is never 0.
    pub fn to_bits(self) -> u64 {
        u64::from(self.0) + 1
    }

    /// The reverse of [`to_bits`](Self::to_bits). Returns `None` for 0, and for bits that no id has.
    pub fn from_bits(bits: u64) -> Option<Self> {
        u32::try_from(bits.checked_sub(1)?).ok().map(Self)
    }
}

/// No project has this many keys, so higher bits are made up.
const MAX_KEY_BITS: u64 = 1 << 20;

impl Key {
    /// The id as 64 bits, for other languages. It is never 0, and is valid only for the same [`Names`].
    pub fn to_bits(self) -> u64 {
        u64::from(self.0) + 1
    }

    /// The reverse of [`to_bits`](Self::to_bits). Returns `None` for 0, and for bits that no id has.
    pub fn from_bits(bits: u64) -> Option<Self> {
        if (1..=MAX_KEY_BITS).contains(&bits) { Some(Self(bits as u32 - 1)) } else { None }
    }
}

macro_rules! built_in_keys {
    ($($constant:ident $name:literal $type:ident $description:literal)*) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms, reason = "only numbers the constants")]
        enum BuiltIn {
            $($constant,)*
        }

        impl Key {
            $(#[doc = $description] pub const $constant: Self = Self(BuiltIn::$constant as u32);)*
        }

        const BUILT_IN: &[(&str, ValueType, &str)] = &[$(($name, ValueType::$type, $description),)*];
    };
}

built_in_keys! {
    SELF "self" Entity "The agent itself."
    HOME "home" Vec3 "Where the agent started."
    STATE "state" Text "The state that a state machine entered last."
    TARGET "target" Entity "The current target, while it is seen or remembered."
    HAS_TARGET "has_target" Bool "True while a target is seen or remembered."
    TARGET_VISIBLE "target_visible" Bool "True while the target is in sight."
    TARGET_POSITION "target_position" Vec3 "Where the target was last sensed."
    TARGET_DISTANCE "target_distance" Float "Meters to where the target was last sensed. It is very large if there is no target."
    TARGET_CONFIDENCE "target_confidence" Float "1 while the target is sensed, falling to 0 as it is forgotten."
    TARGET_AGE "target_age" Float "Seconds since the target was sensed. It is very large if there is no target."
    TARGET_AWARENESS "target_awareness" Float "Rises from 0 to 1 as the agent grows suspicious. It is 1 while the agent has a target."
    HEARD_NOISE "heard_noise" Bool "True for a while after the agent hears a noise."
    NOISE_POSITION "noise_position" Vec3 "Where that noise was."
    BEHAVIOR_DONE "behavior_done" Bool "Set it to end the running utility behavior."
    BEHAVIOR_FAILED "behavior_failed" Bool "Set it to end the running utility behavior as a failure."
    BEHAVIOR_LOCK "behavior_lock" Bool "While it is set, no other utility behavior can take over."
}

impl KeyDeclaration {
    /// The keys that every project has.
    pub fn built_in() -> impl Iterator<Item = Self> {
        BUILT_IN.iter().map(|&(name, holds, description)| Self {
            name: name.to_owned(),
            holds,
            description: description.to_owned(),
            ..Self::default()
        })
    }
}

/// Numbers names in the order in which they are first seen.
#[derive(Clone, Debug, Default)]
pub struct Interner {
    names: Vec<Arc<str>>,
    numbers: ByName<u32>,
}

impl Interner {
    pub fn number(&mut self, name: &str) -> u32 {
        if let Some(number) = self.find(name) {
            return number;
        }
        let name = Arc::<str>::from(name);
        let number = self.names.len() as u32;
        self.names.push(name.clone());
        self.numbers.insert(name, number);
        number
    }

    pub fn find(&self, name: &str) -> Option<u32> {
        self.numbers.get(name).copied()
    }

    pub fn all(&self) -> &[Arc<str>] {
        &self.names
    }

    pub fn name(&self, number: u32) -> &str {
        self.names.get(number as usize).map_or("", |name| name)
    }
}

/// The keys and events that are in use. It only grows, so a [`Key`] stays valid when logic is reloaded.
#[derive(Clone, Debug)]
pub struct Names {
    keys: Interner,
    events: Interner,
    /// The keys that are declared as Floats. Sorted.
    floats: Vec<Key>,
}

impl Default for Names {
    fn default() -> Self {
        let mut keys = Interner::default();
        for (name, ..) in BUILT_IN {
            keys.number(name);
        }
        Self { keys, events: Interner::default(), floats: Vec::new() }
    }
}

impl Names {
    /// The key with this name, which is added if it is new.
    pub fn key(&mut self, name: &str) -> Key {
        Key(self.keys.number(name))
    }

    /// The key with this name, if anything uses it.
    pub fn find_key(&self, name: &str) -> Option<Key> {
        self.keys.find(name).map(Key)
    }

    pub(super) fn declare_floats<'a>(&mut self, names: impl Iterator<Item = &'a str>) {
        self.floats = names.map(|name| self.key(name)).collect();
        self.floats.sort_unstable();
    }

    /// Converts an Int to a Float if the key is declared as a Float.
    pub(crate) fn typed_for(&self, key: Key, value: Value) -> Value {
        match value {
            Value::Int(whole) if self.floats.binary_search(&key).is_ok() => Value::Float(whole as f32),
            other => other,
        }
    }

    pub(crate) fn all_keys(&self) -> &[Arc<str>] {
        self.keys.all()
    }

    /// A key's name.
    pub fn key_name(&self, key: Key) -> &str {
        self.keys.name(key.0)
    }

    /// The event with this name, which is added if it is new.
    pub fn event(&mut self, name: &str) -> EventId {
        EventId(self.events.number(name))
    }

    /// The event with this name, if anything uses it.
    pub fn find_event(&self, name: &str) -> Option<EventId> {
        self.events.find(name).map(EventId)
    }

    /// An event's name.
    pub fn event_name(&self, event: EventId) -> &str {
        self.events.name(event.0)
    }
}
