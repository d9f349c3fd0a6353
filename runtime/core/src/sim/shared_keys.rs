//! The view's copy of the keys that some logic reads on other entities.

use super::View;
use crate::brains::Library;
use crate::logic::{Blackboard, EntityId, Key, Value};

/// With up to this many shared keys, looking each up is faster than going through those that an entity has written.
const FEW_KEYS: usize = 8;

/// The shared keys of one entity that differ from their defaults, sorted. `None` if it has no blackboard.
#[derive(Clone, Default)]
pub struct SharedKeys(Option<Vec<(Key, Option<Value>)>>);

impl SharedKeys {
    pub fn copy(&mut self, blackboard: Option<&Blackboard>, library: &Library<super::Sim>) {
        let Some(blackboard) = blackboard else {
            self.0 = None;
            return;
        };
        let Library { shared_keys, defaults, .. } = library;
        let copies = self.0.get_or_insert_default();
        copies.clear();
        if shared_keys.len() <= FEW_KEYS {
            let changed = shared_keys.iter().filter(|&&key| blackboard.value(key) != defaults.value(key));
            copies.extend(changed.map(|&key| (key, blackboard.value(key).cloned())));
        } else {
            let changed =
                blackboard.differences_from(defaults).filter(|(key, _)| shared_keys.binary_search(key).is_ok());
            copies.extend(changed.map(|(key, value)| (key, value.cloned())));
        }
    }
}

impl View {
    pub fn key_of(&self, entity: EntityId, key: Key) -> Option<&Value> {
        self.entity(entity)?;
        self.library.shared_keys.binary_search(&key).ok()?;
        let copies = self.shared_keys.get(entity.index as usize)?.0.as_ref()?;
        let value = match copies.binary_search_by_key(&key, |(key, _)| *key) {
            Ok(index) => copies[index].1.as_ref()?,
            Err(_) => self.library.defaults.value(key)?,
        };
        match *value {
            // Its owner may not have forgotten it yet.
            Value::Entity(other) if self.entity(other).is_none() => None,
            _ => Some(value),
        }
    }
}
