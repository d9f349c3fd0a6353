//! Which floor a point belongs to, when it is in the air or in the margin between the navmesh and a wall.

use std::cell::RefCell;
use std::f32::consts::SQRT_2;

use glam::{Vec2, Vec3};
use prowl_base::math::{from_ground, ground};

use super::{Location, flat, nearest_on_segment};
use crate::mesh::{Barriers, Rectangle};
use crate::{Bounds, NavMesh};

/// A point within this many meters of the navmesh is simply on it.
const ON_MESH: f32 = 0.12;
/// A point can be this many meters below its floor, because the bake rounds heights up.
const SUNK: f32 = 0.3;
/// A point that is more than this many meters above a floor has nothing to do with that floor.
const MAX_ALTITUDE: f32 = 20.0;
/// The margin is this many meters wider than the agent radius, for the error of the navmesh's edge.
const MARGIN_ERROR: f32 = 0.05;
/// The same for a point at the height of the floor. A body can stand with its center over a ledge, and
/// older navmeshes keep farther from one.
const STANDING_MARGIN_ERROR: f32 = 0.3;
/// The margin of imported polygons, whose agent radius is unknown.
const IMPORTED_MARGIN: f32 = 0.4;

/// How many points to each side are tried along a wall, for one that is in view.
const WALL_SAMPLES: i32 = 8;

/// A point of one polygon.
#[derive(Clone, Copy)]
struct Candidate {
    location: Location,
    distance: f32,
}

thread_local! {
    static CANDIDATES: RefCell<Vec<Candidate>> = RefCell::default();
}

/// Where a goal is, in terms of the navmesh.
#[derive(Clone, Copy)]
pub(crate) enum GoalPlace {
    /// The goal's place on the floor.
    Floor(Location),
    /// The goal has no place on the floor, as on top of a crate. This is the nearest point on its side of any wall.
    Beside(Location),
    Nowhere,
}

impl GoalPlace {
    pub fn location(self) -> Option<Location> {
        match self {
            Self::Floor(location) | Self::Beside(location) => Some(location),
            Self::Nowhere => None,
        }
    }
}

impl NavMesh {
    /// The point of the navmesh that stands for a point, if any navmesh is within `range` meters of it.
    pub(crate) fn snap(&self, point: Vec3, range: f32) -> Option<Location> {
        if let Some(floor) = self.floor_at_feet(point, range) {
            return Some(floor);
        }
        let nearest = self.closest(point, range)?;
        if nearest.position.distance(point) <= ON_MESH {
            return Some(nearest);
        }
        self.floor_beneath(point).or_else(|| self.nearest_in_view(point, nearest, range)).or(Some(nearest))
    }

    /// Like [`snap`](Self::snap), but the floor can be far beneath the goal.
    pub(crate) fn place_goal(&self, goal: Vec3, range: f32) -> GoalPlace {
        match self.place_on_polygons(goal, range) {
            GoalPlace::Floor(place) => GoalPlace::Floor(self.clear_of_shut_door(place)),
            GoalPlace::Beside(place) => GoalPlace::Beside(self.clear_of_shut_door(place)),
            GoalPlace::Nowhere => GoalPlace::Nowhere,
        }
    }

    #[inline]
    fn place_on_polygons(&self, goal: Vec3, range: f32) -> GoalPlace {
        if let Some(place) = self.floor_at_feet(goal, range).or_else(|| self.closest(goal, ON_MESH.min(range))) {
            return GoalPlace::Floor(place);
        }
        let place = self.floor_beneath(goal);
        if let Some(place) = place.filter(|place| ground(place.position - goal).length() <= range) {
            return GoalPlace::Floor(place);
        }
        let Some(nearest) = self.closest(goal, range) else { return GoalPlace::Nowhere };
        // A goal whose height is only a guess can be under the ground.
        if nearest.position.y > goal.y && ground(nearest.position - goal).length() <= self.margin() {
            return GoalPlace::Floor(nearest);
        }
        self.nearest_in_view(goal, nearest, range).map_or(GoalPlace::Nowhere, GoalPlace::Beside)
    }

    /// Whether a goal has a place on the floor. A goal on top of a crate or inside a wall has none.
    #[doc(hidden)]
    pub fn has_floor_for(&self, goal: Vec3) -> bool {
        if self.is_unloaded(goal) {
            return self.has_coarse_floor_for(goal);
        }
        goal.is_finite() && matches!(self.place_goal(goal, crate::DEFAULT_SNAP_RANGE), GoalPlace::Floor(_))
    }

