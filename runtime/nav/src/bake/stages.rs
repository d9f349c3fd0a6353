//! The intermediate results of a bake, for debug display.

use std::collections::BTreeSet;

use glam::{DVec2, IVec2, Vec3};
use prowl_base::math::sides_of;

use super::columns::{Columns, List};
use super::erosion::ErodedTile;
use super::fast_math::floor;
use super::outline::{EdgeKind, Outline};
use super::pipeline::Scratch;
use super::settings::VoxelConfig;
use super::tile_range::CellRange;
use super::voxels::voxel_top;
use super::{BakeError, BakeSettings, TileBaker, layers, outline, simplify};
use crate::mesh::UNITS_PER_CELL;
use crate::{Bounds, Geometry, NavMesh, TilePosition};

/// Whether the top of a voxel became walkable, and if not, why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// The voxel is outside the bake's bounds.
    OutOfBounds,
    /// The surface is steeper than the max slope, or faces down.
    TooSteep,
    /// There is less headroom than the agent's height.
    CeilingTooLow,
    /// A wall or a ledge is nearer than the agent's radius.
    TooNearAnEdge,
    /// The voxel is on an island smaller than the min island area.
    IslandTooSmall,
    /// The voxel is part of the navmesh.
    Walkable,
}

/// Voxels in a row that have the same bottom, top and verdict.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FloorPatch {
    /// The box that they fill.
    pub bounds: Bounds,
    /// Whether their tops are walkable, and if not, why.
    pub verdict: Verdict,
    /// The number of their layer, if they are in one.
    pub layer: Option<u32>,
}

/// The stages between a level's triangles and its polygons.
#[derive(Clone, Debug, Default)]
pub struct BakeStages {
    /// Every solid voxel.
    pub patches: Vec<FloorPatch>,
    /// The walls and area borders, cell by cell.
    pub outlines: Vec<[Vec3; 2]>,
    /// The outlines after simplification.
    pub straightened: Vec<[Vec3; 2]>,
}

impl BakeStages {
    /// The verdict for the voxel nearest to a point on the level's surface.
    pub fn verdict_at(&self, point: Vec3) -> Option<Verdict> {
        let distance = |patch: &FloorPatch| point.distance(point.clamp(patch.bounds.min, patch.bounds.max));
        let near = self.patches.iter().filter(|patch| distance(patch) < 0.5);
        near.min_by(|a, b| distance(a).total_cmp(&distance(b))).map(|patch| patch.verdict)
    }
}

impl NavMesh {
    /// Repeats this navmesh's bake for the tiles that touch `region` as seen from above, and records every stage.
    #[doc(hidden)]
    pub fn bake_stages(
        &self,
        geometry: &Geometry,
        settings: &BakeSettings,
        region: Bounds,
    ) -> Result<BakeStages, BakeError> {
        let baker = TileBaker::new(geometry, settings)?;
        let config = baker.source.config;
        let Some(level) = geometry.bounds() else { return Ok(BakeStages::default()) };
        let region = Bounds { min: region.min.max(level.min), max: region.max.min(level.max) };
        let positions = CellRange::under(&region, &config).baked(&config).tiles(&config).map(TilePosition::from);
        let positions = Vec::from_iter(positions);

        // Only a tile that is in a navmesh, with its neighbors, tells which of its islands are too small.
        let around = BTreeSet::from_iter(positions.iter().flat_map(|position| position.with_neighbors()));
        let unloaded = around.into_iter().filter(|&position| self.tile_at(position).is_none());
        let mut mesh = self.clone();
        if baker.fits(self) {
            mesh.add_tiles(unloaded.filter_map(|position| baker.bake(position)))?;
        }

        let mut scratch = Scratch::default();
        let mut recorder = Recorder { mesh: &mesh, config, stages: BakeStages::default(), layers: 0 };
        for bin in positions.into_iter().filter_map(|position| baker.bin(position)) {
            let eroded = scratch.erode(&bin, &config);
            let layer_of = recorder.record_layers(&eroded);
            recorder.record_voxels(&eroded, &layer_of);
        }
        Ok(recorder.stages)
    }
}

struct Recorder<'a> {
    mesh: &'a NavMesh,
    config: VoxelConfig,
    stages: BakeStages,
    layers: u32,
}

