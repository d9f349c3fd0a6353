//! What each stage of a bake made, kept for display.

use glam::{IVec2, Vec3};
use prowl_base::math::{ground, sides_of};

use super::floors::Floors;
use super::outline::{Beyond, Outline};
use super::spans::Spans;
use super::{BakeError, BakeSettings, Rules, Scratch, Source, bins, layers, outline, simplify};
use crate::{Bounds, Geometry, NavMesh};

/// What became of the top of some voxels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// It is beyond the bake's bounds.
    OutOfBounds,
    /// It is steeper than the max slope, or faces down.
    TooSteep,
    /// There is less headroom than the agent's height.
    CeilingTooLow,
    /// A wall or a ledge is nearer than the agent's radius.
    TooNearAnEdge,
    /// It is on an island smaller than the least that is kept.
    IslandTooSmall,
    /// It is part of the mesh.
    Walkable,
}

/// Voxels in a row that have the same bottom, top and fate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FloorPatch {
    /// The box that they fill.
    pub bounds: Bounds,
    /// What became of their tops.
    pub verdict: Verdict,
    /// Numbers the flat sheets that walkable floor is split into.
    pub layer: Option<u32>,
}

/// The stages between a level's triangles and its polygons.
#[derive(Clone, Debug, Default)]
pub struct BakeStages {
    /// Every solid voxel.
    pub patches: Vec<FloorPatch>,
    /// The walls and area borders, cell by cell.
    pub outlines: Vec<[Vec3; 2]>,
    /// The same, straightened.
    pub straightened: Vec<[Vec3; 2]>,
}

impl BakeStages {
    /// What became of the floor at a point on the level's surface.
    pub fn verdict_at(&self, point: Vec3) -> Option<Verdict> {
        let distance = |patch: &FloorPatch| point.distance(point.clamp(patch.bounds.min, patch.bounds.max));
        let near = self.patches.iter().filter(|patch| distance(patch) < 0.5);
        near.min_by(|a, b| distance(a).total_cmp(&distance(b))).map(|patch| patch.verdict)
    }
}

impl NavMesh {
    /// Runs this mesh's bake again, for the tiles that touch `region` as seen from above, and keeps every stage.
    #[doc(hidden)]
    pub fn bake_stages(
        &self,
        geometry: &Geometry,
        settings: &BakeSettings,
        region: Bounds,
    ) -> Result<BakeStages, BakeError> {
        let source = Source::select(geometry, settings)?;
        let rules = Rules::new(settings);
        let side = rules.grid.cell_size * rules.grid.tile_size as f32;
        let [first, last] = [region.min, region.max].map(|corner| (ground(corner) / side).floor().as_ivec2());
        let mut bins = bins::sort_into_tiles(&source, &rules)?;
        bins.retain(|bin| bin.tile.cmpge(first).all() && bin.tile.cmple(last).all());

        let (mut scratch, mut recorder) =
            (Scratch::default(), Recorder { mesh: self, rules, stages: BakeStages::default(), layers: 0 });
        for bin in &bins {
            let (origin, spans, floors) = scratch.find_floors(&source, bin, &rules);
            let layer_of = recorder.record_layers(origin + rules.padding, floors);
            recorder.record_voxels(origin, spans, floors, &layer_of);
        }
        Ok(recorder.stages)
    }
}

struct Recorder<'a> {
    mesh: &'a NavMesh,
    rules: Rules,
    stages: BakeStages,
    layers: u32,
}

impl Recorder<'_> {
    fn point(&self, cell: IVec2, height: f64) -> Vec3 {
        let grid = self.rules.grid;
        Vec3::new(cell.x as f32 * grid.cell_size, height as f32 * grid.cell_height, cell.y as f32 * grid.cell_size)
    }

    /// For each cell that is in a layer: the layer's number, and whether the mesh kept it.
    fn record_layers(&mut self, corner: IVec2, floors: &Floors) -> Vec<Option<(u32, bool)>> {
        let mut layer_of = vec![None; floors.cells.len()];
        let tile = corner / self.rules.grid.tile_size;
        for (index, layer) in layers::split(floors, &self.rules).into_iter().enumerate() {
            let (heights, traced) = (layer.heights(floors), outline::trace(&layer, floors));
            let lines = |outlines: &[Outline]| {
                let stretches = outlines.iter().flat_map(|ring| sides_of(&ring.turns));
                let ends = stretches.filter(|(from, _)| from.beyond != Beyond::Seam).map(|(from, to)| [from.at, to.at]);
                ends.map(|ends| ends.map(|at| self.point(corner + at, heights.at(at.as_dvec2())))).collect::<Vec<_>>()
            };
            let (outlines, straightened) = (lines(&traced), lines(&simplify::simplify(&traced)));
            self.stages.outlines.extend(outlines);
            self.stages.straightened.extend(straightened);

            let is_kept = self.mesh.has_layer(tile, index as u32);
            for &cell in &layer.cells {
                layer_of.get_mut(cell as usize).into_iter().for_each(|slot| *slot = Some((self.layers, is_kept)));
            }
            self.layers += 1;
        }
        layer_of
    }

    fn record_voxels(&mut self, origin: IVec2, spans: &Spans, floors: &Floors, layer_of: &[Option<(u32, bool)>]) {
        let rules = self.rules;
        let inner = rules.padding..rules.padding + rules.grid.tile_size;
        for z in inner.clone() {
            let row = self.stages.patches.len();
            for x in inner.clone() {
                let (column, at) = (z as usize * rules.width() + x as usize, origin + IVec2::new(x, z));
                for (span, ceiling) in spans.column(column) {
                    let cell = floors.column(column).find(|&cell| floors.cells[cell].height == span.top);
                    let layer = cell.and_then(|cell| layer_of[cell]);
                    let voxel = [at.x, span.top, at.y];
                    let verdict = match layer {
                        Some((_, true)) => Verdict::Walkable,
                        Some((_, false)) => Verdict::IslandTooSmall,
                        None if cell.is_some() => Verdict::TooNearAnEdge,
                        None if (0..3).any(|axis| !(rules.min[axis]..=rules.max[axis]).contains(&voxel[axis])) => {
                            Verdict::OutOfBounds
                        }
                        None if ceiling - span.top < rules.height => Verdict::CeilingTooLow,
                        None => Verdict::TooSteep,
                    };
                    let bounds =
                        Bounds { min: self.point(at, span.bottom.into()), max: self.point(at + 1, span.top.into()) };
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
