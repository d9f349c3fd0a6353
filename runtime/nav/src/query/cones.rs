//! Visibility from a point, computed as cones that expand from polygon to polygon.
//!
//! A cone's sides always point at vertices, never at computed intersections. So testing a side takes one cross
//! product, and neighboring cones always agree.

use glam::DVec2;

use crate::NavMesh;
use crate::mesh::{Corner, CornerId, Edge, EdgeId, MeshTile, PolygonId};

/// Two directions are in line if their cross product is within this many square meters. Carving splits a straight wall
/// at points that are rounded, and the wall's ends must still see each other.
const IN_LINE: f64 = 1e-10;

/// A vertex within this many radians of a cone's side does not end the scan of a polygon. An imported polygon can be
/// slightly concave, so a later vertex can be inside the cone again.
const GRAZING: f64 = 1e-2;

/// What can be seen through one portal.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cone {
    /// The portal, as an edge of the polygon on its far side.
    pub edge: EdgeId,
    /// Directions from the eye. The cone runs counter-clockwise from `right` to `left`.
    pub right: DVec2,
    pub left: DVec2,
}

impl Cone {
    #[inline]
    pub fn contains(&self, direction: DVec2) -> bool {
        self.right.perp_dot(direction) >= 0.0 && direction.perp_dot(self.left) >= 0.0
    }

    /// The part of the cone that a path can go on in, if it turns this way from a heading.
    #[inline]
    pub fn after_turn(mut self, turn: Turn, heading: DVec2) -> Option<Self> {
        let [right, left] = [self.right, self.left].map(|side| heading.perp_dot(side));
        match turn {
            Turn::Left if left <= 0.0 && right <= 0.0 => return None,
            Turn::Right if right >= 0.0 && left >= 0.0 => return None,
            Turn::Left if right < 0.0 => self.right = heading,
            Turn::Right if left > 0.0 => self.left = heading,
            _ => {}
        }
        Some(self)
    }

    /// A lower bound on the length of any path from `eye` through this cone's portal to `target`.
    #[inline(always)]
    pub fn min_path_length(&self, mesh: &NavMesh, eye: DVec2, target: DVec2) -> f64 {
        let [start, end] = mesh.ends(self.edge);
        let from = start - eye;
        let side = end - start;
        let mut target = target - eye;
        // A target on this side of the portal can only be reached by going through and coming back.
        let beyond = side.perp_dot(target - from);
        if beyond < 0.0 {
            target -= side.perp() * (2.0 * beyond / side.length_squared());
        }
        let is_to_the_right = self.right.perp_dot(target) < 0.0;
        if !is_to_the_right & (target.perp_dot(self.left) >= 0.0) {
            return target.length();
        }
        let nearer_side = std::hint::select_unpredictable(is_to_the_right, self.right, self.left);
        let crossing = nearer_side * (side.perp_dot(from) / side.perp_dot(nearer_side));
        crossing.length() + crossing.distance(target)
    }
}

/// A corner or portal that is visible inside a cone.
pub(super) enum Visible<'a> {
    Corner(CornerId),
    /// The portal, as an edge of the polygon on its near side.
    Portal(&'a Edge, Cone),
}

/// The direction in which a shortest path turns at a corner.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Turn {
    Left,
    Right,
}

impl Turn {
    /// The turn toward the side that both walls are on. `None` if a shortest path with this heading cannot turn
    /// here.
    #[inline]
    pub fn at(corner: &Corner, heading: DVec2) -> Option<Self> {
        // One branch, because each of these would be hard to predict.
        let [out, back] = corner.walls.map(|wall| heading.perp_dot(wall));
        let is_left = (back > IN_LINE) & (out >= -IN_LINE);
        let is_right = (out < -IN_LINE) & (back <= IN_LINE);
        if !(is_left | is_right) {
            return None;
        }
        Some(if is_left { Self::Left } else { Self::Right })
    }
}

#[inline(always)]
fn report_start<'a>(edge: &Edge, report: &mut impl FnMut(Visible<'a>)) {
    if let Some(corner) = edge.corner() {
        report(Visible::Corner(corner));
    }
}

