//! What can be seen from a point, as cones that spread from polygon to polygon.
//!
//! A cone's sides always point at vertices, never at computed crossings. So deciding what lies in it takes one cross
//! product, and neighbouring cones never disagree.

use glam::DVec2;

use crate::NavMesh;
use crate::mesh::{NONE, Sightline, Vertex};

/// What can be seen through one portal.
#[derive(Clone, Copy)]
pub(super) struct Cone {
    /// The portal, as the polygon on its far side has it.
    pub edge: u32,
    /// Directions from the eye. The cone runs counter-clockwise from `right` to `left`.
    pub right: DVec2,
    pub left: DVec2,
}

impl Cone {
    #[inline]
    pub fn holds(&self, direction: DVec2) -> bool {
        self.right.perp_dot(direction) >= 0.0 && direction.perp_dot(self.left) >= 0.0
    }

    /// No way from `eye` through this cone's portal to `target` is shorter than this.
    pub fn least_length(&self, mesh: &NavMesh, eye: DVec2, target: DVec2) -> f64 {
        let portal = mesh.edge(self.edge);
        let (from, side) = (portal.at - eye, mesh.edge(portal.next).at - portal.at);
        let mut target = target - eye;
        // A target on this side of the portal can only be reached by going through and coming back.
        let beyond = side.perp_dot(target - from);
        if beyond < 0.0 {
            target -= side.perp() * (2.0 * beyond / side.length_squared());
        }
        if self.holds(target) {
            return target.length();
        }
        let nearer_side = if self.right.perp_dot(target) < 0.0 { self.right } else { self.left };
        let crossing = nearer_side * (side.perp_dot(from) / side.perp_dot(nearer_side));
        crossing.length() + crossing.distance(target)
    }
}

/// Something that a cone has come upon.
pub(super) enum Sighting {
    Vertex(u32),
    Portal(Cone),
}

/// The way that a taut path bends at a corner.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Turn {
    Left,
    Right,
}

impl Turn {
    /// Toward the side that both walls are on. `None` where a shortest path that comes this way cannot turn.
    #[inline]
    pub fn at(vertex: &Vertex, heading: DVec2) -> Option<Self> {
        let [out, back] = vertex.walls.map(|wall| heading.perp_dot(wall));
        match () {
            () if !vertex.is_corner => None,
            () if back > 0.0 && out >= 0.0 => Some(Self::Left),
            () => (out < 0.0 && back <= 0.0).then_some(Self::Right),
        }
    }
}

impl NavMesh {
    /// Reports all that a point strictly inside a polygon sees of it.
    pub(super) fn look_around(&self, eye: DVec2, polygon: u32, mut report: impl FnMut(Sighting)) {
        for edge in self.ring(polygon) {
            report(Sighting::Vertex(edge.vertex));
            if edge.twin != NONE {
                report(Sighting::Portal(Cone {
                    edge: edge.twin,
                    right: edge.at - eye,
                    left: self.edge(edge.next).at - eye,
                }));
            }
        }
    }

    /// Reports what a cone sees of the polygon that it enters.
    #[inline]
    pub(super) fn look_through(&self, eye: DVec2, cone: Cone, report: impl FnMut(Sighting)) {
        self.scan(eye, self.edge(cone.edge).next, cone, report);
    }

    /// Looks at a polygon's sides from `first` up to the cone's own edge, and at the vertex that ends each.
    #[inline]
    fn scan(&self, eye: DVec2, first: u32, cone: Cone, mut report: impl FnMut(Sighting)) {
        let mut edge = self.edge(first);
        let mut from = edge.at - eye;
        loop {
            let next = self.edge(edge.next);
            let to = next.at - eye;
            if cone.holds(to) {
                report(Sighting::Vertex(next.vertex));
            }
            if edge.twin != NONE && from.perp_dot(to) > 0.0 {
                let right = if cone.right.perp_dot(from) > 0.0 { from } else { cone.right };
                let left = if to.perp_dot(cone.left) > 0.0 { to } else { cone.left };
                if right.perp_dot(left) > 0.0 {
                    report(Sighting::Portal(Cone { edge: edge.twin, right, left }));
                }
            }
            if edge.next == cone.edge {
                return;
            }
            (edge, from) = (next, to);
        }
    }

    /// The corners at which a taut path can turn next, after turning this way at a corner, sharpest first. They are worked out when
    /// first needed, and are the same whichever query or thread does that.
    pub(super) fn sightlines(&self, corner: u32, turn: Turn) -> &[Sightline] {
        self.sightlines[corner as usize][turn as usize].get_or_init(|| {
            let vertex = &self.vertices[corner as usize];
            let (mut seen, mut cones) = (Vec::new(), Vec::new());
            let mut note = |sighting, cones: &mut Vec<(Cone, usize)>, depth: usize| match sighting {
                Sighting::Vertex(id) => seen.push(id),
                // No straight line enters a convex polygon twice. The bound guards against faces that overlap.
                Sighting::Portal(cone) => cones.extend((depth < self.polygons.len()).then_some((cone, depth + 1))),
            };
            self.look_round_corner(vertex, turn, |sighting| note(sighting, &mut cones, 0));
            while let Some((cone, depth)) = cones.pop() {
                self.look_through(vertex.at, cone, |sighting| note(sighting, &mut cones, depth));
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

    /// Reports the corner's own polygons, from the wall that a path turns toward to the line of the other wall.
    fn look_round_corner(&self, vertex: &Vertex, turn: Turn, mut report: impl FnMut(Sighting)) {
        let limit = -vertex.walls[turn as usize];
        let mut outgoing = if turn == Turn::Left { self.edge(vertex.wall_in).next } else { vertex.wall_out };
        while outgoing != NONE {
            let (first, incoming) = (self.edge(outgoing).next, self.previous(outgoing));
            let to_first = self.edge(first).at - vertex.at;
            let mut cone = Cone { edge: incoming, right: to_first, left: self.edge(incoming).at - vertex.at };
            outgoing = match turn {
                Turn::Left if limit.perp_dot(cone.right) > 0.0 => {
                    self.edges.get(self.edge(outgoing).twin as usize).map_or(NONE, |twin| twin.next)
                }
                Turn::Right if limit.perp_dot(cone.left) < 0.0 => self.edge(incoming).twin,
                _ => {
                    *(if turn == Turn::Left { &mut cone.right } else { &mut cone.left }) = limit;
                    NONE
                }
            };
            if cone.right.perp_dot(to_first) >= 0.0 {
                report(Sighting::Vertex(self.edge(first).vertex));
            }
            self.scan(vertex.at, first, cone, &mut report);
        }
    }
}
