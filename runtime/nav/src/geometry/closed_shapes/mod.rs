//! Tells which triangles have their backs inside a closed shape.
//!
//! A double-sided face that points down is a floor, unless it is the underside of a solid. Blender makes every material
//! double-sided, so without this each pillar would get a floor inside it.
//!
//! Each triangle has a front and a back. The fronts and backs that face the same space meet along edges, and
//! together form a *shell*. The sign of a shell's volume tells whether that space is inside or outside it, for any
//! winding.

mod edges;

use glam::{DVec3, Vec3};

use edges::{Edges, Side};

/// Faces around an edge count as coplanar if their angles differ by less than this, in radians.
const SAME_ANGLE: f64 = 1e-4;

/// For each triangle of one object, whether the space behind it is open.
pub(super) fn open_backs(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Vec<bool> {
    let edges = Edges::of(vertices, triangles);
    let mut shells = find_shells(&edges);

    // Measured from a point of each shell, so that rounding does not grow with the distance from the origin.
    let mut volumes = vec![0.0; 2 * triangles.len()];
    let mut areas = vec![0.0; 2 * triangles.len()];
    for triangle in 0..triangles.len() as u32 {
        for (face, sign) in [(front(triangle), 1.0), (back(triangle), -1.0)] {
            let shell = shells.root(face);
            let origin = edges.corners(shell / 2)[0];
            let [a, b, c] = edges.corners(triangle).map(|corner| corner - origin);
            volumes[shell as usize] += sign * a.dot(b.cross(c)) / 6.0;
            areas[shell as usize] += (b - a).cross(c - a).length() / 2.0;
        }
    }
    // Faces that point inward give a negative volume. The two sides of a sheet cancel out.
    let is_open = |shell: usize| volumes[shell] >= -areas[shell] * f64::from(edges.tolerance) / 4.0;
    (0..triangles.len() as u32).map(|triangle| is_open(shells.root(back(triangle)) as usize)).collect()
}

fn front(triangle: u32) -> u32 {
    2 * triangle
}

fn back(triangle: u32) -> u32 {
    2 * triangle + 1
}

fn find_shells(edges: &Edges) -> UnionFind {
    // A patch is triangles that are joined by edges at which only two meet.
    let mut patches = UnionFind::new(edges.triangle_count());
    for sides in edges.iter() {
        if let [a, b] = sides {
            patches.join(a.triangle, b.triangle);
        }
    }

    let mut shells = UnionFind::new(2 * edges.triangle_count());
    let mut join_in_turn = |sides: &[Side]| {
        for (side, next) in sides.iter().zip(sides.iter().cycle().skip(1)) {
            // By the right-hand rule around the edge, a triangle that runs along the edge has its front ahead.
            let ahead = if side.is_backward { back(side.triangle) } else { front(side.triangle) };
            let behind = if next.is_backward { front(next.triangle) } else { back(next.triangle) };
            shells.join(ahead, behind);
        }
    };
    for sides in edges.iter() {
        if sides.len() <= 2 {
            join_in_turn(sides);
            continue;
        }
        // Follow a patch that continues across the edge, so that solids can overlap.
        let mut sides = sides.to_vec();
        sides.sort_by_cached_key(|side| patches.root(side.triangle));
        let mut rest = Vec::new();
        for of_patch in sides.chunk_by(|a, b| patches.root(a.triangle) == patches.root(b.triangle)) {
            match of_patch {
                [_, _] => join_in_turn(of_patch),
                _ => rest.extend_from_slice(of_patch),
            }
        }
        join_in_turn(&sort_around_edge(rest, edges));
    }
    shells
}

fn sort_around_edge(sides: Vec<Side>, edges: &Edges) -> Vec<Side> {
    let Some(first) = sides.first() else { return sides };
    let [from, to] = first.ends.map(|end| edges.position(end));
    let axis = (to - from).normalize_or_zero();
    let outward = |side: &Side| {
        let middle = edges.corners(side.triangle).into_iter().sum::<DVec3>() / 3.0;
        (middle - from).reject_from_normalized(axis)
    };
    let start = outward(first);
    let angle = |side: &Side| {
        let angle = libm::atan2(start.cross(outward(side)).dot(axis), start.dot(outward(side)));
        // Keeps coplanar faces from landing at opposite ends of the order.
        if angle < SAME_ANGLE - std::f64::consts::PI { -angle } else { angle }
    };
    let mut by_angle: Vec<(f64, Side)> = sides.iter().map(|side| (angle(side), *side)).collect();
    by_angle.sort_by(|a, b| a.0.total_cmp(&b.0));
    // Coplanar faces must have the same order at each of their edges. The faces of two solids are ordered front to
    // front.
    for stack in by_angle.chunk_by_mut(|a, b| b.0 - a.0 < SAME_ANGLE) {
        stack
            .sort_by_key(|(_, side)| (side.is_backward, if side.is_backward { !side.triangle } else { side.triangle }));
    }
    by_angle.into_iter().map(|(_, side)| side).collect()
}

/// A union-find structure.
struct UnionFind(Vec<u32>);

impl UnionFind {
    fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    fn root(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            self.0[member as usize] = self.0[self.0[member as usize] as usize];
            member = self.0[member as usize];
        }
        member
    }

    fn join(&mut self, a: u32, b: u32) {
        let root = self.root(a);
        let other = self.root(b);
        self.0[other as usize] = root;
    }
}
