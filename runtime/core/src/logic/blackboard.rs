//! The blackboard: the named values that an agent's logic reads and writes.

use std::sync::Arc;

use super::{EntityId, FromValue, Key, Value};

/// How many hints a blackboard has. Keys whose numbers differ by a multiple of this share one.
const HINTS: usize = 32;

/// An agent's values, stored by [`Key`].
///
/// It takes memory only for the keys that have been written. All blackboards share the project's default values.
#[derive(Clone, Debug, Default)]
pub struct Blackboard {
    /// Sorted by key. An entry hides the key's default.
    entries: Vec<Entry>,
    /// One more than the index of the entry that a key probably has, or 0 if it certainly has none.
    hints: [u8; HINTS],
    /// Indexed by key.
    defaults: Option<Arc<[Option<Value>]>>,
    /// Increases with every change, so a watching condition can skip its test while this stays the same.
    revision: u64,
    named: NamedEntities,
    /// A NaN or infinite number was refused. The world raises a warning when the game's node returns.
    pub(crate) has_refused: bool,
}

#[derive(Clone, Debug)]
struct Entry {
    key: Key,
    value: Option<Value>,
}

/// The entities that a blackboard may name. Most name only their own agent, and need no search when another leaves.
#[derive(Clone, Copy, Debug, Default)]
enum NamedEntities {
    #[default]
    None,
    Only(EntityId),
    Several,
}

impl NamedEntities {
    fn add(&mut self, entity: EntityId) {
        match *self {
            Self::None => *self = Self::Only(entity),
            Self::Only(known) if known != entity => *self = Self::Several,
            Self::Only(_) | Self::Several => {}
        }
    }
}

impl Blackboard {
    /// A blackboard with these values, which all its clones share.
    pub(crate) fn with_defaults(defaults: impl IntoIterator<Item = (Key, Value)>) -> Self {
        let mut values = Vec::new();
        for (key, value) in defaults.into_iter().filter(|(_, value)| value.is_finite()) {
            values.resize(values.len().max(key.0 as usize + 1), None);
            values[key.0 as usize] = Some(value);
        }
        Self { defaults: Some(values.into()), ..Self::default() }
    }

    /// The index of a key's entry, or else where it would be inserted.
    fn search(&self, key: Key) -> Result<usize, usize> {
        self.entries.binary_search_by_key(&key, |entry| entry.key)
    }

    #[inline]
    fn index_of(&self, key: Key) -> Option<usize> {
        let hinted = usize::from(self.hints[key.0 as usize % HINTS]).checked_sub(1)?;
        match self.entries.get(hinted) {
            Some(entry) if entry.key == key => Some(hinted),
            _ => self.search(key).ok(),
        }
    }

    #[inline]
    fn default_of(&self, key: Key) -> Option<&Value> {
        self.defaults.as_ref()?.get(key.0 as usize)?.as_ref()
    }

    #[cold]
    fn insert(&mut self, key: Key, value: Option<Value>) {
        if self.entries.len() == self.entries.capacity() {
            self.entries.reserve_exact(2 + self.entries.len() / 8);
        }
        let (Ok(first_moved) | Err(first_moved)) = self.search(key);
        self.entries.insert(first_moved, Entry { key, value });
        for (index, entry) in self.entries.iter().enumerate().skip(first_moved) {
            self.hints[entry.key.0 as usize % HINTS] = u8::try_from(index + 1).unwrap_or(u8::MAX);
        }
    }

    /// Writes a key. NaN and infinite numbers are refused: the key keeps its value and the result is false.
    #[inline]
    pub fn set(&mut self, key: Key, value: impl Into<Value>) -> bool {
        let value = value.into();
        if !value.is_finite() {
            self.has_refused = true;
            return false;
        }
        if let Value::Entity(entity) = value {
            self.named.add(entity);
        }
        match self.index_of(key) {
            Some(index) if self.entries[index].value.as_ref() == Some(&value) => return true,
            // Zero and negative zero are equal. A saved game holds only what differs from the default, and must be exact.
            Some(index) if self.default_of(key) == Some(&value) => {
                self.entries[index].value = self.default_of(key).cloned()
            }
            Some(index) => self.entries[index].value = Some(value),
            None if self.default_of(key) == Some(&value) => return true,
            None => self.insert(key, Some(value)),
        }
        self.revision += 1;
        true
    }

    /// Writes text. Allocates only if the text has changed.
    pub(crate) fn set_text(&mut self, key: Key, text: &str) {
        if !matches!(self.value(key), Some(Value::Text(held)) if **held == *text) {
            self.set(key, text);
        }
    }

    /// Writes a key, or unsets it if `value` is `None`. Returns true if a value was written.
    #[inline]
    pub fn put(&mut self, key: Key, value: Option<impl Into<Value>>) -> bool {
        match value {
            Some(value) => self.set(key, value),
            None => {
                self.remove(key);
                false
            }
        }
    }

