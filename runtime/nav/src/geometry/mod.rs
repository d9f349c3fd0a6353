//! The triangles, solids and heightmaps that a level is made of.

mod areas;
mod bounds;
mod bvh;
mod closed_shapes;
mod collider;
mod content;
mod extras;
mod heightmap;
#[cfg(feature = "import")]
pub(super) mod import;
mod indexed_mesh;
mod intersection;
mod link;
mod piece;
mod pieces;
mod rays;
mod saved;
mod spatial_index;
mod traits;
mod transform;
mod triangles;
mod trie;
mod volume;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;

pub(crate) use areas::PlacedArea;
pub use bounds::Bounds;
pub use collider::Collider;
pub(crate) use heightmap::Cells;
pub use heightmap::{Heightmap, HeightmapFormat, Terrain};
#[cfg(feature = "import")]
pub use import::MeshFormat;
pub use link::{Link, LinkKind};
pub(crate) use piece::{Part, Piece, PieceShape};
pub use rays::{RayCaster, RayHit};
pub(crate) use traits::DEFAULT_IGNORE_TAG;
pub use traits::{DEFAULT_SIGHT_LAYER, Motion, Traits};
pub use transform::Transform;
pub use triangles::{MAX_TRIANGLES, MeshError, TriangleMesh};
pub use volume::{Volume, VolumeShape};

