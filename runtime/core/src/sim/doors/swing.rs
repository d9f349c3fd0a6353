//! What changes of a door while the world runs, and its saved form.

use serde::{Deserialize, Serialize};

use crate::logic::EntityId;
use crate::places::Door;
use crate::sim::RequestId;

/// Saved games hold this as it is, so a field keeps its name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename = "SavedDoor")]
pub(crate) struct Swing {
    pub is_locked: bool,
    pub openness: f32,
    /// Whether it is open or on its way there.
    pub is_opening: bool,
    /// It has been told to shut, and does so as soon as nobody is in it.
    pub must_shut: bool,
    /// The tick on which it was last fully opened.
    pub opened_at: u64,
    pub opened_by: Option<EntityId>,
    /// The agent on which the event of its present swing is raised.
    pub moved_by: Option<EntityId>,
    pub closer: Option<Closer>,
    pub awaited: Option<AwaitedOpening>,
}

/// The agent that is to shut a door behind itself.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename = "SavedDoorCloser")]
pub(crate) struct Closer {
    pub agent: EntityId,
    /// Whether it came from the side of the door's own Z. `None` once it has passed.
    pub came_from_front: Option<bool>,
}

/// The game is animating the opening, and has yet to answer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename = "SavedDoorRequest")]
pub(crate) struct AwaitedOpening {
    pub agent: EntityId,
    pub request: RequestId,
    /// The tick on which the door stops waiting.
    pub until: u64,
}

impl Swing {
    pub fn at_start_of(door: &Door) -> Self {
        Self { is_locked: door.locked, openness: f32::from(door.open), is_opening: door.open, ..Self::default() }
    }

    pub fn is_valid(&self) -> bool {
        (0.0..=1.0).contains(&self.openness)
    }

    pub fn is_passable(&self) -> bool {
        self.is_opening && self.openness >= 1.0
    }

    pub fn is_fully_shut(&self) -> bool {
        !self.is_opening && self.openness <= 0.0
    }

    pub fn open(&mut self, by: Option<EntityId>) {
        self.must_shut = false;
        self.closer = None;
        if !self.is_opening {
            self.is_opening = true;
            self.opened_by = by;
            self.moved_by = by;
        }
    }

    pub fn shut(&mut self, by: Option<EntityId>) {
        if self.is_opening {
            self.must_shut = true;
            self.closer = None;
            self.moved_by = by;
        }
    }

    pub fn forget(&mut self, entity: EntityId) {
        self.opened_by.take_if(|id| *id == entity);
        self.moved_by.take_if(|id| *id == entity);
        self.closer.take_if(|closer| closer.agent == entity);
        self.awaited.take_if(|awaited| awaited.agent == entity);
    }
}
