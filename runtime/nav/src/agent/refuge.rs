//! Finds the nearest place where an agent is out of another's lane.

use glam::{Vec2, Vec3};
use prowl_base::math::{from_ground, ground};

use super::footing::Footing;
use super::make_way::CLEARANCE;
use super::probe::directions_around;
use crate::Crowd;
use crate::avoid::{Body, MIN_SEPARATION};
use crate::mesh::Barriers;
use crate::traffic::{LanePoint, OpenPlaceSearch};

/// If others stand in a refuge, this many more points of the lane are tried before they are pushed aside.
const POINTS_TO_TRY: usize = 4;

/// Where to head for now.
#[derive(Clone, Copy)]
pub(super) enum Refuge {
    /// The agent is out of the way.
    Here,
    /// There is room beside the lane.
    Beside(Vec2),
    /// There is room farther along the lane.
    Along(Vec2),
    /// There is no room as far as the lane goes.
    Nowhere(Vec2),
}

pub(super) struct RefugeSearch<'a> {
    pub crowd: &'a Crowd,
    pub number: u32,
    pub footing: Footing<'a>,
    pub forbidden: Barriers,
}

struct Spot {
    at: Vec2,
    /// The index of the lane's point that it is beside.
    index: usize,
    is_taken: bool,
    is_reached: bool,
}

