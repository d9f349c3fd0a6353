//! Which tiles a box touches.

use glam::{DVec2, IVec2, Vec3};
use prowl_base::math::ground;

use super::BakeError;
use super::settings::VoxelConfig;
use super::source::MAX_VOXEL;
use crate::Bounds;

const MAX_COLUMNS: f64 = 2e9;

/// A rectangle of voxel columns, as seen from above. It includes both corners, and may be empty.
#[derive(Clone, Copy)]
pub(super) struct CellRange {
    first: IVec2,
    last: IVec2,
}

impl CellRange {
    pub fn of_tile(tile: IVec2, config: &VoxelConfig) -> Self {
        let size = config.grid.tile_size;
        let first = tile.saturating_mul(IVec2::splat(size));
        Self { first, last: first.saturating_add(IVec2::splat(size - 1)) }
    }

    pub fn under(bounds: &Bounds, config: &VoxelConfig) -> Self {
        let [first, last] = [bounds.min, bounds.max].map(|corner| in_cells(corner, config).floor().as_ivec2());
        Self { first, last }
    }

    /// With the columns around it whose triangles can affect it.
    pub fn padded(self, config: &VoxelConfig) -> Self {
        self.grown(config.padding + 1)
    }

    pub fn grown(self, cells: i32) -> Self {
        let reach = IVec2::splat(cells);
        Self { first: self.first.saturating_sub(reach), last: self.last.saturating_add(reach) }
    }

    /// The part that is inside the bake's bounds and the voxel grid.
    pub fn baked(self, config: &VoxelConfig) -> Self {
        Self {
            first: self.first.max(IVec2::new(config.min[0], config.min[2])).max(IVec2::splat(-MAX_VOXEL)),
            last: self.last.min(IVec2::new(config.max[0], config.max[2])).min(IVec2::splat(MAX_VOXEL)),
        }
    }

    pub fn is_empty(self) -> bool {
        self.first.cmpgt(self.last).any()
    }

    /// A test of whether a box is over any of these columns. It agrees exactly with [`under`](Self::under).
    pub fn overlap_test(self, config: &VoxelConfig) -> impl Fn(&Bounds) -> bool + Copy {
        let start = self.first.as_dvec2();
        let end = self.last.as_dvec2() + 1.0;
        let per_meter = config.cells(1.0);
        move |bounds| {
            let [min, max] = [bounds.min, bounds.max].map(|corner| ground(corner).as_dvec2() * per_meter);
            min.cmplt(end).all() && max.cmpge(start).all()
        }
    }

    /// A box of unlimited height that is slightly wider than these columns.
    pub fn to_bounds(self, config: &VoxelConfig) -> Bounds {
        let corner = |cell: DVec2, y: f32| {
            let meters = (cell * f64::from(config.grid.cell_size)).as_vec2();
            Vec3::new(meters.x, y, meters.y)
        };
        Bounds { min: corner(self.first.as_dvec2() - 1.0, f32::MIN), max: corner(self.last.as_dvec2() + 2.0, f32::MAX) }
    }

    /// The tiles that have any of these columns, sorted by row and then column.
    pub fn tiles(self, config: &VoxelConfig) -> impl Iterator<Item = IVec2> + use<> {
        let size = IVec2::splat(config.grid.tile_size);
        let first = self.first.div_euclid(size);
        let end = if self.is_empty() { first } else { self.last.div_euclid(size) + 1 };
        (first.y..end.y).flat_map(move |z| (first.x..end.x).map(move |x| IVec2::new(x, z)))
    }
}

fn in_cells(point: Vec3, config: &VoxelConfig) -> DVec2 {
    ground(point).as_dvec2() * config.cells(1.0)
}

/// The tiles under the box around a whole level, if there are not too many.
pub(super) fn tiles_of_level(level: Option<Bounds>, config: &VoxelConfig) -> Result<Vec<IVec2>, BakeError> {
    let Some(level) = level else { return Ok(Vec::new()) };
    let cells = CellRange::under(&level, config).baked(config);
    let columns = (cells.last.as_dvec2() - cells.first.as_dvec2() + 1.0).element_product();
    if cells.is_empty() || columns <= MAX_COLUMNS {
        return Ok(cells.tiles(config).collect());
    }
    let enough = f64::from(config.grid.cell_size) * (columns / MAX_COLUMNS).sqrt();
    Err(BakeError::TooLarge(format!(
        "The level is {:.0} × {:.0} m, which takes {columns:.0} voxel columns; the limit is 2,000,000,000. \
         Use a cell size of at least {:.2} m, or, if the level is in centimeters, a unit scale of 0.01.",
        level.size().x,
        level.size().z,
        (enough * 100.0).ceil() / 100.0,
    )))
}
