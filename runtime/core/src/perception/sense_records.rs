//! What an agent has heard and noticed, apart from its targets.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Noise;
use crate::logic::EntityId;

/// A noise as an agent heard it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HeardNoise {
    /// Its position is where it seemed to come from, and its reach is what was left there.
    pub noise: Noise,
    /// How many meters farther it would have carried.
    pub loudness: f32,
    /// Whether it came through a wall, a floor or a shut door.
    pub is_muffled: bool,
}

/// A noise that an agent would have heard, but for a wall.
#[doc(hidden)]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MuffledNoise {
    pub tick: u64,
    pub position: Vec3,
    pub reach: f32,
    pub kind: Option<Arc<str>>,
    /// Where the agent was.
    pub listener: Vec3,
}

/// Something that is not a target, but is out of place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum NoticedThing {
    /// An entity with a tag that the agent's sight notices, such as a body.
    Entity(EntityId),
    /// The door with this name, which stands open and should be shut.
    Door(Arc<str>),
}

/// A thing as an agent noticed it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Noticed {
    /// What was noticed.
    pub thing: NoticedThing,
    /// Where it was.
    pub position: Vec3,
    /// When it was noticed.
    pub tick: u64,
}

/// Few agents have any, so this is allocated when it is first needed.
#[doc(hidden)]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SenseRecords {
    /// For as long as it lingers.
    pub heard: Option<HeardNoise>,
    /// The last one.
    pub muffled: Option<MuffledNoise>,
    /// The things that must not be noticed again, oldest first.
    pub noticed: Vec<Noticed>,
    /// The last of them, for as long as the keys show it.
    pub fresh: Option<Noticed>,
}

impl SenseRecords {
    pub(crate) fn entities(&self) -> impl Iterator<Item = EntityId> {
        let things = self.noticed.iter().chain(&self.fresh).filter_map(|noticed| match noticed.thing {
            NoticedThing::Entity(entity) => Some(entity),
            NoticedThing::Door(_) => None,
        });
        things.chain(self.heard.as_ref().and_then(|heard| heard.noise.instigator))
    }

    pub(crate) fn forget(&mut self, entity: EntityId) {
        let thing = NoticedThing::Entity(entity);
        self.noticed.retain(|noticed| noticed.thing != thing);
        self.fresh.take_if(|noticed| noticed.thing == thing);
        if let Some(heard) = &mut self.heard {
            heard.noise.instigator.take_if(|maker| *maker == entity);
        }
    }
}
