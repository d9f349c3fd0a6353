//! The height grid under a layer's polygons. Heights are stored separately, so a hill does not need many polygons.

use glam::{DVec2, IVec2};
use serde::{Deserialize, Serialize};

/// Marks a grid cell that is outside the layer.
const UNKNOWN: u16 = 0;

/// The heights of one layer, in cell heights. Positions are in cells from the tile's corner.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Floor {
    pub low: i32,
    pub high: i32,
    pub(super) origin: IVec2,
    pub(super) width: i32,
    /// One more than each cell's height above `low`, row after row. Empty if the floor is flat.
    pub(super) grid: Vec<u16>,
}

impl Floor {
    /// Marks a cell that is outside the layer, for [`from_grid`](Self::from_grid).
    pub const NO_HEIGHT: i32 = i32::MIN;

    pub fn flat(height: i32) -> Self {
        Self { low: height, high: height, origin: IVec2::ZERO, width: 0, grid: Vec::new() }
    }

    pub fn from_grid(origin: IVec2, width: i32, heights: &[i32]) -> Self {
        // Subtracting 1 turns `NO_HEIGHT` into the greatest number. These loops have no branches, and so use SIMD.
        let below_low = heights.iter().fold(i32::MAX, |least, height| least.min(height.wrapping_sub(1)));
        let high = heights.iter().fold(i32::MIN, |most, &height| most.max(height));
        let stored = |&height: &i32| {
            if height == Self::NO_HEIGHT { UNKNOWN } else { (height - below_low).min(u16::MAX.into()) as u16 }
        };
        Self { low: below_low + 1, high, origin, width, grid: heights.iter().map(stored).collect() }
    }

    /// Whether numbers read from a file are small enough not to overflow.
    pub fn is_valid(&self) -> bool {
        let is_small = |value: i32, limit: u32| value.unsigned_abs() <= limit;
        [self.low, self.high].into_iter().all(|height| is_small(height, 1 << 24))
            && [self.origin.x, self.origin.y, self.width].into_iter().all(|cells| is_small(cells, 1 << 11))
            && self.low <= self.high
    }

    fn stored(&self, cell: IVec2) -> u16 {
        let at = cell - self.origin;
        let in_row = (0..self.width).contains(&at.x) && at.y >= 0;
        if !in_row {
            return UNKNOWN;
        }
        self.grid.get(at.y as usize * self.width as usize + at.x as usize).copied().unwrap_or(UNKNOWN)
    }

    /// The height of one cell.
    pub fn at_cell(&self, cell: IVec2) -> i32 {
        self.low + i32::from(self.stored(cell).saturating_sub(1))
    }

    /// The height at any point, interpolated from the layer's nearest cells.
    pub fn at(&self, point: DVec2) -> f64 {
        if self.grid.is_empty() {
            return self.low.into();
        }
        // The offset keeps the sum positive, where truncation equals `floor` and is faster.
        let cell = (point + 7.5).as_ivec2() - 8;
        let part = point - 0.5 - cell.as_dvec2();
        let at = cell - self.origin;
        if at.min_element() >= 0 && at.x + 1 < self.width {
            let first = at.y as usize * self.width as usize + at.x as usize;
            if let Some(&[a, b, ref rest @ ..]) = self.grid.get(first..first + self.width as usize + 2)
                && let &[.., c, d] = rest
                && a.min(b).min(c).min(d) != UNKNOWN
            {
                let [a, b, c, d] = [a, b, c, d].map(f64::from);
                let [near, far] = [a + (b - a) * part.x, c + (d - c) * part.x];
                return f64::from(self.low - 1) + near + (far - near) * part.y;
            }
        }
        // At the edge of the layer, only some of the four cells have heights.
        let mut sum = 0.0;
        let mut total_weight = 0.0;
        for (z, row_weight) in [(0, 1.0 - part.y), (1, part.y)] {
            for (x, column_weight) in [(0, 1.0 - part.x), (1, part.x)] {
                let stored = self.stored(cell + IVec2::new(x, z));
                if stored != UNKNOWN {
                    let weight = row_weight * column_weight + 1e-9;
                    sum += weight * f64::from(stored - 1);
                    total_weight += weight;
                }
            }
        }
        f64::from(self.low) + if total_weight > 0.0 { sum / total_weight } else { 0.0 }
    }
}
