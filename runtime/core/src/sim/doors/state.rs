//! One door in a running world.

use std::sync::Arc;

use glam::Vec3;

use crate::logic::EntityId;
use crate::places::Door;

/// A door of a world, as it is now.
#[derive(Clone, Debug)]
pub struct DoorState {
    pub(super) definition: Arc<Door>,
    pub(super) name: Arc<str>,
    /// The unit vector along its width.
    across: Vec3,
    pub(crate) is_locked: bool,
    pub(crate) openness: f32,
    pub(crate) opened_by: Option<EntityId>,
}

impl DoorState {
    pub(super) fn new(definition: &Door) -> Self {
        Self {
            definition: Arc::new(definition.clone()),
            name: definition.name.as_str().into(),
            across: definition.across(),
            is_locked: definition.locked,
            openness: f32::from(definition.open),
            opened_by: None,
        }
    }

    /// The door as its level defines it. Its `open` and `locked` are how it began.
    pub fn definition(&self) -> &Door {
        &self.definition
    }

    /// Its name.
    pub fn name(&self) -> &Arc<str> {
        &self.name
    }

    /// Whether it is at least half open. Until then it blocks sight, sound and blows.
    pub fn is_open(&self) -> bool {
        self.openness >= 0.5
    }

    /// Whether it needs a key when it is shut. It stays locked while a key holder has it open.
    pub fn is_locked(&self) -> bool {
        self.is_locked
    }

    /// How far open it is, from 0 to 1. A game can turn the leaf by it.
    pub fn openness(&self) -> f32 {
        self.openness
    }

    /// Who opened it last. `None` if the game did, if nobody has, or if that entity has left the world.
    pub fn opened_by(&self) -> Option<EntityId> {
        self.opened_by
    }

    /// A point in the door's own axes: along its width, up from its threshold, and out of its plane.
    pub(crate) fn to_local(&self, point: Vec3) -> Vec3 {
        let offset = point - self.definition.position;
        Vec3::new(offset.dot(self.across), offset.y, offset.dot(self.normal()))
    }

    /// The door's own Z.
    #[doc(hidden)]
    pub fn normal(&self) -> Vec3 {
        self.across.cross(Vec3::Y)
    }

    /// The fraction of a segment that lies before the leaf, if the segment crosses the leaf where it is when shut.
    #[doc(hidden)]
    pub fn crossing(&self, from: Vec3, to: Vec3) -> Option<f32> {
        /// The leaf reaches this far into its frame, so that no ray slips through a fit that was rounded.
        const OVERLAP: f32 = 0.02;
        let (from, to) = (self.to_local(from), self.to_local(to));
        if (from.z < 0.0) == (to.z < 0.0) {
            return None;
        }
        let fraction = from.z / (from.z - to.z);
        let point = from.lerp(to, fraction);
        let is_on_leaf = point.x.abs() <= self.definition.width / 2.0 + OVERLAP
            && (-OVERLAP..=self.definition.height + OVERLAP).contains(&point.y);
        is_on_leaf.then_some(fraction)
    }

    /// The distance from a point to the nearest point of the shut leaf.
    #[doc(hidden)]
    pub fn distance_to(&self, point: Vec3) -> f32 {
        let half_width = self.definition.width / 2.0;
        let point = self.to_local(point);
        point
            .distance(point.clamp(Vec3::new(-half_width, 0.0, 0.0), Vec3::new(half_width, self.definition.height, 0.0)))
    }
}
