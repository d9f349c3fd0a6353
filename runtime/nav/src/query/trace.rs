//! Follows a path over the polygons, to find those that it crosses, its cost and where its area type changes.

use glam::{DVec2, Vec3};

use super::{Location, Path, PolygonRef, Query, flat};
use crate::mesh::{IdMap, PolygonId};

/// A path that is within this many meters of a polygon runs along its side. The corners of a path are only `f32`.
const TOLERANCE: f64 = 1e-3;
/// A path that stays in a polygon for less than this many tolerances only touches it.
const SHORTEST_STAY: f64 = 8.0;

/// A point at which a path enters floor of another area type.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AreaCrossing<'a> {
    /// The point, on the navmesh.
    pub position: Vec3,
    /// The index of the path's last corner at or before the point.
    pub corner: usize,
    /// The area type that is entered. `None` is plain floor.
    pub area: Option<&'a str>,
}

/// The part of a straight leg that is in one polygon, in meters from the leg's start.
#[derive(Clone, Copy)]
struct Stay {
    polygon: PolygonId,
    from: f64,
    to: f64,
}

struct Leg {
    start: DVec2,
    direction: DVec2,
    length: f64,
    tolerance: f64,
}

impl<'a> Query<'a> {
    /// The polygons that a path crosses, in order. Where a path runs between two polygons, it is in the cheaper one.
    #[doc(alias("corridor", "dtPathCorridor"))]
    pub fn path_polygons(&self, path: &Path) -> Vec<PolygonRef> {
        let mut polygons = Vec::new();
        self.trace(path, |_, _, stay| polygons.push(self.mesh.polygon_ref(stay.polygon)));
        polygons.dedup();
        polygons
    }

    /// The cost of a path under this query's filter, in meters of plain floor as seen from above. Links are included.
    /// A part of the path that is no longer on the navmesh costs its length.
    pub fn path_cost(&self, path: &Path) -> f32 {
        let mut cost = 0.0;
        for (corner, leg) in path.points.windows(2).enumerate() {
            let crossing = path.crossings().iter().find(|(entry, _)| *entry == corner);
            let link_edge = crossing.and_then(|(_, crossing)| self.mesh.edges_of_link(crossing.link).next());
            cost += link_edge.map_or(flat(leg[0].position).distance(flat(leg[1].position)), |edge| edge.cost);
        }
        self.trace(path, |_, _, stay| cost += (self.cost_of(stay.polygon) - 1.0) * (stay.to - stay.from));
        for (corner, zone) in self.coarse_leg_zones(path) {
            let [from, to] = [corner, corner + 1].map(|corner| flat(path.points[corner].position));
            cost += (self.cost_in(zone) - 1.0) * from.distance(to);
        }
        cost as f32
    }