/// Everything in a level that a navmesh is baked from or that blocks sight, in world space.
///
/// Each mesh, collider or heightmap is a *piece*, and has a name. Copies share their pieces, so cloning a geometry is
/// cheap, and adding or removing a piece costs about the same in a level of any size.
#[derive(Clone, Default)]
#[doc(alias = "InputGeom")]
pub struct Geometry {
    pub(crate) pieces: pieces::Pieces,
    pub(crate) areas: areas::Areas,
    links: Arc<Vec<Link>>,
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
        self.add_mesh_from_file(name, None, mesh, transform, traits, overrides);
    }

    /// Like [`add_mesh_with`](Self::add_mesh_with), but messages about the piece will name `file`.
    #[doc(hidden)]
    pub fn add_mesh_from_file(
        &mut self,
        name: &str,
        file: Option<&str>,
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
        let label = file.unwrap_or(name);
        let unmatched = overrides.keys().filter(|part| mesh.nodes.iter().all(|node| node.name != **part));
        let unmatched = unmatched
            .map(|part| format!("`{label}` has no part named `{part}`, so its override does nothing. Remove it."));

        let mut piece = Piece::of_mesh(name, mesh.placed(transform), parts, false);
        piece.file = file.map(str::to_owned);
        piece.doubts = unmatched.chain(mesh.warnings.iter().cloned()).collect();
        self.pieces.add(piece);
    }

    /// Adds a static box collider.
    pub fn add_box(&mut self, name: &str, size: Vec3, transform: &Transform) {
        self.add_collider(name, Collider::Box(size), transform, &Traits::default());
    }

    /// Adds a collider.
    pub fn add_collider(&mut self, name: &str, collider: Collider, transform: &Transform, traits: &Traits) {
        let mesh = collider.mesh();
        let parts = vec![(0..mesh.triangles.len(), traits.clone())];
        self.pieces.add(Piece::of_mesh(name, mesh.placed(transform), parts, true));
    }

    /// Adds a heightmap as a surface. It stays a grid, and takes two bytes for each sample.
    ///
    /// It covers `size.x` by `size.z` meters from its first sample to its last, centered on the transform's position. A
    /// sample of 0 is at the height of that position, and a sample of 65,535 is `size.y` meters above it.
    pub fn add_heightmap(
        &mut self,
        name: &str,
        heightmap: &Heightmap,
        size: Vec3,
        transform: &Transform,
        traits: &Traits,
    ) {
        self.pieces.add(Piece::of_terrain(name, Terrain::new(heightmap.clone(), size, *transform), traits.clone()));
    }

    /// Removes every mesh, collider and heightmap with this name. Returns false if there is none.
    pub fn remove(&mut self, name: &str) -> bool {
        self.pieces.remove(name)
    }

    /// Whether any mesh, collider or heightmap has this name.
    pub fn contains(&self, name: &str) -> bool {
        self.pieces.named(name).next().is_some()
    }

    /// Gives an area type to the floor inside a volume. Where volumes overlap, the one added last is used.
    #[doc(alias("convex volume", "rcMarkConvexPolyArea"))]
    pub fn add_area(&mut self, area: &str, volume: Volume) {
        self.areas.add(area, volume);
    }

    /// Adds an off-mesh link.
    pub fn add_link(&mut self, link: Link) {
        Arc::make_mut(&mut self.links).push(link);
    }

    /// The off-mesh links, in the order in which they were added.
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// The corners of every triangle, in the order in which the pieces were added. A heightmap has two triangles for
    /// each square of its grid.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [Vec3; 3]> + '_ {
        let items = self.pieces.iter().flat_map(|piece| (0..piece.triangle_count()).map(|index| piece.triangle(index)));
        Counted { items, count: self.pieces.totals().triangles }
    }

    /// Like [`triangles`](Self::triangles), but with the index of each, and without those of heightmaps.
    #[doc(hidden)]
    pub fn stored_triangles(&self) -> impl Iterator<Item = (usize, [Vec3; 3])> {
        self.pieces.iter().filter(|piece| piece.terrain().is_none()).flat_map(|piece| {
            (self.pieces.first_triangle_of(piece)..).zip((0..piece.triangle_count()).map(|index| piece.triangle(index)))
        })
    }

    /// Each heightmap that has triangles, with the index of its first triangle.
    #[doc(hidden)]
    pub fn terrains(&self) -> impl Iterator<Item = (usize, &Terrain)> {
        let pieces = self.pieces.iter().filter(|piece| piece.triangle_count() > 0);
        pieces.filter_map(|piece| piece.terrain().map(|terrain| (self.pieces.first_triangle_of(piece), terrain)))
    }

    /// Warnings about likely mistakes, each with the index of its piece.
    #[doc(hidden)]
    pub fn doubts(&self) -> impl Iterator<Item = (usize, &String)> {
        self.pieces.iter().enumerate().flat_map(|(index, piece)| piece.doubts.iter().map(move |doubt| (index, doubt)))
    }

    /// The index of the piece that contains a triangle. Pieces are counted in the order they were added.
    #[doc(hidden)]
    pub fn piece_of(&self, triangle: usize) -> usize {
        self.pieces.with_triangle(triangle).map_or(0, |found| found.index)
    }

    /// The indices of one piece's triangles.
    #[doc(hidden)]
    pub fn triangles_of(&self, piece: usize) -> Option<Range<usize>> {
        let found = self.pieces.at_index(piece)?;
        Some(found.first_triangle..found.first_triangle + found.piece.triangle_count())
    }

    /// What messages call the piece that contains a triangle.
    #[doc(hidden)]
    pub fn name_at(&self, triangle: usize) -> &str {
        self.pieces.with_triangle(triangle).map_or("", |found| found.piece.label())
    }

    /// The box around one piece.
    #[doc(hidden)]
    pub fn bounds_of(&self, piece: usize) -> Option<Bounds> {
        self.pieces.at_index(piece)?.piece.bounds
    }

    /// The box around all triangles.
    pub fn bounds(&self) -> Option<Bounds> {
        self.pieces.totals().bounds
    }

    /// A hint for the user if the level is so large that its unit is probably centimeters.
    #[doc(hidden)]
    pub fn unit_hint(&self) -> Option<String> {
        let size = self.bounds()?.size();
        // The size of a heightmap is given in meters.
        if size.x.max(size.z) < 1000.0 || self.terrains().next().is_some() {
            return None;
        }
        let has_mesh = self.pieces.iter().flat_map(|piece| &piece.parts).any(|part| !part.is_collider);
        // A terrain that really is this wide has more than one triangle per hectare.
        let is_bare = has_mesh && size.x * size.z > 1e4 * self.pieces.totals().triangles as f32;
        if size.y < 150.0 && !is_bare {
            return None;
        }
        Some(format!(
            "The level is {:.0} × {:.0} m and {:.0} m tall, so it is probably in centimeters. \
             If it is, use a unit scale of 0.01.",
            size.x, size.z, size.y
        ))
    }
}

impl PartialEq for Geometry {
    fn eq(&self, other: &Self) -> bool {
        self.pieces.iter().eq(other.pieces.iter()) && self.areas == other.areas && self.links == other.links
    }
}

impl std::fmt::Debug for Geometry {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let totals = self.pieces.totals();
        write!(f, "Geometry({} pieces, {} triangles)", totals.pieces, totals.triangles)
    }
}

/// An iterator whose length is known from elsewhere.
struct Counted<I> {
    items: I,
    count: usize,
}

impl<I: Iterator> Iterator for Counted<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        self.count = self.count.saturating_sub(1);
        self.items.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.count, Some(self.count))
    }
}

impl<I: Iterator> ExactSizeIterator for Counted<I> {}