impl RefugeSearch<'_> {
    pub fn own(&self) -> &Body {
        &self.crowd.bodies[self.number as usize]
    }

    pub fn asker(&self, point: LanePoint) -> &Body {
        &self.crowd.bodies[point.lane.agent as usize]
    }

    /// `nearest` is the lane's nearest point, and `station` is the footing there.
    pub fn find(&self, nearest: LanePoint, station: Footing, needs_free_spot: bool) -> Refuge {
        let own = self.own();
        let asker = self.asker(nearest);
        let clearance = CLEARANCE * (own.radius + asker.radius);
        let extra_room = own.extra_room_of(asker);
        if own.at.distance(ground(nearest.position())) >= clearance {
            return Refuge::Here;
        }
        let abreast = ground(nearest.position())
            + (own.at - ground(nearest.position())).project_onto_normalized(nearest.direction());
        let mut best = self.spot_beside(nearest, station.reach(abreast, self.forbidden).unwrap_or(station), clearance);
        if best.as_ref().is_some_and(|spot| spot.is_reached) {
            return Refuge::Here;
        }

        if needs_free_spot {
            best = best.filter(|spot| !spot.is_taken);
        }
        let mut station = station;
        let mut last = nearest.index;
        for index in nearest.index + 1..nearest.points.len() {
            if best.as_ref().is_some_and(|spot| !spot.is_taken || index > spot.index + POINTS_TO_TRY) {
                break;
            }
            let Some(next) = station.reach_beside(nearest.points[index], extra_room, self.forbidden) else { break };
            station = next;
            last = index;
            if let Some(spot) = self.spot_beside(LanePoint { index, ..nearest }, station, clearance)
                && ((best.is_none() && !needs_free_spot) || !spot.is_taken)
            {
                best = Some(spot);
            }
        }

        let onward = |last: usize| {
            let far = nearest.points[last.min(nearest.index + 2)];
            ground(if self.footing.reach_beside(far, extra_room, self.forbidden).is_some() {
                far
            } else {
                nearest.points[last.min(nearest.index + 1)]
            })
        };
        match best {
            Some(spot) if self.footing.reach(spot.at, self.forbidden).is_some() => {
                if spot.index <= nearest.index + POINTS_TO_TRY {
                    Refuge::Beside(spot.at)
                } else {
                    Refuge::Along(spot.at)
                }
            }
            Some(spot) => Refuge::Along(onward(spot.index)),
            None if last > nearest.index => Refuge::Nowhere(onward(last)),
            None => Refuge::Nowhere(ground(nearest.position()) + nearest.direction() * (clearance + own.radius)),
        }
    }

    /// The nearest free place that is out of the way, however far it is from the lane.
    pub fn open_place(&self, point: LanePoint) -> Option<Vec3> {
        let asker = self.asker(point);
        let radius = self.own().radius;
        let Footing::Mesh(mesh, feet) = self.footing else { return None };
        let search = OpenPlaceSearch {
            mesh,
            forbidden: self.forbidden,
            radius,
            lane: point.points,
            clearance: CLEARANCE * (radius + asker.radius),
            asker: asker.feet(),
            dead_end: if point.lane.ends_in_the_way { asker.goal } else { None },
        };
        search.run(feet, |place| self.crowd.overlapping(self.number, place, 1.0).is_none())
    }

    /// Whether the asker has just passed a place where it could step aside.
    pub fn has_room_beside_asker(&self, point: LanePoint) -> bool {
        let Footing::Mesh(mesh, _) = self.footing else { return true };
        let first = LanePoint { index: 0, ..point };
        let asker = self.asker(point);
        let radii = self.own().radius + asker.radius;
        let station = mesh
            .closest(asker.feet() - from_ground(first.direction() * asker.radius), radii)
            .map(|feet| Footing::Mesh(mesh, feet));
        station.is_some_and(|station| self.spot_beside(first, station, CLEARANCE * radii).is_some())
    }

    /// A step that leads away from the asker, and into no wall and no neighbor if there is such a step.
    pub fn way_out_of_wedge(&self, asker: &Body) -> Vec2 {
        let own = self.own();
        let score = |feet: Vec3| {
            let is_free = ground(feet).distance(own.at) > 0.3 * own.radius
                && self.crowd.overlapping(self.number, feet, MIN_SEPARATION).is_none();
            ground(feet).distance(asker.at) + if is_free { 2.0 * own.radius } else { 0.0 }
        };
        let steps = directions_around(16).map(|direction| direction * 0.6 * own.radius);
        let ends =
            steps.map(|step| self.footing.after_step(step, self.forbidden).position()).map(|feet| (score(feet), feet));
        ends.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(Vec2::ZERO, |(_, feet)| ground(feet) - own.at)
    }

    /// The better side of a lane's point, if the asker could pass an agent that stands there.
    fn spot_beside(&self, point: LanePoint, station: Footing, clearance: f32) -> Option<Spot> {
        let own = self.own();
        let middle = ground(station.position());
        let right = point.direction().perp();
        let rooms = [-right, right].map(|side| station.room(side, 1.05 * clearance, self.forbidden));
        let extra_room = own.extra_room_of(self.asker(point));
        let width = rooms[0] + rooms[1] + extra_room;
        if width < 0.97 * clearance {
            return None;
        }
        let mut best: Option<(f32, Spot)> = None;
        // Agents pass on the right, so the asker's left is the better side.
        for (side, room, habit) in [(-right, rooms[0], 0.15), (right, rooms[1], 0.0)] {
            let at = middle + side * room;
            let height = station.position().y;
            let is_on_lane = point
                .points
                .iter()
                .any(|other| (other.y - height).abs() < own.height && ground(*other).distance(at) < 0.85 * room);
            if room + extra_room.max(0.0) < 0.4 * clearance || is_on_lane {
                continue;
            }
            // On a bend, a line at right angles to the lane is longer than the narrowest gap.
            let is_tight = width < 1.5 * clearance;
            let gap = || {
                station
                    .reach(at, self.forbidden)
                    .map_or(f32::MAX, |spot| spot.gap_to_wall(-side, clearance - extra_room, self.forbidden))
            };
            if is_tight && gap() + extra_room < 0.93 * clearance {
                continue;
            }
            let offset = (own.at - middle).dot(side);
            let is_reached = offset > room - 0.1 * own.radius;
            let is_taken = self.crowd.overlapping(self.number, from_ground(at).with_y(height), 0.85).is_some();
            let score = (room + 1.5 * offset) / clearance + habit - if is_taken { 0.5 } else { 0.0 };
            if best.as_ref().is_none_or(|(known, _)| score > *known) {
                best = Some((score, Spot { at, index: point.index, is_taken, is_reached }));
            }
        }
        best.map(|(_, spot)| spot)
    }
}
