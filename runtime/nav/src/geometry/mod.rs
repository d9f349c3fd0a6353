//! The triangles and solids that a level is made of.

mod closed_shapes;
mod collider;
mod extras;
#[cfg(feature = "import")]
pub(super) mod import;
mod link;
mod rays;
mod saved;
mod traits;
mod transform;
mod triangles;
mod volume;

use std::collections::BTreeMap;
use std::ops::Range;

use glam::Vec3;
use serde::{Deserialize, Serialize};

pub use collider::Collider;
#[cfg(feature = "import")]
pub use import::MeshFormat;
pub use link::{Link, LinkKind};
pub(crate) use rays::TriangleTree;
pub use rays::{RayCaster, RayHit};
pub(crate) use traits::DEFAULT_IGNORE_TAG;
pub use traits::{DEFAULT_SIGHT_LAYER, Motion, Traits};
pub use transform::Transform;
use triangles::append_transformed;
pub use triangles::{MAX_TRIANGLES, MeshError, TriangleMesh};
pub use volume::{Volume, VolumeShape};

/// A face counts as a vertical wall if the Y of its unit normal is smaller than this.
const WALL_NORMAL_Y: f64 = 0.01;

/// An axis-aligned bounding box.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[doc(alias = "aabb")]
pub struct Bounds {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Bounds {
    /// The smallest box that holds all the points, if there are any.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        Self::union(points.into_iter().map(|point| Self { min: point, max: point }))
    }

    pub(crate) fn union(boxes: impl Iterator<Item = Self>) -> Option<Self> {
        boxes.reduce(|all, one| Self { min: all.min.min(one.min), max: all.max.max(one.max) })
    }

    /// The length of each side.
    pub fn size(&self) -> Vec3 {
        self.max - self.min
    }

    /// The center of the box.
    pub fn center(&self) -> Vec3 {
        (self.min + self.max) / 2.0
    }
}

/// One mesh or collider of a level.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Piece {
    pub name: String,
    pub first_vertex: usize,
    pub triangles: Range<usize>,
    bounds: Option<Bounds>,
}

/// Triangles of one piece that have the same traits.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Part {
    pub triangles: Range<usize>,
    pub bounds: Bounds,
    /// A collider is convex and solid. A mesh has only surfaces.
    pub is_collider: bool,
    pub traits: Traits,
}

/// Everything in a level that a navmesh is baked from or that blocks sight, in world space.
#[derive(Clone, Debug, Default, PartialEq)]
#[doc(alias = "InputGeom")]
pub struct Geometry {
    pub(crate) vertices: Vec<Vec3>,
    pub(crate) indices: Vec<[u32; 3]>,
    pub(crate) pieces: Vec<Piece>,
    pub(crate) parts: Vec<Part>,
    pub(crate) areas: Vec<(String, Volume)>,
    #[doc(hidden)]
    pub links: Vec<Link>,
    /// Warnings about likely mistakes, each with the index of its piece.
    #[doc(hidden)]
    pub doubts: Vec<(usize, String)>,
}

impl Geometry {
    /// Adds a mesh's triangles as surfaces. Errors about them will use `name`.
    pub fn add_mesh(&mut self, name: &str, mesh: &TriangleMesh, transform: &Transform) {
        self.add_mesh_with(name, mesh, transform, &Traits::default(), &BTreeMap::new());
    }

    /// Adds a mesh with `traits` for the whole mesh. `overrides` replaces the traits that the mesh file gives to
    /// the parts with these names.
    pub fn add_mesh_with(
        &mut self,
        name: &str,
        mesh: &TriangleMesh,
        transform: &Transform,
        traits: &Traits,
        overrides: &BTreeMap<String, Traits>,
    ) {
        let mut parts: Vec<(Range<usize>, Traits)> = Vec::new();
        for node in &mesh.nodes {
            let own = overrides.get(&node.name).unwrap_or(&node.traits).or(&node.traits);
            parts.push((node.triangles.clone(), own.inside(node.parent.map_or(traits, |parent| &parts[parent].1))));
        }
        if mesh.nodes.is_empty() {
            parts.push((0..mesh.triangles.len(), traits.clone()));
        }
        let unmatched = overrides.keys().filter(|part| mesh.nodes.iter().all(|node| node.name != **part));
        let unmatched = unmatched
            .map(|part| format!("`{name}` has no part named `{part}`, so its override does nothing. Remove it."));
        let doubts = unmatched.chain(mesh.warnings.iter().cloned());
        self.doubts.extend(doubts.map(|doubt| (self.pieces.len(), doubt)));
        self.add(name, mesh, transform, parts, false);
    }

    /// Adds a static box collider.
    pub fn add_box(&mut self, name: &str, size: Vec3, transform: &Transform) {
        self.add_collider(name, Collider::Box(size), transform, &Traits::default());
    }

