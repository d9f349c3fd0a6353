//! Ray casts against a level's triangles, for sight and for picking.

use std::cell::Cell;
use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::bvh::Slabs;
use super::intersection::time_of_hit;
use super::trie::{Content, Node};
use super::{Bounds, Geometry, Part, Piece, PieceShape};

/// Where a ray hit the level.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The point that was hit.
    pub position: Vec3,
    /// The unit normal of the triangle's front, whichever side was hit.
    pub normal: Vec3,
    /// The triangle's index in [`Geometry::triangles`].
    pub triangle: usize,
}

/// Casts rays against a level's geometry.
///
/// Making one costs nothing. Each region of a mesh gets its bounding volume hierarchy (BVH) when a ray first enters it,
/// and all copies of the geometry share that.
pub struct RayCaster {
    geometry: Arc<Geometry>,
}

impl RayCaster {
    /// A ray caster for this geometry.
    pub fn new(geometry: Arc<Geometry>) -> Self {
        Self { geometry }
    }

    /// The geometry that rays are cast against.
    pub fn geometry(&self) -> &Arc<Geometry> {
        &self.geometry
    }

    /// Whether nothing on any of these sight layers lies between two points. Both sides of a triangle block.
    #[doc(alias = "line of sight")]
    pub fn is_clear(&self, from: Vec3, to: Vec3, layers: &[String]) -> bool {
        self.geometry.cast(from, to, Wanted::AnyHit, |hit| hit.part().traits.is_on_any(layers)).is_none()
    }

    /// The nearest hit between two points on anything that is on one of these sight layers.
    pub fn first_hit_on(&self, from: Vec3, to: Vec3, layers: &[String]) -> Option<RayHit> {
        self.geometry.first_hit(from, to, |part| part.traits.is_on_any(layers))
    }

    /// The nearest hit between two points for which `accept` returns true.
    pub fn first_hit(&self, from: Vec3, to: Vec3, accept: impl Fn(&RayHit) -> bool) -> Option<RayHit> {
        // Each hit that is accepted is nearer than those before it.
        let nearest = Cell::new(None);
        self.geometry.cast(from, to, Wanted::NearestHit, |hit| {
            let hit = self.geometry.describe(from, to, hit);
            let is_accepted = accept(&hit);
            if is_accepted {
                nearest.set(Some(hit));
            }
            is_accepted
        });
        nearest.get()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    NearestHit,
    AnyHit,
}

#[derive(Clone, Copy)]
struct Hit<'a> {
    piece: &'a Piece,
    /// Counted from the piece's first triangle.
    triangle: usize,
    /// The fraction of the ray that is before the hit.
    time: f32,
}

impl Hit<'_> {
    fn part(&self) -> &Part {
        self.piece.part_of(self.triangle)
    }

    /// Of two hits at one point, the one on the earlier triangle counts. So the result does not depend on the index.
    fn is_before(&self, other: &Self) -> bool {
        (self.time, self.piece.id, self.triangle) < (other.time, other.piece.id, other.triangle)
    }
}

impl Geometry {
    /// The nearest hit between two points on a part for which `accept` returns true.
    pub(crate) fn first_hit(&self, from: Vec3, to: Vec3, accept: impl Fn(&Part) -> bool) -> Option<RayHit> {
        let hit = self.cast(from, to, Wanted::NearestHit, |hit| accept(hit.part()))?;
        Some(self.describe(from, to, &hit))
    }

    fn describe(&self, from: Vec3, to: Vec3, hit: &Hit) -> RayHit {
        let [a, b, c] = hit.piece.triangle(hit.triangle);
        RayHit {
            position: from + (to - from) * hit.time,
            normal: (b - a).cross(c - a).normalize_or_zero(),
            triangle: self.pieces.first_triangle_of(hit.piece) + hit.triangle,
        }
    }

    fn cast(&self, from: Vec3, to: Vec3, wanted: Wanted, accept: impl Fn(&Hit) -> bool) -> Option<Hit<'_>> {
        let root = self.pieces.by_position.root.as_ref()?;
        if !(to - from).is_finite() {
            return None;
        }
        let start = from.as_dvec3();
        let mut cast = Cast { start, direction: to.as_dvec3() - start, wanted, accept, limit: 1.0, best: None };
        cast.visit(root, &Slabs::new(from, to - from));
        cast.best
    }
}

/// One ray on its way through the pieces.
struct Cast<'a, F> {
    start: DVec3,
    direction: DVec3,
    wanted: Wanted,
    accept: F,
    /// No later hit matters. It is negative once no other hit does.
    limit: f32,
    best: Option<Hit<'a>>,
}

impl<'a, F: Fn(&Hit) -> bool> Cast<'a, F> {
    fn visit(&mut self, node: &'a Node<Arc<Piece>, Bounds>, slabs: &Slabs) {
        match &node.content {
            Content::Leaf(_, piece) => {
                let Self { start, direction, limit, .. } = *self;
                let test = |triangle, corners| self.test(piece, triangle, corners);
                match &piece.shape {
                    PieceShape::Mesh(mesh) => mesh.cast(slabs, limit, test),
                    PieceShape::Terrain(terrain) => terrain.cast(start, direction, limit, test),
                }
            }
            Content::Branch(branch) => {
                let entries = branch.children.each_ref().map(|child| slabs.entry(&child.summary));
                let nearer = usize::from(entries[1] < entries[0]);
                for side in [nearer, 1 - nearer] {
                    if entries[side] <= self.limit {
                        self.visit(&branch.children[side], slabs);
                    }
                }
            }
        }
    }

    /// Returns the new limit.
    #[inline]
    fn test(&mut self, piece: &'a Piece, triangle: usize, corners: [Vec3; 3]) -> f32 {
        if let Some(time) = time_of_hit(self.start, self.direction, corners) {
            let hit = Hit { piece, triangle, time };
            if time <= self.limit && self.best.is_none_or(|best| hit.is_before(&best)) && (self.accept)(&hit) {
                self.best = Some(hit);
                self.limit = if self.wanted == Wanted::AnyHit { -1.0 } else { time };
            }
        }
        self.limit
    }
}
