//! Where on the navmesh an agent stands.

use glam::{Vec2, Vec3};
use prowl_base::math::{from_ground, ground};
use serde::{Deserialize, Serialize};

use super::idle::Place;
use super::route_watch::PathCondition;
use super::step::ROUNDING;
use super::{Mover, NavAgent, NavEvent};
use crate::mesh::Barriers;
use crate::query::WayOut;
use crate::{DEFAULT_SNAP_RANGE, Location, NavMesh};

/// If a new bake removes the navmesh under an agent, the agent is moved to navmesh within this many meters.
const RECOVERY_RANGE: f32 = 10.0;

/// Whether an obstacle covers an agent that has no way out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Trap {
    #[default]
    Free,
    Unreported,
    Reported,
}

impl Trap {
    /// The state after a frame in which the agent is trapped.
    pub fn again(self) -> Self {
        if self == Self::Free { Self::Unreported } else { self }
    }
}

/// What an agent stands on.
#[derive(Clone, Copy)]
pub(super) enum Footing<'a> {
    Mesh(&'a NavMesh, Location),
    Open(Vec3),
}

impl Footing<'_> {
    pub fn position(&self) -> Vec3 {
        match *self {
            Self::Mesh(_, feet) => feet.position,
            Self::Open(position) => position,
        }
    }

    /// It is coarse where there is no polygon to stand on.
    pub fn location(&self) -> Location {
        match *self {
            Self::Mesh(_, feet) => feet,
            Self::Open(position) => Location::coarse(position),
        }
    }

    /// Where a short step ends, if it slides along walls.
    #[inline]
    pub fn after_step(self, step: Vec2, forbidden: Barriers) -> Self {
        let goal = self.position() + from_ground(step);
        match self {
            Self::Open(_) => Self::Open(goal),
            Self::Mesh(mesh, feet) => Self::Mesh(mesh, mesh.slide(&feet, goal, forbidden)),
        }
    }
}

impl NavAgent {
    /// Locates the agent on the navmesh, or returns `None` if it is off the navmesh. Also handles a changed
    /// navmesh, and an agent that the game has moved.
    #[inline(always)]
    pub(super) fn find_footing<'a>(
        &mut self,
        mesh: Option<&'a NavMesh>,
        here: Vec3,
        was_moved: bool,
    ) -> Option<Footing<'a>> {
        if !mesh.is_some_and(NavMesh::has_coarse_graph) {
            self.travel = None;
        }
        let Some(mesh) = mesh else {
            self.route.clear();
            self.trap = Trap::Free;
            return Some(Footing::Open(here));
        };
        self.mesh.set(mesh);
        self.wall_distance = mesh.agent_dimensions().radius;
        if self.route.locks.as_mut().is_some_and(|locks| locks.check(mesh, self.keys)) {
            self.crowd_slot.request_path();
        }
        if mesh.has_coarse_graph() && self.change_ground(mesh, here, was_moved) {
            return self.find_coarse_footing(mesh, here);
        }
        let revision_before = std::mem::replace(&mut self.revision, mesh.revision);
        let is_new_mesh = revision_before != mesh.revision;
        let mut condition = PathCondition::Good;
        if is_new_mesh {
            // Area types that come and go can renumber others.
            self.route.forbidden = mesh.forbidden_by(&self.settings.filter);
            condition =
                self.route.watch.check(mesh, revision_before, &self.settings.filter, self.keys, &self.route.path);
        }
        if self.destination().is_some() && (!self.has_path() || condition != PathCondition::Good) {
            self.ask_to_replace_path(mesh);
        }
        self.route.has_strayed |= was_moved || condition == PathCondition::FloorChanged;

        if self.is_trapped() && !is_new_mesh && !was_moved {
            return None;
        }
        let trap = std::mem::take(&mut self.trap);

        let known = match self.feet.filter(|feet| mesh.is_valid(feet)) {
            Some(feet) if !was_moved && self.mover == Mover::Itself => Some(feet),
            Some(feet) if feet.position.distance(here) < 0.5 => {
                // Sliding keeps the agent on the same story, and on the same side of a thin wall.
                let slid = mesh.slide(&feet, here, self.route.barriers());
                if ground(slid.position - here).length() < 0.1 { Some(slid) } else { None }
            }
            _ => None,
        };
        let feet = match known {
            Some(feet) => Some(feet),
            None => match mesh.way_out(here, &self.settings.filter) {
                WayOut::NotCovered => {
                    mesh.snap(here, if self.feet.is_some() && !was_moved { RECOVERY_RANGE } else { DEFAULT_SNAP_RANGE })
                }
                WayOut::Exit(exit) => {
                    // The exit is no longer on the path, and even an idle agent moves there.
                    self.route.has_strayed = true;
                    self.feet = Some(exit);
                    if self.destination().is_none() {
                        self.place = Some(Place::after_shove(exit.position));
                        self.rest = None;
                    }
                    Some(exit)
                }
                WayOut::Trapped => {
                    self.trap = trap.again();
                    None
                }
            },
        };
        let is_idle_off_mesh = self.feet.is_none() && self.destination().is_none() && !was_moved;
        self.feet = if is_idle_off_mesh { None } else { feet };
        feet.map(|feet| Footing::Mesh(mesh, feet))
    }

    /// Returns [`NavEvent::Trapped`] once for each time that the agent is trapped. An update does this by itself,
    /// but [`drive`](Self::drive) returns no events.
    #[doc(hidden)]
    pub fn report_trap(&mut self) -> Option<NavEvent> {
        if self.trap != Trap::Unreported {
            return None;
        }
        self.trap = Trap::Reported;
        Some(NavEvent::Trapped)
    }

    /// The event of an agent that has no floor to walk on. Its order fails.
    pub(super) fn fail_without_footing(&mut self) -> Option<NavEvent> {
        let trapped = self.report_trap();
        if trapped.is_none() && self.destination().is_some() { Some(self.finish(false)) } else { trapped }
    }

    /// Moves the feet, sliding along walls.
    #[inline(always)]
    pub(super) fn slide_by(&mut self, footing: Footing, by: Vec2) -> Vec3 {
        let mut after = footing.after_step(by, self.route.barriers());
        // Around a corner, the nearest point of the navmesh can be farther away than the step is long.
        let moved_squared = ground(after.position() - footing.position()).length_squared();
        if moved_squared > 1.05 * by.length_squared() + ROUNDING * ROUNDING {
            after = footing.after_step(by * (by.length_squared() / moved_squared).sqrt(), self.route.barriers());
        }
        if let Footing::Mesh(_, feet) = after {
            self.feet = Some(feet);
        }
        after.position()
    }
}