    /// Whether no wall is between an agent's feet and a point that may be off the navmesh.
    pub(crate) fn has_clear_line(&self, feet: &Location, point: Vec3) -> bool {
        if self.has_wall_between(feet.position, point) {
            return false;
        }
        if self.level_geometry().is_some() {
            return true;
        }
        // The polygons alone show only whether the agent can walk straight to the floor that is nearest to the point.
        // If that floor is higher or lower, the gap is taken for a ledge.
        let Some(nearest) = self.closest(point, point.distance(feet.position) + ON_MESH) else { return true };
        let step = self.agent_dimensions().step;
        if (nearest.position.y - feet.position.y).abs() > step && !self.are_connected_in_tiles(feet, &nearest) {
            return (nearest.position.y - feet.position.y).abs() < self.agent_dimensions().height;
        }
        let walk = self.walk(feet, flat(nearest.position), Barriers::NONE, |_, _| {});
        let goal_to = |location: &Location| ground(location.position - point).length();
        self.ends_at(&walk, &nearest)
            || (self.are_connected_in_tiles(feet, &nearest) && goal_to(&walk.end) <= goal_to(&nearest) + MARGIN_ERROR)
    }

    /// Whether no wall is between two locations. A pit or a low crate is no wall, if the geometry is known.
    pub(crate) fn has_no_wall_between(&self, from: &Location, to: &Location) -> bool {
        self.ends_at(&self.walk(from, flat(to.position), Barriers::SHUT_DOORS, |_, _| {}), to)
            || self.has_clear_line(from, to.position)
    }

    /// Whether geometry, an obstacle or a shut door is between the head of an agent and the middle of one that stands at a point.
    #[doc(hidden)]
    pub fn has_wall_between(&self, feet: Vec3, point: Vec3) -> bool {
        let height = self.agent_dimensions().height;
        self.has_solid_between(feet + Vec3::Y * (0.9 * height), point + Vec3::Y * (0.5 * height))
    }

    /// The width of the floor that the bake left out along walls and ledges.
    fn margin(&self) -> f32 {
        if self.is_baked() { self.agent_dimensions().radius } else { IMPORTED_MARGIN }
    }

    /// The usual case, which needs no search: the point is straight above or below a polygon, at about its height.
    pub(super) fn floor_at_feet(&self, point: Vec3, range: f32) -> Option<Location> {
        let tolerance = SUNK.min(self.agent_dimensions().step).min(range);
        let at = flat(point);
        let tile = self.tiles.at(self.position_at(at))?;
        for &index in tile.index.at(ground(point)) {
            let polygon = tile.polygon_id(index);
            let Bounds { min, max } = tile.polygons[index as usize].bounds;
            let is_in_bounds = ground(point).cmpge(ground(min)).all()
                && ground(point).cmple(ground(max)).all()
                && min.y - point.y <= tolerance
                && point.y - max.y <= tolerance;
            if is_in_bounds && self.contains(polygon, at) {
                let floor = self.location(polygon, at);
                if (floor.position.y - point.y).abs() <= tolerance {
                    return Some(floor);
                }
            }
        }
        None
    }

    /// The highest floor under a point. A floor includes its margin.
    fn floor_beneath(&self, point: Vec3) -> Option<Location> {
        let step = self.agent_dimensions().step;
        let floor = CANDIDATES.with_borrow_mut(|candidates| {
            self.gather(point, SQRT_2 * (self.margin() + STANDING_MARGIN_ERROR), candidates, |location| {
                let above = point.y - location.position.y;
                let error = if above.abs() <= ON_MESH { STANDING_MARGIN_ERROR } else { MARGIN_ERROR };
                let is_beneath = (-SUNK..=MAX_ALTITUDE).contains(&above)
                    && self.distance_outside(location, point) <= self.margin() + error;
                if is_beneath { Some(ground(location.position - point).length()) } else { None }
            });
            let mut best: Option<Location> = None;
            for &Candidate { location, .. } in candidates.iter() {
                // On a slope or a stair, a higher point of the same floor is no better.
                let is_better = best.is_none_or(|best| {
                    location.position.y > best.position.y + step
                        && !self
                            .ends_at(&self.walk(&best, flat(location.position), Barriers::NONE, |_, _| {}), &location)
                });
                if is_better && self.is_open_above(&location, point) {
                    best = Some(location);
                }
            }
            best
        })?;
        let is_far_below = point.y - floor.position.y > self.agent_dimensions().height;
        if is_far_below && self.level_geometry().is_none() && self.is_over_hole(point, floor.position.y) {
            return None;
        }
        Some(floor)
    }

    /// Whether something that falls from a point lands on a floor, and can walk from there to a location on it.
    fn is_open_above(&self, floor: &Location, point: Vec3) -> bool {
        let knee = floor.position.y + self.agent_dimensions().step + ON_MESH;
        let landing = point.with_y(knee);
        let is_on_obstacle = |obstacle: &crate::Volume| obstacle.bars(point.with_y(point.y.max(knee)), landing, 0.0);
        !self.obstacles_near(Rectangle::around(&[point], 0.0)).any(is_on_obstacle)
            && (point.y <= knee || self.is_clear(point + Vec3::Y * ON_MESH, landing))
            && self.is_clear(landing, floor.position.with_y(knee))
    }