    /// The points at which a path's area type changes, in order. The start is not one of them.
    #[doc(alias = "DT_STRAIGHTPATH_AREA_CROSSINGS")]
    pub fn area_crossings(&self, path: &Path) -> Vec<AreaCrossing<'a>> {
        let mesh = self.mesh;
        let mut entries = Vec::new();
        self.trace(path, |corner, leg, stay| {
            let position = mesh.with_height(stay.polygon, leg.start + leg.direction * stay.from);
            entries.push(AreaCrossing { position, corner, area: mesh.name_of_area(mesh.polygon(stay.polygon).area) });
        });
        let coarse = self.coarse_leg_zones(path);
        // A coarse leg that starts on the border of a loaded tile only touches that tile.
        entries.retain(|entry| coarse.binary_search_by_key(&entry.corner, |&(corner, _)| corner).is_err());
        for (corner, zone) in coarse {
            entries.push(AreaCrossing {
                position: path.points[corner].position,
                corner,
                area: mesh.name_of_area(zone.area),
            });
        }
        entries.sort_by_key(|entry| entry.corner);
        entries.dedup_by_key(|entry| entry.area);
        entries.into_iter().skip(1).collect()
    }

    /// Reports each stay with its leg, and the index of the corner at which that leg starts.
    fn trace(&self, path: &Path, mut report: impl FnMut(usize, &Leg, Stay)) {
        for (corner, from) in path.points.iter().enumerate() {
            let is_last = corner + 1 == path.points.len();
            let starts_walk = corner == 0 || path.has_link_at(corner - 1);
            let ends_walk = is_last || path.has_link_at(corner);
            let Some(from) = self.mesh.refreshed(from) else { continue };
            if !ends_walk {
                self.trace_leg(&from, &path.points[corner + 1], |leg, stay| report(corner, leg, stay));
            } else if starts_walk {
                self.trace_leg(&from, &from, |leg, stay| report(corner, leg, stay));
            }
        }
    }

    fn trace_leg(&self, from: &Location, to: &Location, mut report: impl FnMut(&Leg, Stay)) {
        let start = flat(from.position);
        let (direction, length) = (flat(to.position) - start).normalize_and_length();
        let tolerance = TOLERANCE.max(2.0 * f64::from(f32::EPSILON) * (start.abs().max_element() + length));
        let leg = Leg { start, direction, length, tolerance };
        let mut stays = self.polygons_along(from.polygon, &leg);
        stays.retain(|stay| stay.to - stay.from >= SHORTEST_STAY * tolerance);
        if stays.is_empty() {
            return report(&leg, Stay { polygon: from.polygon, from: 0.0, to: 0.0 });
        }

        // The stays overlap a little at each portal, and for long where the leg runs along a side.
        stays.sort_by(|a, b| a.from.total_cmp(&b.from));
        let cost = |stay: &Stay| self.cost_of(stay.polygon);
        let mut pending = stays.into_iter().peekable();
        let mut present: Vec<Stay> = Vec::new();
        let mut done = 0.0;
        loop {
            present.extend(std::iter::from_fn(|| pending.next_if(|stay| stay.from <= done)));
            present.retain(|stay| stay.to > done);
            let next_start = pending.peek().map(|stay| stay.from);
            let best = present.iter().min_by(|a, b| cost(a).total_cmp(&cost(b)).then(a.from.total_cmp(&b.from)));
            match (best, next_start) {
                (Some(best), _) => {
                    let to = next_start.map_or(best.to, |next| next.min(best.to));
                    report(&leg, Stay { polygon: best.polygon, from: done, to });
                    done = to;
                }
                (None, Some(next)) => done = next,
                (None, None) => return,
            }
        }
    }

    /// The polygons that a leg touches, on its own story.
    fn polygons_along(&self, first: PolygonId, leg: &Leg) -> Vec<Stay> {
        let mut is_tried = IdMap::<PolygonId, bool>::default();
        *is_tried.entry(first) = true;
        let mut pending = vec![first];
        let mut stays = Vec::new();
        while let Some(polygon) = pending.pop() {
            let Some(stay) = self.stay_in(polygon, leg) else { continue };
            stays.push(stay);
            for beyond in self.mesh.ring(polygon).iter().filter_map(|edge| edge.beyond()) {
                if !std::mem::replace(is_tried.entry(beyond), true) {
                    pending.push(beyond);
                }
            }
        }
        stays
    }

    fn stay_in(&self, polygon: PolygonId, leg: &Leg) -> Option<Stay> {
        let mut stay = Stay { polygon, from: 0.0, to: leg.length };
        for (a, b, _) in self.mesh.sides(polygon) {
            let inward = (b - a).perp().normalize_or_zero();
            let depth = inward.dot(leg.start - a) + leg.tolerance;
            let gain = inward.dot(leg.direction);
            if gain > 0.0 {
                stay.from = stay.from.max(-depth / gain);
            } else if gain < 0.0 {
                stay.to = stay.to.min(-depth / gain);
            } else if depth < 0.0 {
                return None;
            }
        }
        if stay.from <= stay.to { Some(stay) } else { None }
    }
}
