//! Tells which triangles have their backs inside a closed shape.
//!
//! A double-sided face that points down is a floor, unless it is the underside of a solid. Blender makes every material
//! double-sided, so without this each pillar would get a floor inside it.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};

use super::Bounds;

/// Vertices on open edges are one vertex if they are within this share of the object's size. Draco rounds the
/// positions of each material apart, by half as much.
const TOLERANCE: f32 = 1.0 / 8000.0;

/// For each triangle of one object, whether the space behind it is open.
pub(super) fn open_backs(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Vec<bool> {
    let mut surface = Surface::weld(vertices, triangles);
    if surface.close_gaps() {
        surface.find_edges();
    }
    let is_closed = surface.closed_triangles();
    surface.open_backs(&is_closed)
}

/// One side of one triangle.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Side {
    /// The lower vertex number first.
    ends: [u32; 2],
    triangle: u32,
    /// Whether the triangle runs along it from the second end to the first.
    is_backward: bool,
}

/// Triangles that share a vertex wherever they share a position. Exporters split vertices at each hard edge.
struct Surface {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    tolerance: f32,
    /// Sorted, so that the sides along one edge are together.
    sides: Vec<Side>,
    /// Where each edge starts in `sides`, and one more for the end.
    edge_starts: Vec<usize>,
    /// The edges of each triangle. One that has collapsed to a line has none.
    edges_of: Vec<smallvec::SmallVec<[u32; 3]>>,
}

/// Triangles that are joined by edges at which exactly two meet.
struct Patch {
    /// Each with whether it is wound against the first.
    triangles: Vec<(usize, bool)>,
    /// It has no other edges, and so is a closed shape by itself.
    is_whole: bool,
}

