//! One door in a running world.

use std::sync::Arc;

use glam::Vec3;
use prowl_nav::{Aperture, DoorStatus};

use super::Swing;
use crate::logic::EntityId;
use crate::places::Door;

/// Feet that are within this many meters of the height of a threshold are on its story.
const STORY_TOLERANCE: f32 = 1.5;

/// A door of a world, as it is now.
#[derive(Clone, Debug)]
pub struct DoorState {
    pub(super) definition: Arc<Door>,
    pub(super) name: Arc<str>,
    /// The unit vector along its width.
    across: Vec3,
    pub(crate) swing: Swing,
}

impl DoorState {
    pub(super) fn new(definition: &Door) -> Self {
        Self {
            definition: Arc::new(definition.clone()),
            name: definition.name.as_str().into(),
            across: definition.across(),
            swing: Swing::at_start_of(definition),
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
        self.swing.openness >= 0.5
    }

    /// Whether it needs a key when it is shut. It stays locked while a key holder has it open.
    pub fn is_locked(&self) -> bool {
        self.swing.is_locked
    }

    /// How far open it is, from 0 to 1. A game can turn the leaf by it.
    pub fn openness(&self) -> f32 {
        self.swing.openness
    }

    /// Who opened it last. `None` if the game did, if nobody has, or if that entity has left the world.
    pub fn opened_by(&self) -> Option<EntityId> {
        self.swing.opened_by
    }

    /// Whether it waits for the game to answer a [`RequestKind::OpenDoor`](crate::sim::RequestKind::OpenDoor).
    #[doc(hidden)]
    pub fn awaits_game(&self) -> bool {
        self.swing.awaited.is_some()
    }

    /// Whether it is fully open, and not shutting.
    #[doc(hidden)]
    pub fn is_passable(&self) -> bool {
        self.swing.is_passable()
    }

    pub(crate) fn status(&self) -> DoorStatus {
        let aperture = if self.swing.is_passable() {
            Aperture::Open
        } else if self.is_open() {
            Aperture::Ajar
        } else {
            Aperture::Shut
        };
        DoorStatus { aperture, is_locked: self.is_locked() }
    }

    /// Whether it stays as it is until someone works it.
    #[inline]
    pub(crate) fn is_at_rest(&self) -> bool {
        let swing = &self.swing;
        let may_shut = || swing.must_shut || swing.closer.is_some() || self.definition.shut_after.is_some();
        swing.awaited.is_none() && (swing.is_fully_shut() || (swing.is_passable() && !may_shut()))
    }

    pub(crate) fn is_on_story_of(&self, feet: Vec3) -> bool {
        (feet.y - self.definition.position.y).abs() < STORY_TOLERANCE
    }

    /// Whether a straight walk leads through the doorway.
    #[doc(hidden)]
    pub fn is_passed_by(&self, from: Vec3, to: Vec3) -> bool {
        let [start, end] = [from, to].map(|feet| feet.with_y(self.definition.position.y));
        self.crossing(start, end).is_some_and(|fraction| self.is_on_story_of(from.lerp(to, fraction)))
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
