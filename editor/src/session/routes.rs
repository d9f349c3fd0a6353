//! The open level's routes: which is selected, who follows each, and how its legs are walked.

use std::borrow::Cow;
use std::sync::Arc;

use prowl_core::places::{Door, Waypoint};
use prowl_core::project::{Entity, Level};
use prowl_nav::{NavMesh, Volume};

use super::walking::may_loop;
use super::{Selection, Session};
use crate::workers::derived::{ByAddress, Derived};
use crate::workers::route_legs::{Leg, RouteRequest};

/// The legs of each route. They depend on the documents' revision, the selected entity's route, and the navmesh.
pub(super) type RouteLegs = Derived<(u64, Option<RouteOwner>, Option<ByAddress<NavMesh>>), Vec<(RouteOwner, Vec<Leg>)>>;

/// What holds a list of waypoints, by its index in the level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RouteOwner {
    /// An entity with its own route.
    Entity(usize),
    /// One of the level's shared routes.
    Shared(usize),
}

impl RouteOwner {
    pub fn waypoints(self, level: &Level) -> Option<&[Waypoint]> {
        Some(match self {
            Self::Entity(index) => &level.entities.get(index)?.route,
            Self::Shared(index) => &level.routes.get(index)?.waypoints,
        })
    }

    /// The owner must exist.
    pub fn waypoints_mut(self, level: &mut Level) -> &mut Vec<Waypoint> {
        match self {
            Self::Entity(index) => &mut level.entities[index].route,
            Self::Shared(index) => &mut level.routes[index].waypoints,
        }
    }

    /// The owner must exist.
    pub fn name(self, level: &Level) -> &str {
        match self {
            Self::Entity(index) => &level.entities[index].name,
            Self::Shared(index) => &level.routes[index].name,
        }
    }

    pub fn selection(self) -> Selection {
        match self {
            Self::Entity(index) => Selection::Entity(index),
            Self::Shared(index) => Selection::Route(index),
        }
    }
}

impl Session {
    /// The route that is selected, that has the selected waypoint, or that the selected entity follows.
    pub fn selected_route(&self) -> Option<RouteOwner> {
        let (_, level) = self.level()?;
        let owner = match self.selection {
            Selection::Route(index) => RouteOwner::Shared(index),
            Selection::Waypoint(owner, _) => owner,
            Selection::Entity(index) => {
                let entity = self.docs.assets().resolve_entity(level.entities.get(index)?);
                let shared = level.routes.iter().position(|route| Some(&route.name) == entity.shared_route.as_ref());
                shared.map_or(RouteOwner::Entity(index), RouteOwner::Shared)
            }
            _ => return None,
        };
        owner.waypoints(level).map(|_| owner)
    }

    /// The entities that start on a route, with all that they inherit.
    pub fn followers_of(&self, owner: RouteOwner) -> Vec<Cow<'_, Entity>> {
        let Some((_, level)) = self.level() else { return Vec::new() };
        let assets = self.docs.assets();
        match owner {
            RouteOwner::Entity(index) => {
                Vec::from_iter(level.entities.get(index).map(|it| assets.resolve_with_archetype(it)))
            }
            RouteOwner::Shared(index) => {
                let Some(route) = level.routes.get(index) else { return Vec::new() };
                self.resolved_entities().filter(|entity| entity.shared_route.as_ref() == Some(&route.name)).collect()
            }
        }
    }

    /// The legs of a shared route or of the selected one. They may be a frame or two behind an edit.
    pub fn legs_of(&self, owner: RouteOwner) -> &[Leg] {
        self.open_level.route_legs.result.iter().find(|(other, _)| *other == owner).map_or(&[], |(_, legs)| legs)
    }

    pub(super) fn update_route_legs(&mut self, block: bool) {
        let mesh = self.open_level.overlay_builder.overlay.as_ref().map(|overlay| ByAddress(overlay.mesh.clone()));
        let selected = self.selected_route().filter(|owner| matches!(owner, RouteOwner::Entity(_)));
        let key = (self.docs.revision(), selected, mesh);
        if self.play.is_none() && self.open_level.route_legs.is_outdated(&key) {
            let shared = (0..self.level().map_or(0, |(_, level)| level.routes.len())).map(RouteOwner::Shared);
            let requests =
                Vec::from_iter(shared.chain(selected).filter_map(|owner| Some((owner, self.route_request(owner)?))));
            self.open_level
                .route_legs
                .start(key, move || requests.iter().map(|(owner, request)| (*owner, request.legs())).collect());
        }
        self.open_level.route_legs.poll(block);
    }

    /// The route is walked as its first follower would, and a locked door is a wall unless all its followers have the key.
    fn route_request(&self, owner: RouteOwner) -> Option<RouteRequest> {
        let (_, level) = self.level()?;
        let followers = self.followers_of(owner);
        let mut points = Vec::from_iter(owner.waypoints(level)?.iter().map(|waypoint| waypoint.position));
        let first = followers.first();
        if points.len() > 2 && first.and_then(|it| it.logic()).is_none_or(|logic| may_loop(logic, self.docs.assets())) {
            points.push(points[0]);
        }
        let movement = first.and_then(|it| it.movement.as_ref());
        let mesh = if first.is_some_and(|it| it.flies) {
            None
        } else if level.streaming.is_some() {
            // The bake of a streamed level has no tiles. The overlay has those near the camera.
            self.open_level.overlay_builder.overlay.as_ref().map(|overlay| overlay.mesh.clone())
        } else {
            let profile = movement.and_then(|movement| movement.profile.as_deref());
            self.open_level.baker.staged.bake_of(profile).map(|baked| Arc::clone(&baked.mesh))
        };
        let as_met = |door: &Door| {
            let has_key = |it: &Cow<Entity>| {
                door.key_teams.contains(&it.team) || it.tags.iter().any(|tag| door.key_tags.contains(tag))
            };
            Door { locked: door.locked && (followers.is_empty() || !followers.iter().all(has_key)), ..door.clone() }
        };
        let doors = level.doors.iter().map(as_met).collect();
        let obstacles = level.obstacles.iter().filter(|obstacle| obstacle.enabled).map(|obstacle| obstacle.volume);
        let obstacles = obstacles.filter(Volume::is_valid).collect();
        let filter = movement.map_or(level.filter.clone(), |movement| movement.filter.over(&level.filter));
        Some(RouteRequest { points, mesh, obstacles, doors, filter })
    }
}