    /// Whether a higher story has floor on two opposite sides of a point. The point is then on something that stands
    /// on that story, and not in the air beside it.
    fn is_over_hole(&self, point: Vec3, lower_floor: f32) -> bool {
        let Some(upper) = self.closest(point, 2.0 * crate::DEFAULT_SNAP_RANGE) else { return false };
        let height = upper.position.y;
        if height > point.y + SUNK || height < lower_floor + self.agent_dimensions().height {
            return false;
        }
        let has_floor = |offset: Vec2| self.closest(point.with_y(height) + from_ground(offset), SUNK).is_some();
        let directions = [Vec2::X, Vec2::ONE / SQRT_2, Vec2::Y, Vec2::new(-1.0, 1.0) / SQRT_2];
        let mut offsets = [1.0, 2.0, 3.0].into_iter().flat_map(|reach| directions.map(|direction| direction * reach));
        offsets.any(|offset| has_floor(offset) && has_floor(-offset))
    }

    /// The nearest point within `range` that has no wall between it and a point.
    fn nearest_in_view(&self, point: Vec3, nearest: Location, range: f32) -> Option<Location> {
        if !self.has_wall_between(nearest.position, point) {
            return Some(nearest);
        }
        // The limit keeps a very large range from costing a ray for each polygon of the level.
        let range = range.min(nearest.position.distance(point) + crate::DEFAULT_SNAP_RANGE);
        CANDIDATES.with_borrow_mut(|candidates| {
            self.gather(point, range, candidates, |location| {
                Some(location.position.distance(point)).filter(|&distance| distance <= range)
            });
            // A polygon can be in view although its nearest point is not.
            for index in 0..candidates.len() {
                let polygon = candidates[index].location.polygon;
                for (a, b, _) in self.sides(polygon).filter(|(.., edge)| edge.is_wall()) {
                    let middle = nearest_on_segment(a, b, flat(point));
                    let step = (b - a).normalize_or_zero() * f64::from(range) / f64::from(WALL_SAMPLES);
                    for count in -WALL_SAMPLES..=WALL_SAMPLES {
                        let location =
                            self.location(polygon, nearest_on_segment(a, b, middle + step * f64::from(count)));
                        let distance = location.position.distance(point);
                        if distance <= range && candidates.last().is_none_or(|last| last.location != location) {
                            candidates.push(Candidate { location, distance });
                        }
                    }
                }
            }
            candidates.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance));
            let mut locations = candidates.iter().map(|candidate| candidate.location);
            locations.find(|location| !self.has_wall_between(location.position, point))
        })
    }

    /// Lists the polygons near a point to which `measure` gives a distance, nearest first.
    fn gather(&self, point: Vec3, reach: f32, found: &mut Vec<Candidate>, measure: impl Fn(&Location) -> Option<f32>) {
        found.clear();
        for polygon in self.polygons_near(ground(point), reach) {
            let bounds = &self.polygon(polygon).bounds;
            if ground(point.clamp(bounds.min, bounds.max) - point).length() <= reach {
                let location = self.location(polygon, self.clamp_into(polygon, flat(point)));
                found.extend(measure(&location).map(|distance| Candidate { location, distance }));
            }
        }
        found.sort_unstable_by(|a, b| {
            a.distance.total_cmp(&b.distance).then(a.location.polygon.cmp(&b.location.polygon))
        });
        found.dedup_by_key(|candidate| candidate.location.polygon);
    }

    /// How far a point is outside the navmesh, as seen from above, given a polygon's nearest point. In the corner of a
    /// room, it is the distance beyond either edge, because the margin there is square and not round.
    fn distance_outside(&self, nearest: &Location, point: Vec3) -> f32 {
        let distance = ground(nearest.position - point).length();
        let at_vertex =
            self.edge_ids(nearest.polygon).find(|&edge| self.edge(edge).at.as_vec2() == ground(nearest.position));
        let Some(fan) = at_vertex.and_then(|edge| self.fan_at(edge)) else { return distance };
        if self.edge(fan.wall_out).corner().is_some() {
            return distance;
        }
        let [vertex, wall_end] = self.ends(fan.wall_out);
        let offset = flat(point) - vertex;
        let [out, back] = [wall_end, self.edge(fan.wall_in).at].map(|end| (end - vertex).normalize_or_zero());
        (offset.perp_dot(out).max(back.perp_dot(offset)) as f32).max(distance / SQRT_2)
    }
}
