//! The keys that describe the last noise, and the last thing that was noticed.
//!
//! Unlike the built-in keys, their names are not reserved: a project that declares or writes one keeps it for itself.

use super::{Compiler, Key, KeyDeclaration, ValueType};

/// One of the keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SenseKey {
    /// `noise_kind`
    NoiseKind,
    /// `noise_loudness`
    NoiseLoudness,
    /// `noise_maker`
    NoiseMaker,
    /// `noticed_position`
    NoticedPosition,
    /// `noticed_entity`
    NoticedEntity,
    /// `noticed_door`
    NoticedDoor,
}

const KEYS: [(SenseKey, &str, ValueType, &str); 6] = [
    (SenseKey::NoiseKind, "noise_kind", ValueType::Text, "The kind of the noise that was heard, if it has one."),
    (
        SenseKey::NoiseLoudness,
        "noise_loudness",
        ValueType::Float,
        "How many meters farther that noise would have carried.",
    ),
    (SenseKey::NoiseMaker, "noise_maker", ValueType::Entity, "The entity that made that noise, if there is one."),
    (
        SenseKey::NoticedPosition,
        "noticed_position",
        ValueType::Vec3,
        "Where the agent has just noticed a thing or a door.",
    ),
    (
        SenseKey::NoticedEntity,
        "noticed_entity",
        ValueType::Entity,
        "The thing that it has just noticed, such as a body.",
    ),
    (SenseKey::NoticedDoor, "noticed_door", ValueType::Text, "The name of the open door that it has just noticed."),
];

impl KeyDeclaration {
    /// The keys that describe the last noise and the last thing that was noticed. Prowl writes each of them, unless the
    /// project declares or writes a key of that name itself.
    pub fn of_senses() -> impl Iterator<Item = Self> {
        KEYS.into_iter().map(|(_, name, holds, description)| Self {
            name: name.to_owned(),
            holds,
            description: description.to_owned(),
            ..Self::default()
        })
    }
}

/// The keys that a project has left to Prowl.
#[derive(Clone, Copy, Default)]
pub struct SenseKeys([Option<Key>; KEYS.len()]);

impl SenseKeys {
    /// Call this when all of the project's own writes are known. The keys then count as written.
    pub(crate) fn take_unused(declared: &[KeyDeclaration], compiler: &mut Compiler) -> Self {
        Self(KEYS.map(|(_, name, holds, _)| {
            let key = compiler.names.key(name);
            if compiler.writes.contains_key(&key) || declared.iter().any(|own| own.name == name) {
                return None;
            }
            compiler.writes.insert(key, vec![holds]);
            Some(key)
        }))
    }

    pub(crate) fn get(&self, which: SenseKey) -> Option<Key> {
        self.0[which as usize]
    }

    /// Which of them a key is.
    pub fn find(&self, key: Key) -> Option<SenseKey> {
        KEYS.into_iter().map(|(which, ..)| which).find(|&which| self.get(which) == Some(key))
    }
}
