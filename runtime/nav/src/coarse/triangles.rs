//! A tile as triangles, from which vertices are removed without changing what is connected.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec2, IVec2};
use prowl_base::math::sides_of;

use crate::mesh::{Area, is_convex};

#[derive(Clone, Copy)]
pub(super) struct Vertex {
    /// From the tile's corner, in the units of a baked corner.
    pub at: IVec2,
    pub height: f32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum LineKind {
    Wall,
    Seam,
    AreaBorder,
}

/// An edge whose course matters.
struct Line {
    kind: LineKind,
    /// The vertices that it has replaced.
    skipped: Vec<u32>,
}

/// A convex polygon, counter-clockwise in (x, z).
pub(super) struct Ring {
    pub vertices: Vec<u32>,
    pub area: Area,
}

/// How far a vertex may be from what replaces it.
#[derive(Clone, Copy)]
pub(super) struct Tolerance {
    /// In the units of a vertex.
    pub aside: f64,
    pub height: f32,
}

#[derive(Default)]
pub(super) struct Triangles {
    pub vertices: Vec<Vertex>,
    /// `None` for one that was removed.
    triangles: Vec<Option<([u32; 3], Area)>>,
    /// The triangles around each vertex.
    stars: Vec<Vec<u32>>,
    lines: BTreeMap<[u32; 2], Line>,
}

fn edge_key(a: u32, b: u32) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

impl Triangles {
    pub fn add_vertex(&mut self, vertex: Vertex) -> u32 {
        self.vertices.push(vertex);
        self.stars.push(Vec::new());
        self.vertices.len() as u32 - 1
    }

    pub fn at(&self, vertex: u32) -> IVec2 {
        self.vertices[vertex as usize].at
    }

    pub fn line_between(&self, a: u32, b: u32) -> Option<LineKind> {
        self.lines.get(&edge_key(a, b)).map(|line| line.kind)
    }

    pub fn set_line(&mut self, a: u32, b: u32, kind: Option<LineKind>) {
        match kind {
            Some(kind) => self.lines.insert(edge_key(a, b), Line { kind, skipped: Vec::new() }),
            None => self.lines.remove(&edge_key(a, b)),
        };
    }

    /// Twice the signed area of a triangle.
    fn turn(&self, corners: [u32; 3]) -> i64 {
        let [a, b, c] = corners.map(|vertex| self.at(vertex).as_i64vec2());
        (b - a).perp_dot(c - a)
    }

    fn contains(&self, [a, b, c]: [u32; 3], vertex: u32) -> bool {
        [[a, b], [b, c], [c, a]].into_iter().all(|[from, to]| self.turn([from, to, vertex]) >= 0)
    }

    /// Adds a polygon by cutting off its ears. Returns false, and adds nothing, unless it is simple and
    /// counter-clockwise.
    pub fn add_polygon(&mut self, ring: &[u32], area: Area) -> bool {
        if sides_of(ring).map(|(&a, &b)| self.turn([ring[0], a, b])).sum::<i64>() <= 0 {
            return false;
        }
        let mut left = ring.to_vec();
        let mut ears = Vec::new();
        while left.len() >= 3 {
            let ear_at = |tip: usize| [left.len() - 1, 0, 1].map(|offset| left[(tip + offset) % left.len()]);
            let is_ear = |ear: [u32; 3]| {
                self.turn(ear) > 0 && left.iter().all(|&other| ear.contains(&other) || !self.contains(ear, other))
            };
            let Some(tip) = (0..left.len()).find(|&tip| is_ear(ear_at(tip))) else { return false };
            ears.push(ear_at(tip));
            left.remove(tip);
        }
        for ear in ears {
            for vertex in ear {
                self.stars[vertex as usize].push(self.triangles.len() as u32);
            }
            self.triangles.push(Some((ear, area)));
        }
        true
    }

    fn star(&self, vertex: u32) -> impl Iterator<Item = [u32; 3]> + '_ {
        self.stars[vertex as usize].iter().filter_map(|&index| Some(self.triangles[index as usize]?.0))
    }

    fn neighbors(&self, vertex: u32) -> BTreeSet<u32> {
        self.star(vertex).flatten().filter(|&other| other != vertex).collect()
    }

    /// The other ends of the lines at a vertex.
    pub fn lines_at(&self, vertex: u32) -> Vec<u32> {
        self.neighbors(vertex).into_iter().filter(|&other| self.line_between(vertex, other).is_some()).collect()
    }

    /// Removes vertices until none can go.
    pub fn reduce(&mut self, tolerance: Tolerance) {
        let mut pending = BTreeSet::from_iter(0..self.vertices.len() as u32);
        while let Some(vertex) = pending.pop_first() {
            let neighbors = self.neighbors(vertex);
            let target = match self.lines_at(vertex)[..] {
                [] => neighbors.iter().copied().find(|&target| {
                    self.can_move(vertex, target) && self.keeps_height(vertex, target, tolerance.height)
                }),
                [a, b] if self.can_join_lines(a, vertex, b, tolerance) => {
                    let target = [a, b].into_iter().find(|&target| self.can_move(vertex, target));
                    if target.is_some() {
                        self.join_lines(a, vertex, b);
                    }
                    target
                }
                _ => None,
            };
            if let Some(target) = target {
                self.move_onto(vertex, target);
                pending.extend(neighbors);
            }
        }
    }

