//! What the agents of a crowd can know of each other.

use std::cmp::Ordering;

use glam::{Vec2, Vec3};
use prowl_base::math::from_ground;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Motion {
    /// The agent has no order, or no path yet.
    Standing,
    Walking,
    /// It has an order, and waits for its turn.
    Waiting,
    /// It is off its way or its place, to let another pass.
    MakingWay,
    OnLink,
}

/// Whether an idle agent is walking back to its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Homing {
    No,
    /// Those who close a narrow place must let it through.
    Asking,
    /// It has made way for one that was going back, so it disturbs nobody. Otherwise there might be no end to it.
    Quietly,
}

/// The state of an agent that its neighbors can read during a frame. The numbers that they load together come first.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Body {
    pub at: Vec2,
    pub velocity: Vec2,
    pub preferred_velocity: Vec2,
    /// How the agent pushes others because it is blocked or is being pushed, in meters per second.
    pub push: Vec2,
    pub radius: f32,
    pub right_bias: f32,
    pub floor: f32,
    pub height: f32,
    /// The avoidance weight, or `None` if the agent is not avoiding others now.
    pub weight: Option<f32>,
    /// The agent's number in this frame.
    pub number: u32,
    /// How far its navmesh keeps it from walls.
    pub wall_distance: f32,
    /// Where the agent's way ends, or where it ended if the agent has arrived.
    pub goal: Option<Vec3>,
    /// Where an idle agent will go back to.
    pub place: Option<Vec3>,
    /// The direction of the agent's path, also while it waits. Zero without a path.
    pub heading: Vec2,
    /// The meters to there, while it walks.
    pub to_goal: f32,
    /// The queue for a bottleneck that the agent is in, and the meters to the bottleneck's entry.
    pub queue: Option<u32>,
    pub to_entry: f32,
    pub motion: Motion,
    pub homing: Homing,
    /// The agent is blocked, and asks all that touch it for room.
    pub is_urgent: bool,
    /// It has come to rest in or before a door, because the room around its goal was full.
    pub closes_doorway: bool,
    /// The agent has the turn in a place with one lane, and is inside it.
    pub is_in_file: bool,
    /// The agent wants a path, a turn or a lane, so the crowd must look at the agent itself.
    pub has_requests: bool,
}

impl Body {
    pub const ABSENT: Self = Self {
        number: u32::MAX,
        at: Vec2::ZERO,
        floor: 0.0,
        height: 0.0,
        radius: f32::NAN,
        wall_distance: 0.0,
        velocity: Vec2::ZERO,
        preferred_velocity: Vec2::ZERO,
        weight: None,
        push: Vec2::ZERO,
        is_urgent: false,
        right_bias: 0.0,
        motion: Motion::Standing,
        heading: Vec2::ZERO,
        goal: None,
        closes_doorway: false,
        to_goal: 0.0,
        place: None,
        homing: Homing::No,
        queue: None,
        to_entry: 0.0,
        is_in_file: false,
        has_requests: false,
    };

    pub fn is_present(&self) -> bool {
        !self.radius.is_nan()
    }

    #[inline]
    pub fn is_pushing(&self) -> bool {
        (self.push != Vec2::ZERO) | self.is_urgent
    }

    /// How much nearer to a wall the other agent can get, on its own navmesh. Negative if it cannot get as near.
    pub fn extra_room_of(&self, other: &Self) -> f32 {
        self.wall_distance - other.wall_distance
    }

    /// Whether it stands, or has only been moved from where it stood.
    #[inline]
    pub fn is_at_rest(&self) -> bool {
        self.motion == Motion::Standing || (self.motion == Motion::MakingWay && self.place.is_some())
    }

    pub fn feet(&self) -> Vec3 {
        from_ground(self.at).with_y(self.floor)
    }

    #[inline]
    pub fn is_level_with(&self, other: &Self) -> bool {
        (other.floor < self.floor + self.height) & (self.floor < other.floor + other.height)
    }

    /// Whether the two are within `separation` times the sum of their radii.
    pub fn overlaps(&self, other: &Self, separation: f32) -> bool {
        self.is_level_with(other) && self.at.distance(other.at) < separation * (self.radius + other.radius)
    }

    #[inline]
    pub fn is_in_queue_of(&self, other: &Self) -> bool {
        self.queue.is_some() && self.queue == other.queue
    }

    #[inline]
    pub fn has_goal_of(&self, other: &Self) -> bool {
        self.goal.zip(other.goal).is_some_and(|(own, theirs)| own.distance_squared(theirs) < self.radius * other.radius)
    }

    #[inline]
    pub fn is_in_line_with(&self, other: &Self) -> bool {
        self.is_in_queue_of(other) || (self.is_in_file && other.is_in_file)
    }

    /// `Less` if this agent comes first in a file or a queue that they share, or is nearer to a goal that they both walk to.
    #[inline]
    pub fn order_with(&self, other: &Self) -> Option<Ordering> {
        if self.is_in_file && other.is_in_file {
            // They may have come in by different mouths. Both get the same answer from their mean heading.
            (other.at - self.at).dot(self.heading + other.heading).partial_cmp(&0.0)
        } else if self.is_in_queue_of(other) {
            Some(self.to_entry.total_cmp(&other.to_entry))
        } else if self.has_goal_of(other) && self.weight.is_some() && other.weight.is_some() {
            Some(self.to_goal.total_cmp(&other.to_goal))
        } else {
            None
        }
    }
}
