//! The blackboard: the named values that an agent's logic reads and writes.

use super::{EntityId, FromValue, Key, Value};

/// An agent's values, stored by [`Key`]. A read or a write is one array access.
#[derive(Clone, Debug, Default)]
pub struct Blackboard {
    values: Vec<Option<Value>>,
    /// Increases with every change, so a watching condition can skip its test while this stays the same.
    revision: u64,
    /// A NaN or infinite number was refused. The world raises a warning when the game's node returns.
    pub(crate) has_refused: bool,
}

impl Blackboard {
    /// Preallocates this many keys, so that writing them does not allocate.
    pub(crate) fn with_room(keys: usize) -> Self {
        Self { values: Vec::with_capacity(keys), ..Self::default() }
    }

    /// Writes a key. NaN and infinite numbers are refused: the key keeps its value and the result is false.
    pub fn set(&mut self, key: Key, value: impl Into<Value>) -> bool {
        let (index, value) = (key.0 as usize, value.into());
        if !value.is_finite() {
            self.has_refused = true;
            return false;
        }
        if index >= self.values.len() {
            self.values.resize(index + 1, None);
        }
        if self.values[index].as_ref() != Some(&value) {
            self.values[index] = Some(value);
            self.revision += 1;
        }
        true
    }

    /// Writes text. Allocates only if the text has changed.
    pub(crate) fn set_text(&mut self, key: Key, text: &str) {
        if !matches!(self.value(key), Some(Value::Text(held)) if **held == *text) {
            self.set(key, text);
        }
    }

    /// Writes a key, or unsets it if `value` is `None`. Returns true if a value was written.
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
        self.values.get(key.0 as usize)?.as_ref()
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
    pub fn has(&self, key: Key) -> bool {
        self.value(key).is_some()
    }

    /// Unsets a key, and returns its previous value.
    pub fn remove(&mut self, key: Key) -> Option<Value> {
        let removed = self.values.get_mut(key.0 as usize)?.take()?;
        self.revision += 1;
        Some(removed)
    }

    /// Unsets every key.
    pub fn clear(&mut self) {
        self.values.fill(None);
        self.revision += 1;
    }

    /// How many keys are set.
    pub fn len(&self) -> usize {
        self.iter().count()
    }

    /// Whether no key is set.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Every key that is set, with its value.
    pub fn iter(&self) -> impl Iterator<Item = (Key, &Value)> {
        self.values.iter().enumerate().filter_map(|(index, value)| Some((Key(index as u32), value.as_ref()?)))
    }

    /// Unsets every key that holds this entity.
    pub fn forget(&mut self, entity: EntityId) {
        for value in &mut self.values {
            if *value == Some(Value::Entity(entity)) {
                *value = None;
                self.revision += 1;
            }
        }
    }

    #[inline]
    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }
}
