//! Constrained Delaunay triangulation of a polygon with holes.

use glam::DVec2;
use spade::handles::FixedDirectedEdgeHandle;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation as _};

/// The triangles between some rings, each of which has the inside on its left.
pub(crate) struct Triangulation {
    triangles: ConstrainedDelaunayTriangulation<Point2<f64>>,
    boundary: Vec<FixedDirectedEdgeHandle>,
}

impl Triangulation {
    /// `None` if the rings cross, or if one passes through a corner of another.
    pub fn of(rings: impl Iterator<Item = impl Iterator<Item = DVec2>>) -> Option<Self> {
        let mut triangles = ConstrainedDelaunayTriangulation::new();
        let mut sides = Vec::new();
        for ring in rings {
            let corners: Vec<_> =
                ring.map(|at| triangles.insert(Point2::new(at.x, at.y)).ok()).collect::<Option<_>>()?;
            sides.extend(corners.iter().copied().zip(corners.iter().copied().cycle().skip(1)));
        }
        for &(from, to) in &sides {
            if from == to || triangles.try_add_constraint(from, to).len() != 1 {
                return None;
            }
        }
        let boundary = sides.iter().map(|&(from, to)| Some(triangles.get_edge_from_neighbors(from, to)?.fix()));
        Some(Self { boundary: boundary.collect::<Option<_>>()?, triangles })
    }

    /// Adds a point that lies well inside.
    pub fn insert(&mut self, at: DVec2) {
        // Only coordinates far outside any level fail. Skipping such a point does no harm.
        let _ = self.triangles.insert(Point2::new(at.x, at.y));
    }

    /// The sides of the rings, in the order they were given.
    pub fn boundary(&self) -> &[FixedDirectedEdgeHandle] {
        &self.boundary
    }

    /// One more than the highest index of an edge.
    pub fn edge_count(&self) -> usize {
        self.triangles.num_directed_edges()
    }

    pub fn start_of(&self, edge: FixedDirectedEdgeHandle) -> DVec2 {
        let at = self.triangles.directed_edge(edge).from().position();
        DVec2::new(at.x, at.y)
    }

    /// The sides of each triangle inside, counter-clockwise. `None` if the rings disagree about what is inside.
    pub fn inner_triangles(&self) -> Option<Vec<[FixedDirectedEdgeHandle; 3]>> {
        let mut inside = vec![false; self.triangles.num_all_faces()];
        let mut found = Vec::new();
        let mut pending = self.boundary.clone();
        while let Some(edge) = pending.pop() {
            let face = self.triangles.directed_edge(edge).face().as_inner()?;
            if !std::mem::replace(&mut inside[face.index()], true) {
                let sides = face.adjacent_edges();
                pending.extend(sides.iter().filter(|side| !side.is_constraint_edge()).map(|side| side.rev().fix()));
                found.push(sides.map(|side| side.fix()));
            }
        }
        let leaks = |&edge: &FixedDirectedEdgeHandle| inside[self.triangles.directed_edge(edge).rev().face().index()];
        (!self.boundary.iter().any(leaks)).then_some(found)
    }
}