    /// The triangles around a vertex that are left when it moves onto a neighbor.
    fn star_after(&self, vertex: u32, target: u32) -> impl Iterator<Item = [u32; 3]> + '_ {
        let kept = self.star(vertex).filter(move |corners| !corners.contains(&target));
        kept.map(move |corners| corners.map(|corner| if corner == vertex { target } else { corner }))
    }

    /// No triangle may turn over, and no hole may close.
    fn can_move(&self, vertex: u32, target: u32) -> bool {
        let shared_triangles = self.star(vertex).filter(|corners| corners.contains(&target)).count();
        self.star_after(vertex, target).all(|corners| self.turn(corners) > 0)
            && self.neighbors(vertex).intersection(&self.neighbors(target)).count() == shared_triangles
    }

    fn keeps_height(&self, vertex: u32, target: u32, tolerance: f32) -> bool {
        let height = |vertex: u32| f64::from(self.vertices[vertex as usize].height);
        self.star_after(vertex, target).find(|&corners| self.contains(corners, vertex)).is_some_and(|[a, b, c]| {
            let weighted =
                [[a, b, c], [b, c, a], [c, a, b]].map(|[tip, b, c]| height(tip) * self.turn([vertex, b, c]) as f64);
            let new = weighted.iter().sum::<f64>() / self.turn([a, b, c]) as f64;
            (new - height(vertex)).abs() <= f64::from(tolerance)
        })
    }

    fn can_join_lines(&self, a: u32, vertex: u32, b: u32, tolerance: Tolerance) -> bool {
        let [first, second] = [a, b].map(|end| &self.lines[&edge_key(vertex, end)]);
        if first.kind != second.kind || self.line_between(a, b).is_some() || self.at(a) == self.at(b) {
            return false;
        }
        let aside = if first.kind == LineKind::Seam { 1e-6 } else { tolerance.aside };
        let [from, to] = [a, b].map(|end| self.vertices[end as usize]);
        let side: DVec2 = (to.at - from.at).as_dvec2();
        first.skipped.iter().chain(&second.skipped).chain([&vertex]).all(|&skipped| {
            let point = self.vertices[skipped as usize];
            let offset = (point.at - from.at).as_dvec2();
            let share = (offset.dot(side) / side.length_squared()).clamp(0.0, 1.0);
            let height = from.height + (to.height - from.height) * share as f32;
            offset.distance(side * share) <= aside && (height - point.height).abs() <= tolerance.height
        })
    }

    fn join_lines(&mut self, a: u32, vertex: u32, b: u32) {
        if let [Some(mut line), Some(second)] = [a, b].map(|end| self.lines.remove(&edge_key(vertex, end))) {
            line.skipped.push(vertex);
            line.skipped.extend(second.skipped);
            self.lines.insert(edge_key(a, b), line);
        }
    }

    fn move_onto(&mut self, vertex: u32, target: u32) {
        for index in std::mem::take(&mut self.stars[vertex as usize]) {
            let triangle = &mut self.triangles[index as usize];
            match triangle {
                Some((corners, _)) if !corners.contains(&target) => {
                    *corners = corners.map(|corner| if corner == vertex { target } else { corner });
                    self.stars[target as usize].push(index);
                }
                _ => *triangle = None,
            }
        }
    }

    /// Merges the triangles into convex polygons, across the longest edges first.
    pub fn to_rings(&self) -> Vec<Ring> {
        let ring_of = |&(corners, area): &([u32; 3], Area)| Ring { vertices: corners.to_vec(), area };
        let mut rings = Vec::from_iter(self.triangles.iter().flatten().map(ring_of));
        let mut owners = BTreeMap::new();
        for (index, ring) in rings.iter().enumerate() {
            owners.extend(sides_of(&ring.vertices).map(|(&a, &b)| ([a, b], index)));
        }
        let mut edges =
            Vec::from_iter(owners.keys().copied().filter(|&[a, b]| a < b && self.line_between(a, b).is_none()));
        edges.sort_by_key(|&[a, b]| -(self.at(a) - self.at(b)).as_i64vec2().length_squared());
        for [a, b] in edges {
            let (Some(&first), Some(&second)) = (owners.get(&[a, b]), owners.get(&[b, a])) else { continue };
            let starting_at = |ring: usize, start: u32| {
                let vertices = &rings[ring].vertices;
                vertices.iter().copied().cycle().skip_while(move |&vertex| vertex != start).take(vertices.len() - 1)
            };
            let merged = Vec::from_iter(starting_at(first, b).chain(starting_at(second, a)));
            let at = |index: usize| self.at(merged[index % merged.len()]);
            if first != second && (0..merged.len()).all(|index| is_convex(at(index), at(index + 1), at(index + 2))) {
                owners.extend(sides_of(&merged).map(|(&a, &b)| ([a, b], first)));
                rings[first].vertices = merged;
                rings[second].vertices.clear();
            }
        }
        rings.retain(|ring| !ring.vertices.is_empty());
        rings
    }
}
