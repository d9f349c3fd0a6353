//! Everything about an entity but its brain.

use std::sync::Arc;

use glam::Vec3;
use serde::Serialize;

use super::EventKind;
use crate::logic::EntityId;
use crate::math::Pose;
use crate::nav::{NavAgent, OrderId};
use crate::perception::{Awareness, Sight};
use crate::sparse::sparse_struct;

sparse_struct! {
    /// One point of a route.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Waypoint {
        /// Where it is.
        pub position: Vec3 = Vec3::ZERO => always,
        /// Seconds to stand there.
        pub wait: f32 = 0.0,
    }
}

/// A tag's number in its world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Tag(pub u32);

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Eyes {
    pub sight: Sight,
    pub target_tags: Vec<Tag>,
    pub awareness: Awareness,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Body {
    pub id: EntityId,
    pub name: Arc<str>,
    pub pose: Pose,
    pub tags: Vec<Tag>,
    pub team: u32,
    pub nav: Option<NavAgent>,
    /// The velocity that it is being driven at by hand, in place of following paths.
    pub driven: Option<Vec3>,
    /// The entity that an order follows or flees.
    pub tracking: Option<(OrderId, EntityId)>,
    pub eyes: Option<Eyes>,
    pub route: Vec<Waypoint>,
    pub warnings: Vec<&'static str>,
    /// What it has to tell the world. Emptied at the end of each phase.
    #[serde(skip)]
    pub outbox: Vec<EventKind>,
}

impl Body {
    /// Its pose, less any feet offset. Brains and senses know no other.
    pub fn feet(&self) -> Pose {
        Pose { position: self.nav.as_ref().map_or(self.pose.position, |nav| nav.feet_of(&self.pose)), ..self.pose }
    }

    pub fn profile(&self) -> Option<&str> {
        self.nav.as_ref()?.settings.profile.as_deref()
    }
}
