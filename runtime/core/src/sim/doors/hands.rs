//! What an agent can do with doors, and what it can know of them.

use glam::Vec3;

use super::DoorState;
use crate::places::DoorOrder;
use crate::sim::{Agent, Body, Input, RequestKind, Tag, View};

/// An entity reaches a door that is within this many meters of its body.
const REACH: f32 = 1.1;
/// The radius of an entity without movement, in meters.
const DEFAULT_RADIUS: f32 = 0.4;
const HAND_HEIGHT: f32 = 1.0;

impl DoorState {
    pub(crate) fn is_unlocked_by(&self, team: u32, view: &View, has_tag: impl Fn(Tag) -> bool) -> bool {
        let door = self.definition();
        door.key_teams.contains(&team)
            || door.key_tags.iter().filter_map(|name| view.tags.find(name)).map(Tag).any(has_tag)
    }
}

impl Body {
    pub(crate) fn radius_at_doors(&self) -> f32 {
        self.nav.as_ref().map_or(DEFAULT_RADIUS, |nav| nav.settings.radius)
    }

    /// Whether the body would overlap the shut leaf, if it had this radius.
    pub(crate) fn touches(&self, door: &DoorState, radius: f32) -> bool {
        let feet = self.feet().position;
        let threshold = door.definition().position.y;
        let flies_in_it = self.flight.is_some() && (0.0..door.definition().height).contains(&(feet.y - threshold));
        (door.is_on_story_of(feet) || flies_in_it) && door.distance_to(feet.with_y(threshold)) < radius.max(0.02)
    }

    pub(crate) fn has_key_to(&self, door: &DoorState, view: &View) -> bool {
        door.is_unlocked_by(self.team, view, |tag| self.tags.contains(&tag))
    }

    pub(crate) fn can_unlatch(&self, door: &DoorState, view: &View) -> bool {
        !door.is_locked() || self.has_key_to(door, view)
    }

    /// Whether a door is near enough to touch, with no wall between.
    pub(crate) fn reaches(&self, door: &DoorState, view: &View) -> bool {
        let hand = self.feet().position + Vec3::Y * HAND_HEIGHT;
        let handle = door.definition().position + Vec3::Y * HAND_HEIGHT.min(door.definition().height / 2.0);
        // The ray ends short of the leaf, which may still be part of the level's geometry.
        let before_handle = handle + door.normal() * 0.15_f32.copysign(door.to_local(hand).z);
        door.distance_to(hand) <= self.radius_at_doors() + REACH
            && view.stage.rays().first_solid_hit(hand, before_handle).is_none()
    }

    pub(crate) fn nearest_door_in_reach<'a>(&self, view: &'a View) -> Option<&'a DoorState> {
        let hand = self.feet().position + Vec3::Y * HAND_HEIGHT;
        view.doors.nearest(hand, self.radius_at_doors() + REACH, |door| self.reaches(door, view))
    }

    /// Asks for the door at which the nav agent waits. The world opens it at the end of the tick.
    #[inline]
    pub(crate) fn open_door_at_hand(&mut self, view: &View) {
        let door = self.nav.as_ref().and_then(|nav| view.doors.all().get(nav.door_at_hand()?));
        if let Some(door) = door.filter(|door| !door.swing.is_opening) {
            self.request(RequestKind::OpenDoor, door.name().clone());
        }
    }
}

/// Doors.
impl Agent<'_> {
    /// The door with this name. If the level has none, a warning event is raised once.
    pub fn door(&mut self, name: &str) -> Option<&DoorState> {
        let number = self.door_number(name)?;
        Some(&self.view.doors.all()[number])
    }

    pub(crate) fn door_number(&mut self, name: &str) -> Option<usize> {
        self.view.doors.number_of(name).map_err(|warning| self.body.warn_once(warning)).ok()
    }

    /// The nearest door within a radius of the agent, in a straight line. Doors of other stories do not count.
    pub fn nearest_door(&self, radius: f32) -> Option<&DoorState> {
        let feet = self.pose().position;
        self.view.doors.nearest(feet, radius, |door| door.is_on_story_of(feet))
    }

    /// Whether the agent's team or one of its tags unlocks the door with this name.
    pub fn has_key_to(&self, door: &str) -> bool {
        self.view.doors.named(door).is_some_and(|door| self.body.has_key_to(door, self.view))
    }

    /// Opens, shuts, locks or unlocks a door by hand, in this tick. Returns false, and does nothing, if the door is out of
    /// reach, or if that needs a key that the agent lacks. To work a door from afar, [send](Self::send) [`Input::OrderDoor`].
    pub fn use_door(&mut self, name: &str, order: DoorOrder) -> bool {
        let view = self.view;
        let Some(door) = self.door_number(name).map(|number| &view.doors.all()[number]) else { return false };
        let is_allowed = match order {
            DoorOrder::Open => door.swing.is_opening || self.body.can_unlatch(door, view),
            DoorOrder::Shut => true,
            DoorOrder::Lock | DoorOrder::Unlock => self.body.has_key_to(door, view),
        };
        if !(is_allowed && self.body.reaches(door, view)) {
            return false;
        }
        match order {
            DoorOrder::Open => self.request(RequestKind::OpenDoor, name),
            DoorOrder::Shut => self.request(RequestKind::ShutDoor, name),
            DoorOrder::Lock | DoorOrder::Unlock => self.send(Input::OrderDoor(name.to_owned(), order)),
        }
        true
    }
}