impl MeshTile {
    /// Reports what a cone sees of the polygon that it enters, but for the ends of its portal.
    #[inline(always)]
    pub(super) fn look_through(&self, eye: DVec2, cone: Cone, report: impl FnMut(Visible)) {
        NavMesh::scan(&self.edges, eye, self.edges[cone.edge.index as usize].next, cone, report);
    }
}

impl NavMesh {
    /// Reports every corner and portal of a polygon, as seen from a point strictly inside it.
    #[inline(always)]
    pub(super) fn look_around(&self, eye: DVec2, polygon: PolygonId, mut report: impl FnMut(Visible)) {
        for (from, to, edge) in self.sides(polygon) {
            report_start(edge, &mut report);
            if let Some(twin) = edge.twin() {
                report(Visible::Portal(edge, Cone { edge: twin, right: from - eye, left: to - eye }));
            }
        }
    }

    /// Looks at a polygon's sides from `first` up to the cone's own edge, and at the corners between them.
    ///
    /// The polygon is convex, so its sides pass through the cone once, from right to left.
    #[inline(always)]
    fn scan(edges: &[Edge], eye: DVec2, first: u32, cone: Cone, mut report: impl FnMut(Visible)) {
        let mut edge = &edges[first as usize];
        let mut next = &edges[edge.next as usize];
        while cone.right.perp_dot(next.at - eye) < -IN_LINE {
            if edge.next == cone.edge.index {
                return;
            }
            edge = next;
            next = &edges[edge.next as usize];
        }
        // The cones that are reported must not overlap or turn back, even where rounding bends a straight line of
        // vertices. Otherwise they could multiply without end.
        let mut right = cone.right;
        loop {
            let to = next.at - eye;
            let spare = to.perp_dot(cone.left);
            let advances = right.perp_dot(to) > 0.0;
            let mut is_last = edge.next == cone.edge.index;
            if spare < -IN_LINE {
                is_last |= -spare > GRAZING * to.dot(cone.left).abs();
            } else if !is_last && (advances || cone.right.perp_dot(to) >= -IN_LINE) {
                report_start(next, &mut report);
            }
            if advances {
                if let Some(twin) = edge.twin()
                    && (edge.at - eye).perp_dot(to) > 0.0
                {
                    if spare > 0.0 {
                        report(Visible::Portal(edge, Cone { edge: twin, right, left: to }));
                    } else if right.perp_dot(cone.left) > 0.0 {
                        report(Visible::Portal(edge, Cone { edge: twin, right, left: cone.left }));
                    }
                }
                right = to;
            }
            if is_last {
                return;
            }
            edge = next;
            next = &edges[edge.next as usize];
        }
    }

    /// Reports what is visible in the polygons around a corner, from the wall that the path turns toward to the
    /// line of the other wall.
    pub(super) fn look_around_corner(&self, id: CornerId, turn: Turn, mut report: impl FnMut(Visible)) {
        let corner = self.corner(id);
        let limit = -corner.walls[turn as usize];
        let wall_out = EdgeId { tile: id.tile, index: corner.wall_out };
        let mut next_outgoing = Some(if turn == Turn::Left { self.next(corner.wall_in) } else { wall_out });
        while let Some(outgoing) = next_outgoing {
            let first = self.next(outgoing);
            let incoming = self.previous(outgoing);
            let to_first = self.edge(first).at - corner.at;
            let mut cone = Cone { edge: incoming, right: to_first, left: self.edge(incoming).at - corner.at };
            next_outgoing = match turn {
                Turn::Left if limit.perp_dot(cone.right) > 0.0 => {
                    self.edge(outgoing).twin().map(|twin| self.next(twin))
                }
                Turn::Right if limit.perp_dot(cone.left) < 0.0 => self.edge(incoming).twin(),
                _ => {
                    match turn {
                        Turn::Left => cone.right = limit,
                        Turn::Right => cone.left = limit,
                    }
                    None
                }
            };
            if cone.right.perp_dot(to_first) >= 0.0 {
                report_start(self.edge(first), &mut report);
            }
            Self::scan(&self.tile(first.tile).edges, corner.at, first.index, cone, &mut report);
            if cone.contains(self.edge(incoming).at - corner.at) {
                report_start(self.edge(incoming), &mut report);
            }
        }
    }
}
