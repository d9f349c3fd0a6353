//! Finds which triangles meet along which edges, despite the seams, gaps and T-junctions that exports have.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};

use super::UnionFind;
use crate::Bounds;

/// Open edges are joined if they are within this fraction of the object's size. Draco quantizes each material's
/// positions separately, with an error of half as much.
const TOLERANCE: f32 = 1.0 / 8000.0;
/// No more vertices than this are tested for lying on one open edge, so that no mesh takes quadratic time.
const MAX_CANDIDATES: usize = 256;

/// One side of one triangle, or the part of a side between two T-junctions.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Side {
    /// The lower vertex number first.
    pub ends: [u32; 2],
    pub triangle: u32,
    /// Whether the triangle runs along it from the second end to the first.
    pub is_backward: bool,
}

impl Side {
    fn new(from: u32, to: u32, triangle: u32) -> Self {
        Self { ends: [from.min(to), from.max(to)], triangle, is_backward: from > to }
    }
}

pub(super) struct Edges {
    /// In meters.
    pub tolerance: f32,
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    /// Sorted, so that the sides along one edge are together.
    sides: Vec<Side>,
}

impl Edges {
    pub fn of(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let mut edges = Self::weld(vertices, triangles);
        edges.list_sides();
        if edges.close_gaps() {
            edges.list_sides();
        }
        edges.split_at_t_junctions();
        edges
    }

    /// The sides along each edge.
    pub fn iter(&self) -> impl Iterator<Item = &[Side]> {
        self.sides.chunk_by(|a, b| a.ends == b.ends)
    }

    pub fn triangle_count(&self) -> usize {
        self.triangles.len()
    }

    pub fn position(&self, vertex: u32) -> DVec3 {
        self.vertices[vertex as usize].as_dvec3()
    }

    pub fn corners(&self, triangle: u32) -> [DVec3; 3] {
        self.triangles[triangle as usize].map(|vertex| self.position(vertex))
    }

    /// Merges vertices that have the same position. Exporters split vertices at each hard edge.
    fn weld(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let position = |vertex: u32| (vertices[vertex as usize] + 0.0).to_array().map(f32::to_bits);
        let mut corners: Vec<_> = triangles.iter().flatten().map(|&vertex| position(vertex)).zip(0_u32..).collect();
        corners.sort_unstable();
        let mut welded = Vec::new();
        let mut renumbered = vec![[0; 3]; triangles.len()];
        for same_place in corners.chunk_by(|a, b| a.0 == b.0) {
            for &(_, corner) in same_place {
                renumbered.as_flattened_mut()[corner as usize] = welded.len() as u32;
            }
            welded.push(Vec3::from(same_place[0].0.map(f32::from_bits)));
        }
        let size = Bounds::around(welded.iter().copied()).map_or(0.0, |bounds| bounds.size().max_element());
        Self { tolerance: size * TOLERANCE, vertices: welded, triangles: renumbered, sides: Vec::new() }
    }

    fn list_sides(&mut self) {
        self.sides.clear();
        for (&[a, b, c], triangle) in self.triangles.iter().zip(0..) {
            if a != b && b != c && c != a {
                self.sides.extend([[a, b], [b, c], [c, a]].map(|[from, to]| Side::new(from, to, triangle)));
            }
        }
        self.sides.sort_unstable();
    }

    /// The sides that are alone on their edge.
    fn open_sides(&self) -> impl Iterator<Item = Side> {
        self.iter().filter(|sides| sides.len() == 1).map(|sides| sides[0])
    }

    fn open_vertices(&self) -> Vec<u32> {
        let mut vertices: Vec<u32> = self.open_sides().flat_map(|side| side.ends).collect();
        vertices.sort_unstable();
        vertices.dedup();
        vertices
    }

    /// Joins the vertices of open edges that nearly meet. Returns whether there were any.
    fn close_gaps(&mut self) -> bool {
        if !self.tolerance.is_normal() {
            return false;
        }
        let Some(origin) = self.vertices.first() else { return false };
        // With cells this large, most vertices need to check only one or two cells.
        let cell_of = |at: Vec3| ((at - origin) / (8.0 * self.tolerance)).floor().as_ivec3().to_array();
        let mut grid: BTreeMap<[i32; 3], Vec<u32>> = BTreeMap::new();
        let mut joined: Vec<u32> = (0..self.vertices.len() as u32).collect();
        let mut has_joined = false;
        for vertex in self.open_vertices() {
            let at = self.vertices[vertex as usize];
            let [low, high] = [at - self.tolerance, at + self.tolerance].map(cell_of);
            let high = [0, 1, 2].map(|axis| high[axis].min(low[axis].saturating_add(1)));
            let cells = (low[0]..=high[0])
                .flat_map(|x| (low[1]..=high[1]).flat_map(move |y| (low[2]..=high[2]).map(move |z| [x, y, z])));
            let mut nearby = cells.filter_map(|cell| grid.get(&cell)).flatten().copied();
            match nearby.find(|&other| at.abs_diff_eq(self.vertices[other as usize], self.tolerance)) {
                Some(other) => {
                    joined[vertex as usize] = other;
                    has_joined = true;
                }
                None => grid.entry(cell_of(at)).or_default().push(vertex),
            }
        }
        self.triangles.as_flattened_mut().iter_mut().for_each(|vertex| *vertex = joined[*vertex as usize]);
        has_joined
    }

    /// Splits each open side at the vertices of its own crack that lie on it.
    fn split_at_t_junctions(&mut self) {
        let mut cracks = UnionFind::new(self.vertices.len());
        for side in self.open_sides() {
            cracks.join(side.ends[0], side.ends[1]);
        }
        let open_vertices = self.open_vertices();
        if open_vertices.is_empty() {
            return;
        }
        let along_axes = [0, 1, 2].map(|axis| {
            let mut list =
                Vec::from_iter(open_vertices.iter().map(|&it| (cracks.root(it), self.position(it)[axis], it)));
            list.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
            list
        });

        let mut split = Vec::with_capacity(self.sides.len());
        for sides in self.iter() {
            let &[side] = sides else {
                split.extend_from_slice(sides);
                continue;
            };
            let [first, last] = if side.is_backward { [side.ends[1], side.ends[0]] } else { side.ends };
            let [from, to] = [first, last].map(|end| self.position(end));
            let axis = (to - from).abs().max_position();
            let crack = cracks.root(first);
            let [low, high] = [from[axis].min(to[axis]), from[axis].max(to[axis])];
            let list = &along_axes[axis];
            let between = list[list.partition_point(|it| (it.0, it.1) <= (crack, low))..].iter();
            let between = between.take_while(|it| (it.0, it.1) < (crack, high)).take(MAX_CANDIDATES);
            let direction = (to - from).normalize();
            let is_on_it = |&vertex: &u32| {
                (self.position(vertex) - from).reject_from_normalized(direction).length() <= f64::from(self.tolerance)
            };
            let mut stops: Vec<u32> = between.map(|it| it.2).filter(is_on_it).collect();
            if from[axis] > to[axis] {
                stops.reverse();
            }
            let mut previous = first;
            for stop in stops.into_iter().chain([last]) {
                split.push(Side::new(previous, stop, side.triangle));
                previous = stop;
            }
        }
        split.sort_unstable();
        self.sides = split;
    }
}
