//! Cuts a heightmap into chunks, which are coarser the farther they are from the camera.

use glam::{UVec2, Vec3};
use prowl_nav::{Bounds, Terrain};

use super::camera::Camera;

/// The quads along each side of a chunk, at any level of detail.
const QUADS: u32 = 32;
/// The vertices along each side of a chunk. The outer ring is a skirt, which hides the cracks beside a coarser chunk.
const VERTICES: u32 = QUADS + 3;
/// A chunk is split in four if a quad would be wider than this many screen points.
const MAX_QUAD_POINTS: f32 = 10.0;

/// A square of a heightmap, with a vertex at every `stride` samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Chunk {
    stride: u32,
    column: u32,
    row: u32,
}

pub struct ChunkMesh {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub bounds: Bounds,
}

/// The camera, and the shape of the view.
pub struct View<'a> {
    pub camera: &'a Camera,
    pub aspect: f32,
    pub meters_per_point: f32,
}

impl Chunk {
    fn root(terrain: &Terrain) -> Self {
        let cells = terrain.sample_counts().max_element() - 1;
        Self { stride: cells.div_ceil(QUADS).next_power_of_two(), column: 0, row: 0 }
    }

    fn children(self, terrain: &Terrain) -> impl Iterator<Item = Self> {
        let stride = self.stride / 2;
        let last = terrain.sample_counts() - 1;
        let quarters = [[0, 0], [1, 0], [0, 1], [1, 1]].map(|[x, z]| Self {
            stride,
            column: self.column + x * QUADS * stride,
            row: self.row + z * QUADS * stride,
        });
        quarters.into_iter().filter(move |child| child.column < last.x && child.row < last.y)
    }

    pub fn mesh(self, terrain: &Terrain) -> ChunkMesh {
        let last = terrain.sample_counts() - 1;
        let mut positions = Vec::new();
        let mut normals = Vec::new();
        for vertex in (0..VERTICES * VERTICES).map(|index| UVec2::new(index % VERTICES, index / VERTICES)) {
            let inner = vertex.clamp(UVec2::ONE, UVec2::splat(QUADS + 1));
            let at = (UVec2::new(self.column, self.row) + (inner - 1) * self.stride).min(last);
            let [along_x, along_z] = [UVec2::X, UVec2::Y].map(|axis| {
                let step = axis * self.stride;
                terrain.vertex((at + step).min(last)) - terrain.vertex(at.saturating_sub(step))
            });
            let normal = along_z.cross(along_x).normalize_or(Vec3::Y);
            let normal = if normal.y < 0.0 { -normal } else { normal };
            let is_at_rim = at.min_element() == 0 || at.cmpeq(last).any();
            let drop = if vertex == inner || is_at_rim { 0.0 } else { along_x.length().max(along_z.length()) };
            positions.push(terrain.vertex(at) - Vec3::Y * drop);
            normals.push(normal);
        }
        let bounds = Bounds::around(positions.iter().copied()).unwrap_or(Bounds { min: Vec3::ZERO, max: Vec3::ZERO });
        ChunkMesh { positions, normals, bounds }
    }
}

/// The triangles of any chunk, as indices of its vertices. Quads are cut as the heightmap's own are.
pub fn chunk_indices() -> Vec<u32> {
    let quads = (0..VERTICES - 1).flat_map(|z| (0..VERTICES - 1).map(move |x| z * VERTICES + x));
    quads.flat_map(|first| [0, VERTICES, 1, 1, VERTICES, VERTICES + 1].map(|offset| first + offset)).collect()
}

/// The chunks to draw. `bounds_of` gives the box around a chunk's mesh.
pub fn visible_chunks(terrain: &Terrain, view: &View, mut bounds_of: impl FnMut(Chunk) -> Bounds) -> Vec<Chunk> {
    let eye = view.camera.eye();
    let mut visible = Vec::new();
    let mut pending = vec![Chunk::root(terrain)];
    while let Some(chunk) = pending.pop() {
        let bounds = bounds_of(chunk);
        let quad = bounds.size().x.max(bounds.size().z) / QUADS as f32;
        // A coarse mesh can miss a peak between its vertices.
        if !view.camera.can_see(bounds.center(), bounds.size().length() / 2.0 + 2.0 * quad, view.aspect) {
            continue;
        }
        let distance = eye.distance(eye.max(bounds.min).min(bounds.max));
        if chunk.stride > 1 && quad > MAX_QUAD_POINTS * view.meters_per_point * distance {
            pending.extend(chunk.children(terrain));
        } else {
            visible.push(chunk);
        }
    }
    visible
}

#[cfg(test)]
mod tests {
    use eframe::egui::{Rect, pos2};
    use prowl_nav::{Geometry, Heightmap, Traits, Transform};

    use super::*;

    #[test]
    fn each_point_in_view_is_drawn_once_and_in_full_detail_near_the_camera() {
        let mut level = Geometry::default();
        let heightmap = Heightmap::new(2000, vec![0; 2000 * 1500]).unwrap();
        let size = Vec3::new(3998.0, 1.0, 2998.0);
        level.add_heightmap("land", &heightmap, size, &Transform::at(size.with_y(0.0) / 2.0), &Traits::default());
        let (_, terrain) = level.terrains().next().unwrap();
        let mut camera = Camera::default();
        camera.target = Vec3::new(2000.0, 0.0, 2900.0);
        camera.orbit([0.0, -120.0].into());
        let screen = Rect::from_min_max(pos2(0.0, 0.0), pos2(1280.0, 720.0));
        let view =
            View { camera: &camera, aspect: screen.aspect_ratio(), meters_per_point: Camera::meters_per_point(screen) };

        let chunks = visible_chunks(terrain, &view, |chunk| chunk.mesh(terrain).bounds);
        assert!(chunks.len() < 150, "{} chunks", chunks.len());
        let strides_at = |at: UVec2| {
            let covers = |chunk: &&Chunk| {
                let first = UVec2::new(chunk.column, chunk.row);
                at.cmpge(first).all() && at.cmplt(first + QUADS * chunk.stride).all()
            };
            Vec::from_iter(chunks.iter().filter(covers).map(|chunk| chunk.stride))
        };
        assert_eq!(strides_at(UVec2::new(1000, 1450)), [1]);
        for at in (0..1999).step_by(37).flat_map(|x| (0..1499).step_by(37).map(move |z| UVec2::new(x, z))) {
            if camera.project(terrain.vertex(at), screen).is_some_and(|point| screen.contains(point)) {
                assert_eq!(strides_at(at).len(), 1, "at {at}");
            }
        }
    }
}