    /// Adds a collider.
    pub fn add_collider(&mut self, name: &str, collider: Collider, transform: &Transform, traits: &Traits) {
        let mesh = collider.mesh();
        self.add(name, &mesh, transform, vec![(0..mesh.triangles.len(), traits.clone())], true);
    }

    /// Gives an area type to the floor inside a volume. Where volumes overlap, the one added last is used.
    #[doc(alias("convex volume", "rcMarkConvexPolyArea"))]
    pub fn add_area(&mut self, area: &str, volume: Volume) {
        self.areas.push((area.to_owned(), volume));
    }

    /// Adds an off-mesh link.
    pub fn add_link(&mut self, link: Link) {
        self.links.push(link);
    }

    fn add(
        &mut self,
        name: &str,
        mesh: &TriangleMesh,
        transform: &Transform,
        parts: Vec<(Range<usize>, Traits)>,
        is_collider: bool,
    ) {
        let first_vertex = self.vertices.len();
        let first = self.indices.len();
        let first_part = self.parts.len();
        append_transformed(&mut self.vertices, &mut self.indices, mesh, transform.matrix());
        self.turn_floors_up(mesh, first);
        for (within, traits) in parts {
            let triangles = first + within.start..first + within.end;
            let bounds = Bounds::around(triangles.clone().flat_map(|index| self.triangle(index)));
            if let Some(bounds) = bounds {
                self.parts.push(Part { triangles, bounds, is_collider, traits });
            }
        }
        let bounds = Bounds::union(self.parts[first_part..].iter().map(|part| part.bounds));
        self.pieces.push(Piece { name: name.to_owned(), first_vertex, triangles: first..self.indices.len(), bounds });
    }

    /// Flips the double-sided faces of a mesh so that every possible floor faces up. The mesh's triangles start at
    /// index `first`. Later stages can then ignore double-sidedness.
    fn turn_floors_up(&mut self, mesh: &TriangleMesh, first: usize) {
        for own in mesh.double_sided.iter().cloned().flatten() {
            let [a, b, c] = self.triangle(first + own).map(|corner| corner.as_dvec3());
            let normal = (b - a).cross(c - a);
            if normal.y < -WALL_NORMAL_Y * normal.length() && mesh.open_backs()[own] {
                self.indices[first + own].swap(1, 2);
            }
        }
    }

    pub(crate) fn part_of(&self, triangle: usize) -> &Part {
        &self.parts[self.parts.partition_point(|part| part.triangles.end <= triangle)]
    }

    /// The corners of every triangle, in the order in which the pieces were added.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [Vec3; 3]> + '_ {
        (0..self.indices.len()).map(|index| self.triangle(index))
    }

    pub(crate) fn triangle(&self, index: usize) -> [Vec3; 3] {
        self.indices[index].map(|vertex| self.vertices[vertex as usize])
    }

    /// The index of the piece that contains a triangle. Meshes and colliders are counted in the order they were
    /// added.
    #[doc(hidden)]
    pub fn piece_of(&self, triangle: usize) -> usize {
        self.pieces.partition_point(|piece| piece.triangles.end <= triangle)
    }

    /// The indices of one piece's triangles.
    #[doc(hidden)]
    pub fn triangles_of(&self, piece: usize) -> Option<Range<usize>> {
        Some(self.pieces.get(piece)?.triangles.clone())
    }

    /// The name of the piece that contains a triangle.
    #[doc(hidden)]
    pub fn name_at(&self, triangle: usize) -> &str {
        &self.pieces[self.piece_of(triangle)].name
    }

    /// The box around one piece.
    #[doc(hidden)]
    pub fn bounds_of(&self, piece: usize) -> Option<Bounds> {
        self.pieces.get(piece)?.bounds
    }

    /// The box around all triangles.
    pub fn bounds(&self) -> Option<Bounds> {
        Bounds::union(self.parts.iter().map(|part| part.bounds))
    }

    /// A hint for the user if the level is so large that its unit is probably centimeters.
    #[doc(hidden)]
    pub fn unit_hint(&self) -> Option<String> {
        let size = self.bounds()?.size();
        // A terrain that really is this wide has more than one triangle per hectare.
        let is_bare =
            size.x * size.z > 1e4 * self.indices.len() as f32 && self.parts.iter().any(|part| !part.is_collider);
        let is_too_large = size.x.max(size.z) >= 1000.0 && (size.y >= 150.0 || is_bare);
        if !is_too_large {
            return None;
        }
        Some(format!(
            "The level is {:.0} × {:.0} m and {:.0} m tall, so it is probably in centimeters. \
             If it is, use a unit scale of 0.01.",
            size.x, size.z, size.y
        ))
    }
}
