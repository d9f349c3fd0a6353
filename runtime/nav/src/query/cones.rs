//! Visibility from a point, computed as cones that expand from polygon to polygon.
//!
//! A cone's sides always point at vertices, never at computed intersections. So testing a side takes one cross
//! product, and neighboring cones always agree.

use glam::DVec2;

use crate::NavMesh;
use crate::mesh::{NONE, Sightline, Vertex};

/// Two directions are in line if their cross product is within this many square meters. Carving splits a straight wall
/// at points that are rounded, and the wall's ends must still see each other.
const IN_LINE: f64 = 1e-10;

/// A vertex within this many radians of a cone's side does not end the scan of a polygon. An imported polygon can be
/// slightly concave, so a later vertex can be inside the cone again.
const GRAZING: f64 = 1e-2;

/// What can be seen through one portal.
#[derive(Clone, Copy)]
pub(super) struct Cone {
    /// The portal, as an edge of the polygon on its far side.
    pub edge: u32,
    /// Directions from the eye. The cone runs counter-clockwise from `right` to `left`.
    pub right: DVec2,
    pub left: DVec2,
}

impl Cone {
    #[inline]
    pub fn contains(&self, direction: DVec2) -> bool {
        self.right.perp_dot(direction) >= 0.0 && direction.perp_dot(self.left) >= 0.0
    }

