//! Nearest points, slides, raycasts, random points and escapes where tiles are not loaded.

use std::collections::BTreeSet;
use std::f32::consts::TAU;

use glam::{DVec2, Vec3};
use prowl_base::math::{Pose, Random, from_ground, yaw_of};

use super::search::Step;
use super::simplify::LARGEST_FILLED_HOLE;
use super::view::{CellId, Spot, View};
use crate::mesh::{Area, Zone, flat};
use crate::query::nearest_on_segment;
use crate::{Filter, Location, NavMesh, Path, Query, Raycast};

/// The limit for rejection sampling.
const TRIES: usize = 256;
/// A slide also uses the portals that are this many meters outside its circle, because positions are only `f32`.
const SLIDE_MARGIN: f64 = 2e-3;
const ESCAPE_DIRECTIONS: u32 = 16;
/// An escape goes this many meters farther than it must, and is of use only if it gains as many.
const ESCAPE_MARGIN: f32 = 1.0;

impl View<'_> {
    /// The nearest spot within `range` meters of a point, allowing for the error of its height.
    pub fn snap(&mut self, point: Vec3, range: f32, is_wanted: impl Fn(Zone) -> bool) -> Option<Spot> {
        let spot = self.locate(point, range, is_wanted)?;
        let is_near = (spot.position.y - point.y).abs() <= range + self.shape(spot.cell).height_error();
        if is_near { Some(spot) } else { None }
    }

    /// The cells that can be reached from one of them without leaving a circle.
    fn flood(&mut self, first: CellId, center: DVec2, radius: f64) -> BTreeSet<CellId> {
        let mut reached = BTreeSet::from([first]);
        let mut pending = vec![first];
        let mut portals = Vec::new();
        while let Some(cell) = pending.pop() {
            self.portals(cell, &mut portals);
            for portal in &portals {
                let is_near = nearest_on_segment(portal.ends[0], portal.ends[1], center).distance(center) <= radius;
                if is_near && self.allows_step(cell, portal.to) && reached.insert(portal.to) {
                    pending.push(portal.to);
                }
            }
        }
        reached
    }

    fn location_of(&self, spot: Spot) -> Location {
        self.location(spot.cell, flat(spot.position))
    }
}

