//! The keys and events that a project declares or uses.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use super::{Compiler, EventHandle, Key, KeyHandle, Speller, Value, ValueType};

/// What inputs are checked against. [`Names`](super::Names) cannot serve for that, because it also keeps the names of
/// earlier reloads, and so differs between a run and its replay.
#[derive(Default)]
pub struct ProjectNames {
    keys: BTreeMap<KeyHandle, ProjectKey>,
    events: BTreeMap<EventHandle, Arc<str>>,
    /// A script computes the name of a key, so any name may be in use.
    pub(crate) has_computed_keys: bool,
    /// The keys that perception writes for noises and noticed things.
    pub sense_keys: super::SenseKeys,
    /// Made for the first hint, when all names have been added.
    key_speller: OnceLock<Speller>,
    event_speller: OnceLock<Speller>,
}

pub(crate) struct ProjectKey {
    pub name: Arc<str>,
    /// `None` if the key gets its number only when it is first written.
    pub number: Option<Key>,
    pub declared_type: Option<ValueType>,
}

impl ProjectNames {
    /// The keys and events that the compiled assets use.
    pub(crate) fn used_in(compiler: &Compiler) -> Self {
        let mut names = Self::default();
        for &key in &compiler.used_keys {
            names.add_key(compiler.names.key_name(key), compiler);
        }
        for event in compiler.awaited_events.iter().map(|wait| &wait.name).chain(&compiler.fired_events) {
            names.add_event(event);
        }
        names
    }

    pub(crate) fn add_key(&mut self, name: &str, compiler: &Compiler) {
        let key = ProjectKey { name: name.into(), number: compiler.names.find_key(name), declared_type: None };
        self.keys.entry(KeyHandle::of(name)).or_insert(key);
    }

    pub(crate) fn declare_key(&mut self, name: &str, holds: ValueType, compiler: &Compiler) {
        let key = ProjectKey { name: name.into(), number: compiler.names.find_key(name), declared_type: Some(holds) };
        self.keys.insert(KeyHandle::of(name), key);
    }

    pub(crate) fn add_event(&mut self, name: &str) {
        self.events.insert(EventHandle::of(name), name.into());
    }

    pub(crate) fn key(&self, handle: KeyHandle) -> Option<&ProjectKey> {
        self.keys.get(&handle)
    }

    pub(crate) fn event(&self, handle: EventHandle) -> Option<&str> {
        self.events.get(&handle).map(|name| &**name)
    }

    /// The key's declared type, if the value does not fit it. An Int fits a Float.
    pub(crate) fn conflicting_type(&self, name: &str, value: &Value) -> Option<ValueType> {
        let declared = self.key(KeyHandle::of(name))?.declared_type?;
        let fits = declared == value.value_type() || (declared == ValueType::Float && matches!(value, Value::Int(_)));
        if fits { None } else { Some(declared) }
    }

    pub(crate) fn suggest_key(&self, name: &str) -> Option<String> {
        self.key_speller.get_or_init(|| Speller::new(self.keys.values().map(|key| &*key.name))).did_you_mean(name)
    }

    pub(crate) fn suggest_event(&self, name: &str) -> Option<String> {
        self.event_speller.get_or_init(|| Speller::new(self.events.values().map(|event| &**event))).did_you_mean(name)
    }
}