impl Surface {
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
        let mut surface = Self {
            vertices: welded,
            triangles: renumbered,
            tolerance: size * TOLERANCE,
            sides: Vec::new(),
            edge_starts: Vec::new(),
            edges_of: Vec::new(),
        };
        surface.find_edges();
        surface
    }

    fn find_edges(&mut self) {
        self.sides.clear();
        for (&[a, b, c], triangle) in self.triangles.iter().zip(0..) {
            if a != b && b != c && c != a {
                let side = |[from, to]: [u32; 2]| Side {
                    ends: [from.min(to), from.max(to)],
                    triangle,
                    is_backward: from > to,
                };
                self.sides.extend([[a, b], [b, c], [c, a]].map(side));
            }
        }
        self.sides.sort_unstable();
        self.edge_starts = vec![0];
        self.edges_of = vec![Default::default(); self.triangles.len()];
        for (sides, edge) in self.sides.chunk_by(|a, b| a.ends == b.ends).zip(0..) {
            sides.iter().for_each(|side| self.edges_of[side.triangle as usize].push(edge));
            self.edge_starts.push(self.edge_starts[edge as usize] + sides.len());
        }
    }

    fn sides_at(&self, edge: u32) -> &[Side] {
        &self.sides[self.edge_starts[edge as usize]..self.edge_starts[edge as usize + 1]]
    }

    fn edges(&self) -> std::ops::Range<u32> {
        0..self.edge_starts.len() as u32 - 1
    }

    /// The edges that have only one triangle.
    fn open_edges(&self) -> impl Iterator<Item = (u32, Side)> {
        self.edges().filter_map(|edge| if let [only] = *self.sides_at(edge) { Some((edge, only)) } else { None })
    }

    /// Joins the vertices of open edges that nearly meet. Returns whether there were any.
    fn close_gaps(&mut self) -> bool {
        let mut loose: Vec<u32> = self.open_edges().flat_map(|(_, side)| side.ends).collect();
        loose.sort_unstable();
        loose.dedup();
        let Some(origin) = self.vertices.first().filter(|_| self.tolerance.is_normal()) else { return false };
        // Cells this large make most vertices look in one or two.
        let cell_of = |at: Vec3| ((at - origin) / (8.0 * self.tolerance)).floor().as_ivec3().to_array();
        let mut grid: BTreeMap<[i32; 3], Vec<u32>> = BTreeMap::new();
        let mut joined: Vec<u32> = (0..self.vertices.len() as u32).collect();
        let mut has_joined = false;
        for vertex in loose {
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

    /// The open edges that are round a real hole. The rest are at T-junctions, where their loop has no area.
    fn hole_edges(&self) -> Vec<u32> {
        let mut loops = Groups::new(self.vertices.len());
        self.open_edges().for_each(|(_, side)| loops.join(side.ends[0], side.ends[1]));
        let mut area_and_length: BTreeMap<u32, (DVec3, f64)> = BTreeMap::new();
        for (_, side) in self.open_edges() {
            let root = loops.root(side.ends[0]);
            let [from, to] = side.ends.map(|end| self.position(end) - self.position(root));
            let (area, length) = area_and_length.entry(root).or_default();
            *area += if side.is_backward { to.cross(from) } else { from.cross(to) };
            *length += from.distance(to);
        }
        let is_hole = |(area, length): (DVec3, f64)| area.length() > length * f64::from(self.tolerance);
        let edges = self.open_edges().filter(|(_, side)| is_hole(area_and_length[&loops.root(side.ends[0])]));
        edges.map(|(edge, _)| edge).collect()
    }

    /// Takes away triangles at open edges until none is left. What stays is closed, even if a wall was attached to it.
    fn closed_triangles(&self) -> Vec<bool> {
        let mut stays: Vec<bool> = self.edges_of.iter().map(|edges| !edges.is_empty()).collect();
        let mut counts: Vec<usize> = self.edges().map(|edge| self.sides_at(edge).len()).collect();
        let mut open = self.hole_edges();
        while let Some(edge) = open.pop() {
            let Some(last) = self.sides_at(edge).iter().find(|side| stays[side.triangle as usize]) else { continue };
            stays[last.triangle as usize] = false;
            for &edge in &self.edges_of[last.triangle as usize] {
                counts[edge as usize] -= 1;
                if counts[edge as usize] == 1 {
                    open.push(edge);
                }
            }
        }
        stays
    }

    fn patches(&self, is_closed: &[bool]) -> Vec<Patch> {
        let pairs: Vec<Option<[Side; 2]>> = (self.edges())
            .map(|edge| {
                let mut sides = self.sides_at(edge).iter().filter(|side| is_closed[side.triangle as usize]);
                let pair = [*sides.next()?, *sides.next()?];
                sides.next().is_none().then_some(pair)
            })
            .collect();
        let mut is_waiting = is_closed.to_vec();
        let mut patches = Vec::new();
        for first in 0..self.triangles.len() {
            if !std::mem::take(&mut is_waiting[first]) {
                continue;
            }
            let mut patch = Patch { triangles: vec![(first, false)], is_whole: true };
            let mut done = 0;
            while let Some(&(triangle, is_reversed)) = patch.triangles.get(done) {
                done += 1;
                for &edge in &self.edges_of[triangle] {
                    let Some([a, b]) = pairs[edge as usize] else {
                        patch.is_whole = false;
                        continue;
                    };
                    let other = if a.triangle as usize == triangle { b.triangle } else { a.triangle } as usize;
                    if std::mem::take(&mut is_waiting[other]) {
                        // Neighbors that are wound alike run along their edge in opposite directions.
                        patch.triangles.push((other, is_reversed != (a.is_backward == b.is_backward)));
                    }
                }
            }
            // An artist's mistakes are the fewer faces.
            if 2 * patch.triangles.iter().filter(|(_, is_reversed)| *is_reversed).count() > patch.triangles.len() {
                patch.triangles.iter_mut().for_each(|(_, is_reversed)| *is_reversed = !*is_reversed);
            }
            patches.push(patch);
        }
        patches
    }

    /// A shape whose faces point outward has a volume above zero. Patches that are not whole, as where two boxes share
    /// an edge, are measured together with all that they touch.
    fn open_backs(&self, is_closed: &[bool]) -> Vec<bool> {
        let patches = self.patches(is_closed);
        let mut touching = Groups::new(self.vertices.len());
        for &(triangle, _) in patches.iter().filter(|patch| !patch.is_whole).flat_map(|patch| &patch.triangles) {
            let [a, b, c] = self.triangles[triangle];
            touching.join(a, b);
            touching.join(a, c);
        }
        let mut shapes: BTreeMap<(u32, Option<usize>), Vec<(usize, bool)>> = BTreeMap::new();
        for (number, patch) in patches.into_iter().enumerate() {
            let vertex = self.triangles[patch.triangles[0].0][0];
            let shape = if patch.is_whole { (vertex, Some(number)) } else { (touching.root(vertex), None) };
            shapes.entry(shape).or_default().extend(patch.triangles);
        }

        let mut is_open = vec![true; self.triangles.len()];
        for ((origin, _), triangles) in shapes {
            let mut volume = 0.0;
            let mut area = 0.0;
            for &(triangle, is_reversed) in &triangles {
                let [a, b, c] = self.triangles[triangle].map(|vertex| self.position(vertex) - self.position(origin));
                volume += if is_reversed { -1.0 } else { 1.0 } * a.dot(b.cross(c)) / 6.0;
                area += (b - a).cross(c - a).length() / 2.0;
            }
            // A sheet with a face for each side is closed, but has no inside.
            if volume.abs() > area * f64::from(self.tolerance) / 2.0 {
                for (triangle, is_reversed) in triangles {
                    is_open[triangle] = is_reversed == (volume > 0.0);
                }
            }
        }
        is_open
    }

    fn position(&self, vertex: u32) -> DVec3 {
        self.vertices[vertex as usize].as_dvec3()
    }
}

/// Disjoint sets of vertices.
struct Groups(Vec<u32>);

impl Groups {
    fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    fn root(&mut self, mut vertex: u32) -> u32 {
        while self.0[vertex as usize] != vertex {
            self.0[vertex as usize] = self.0[self.0[vertex as usize] as usize];
            vertex = self.0[vertex as usize];
        }
        vertex
    }

    fn join(&mut self, a: u32, b: u32) {
        let root = self.root(a);
        let other = self.root(b);
        self.0[other as usize] = root;
    }
}
