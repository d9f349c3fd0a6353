//! The chunks of a heightmap that are on the GPU.

use std::collections::BTreeMap;

use glam::Vec3;
use prowl_nav::{Bounds, Terrain};
use three_d::core::{Context, VertexBuffer};

use super::terrain_chunks::{Chunk, View, visible_chunks};

/// With more chunks than this, those that the last frame did not need are freed. Each takes 30 kB.
const MAX_CHUNKS: usize = 1000;

pub struct ChunkBuffers {
    pub positions: VertexBuffer<three_d::Vec3>,
    pub normals: VertexBuffer<three_d::Vec3>,
    bounds: Bounds,
    is_needed: bool,
}

pub struct TerrainBuffers {
    pub terrain: Terrain,
    chunks: BTreeMap<Chunk, ChunkBuffers>,
    visible: Vec<Chunk>,
}

impl TerrainBuffers {
    pub fn new(terrain: Terrain) -> Self {
        Self { terrain, chunks: BTreeMap::new(), visible: Vec::new() }
    }

    /// Chooses the chunks for a view, and uploads those that are new.
    pub fn update(&mut self, context: &Context, view: &View) {
        if self.chunks.len() > MAX_CHUNKS {
            self.chunks.retain(|_, buffers| buffers.is_needed);
        }
        for buffers in self.chunks.values_mut() {
            buffers.is_needed = false;
        }
        let upload = |points: &[Vec3]| {
            VertexBuffer::new_with_data(context, &Vec::from_iter(points.iter().map(|point| point.to_array().into())))
        };
        self.visible = visible_chunks(&self.terrain, view, |chunk| {
            let buffers = self.chunks.entry(chunk).or_insert_with(|| {
                let mesh = chunk.mesh(&self.terrain);
                let [positions, normals] = [&mesh.positions, &mesh.normals].map(|points| upload(points));
                ChunkBuffers { positions, normals, bounds: mesh.bounds, is_needed: true }
            });
            buffers.is_needed = true;
            buffers.bounds
        });
    }

    pub fn visible(&self) -> impl Iterator<Item = &ChunkBuffers> {
        self.visible.iter().map(|chunk| &self.chunks[chunk])
    }
}