impl Recorder<'_> {
    fn point(&self, cell: DVec2, height: f64) -> Vec3 {
        let grid = self.config.grid;
        Vec3::new(cell.x as f32 * grid.cell_size, height as f32 * grid.cell_height, cell.y as f32 * grid.cell_size)
    }

    /// For each cell that is in a layer: the layer's number, and whether the navmesh kept it.
    fn record_layers(&mut self, eroded: &ErodedTile) -> Vec<Option<(u32, bool)>> {
        let heightfield = eroded.heightfield;
        let corner = eroded.columns.origin + self.config.padding;
        let mut layer_of = vec![None; heightfield.cells.len()];
        let tile = corner / self.config.grid.tile_size;
        for (index, layer) in layers::split(heightfield, &self.config).into_iter().enumerate() {
            let heights = layer.heights(heightfield, eroded.columns.config);
            let traced = outline::trace(&layer, eroded);
            let lines = |outlines: &[Outline]| {
                let stretches = outlines.iter().flat_map(|ring| sides_of(&ring.vertices));
                let ends =
                    stretches.filter(|(from, _)| from.edge_kind != EdgeKind::Seam).map(|(from, to)| [from.at, to.at]);
                let in_cells = ends.map(|ends| ends.map(|at| at.as_dvec2() / f64::from(UNITS_PER_CELL)));
                in_cells
                    .map(|ends| ends.map(|at| self.point(corner.as_dvec2() + at, heights.at(at))))
                    .collect::<Vec<_>>()
            };
            let outlines = lines(&traced);
            let straightened = lines(&simplify::simplify(&traced, &self.config));
            self.stages.outlines.extend(outlines);
            self.stages.straightened.extend(straightened);

            let is_kept = self.mesh.has_layer(tile, index as u32);
            for &cell in &layer.cells {
                if let Some(slot) = layer_of.get_mut(cell as usize) {
                    *slot = Some((self.layers, is_kept));
                }
            }
            self.layers += 1;
        }
        layer_of
    }

    fn record_voxels(&mut self, eroded: &ErodedTile, layer_of: &[Option<(u32, bool)>]) {
        let config = self.config;
        let ErodedTile { columns, heightfield, .. } = eroded;
        let in_voxels = |meters: f32| f64::from(meters) / f64::from(config.grid.cell_height);
        let inner = config.padding..config.padding + config.grid.tile_size;
        for z in inner.clone() {
            let row = self.stages.patches.len();
            for x in inner.clone() {
                let column = IVec2::new(x, z);
                let at = columns.origin + column;
                for (span, ceiling) in spans(columns, column) {
                    let top = voxel_top(in_voxels(span.top));
                    let bottom = floor(in_voxels(span.bottom) + 1e-3).min(top);
                    let cell = heightfield.column(column).find(|&cell| heightfield.cells[cell].top == span.top);
                    let layer = cell.and_then(|cell| layer_of[cell]);
                    let voxel = [at.x, top, at.y];
                    let verdict = match layer {
                        Some((_, true)) => Verdict::Walkable,
                        Some((_, false)) => Verdict::IslandTooSmall,
                        None if cell.is_some() => Verdict::TooNearAnEdge,
                        None if (0..3).any(|axis| !(config.min[axis]..=config.max[axis]).contains(&voxel[axis])) => {
                            Verdict::OutOfBounds
                        }
                        None if ceiling - span.top < config.height => Verdict::CeilingTooLow,
                        None => Verdict::TooSteep,
                    };
                    let bounds = Bounds {
                        min: self.point(at.as_dvec2(), bottom.into()),
                        max: self.point((at + 1).as_dvec2(), top.into()),
                    };
                    self.extend_row(row, FloorPatch { bounds, verdict, layer: layer.map(|(number, _)| number) });
                }
            }
        }
    }

    fn extend_row(&mut self, row: usize, patch: FloorPatch) {
        let Bounds { min, max } = patch.bounds;
        let leads_into_it = |earlier: &&mut FloorPatch| {
            (earlier.bounds.max, earlier.bounds.min.y, earlier.verdict, earlier.layer)
                == (max.with_x(min.x), min.y, patch.verdict, patch.layer)
        };
        match self.stages.patches[row..].iter_mut().rev().find(leads_into_it) {
            Some(earlier) => earlier.bounds.max = max,
            None => self.stages.patches.push(patch),
        }
    }
}

/// A solid part of a column, in meters.
#[derive(Clone, Copy)]
struct Span {
    bottom: f32,
    top: f32,
}

/// Each span of a column from the lowest up, with the height of the ceiling over it.
fn spans(columns: &Columns, at: IVec2) -> Vec<(Span, f32)> {
    let fragments =
        [List::Floors, List::Others].into_iter().flat_map(|list| columns.within(at, list, f32::MIN..=f32::MAX));
    let mut spans: Vec<Span> = fragments.map(|part| Span { bottom: part.low, top: part.high }).collect();
    spans.sort_by(|a, b| a.bottom.total_cmp(&b.bottom));
    spans.dedup_by(|above, below| {
        let touches = above.bottom < below.top + columns.config.grid.cell_height;
        if touches {
            below.top = below.top.max(above.top);
        }
        touches
    });
    let ceilings = spans.iter().skip(1).map(|above| above.bottom).chain([f32::INFINITY]);
    spans.iter().copied().zip(ceilings).collect()
}