impl Query<'_> {
    /// The nearest point that is not in a forbidden area, on the coarse graph or on a loaded tile.
    pub(crate) fn coarse_closest(&self, point: Vec3) -> Option<Location> {
        let mut view = View::new(self)?;
        let spot = view.snap(point, self.range, |zone| !self.forbids(zone))?;
        Some(view.location_of(spot))
    }

    /// Where an agent that has been on the coarse graph stands. It may be inside a hole that the graph leaves out.
    pub(crate) fn coarse_footing(&self, feet: Vec3) -> Option<Location> {
        let mut view = View::new(self)?;
        let spot = view.snap(feet, LARGEST_FILLED_HOLE, |_| true)?;
        Some(view.location_of(spot))
    }

    /// [`Query::move_along_surface`] through the whole level.
    pub(crate) fn coarse_slide(&self, from: &Location, to: Vec3) -> Option<Location> {
        let mut view = View::new(self)?;
        let start = if self.mesh.is_valid(from) {
            view.spot_of(from, 0.0)?
        } else {
            view.snap(from.position, self.range, |_| true)?
        };
        let [origin, goal] = [start.position, to].map(flat);
        let cells = view.flood(start.cell, origin.midpoint(goal), origin.distance(goal) / 2.0 + SLIDE_MARGIN);
        let ends = cells.into_iter().map(|cell| view.location(cell, view.shape(cell).clamp_into(cell.index, goal)));
        // The height decides only between stories.
        let miss = |end: &Location| {
            flat(end.position).distance(goal) + 1e-4 * f64::from((end.position.y - start.position.y).abs())
        };
        ends.min_by(|a, b| miss(a).total_cmp(&miss(b)))
    }

    pub(crate) fn coarse_raycast(&self, from: Vec3, to: Vec3) -> Option<Raycast> {
        let mut view = View::new(self)?;
        let start = view.spot_of(&self.snap_start(from)?, self.range)?;
        let mut steps = Vec::new();
        let is_clear = view.walk(start.cell, flat(start.position), flat(to), &mut steps);
        let &Step { cell, at, .. } = steps.last()?;
        let shape = view.shape(cell);
        let gap = |[a, b]: &[DVec2; 2]| nearest_on_segment(*a, *b, at).distance(at);
        let sides = shape.ring(cell.index).iter().map(|corner| shape.ends(corner).map(flat));
        let [a, b] = sides.min_by(|a, b| gap(a).total_cmp(&gap(b)))?;
        let wall_normal = if is_clear { None } else { Some(from_ground((b - a).perp().normalize_or_zero().as_vec2())) };
        Some(Raycast { end: view.location(cell, at), wall_normal })
    }

    /// The area type of each leg of a path that is in a tile that is not loaded, with the corner at which it starts.
    pub(crate) fn coarse_leg_zones(&self, path: &Path) -> Vec<(usize, Zone)> {
        let Some(mut view) = View::new(self) else { return Vec::new() };
        let mut areas = Vec::new();
        for (corner, leg) in path.points.windows(2).enumerate() {
            let middle = leg[0].position.midpoint(leg[1].position);
            if leg[1].is_coarse()
                && !path.has_link_at(corner)
                && self.mesh.is_unloaded(middle)
                && let Some(spot) = view.locate(middle, 0.0, |_| true)
            {
                areas.push((corner, view.zone(spot.cell)));
            }
        }
        areas
    }

    pub(crate) fn coarse_point_around(
        &self,
        start: Location,
        center: Vec3,
        radius: f32,
        random: &mut Random,
    ) -> Option<Location> {
        let mut view = View::new(self)?;
        let first = view.spot_of(&start, self.range)?.cell;
        let middle = flat(center);
        if flat(start.position).distance(middle) > f64::from(radius) {
            return None;
        }
        let reached = view.flood(first, middle, radius.into());
        let corners = reached.iter().flat_map(|cell| view.shape(*cell).ring(cell.index));
        let extent = corners.map(|corner| flat(corner.at).distance(middle)).fold(0.0, f64::max);
        for _ in 0..TRIES {
            let point = center + random.in_disc(radius.min(extent as f32));
            let tile = view.tile_at(self.mesh.tile_position(point));
            let mut cells = reached.range(CellId { tile, index: 0 }..=CellId { tile, index: u32::MAX });
            if let Some(&cell) =
                cells.find(|cell| view.shape(**cell).clamp_into(cell.index, flat(point)) == flat(point))
            {
                return Some(view.location(cell, flat(point)));
            }
        }
        Some(start)
    }

    /// The end of the straight run that leads farthest from a threat. `None` if no run leads away. From a loaded
    /// tile, only the runs that leave the loaded tiles count.
    pub(crate) fn coarse_escape(&self, feet: &Location, threat: Vec3, distance: f32) -> Option<Vec3> {
        let mut view = View::new(self)?;
        let start = view.spot_of(feet, LARGEST_FILLED_HOLE)?;
        let present = start.position.distance(threat);
        let run = (distance - present).max(ESCAPE_MARGIN) + ESCAPE_MARGIN;
        let away = yaw_of(start.position - threat, 0.0);
        let mut steps = Vec::new();
        let mut best = None;
        let mut farthest = (present + ESCAPE_MARGIN / 4.0).min(distance);
        for index in 0..ESCAPE_DIRECTIONS {
            let direction =
                Pose { position: start.position, yaw: away + TAU * index as f32 / ESCAPE_DIRECTIONS as f32 };
            view.walk(start.cell, flat(start.position), flat(start.position + direction.forward() * run), &mut steps);
            if !feet.is_coarse() && steps.iter().all(|step| view.is_loaded(step.cell)) {
                continue;
            }
            let end = steps.last().map(|step| view.location(step.cell, step.at).position)?;
            if end.distance(threat) > farthest {
                farthest = end.distance(threat);
                best = Some(end);
            }
        }
        best
    }
}

impl NavMesh {
    /// [`Query::coarse_closest`] with no filter.
    pub(crate) fn coarse_snap(&self, point: Vec3, range: f32) -> Option<Location> {
        self.query(&Filter::default()).snapping_within(range).coarse_closest(point)
    }

    pub(crate) fn coarse_area_at(&self, point: Vec3) -> Option<Area> {
        let query = self.query(&Filter::default());
        let mut view = View::new(&query)?;
        let spot = view.snap(point, 0.0, |_| true)?;
        Some(view.zone(spot.cell).area)
    }
}