    /// A key's value, whatever its type.
    #[inline]
    pub fn value(&self, key: Key) -> Option<&Value> {
        match self.index_of(key) {
            Some(index) => self.entries[index].value.as_ref(),
            None => self.default_of(key),
        }
    }

    /// A key's value, if it is set and of this type.
    #[inline]
    pub fn get<T: FromValue>(&self, key: Key) -> Option<T> {
        T::from_value(self.value(key)?)
    }

    /// A key's value, or `fallback` if it is unset or of another type.
    pub fn get_or<T: FromValue>(&self, key: Key, fallback: T) -> T {
        self.get(key).unwrap_or(fallback)
    }

    /// Whether a key holds a value.
    #[inline]
    pub fn has(&self, key: Key) -> bool {
        self.value(key).is_some()
    }

    /// Unsets a key, and returns its previous value.
    pub fn remove(&mut self, key: Key) -> Option<Value> {
        let removed = match self.index_of(key) {
            Some(index) => self.entries[index].value.take()?,
            None => {
                let default = self.default_of(key)?.clone();
                self.insert(key, None);
                default
            }
        };
        self.revision += 1;
        Some(removed)
    }

    /// Unsets every key.
    pub fn clear(&mut self) {
        self.entries.clear();
        self.hints = [0; HINTS];
        self.defaults = None;
        self.revision += 1;
    }

    /// How many keys are set.
    pub fn len(&self) -> usize {
        self.iter().count()
    }

    /// Whether no key is set.
    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    fn default_count(&self) -> u32 {
        self.defaults.as_ref().map_or(0, |defaults| defaults.len() as u32)
    }

    /// The keys from `first` on that have an entry.
    fn written_keys(&self, first: u32) -> impl Iterator<Item = Key> {
        self.entries.iter().map(|entry| entry.key).filter(move |key| key.0 >= first)
    }

    /// Every key that is set, with its value.
    pub fn iter(&self) -> impl Iterator<Item = (Key, &Value)> {
        let count = self.default_count();
        (0..count).map(Key).chain(self.written_keys(count)).filter_map(|key| Some((key, self.value(key)?)))
    }

    fn has_defaults_of(&self, other: &Self) -> bool {
        self.defaults.as_ref().map(Arc::as_ptr) == other.defaults.as_ref().map(Arc::as_ptr)
    }

    /// The keys that have another value on `other`, each with its value here. If the two share their defaults, only the
    /// keys that were written are compared.
    pub(crate) fn differences_from<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (Key, Option<&'a Value>)> {
        let count = if self.has_defaults_of(other) { 0 } else { self.default_count().max(other.default_count()) };
        let only_there = other.written_keys(count).filter(|&key| self.index_of(key).is_none());
        let keys = (0..count).map(Key).chain(self.written_keys(count)).chain(only_there);
        keys.map(|key| (key, self.value(key))).filter(|&(key, value)| value != other.value(key))
    }

    /// Unsets every key that holds this entity.
    pub fn forget(&mut self, entity: EntityId) {
        self.forget_all(|other| other == entity);
    }

    /// Unsets every key that holds an entity that has left.
    #[inline]
    pub(crate) fn forget_all(&mut self, has_left: impl Fn(EntityId) -> bool) {
        match self.named {
            NamedEntities::None => return,
            NamedEntities::Only(entity) if !has_left(entity) => return,
            NamedEntities::Only(_) | NamedEntities::Several => self.named = NamedEntities::None,
        }
        for entry in &mut self.entries {
            match entry.value {
                Some(Value::Entity(entity)) if has_left(entity) => {
                    entry.value = None;
                    self.revision += 1;
                }
                Some(Value::Entity(entity)) => self.named.add(entity),
                _ => {}
            }
        }
    }

    #[inline]
    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    /// Starts to load the values into the CPU's cache.
    #[inline]
    pub(crate) fn prefetch(&self) {
        prowl_base::prefetch::prefetch(&self.entries[..self.entries.len().min(16)]);
    }
}

/// Moves blackboards to the defaults of a project that has been edited. Each key keeps its value.
pub(crate) struct DefaultsChange<'a> {
    before: &'a Blackboard,
    after: &'a Blackboard,
    /// The keys whose defaults have changed, with their old ones.
    changed: Vec<(Key, Option<&'a Value>)>,
}

impl<'a> DefaultsChange<'a> {
    pub fn between(before: &'a Blackboard, after: &'a Blackboard) -> Self {
        Self { before, after, changed: before.differences_from(after).collect() }
    }

    /// A blackboard with the old defaults and nothing else.
    pub fn blank(&self) -> Blackboard {
        self.before.clone()
    }

    pub fn apply(&self, blackboard: &mut Blackboard) {
        if !blackboard.has_defaults_of(self.before) {
            return;
        }
        for &(key, value) in &self.changed {
            if blackboard.index_of(key).is_none() {
                blackboard.insert(key, value.cloned());
            }
        }
        blackboard.defaults = self.after.defaults.clone();
    }
}
