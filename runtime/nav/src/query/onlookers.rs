//! The corners that can see into a polygon.
//!
//! A search must know which corners its start and its goal see. Between walls that takes most of its time, although
//! the candidates are few, and the same for every point of a polygon. So they are listed once, each with its cone of
//! view. A polygon with a long or a wide view gets no list, and searches look from it with cones.

use glam::DVec2;

use crate::NavMesh;
use crate::mesh::{CornerId, EdgeId, MeshTile, PolygonId};

/// A list is made from at most this many looks through a portal, and has at most this many corners.
const MAX_LOOKS: usize = 160;
const MAX_ONLOOKERS: usize = 64;
/// In square meters. Within it, a portal counts as possibly visible.
const TOLERANCE: f64 = 1e-9;
/// In meters. Rounding decides the direction of a shorter line.
const SHORTEST_LINE: f64 = 1e-7;

/// A corner, and the directions from it in which a path can both turn at the corner and go straight to the polygon.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Onlooker {
    pub(super) corner: CornerId,
    pub(super) at: DVec2,
    wedge: Wedge,
}

impl Onlooker {
    /// The point must be strictly inside the polygon.
    #[inline(always)]
    pub(super) fn sees(&self, point: DVec2) -> bool {
        self.wedge.contains(point - self.at)
    }
}

/// Less than half a turn of directions, counter-clockwise from `right` to `left`.
#[derive(Clone, Copy, Debug)]
struct Wedge {
    right: DVec2,
    left: DVec2,
}

impl Wedge {
    #[inline(always)]
    fn contains(&self, direction: DVec2) -> bool {
        (self.right.perp_dot(direction) >= 0.0) & (direction.perp_dot(self.left) >= 0.0)
    }

    fn unless_empty(self) -> Option<Self> {
        if self.right.perp_dot(self.left) > 0.0 { Some(self) } else { None }
    }

    fn intersect(self, other: Self) -> Option<Self> {
        let other = other.unless_empty()?;
        let inner = |own: DVec2, others: DVec2| match (self.contains(others), other.contains(own)) {
            (true, _) => Some(others),
            (false, true) => Some(own),
            (false, false) => None,
        };
        Self { right: inner(self.right, other.right)?, left: inner(self.left, other.left)? }.unless_empty()
    }
}

/// The right and the left end of a portal, on the way out of the polygon.
type Ends = [DVec2; 2];

struct Lister<'a> {
    mesh: &'a NavMesh,
    home: PolygonId,
    /// The portals on the way to the polygon that is being looked into.
    portals: Vec<Ends>,
    looks: usize,
    found: Vec<Onlooker>,
}

impl NavMesh {
    /// It leaves out the polygon's own corners. `None` if the polygon sees too much.
    #[inline(always)]
    pub(super) fn onlookers<'a>(&self, tile: &'a MeshTile, polygon: u32) -> Option<&'a [Onlooker]> {
        tile.onlooker_entry(polygon).get_or_init(|| self.find_onlookers(tile.polygon_id(polygon))).as_deref()
    }

    #[inline(never)]
    fn find_onlookers(&self, home: PolygonId) -> Option<Box<[Onlooker]>> {
        let mut lister = Lister { mesh: self, home, portals: Vec::with_capacity(16), looks: 0, found: Vec::new() };
        for (right, left, edge) in self.sides(home) {
            if let Some(twin) = edge.twin() {
                lister.look_through(twin, [right, left], [right, left])?;
            }
        }
        Some(lister.found.into())
    }

    /// Whether the straight line between two points, each strictly inside its polygon, is on the navmesh. `enter` is
    /// called for each polygon on the way.
    #[inline]
    pub(super) fn is_in_line(&self, polygons: [PolygonId; 2], [from, to]: [DVec2; 2], mut enter: impl FnMut()) -> bool {
        let ray = to - from;
        let mut polygon = polygons[0];
        let mut tile = self.tile(polygon.tile);
        for _ in 0..self.polygon_count() {
            let ring = tile.ring(polygon.index);
            let mut edge = &ring[ring.len() - 1];
            let mut was_left = ray.perp_dot(edge.at - from) > 0.0;
            let mut beyond = None;
            for next in ring {
                let is_left = ray.perp_dot(next.at - from) > 0.0;
                if is_left && !was_left {
                    // A line that ends before this side has ended on another story than the goal's.
                    if (next.at - edge.at).perp_dot(to - edge.at) <= 0.0 {
                        beyond = edge.beyond();
                    }
                    break;
                }
                edge = next;
                was_left = is_left;
            }
            let Some(beyond) = beyond else { return false };
            polygon = beyond;
            if polygon.tile != tile.id {
                tile = self.tile(polygon.tile);
            }
            enter();
            if polygon == polygons[1] {
                return true;
            }
        }
        false
    }
}