    /// A lower bound on the length of any path from `eye` through this cone's portal to `target`.
    #[inline(always)]
    pub fn min_path_length(&self, mesh: &NavMesh, eye: DVec2, target: DVec2) -> f64 {
        let portal = mesh.edge(self.edge);
        let from = portal.at - eye;
        let side = mesh.edge(portal.next).at - portal.at;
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

/// A vertex or portal that is visible inside a cone.
pub(super) enum Visible {
    Vertex(u32),
    Portal(Cone),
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
    pub fn at(vertex: &Vertex, heading: DVec2) -> Option<Self> {
        // One branch, because each of these would be hard to predict.
        let [out, back] = vertex.walls.map(|wall| heading.perp_dot(wall));
        let is_left = (back > IN_LINE) & (out >= -IN_LINE);
        let is_right = (out < -IN_LINE) & (back <= IN_LINE);
        if !(vertex.is_corner & (is_left | is_right)) {
            return None;
        }
        Some(if is_left { Self::Left } else { Self::Right })
    }
}

impl NavMesh {
    /// Reports every vertex and portal of a polygon, as seen from a point strictly inside it.
    #[inline(always)]
    pub(super) fn look_around(&self, eye: DVec2, polygon: u32, mut report: impl FnMut(Visible)) {
        for edge in self.ring(polygon) {
            report(Visible::Vertex(edge.vertex));
            if edge.twin != NONE {
                report(Visible::Portal(Cone {
                    edge: edge.twin,
                    right: edge.at - eye,
                    left: self.edge(edge.next).at - eye,
                }));
            }
        }
    }

    /// Reports what a cone sees of the polygon that it enters, but for the ends of its portal.
    #[inline(always)]
    pub(super) fn look_through(&self, eye: DVec2, cone: Cone, report: impl FnMut(Visible)) {
        self.scan(eye, self.edge(cone.edge).next, cone, report);
    }

    /// Looks at a polygon's sides from `first` up to the cone's own edge, and at the vertices between them.
    ///
    /// The polygon is convex, so its sides pass through the cone once, from right to left.
    #[inline(always)]
    fn scan(&self, eye: DVec2, first: u32, cone: Cone, mut report: impl FnMut(Visible)) {
        let edges = &self.edges[..];
        let mut edge = &edges[first as usize];
        let mut next = &edges[edge.next as usize];
        while cone.right.perp_dot(next.at - eye) < -IN_LINE {
            if edge.next == cone.edge {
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
            let mut is_last = edge.next == cone.edge;
            if spare < -IN_LINE {
                is_last |= -spare > GRAZING * to.dot(cone.left).abs();
            } else if !is_last && (advances || cone.right.perp_dot(to) >= -IN_LINE) {
                report(Visible::Vertex(next.vertex));
            }
            if advances {
                if edge.twin != NONE && (edge.at - eye).perp_dot(to) > 0.0 {
                    if spare > 0.0 {
                        report(Visible::Portal(Cone { edge: edge.twin, right, left: to }));
                    } else if right.perp_dot(cone.left) > 0.0 {
                        report(Visible::Portal(Cone { edge: edge.twin, right, left: cone.left }));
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

    /// The corners at which a shortest path can turn next, after this turn at `corner`. The sharpest turn comes
    /// first. The list is computed on first use, and is the same whichever query or thread computes it.
    pub(super) fn sightlines(&self, corner: u32, turn: Turn) -> &[Sightline] {
        self.sightlines[corner as usize][turn as usize].get_or_init(|| {
            let vertex = &self.vertices[corner as usize];
            let mut seen = Vec::new();
            let mut cones = Vec::new();
            let mut note = |visible, cones: &mut Vec<(Cone, usize)>, depth: usize| match visible {
                Visible::Vertex(id) => seen.push(id),
                // No straight line enters a convex polygon twice. The bound guards against faces that overlap.
                Visible::Portal(cone) if depth < self.polygons.len() => cones.push((cone, depth + 1)),
                Visible::Portal(_) => {}
            };
            self.look_around_corner(vertex, turn, |visible| note(visible, &mut cones, 0));
            while let Some((cone, depth)) = cones.pop() {
                self.look_through(vertex.at, cone, |visible| note(visible, &mut cones, depth));
            }
            seen.sort_unstable();
            seen.dedup();
            let line = |id: u32| {
                let other = &self.vertices[id as usize];
                Turn::at(other, other.at - vertex.at).map(|_| Sightline {
                    corner: id,
                    offset: (other.at - vertex.at).as_vec2(),
                    length: other.at.distance(vertex.at) as f32,
                })
            };
            let mut lines: Box<[Sightline]> = seen.into_iter().filter_map(line).collect();
            // All lie within half a turn of the wall, where the cosine orders them.
            let wall = vertex.walls[1 - turn as usize];
            let cosine = |line: &Sightline| wall.dot((self.vertices[line.corner as usize].at - vertex.at).normalize());
            lines.sort_by(|a, b| cosine(b).total_cmp(&cosine(a)));
            lines
        })
    }

    /// Reports what is visible in the polygons around a corner, from the wall that the path turns toward to the
    /// line of the other wall.
    fn look_around_corner(&self, vertex: &Vertex, turn: Turn, mut report: impl FnMut(Visible)) {
        let limit = -vertex.walls[turn as usize];
        let mut outgoing = if turn == Turn::Left { self.edge(vertex.wall_in).next } else { vertex.wall_out };
        while outgoing != NONE {
            let first = self.edge(outgoing).next;
            let incoming = self.previous(outgoing);
            let to_first = self.edge(first).at - vertex.at;
            let mut cone = Cone { edge: incoming, right: to_first, left: self.edge(incoming).at - vertex.at };
            outgoing = match turn {
                Turn::Left if limit.perp_dot(cone.right) > 0.0 => {
                    self.edges.get(self.edge(outgoing).twin as usize).map_or(NONE, |twin| twin.next)
                }
                Turn::Right if limit.perp_dot(cone.left) < 0.0 => self.edge(incoming).twin,
                _ => {
                    match turn {
                        Turn::Left => cone.right = limit,
                        Turn::Right => cone.left = limit,
                    }
                    NONE
                }
            };
            if cone.right.perp_dot(to_first) >= 0.0 {
                report(Visible::Vertex(self.edge(first).vertex));
            }
            self.scan(vertex.at, first, cone, &mut report);
            if cone.contains(self.edge(incoming).at - vertex.at) {
                report(Visible::Vertex(self.edge(incoming).vertex));
            }
        }
    }
}
