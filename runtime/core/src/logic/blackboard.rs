//! An agent's memory.

use super::{EntityId, FromValue, Key, Value};

/// Values by key. Reading or writing one is a single index.
#[derive(Clone, Debug, Default)]
pub struct Blackboard {
    values: Vec<Option<Value>>,
    /// Goes up with every change, so that those who watch keys need not look while it stands still.
    revision: u64,
    /// A number that is not finite has been refused. The world warns of that when a game's node returns.
    pub(crate) has_refused: bool,
}

impl Blackboard {
    /// With room for this many keys, so that writing them allocates nothing.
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

    /// Writes text, and allocates only if it is new.
    pub(crate) fn set_text(&mut self, key: Key, text: &str) {
        if !matches!(self.value(key), Some(Value::Text(held)) if **held == *text) {
            self.set(key, text);
        }
    }

    /// Writes a key, or with `None` unsets it. Whether it now holds that value.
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

    /// Unsets a key, and returns what it held.
    pub fn remove(&mut self, key: Key) -> Option<Value> {
        self.values.get_mut(key.0 as usize)?.take().inspect(|_| self.revision += 1)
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
            self.revision += u64::from(value.take_if(|value| *value == Value::Entity(entity)).is_some());
        }
    }

    #[inline]
    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }
}
