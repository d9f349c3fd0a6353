//! Delivers noises to the listeners that can hear them.

use std::collections::BTreeMap;

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// Whether a listener is within the smaller of a noise's reach and its own range, in 3D.
pub fn is_heard(noise: Vec3, reach: f32, listener: Vec3, range: f32) -> bool {
    noise.distance(listener) <= reach.min(range)
}

/// Listeners, each with a position and a range.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NoiseBus<Id: Ord> {
    listeners: BTreeMap<Id, (Vec3, f32)>,
}

impl<Id: Ord> Default for NoiseBus<Id> {
    fn default() -> Self {
        Self { listeners: BTreeMap::new() }
    }
}

impl<Id: Copy + Ord> NoiseBus<Id> {
    /// Adds a listener, in place of any with that id.
    pub fn register(&mut self, id: Id, position: Vec3, range: f32) {
        self.listeners.insert(id, (position, range));
    }

    /// Moves a listener. Returns false if there is no such listener.
    pub fn move_to(&mut self, id: Id, position: Vec3) -> bool {
        let Some((listener_position, _)) = self.listeners.get_mut(&id) else { return false };
        *listener_position = position;
        true
    }

    /// Removes a listener. Returns false if there was no such listener.
    pub fn unregister(&mut self, id: Id) -> bool {
        self.listeners.remove(&id).is_some()
    }

    /// Returns the listeners that hear a noise, sorted by id. The instigator is left out.
    pub fn emit(&self, position: Vec3, reach: f32, instigator: Option<Id>) -> impl Iterator<Item = Id> + '_ {
        let hears =
            move |id: Id, &(at, range): &(Vec3, f32)| Some(id) != instigator && is_heard(position, reach, at, range);
        self.listeners.iter().filter(move |(id, listener)| hears(**id, listener)).map(|(id, _)| *id)
    }
}
