//! Stable hashes of serialized values, and a hash map keyed by name.

use std::sync::Arc;

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

/// Serializes a value in the compact binary form that files and hashes use.
pub fn bytes_of(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("every list has a known length, and writing to memory cannot fail")
}

/// A hash of a value that is the same in every build.
pub fn of(value: &impl Serialize) -> u64 {
    // Most values are a few ids, and compiling a tree hashes several per node, so avoid allocating.
    match postcard::to_slice(value, &mut [0; 96]) {
        Ok(bytes) => xxh3_64(bytes),
        Err(_) => xxh3_64(&bytes_of(value)),
    }
}

/// A hash map keyed by name, for where a `BTreeMap` is too slow. It cannot be iterated, so its order cannot affect
/// a result.
#[derive(Clone, Debug)]
#[expect(clippy::disallowed_types)]
pub struct ByName<T>(std::collections::HashMap<Arc<str>, T>);

impl<T> Default for ByName<T> {
    fn default() -> Self {
        Self(Default::default())
    }
}

impl<T> ByName<T> {
    /// The value with this name.
    pub fn get(&self, name: &str) -> Option<&T> {
        self.0.get(name)
    }

    /// Adds a value, or replaces the one with this name.
    pub fn insert(&mut self, name: impl Into<Arc<str>>, value: T) {
        self.0.insert(name.into(), value);
    }
}