impl Lister<'_> {
    /// `entry` is the portal's edge on its far side. `part` is what a line from the first portal can reach of it. Returns
    /// `None` to give up.
    fn look_through(&mut self, entry: EdgeId, ends: Ends, part: Ends) -> Option<()> {
        self.looks += 1;
        if self.looks > MAX_LOOKS || self.found.len() > MAX_ONLOOKERS || !self.home.tile.is_within(1, entry.tile) {
            return None;
        }
        self.portals.push(ends);
        let first = self.portals[0];
        let edges = &self.mesh.tile(entry.tile).edges;
        let mut index = edges[entry.index as usize].next;
        while index != entry.index {
            let edge = &edges[index as usize];
            let next = &edges[edge.next as usize];
            if edge.next != entry.index
                && let Some(corner) = next.corner()
            {
                self.add(corner)?;
            }
            if let Some(twin) = edge.twin()
                && !(edge.leads_to_dead_end && self.home.tile.is_within(1, twin.tile))
                && let Some(part) = reachable_part(first, part, [edge.at, next.at])
            {
                self.look_through(twin, [edge.at, next.at], part)?;
            }
            index = edge.next;
        }
        self.portals.pop();
        Some(())
    }

    fn add(&mut self, id: CornerId) -> Option<()> {
        if !self.home.tile.is_within(1, id.tile) {
            return None;
        }
        let corner = self.mesh.corner(id);
        let mut wedges =
            self.portals.iter().map(|&[right, left]| Wedge { right: left - corner.at, left: right - corner.at });
        let view =
            wedges.next().and_then(Wedge::unless_empty).and_then(|first| wedges.try_fold(first, Wedge::intersect));
        let [out, back] = corner.walls;
        for turning in [Wedge { right: out, left: -back }, Wedge { right: -out, left: back }] {
            if let Some(wedge) = view.and_then(|view| view.intersect(turning)) {
                self.found.push(Onlooker { corner: id, at: corner.at, wedge });
            }
        }
        Some(())
    }
}

/// The part of `next` that a line through `first` and then `last` can reach, or a little more.
fn reachable_part(first: Ends, last: Ends, next: Ends) -> Option<Ends> {
    // Such a line is beyond the first portal, and between the two lines that cross from one portal's end to the other's.
    let before = left_part(first, last)?;
    let limits = [[first[1], first[0]], [before[1], last[0]], [last[1], before[0]]];
    let next = limits.into_iter().try_fold(next, left_part)?;
    // A line cannot come to a portal from behind, or pass it at a single point.
    let is_in_front = first.iter().any(|&end| (next[1] - next[0]).perp_dot(end - next[0]) > 0.0);
    if is_in_front && next[0].distance_squared(next[1]) > SHORTEST_LINE * SHORTEST_LINE { Some(next) } else { None }
}

/// The part of a segment that is not to the right of a line.
fn left_part(segment: Ends, [from, to]: Ends) -> Option<Ends> {
    if from.distance_squared(to) < SHORTEST_LINE * SHORTEST_LINE {
        return Some(segment);
    }
    let inside = segment.map(|end| (to - from).perp_dot(end - from) + TOLERANCE);
    let cut = || segment[0].lerp(segment[1], inside[0] / (inside[0] - inside[1]));
    match inside.map(|inside| inside >= 0.0) {
        [true, true] => Some(segment),
        [true, false] => Some([segment[0], cut()]),
        [false, true] => Some([cut(), segment[1]]),
        [false, false] => None,
    }
}
