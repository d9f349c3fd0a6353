//! Terrain as a grid of heights.

mod files;
mod rays;
mod terrain;

use std::sync::Arc;

use glam::UVec2;

use super::MeshError;
pub use files::HeightmapFormat;
pub(crate) use terrain::Cells;
pub use terrain::Terrain;

/// The most samples along a side of a heightmap.
const MAX_SIDE: u32 = 8193;
/// The width of a block in cells. A ray skips a block that it passes above or below.
const BLOCK_SIDE: u32 = 16;

/// A grid of 16-bit heights. Cloning one is cheap.
///
/// Each row runs toward +X, and the rows follow each other toward +Z. So with north at -Z, an image shows the terrain
/// as a map does. [`Geometry::add_heightmap`](crate::Geometry::add_heightmap) gives it its size in meters.
#[derive(Clone)]
#[doc(alias("heightfield", "terrain", "landscape"))]
pub struct Heightmap {
    /// The number of columns and of rows.
    counts: UVec2,
    samples: Arc<Vec<u16>>,
    /// Row by row.
    blocks: Arc<[SampleRange]>,
}

/// The lowest and the highest of some samples.
#[derive(Clone, Copy)]
struct SampleRange {
    low: u16,
    high: u16,
}

impl SampleRange {
    const EMPTY: Self = Self { low: u16::MAX, high: 0 };

    #[inline]
    fn with(self, sample: u16) -> Self {
        Self { low: self.low.min(sample), high: self.high.max(sample) }
    }
}

impl Heightmap {
    /// Makes a heightmap from its samples, row by row, with `width` samples in each row. Each side must have from 2 to
    /// 8,193 samples.
    pub fn new(width: u32, samples: Vec<u16>) -> Result<Self, MeshError> {
        if width == 0 || !samples.len().is_multiple_of(width as usize) {
            let count = samples.len();
            return Err(MeshError::new(format!(
                "The heightmap has {count} samples, which do not fill rows of {width}. Check its width."
            )));
        }
        let depth = samples.len() / width as usize;
        check_sides(width as usize, depth)?;

        let mut heightmap =
            Self { counts: UVec2::new(width, depth as u32), samples: Arc::new(samples), blocks: Arc::default() };
        let count = heightmap.block_counts();
        let blocks = (0..count.y).flat_map(|z| (0..count.x).map(move |x| UVec2::new(x, z)));
        let ranges = blocks.map(|block| {
            let rows = heightmap.rows_of(heightmap.cells_of_block(block));
            rows.flatten().fold(SampleRange::EMPTY, |range, &sample| range.with(sample))
        });
        heightmap.blocks = ranges.collect();
        Ok(heightmap)
    }

    /// The number of samples in a row, along X.
    pub fn width(&self) -> u32 {
        self.counts.x
    }

    /// The number of rows, along Z.
    pub fn depth(&self) -> u32 {
        self.counts.y
    }

    /// All samples, row by row.
    pub fn samples(&self) -> &[u16] {
        &self.samples
    }

    #[inline]
    fn sample(&self, at: UVec2) -> u16 {
        self.samples[(at.y * self.counts.x + at.x) as usize]
    }

    /// A cell is the square between four samples.
    fn cell_counts(&self) -> UVec2 {
        self.counts - 1
    }

    fn block_counts(&self) -> UVec2 {
        self.cell_counts().map(|cells| cells.div_ceil(BLOCK_SIDE))
    }

    fn cells_of_block(&self, block: UVec2) -> Cells {
        Cells { start: block * BLOCK_SIDE, end: ((block + 1) * BLOCK_SIDE).min(self.cell_counts()) }
    }

    /// The samples at the corners of some cells.
    fn rows_of(&self, cells: Cells) -> impl Iterator<Item = &[u16]> {
        (cells.start.y..=cells.end.y).map(move |row| {
            &self.samples[(row * self.counts.x) as usize..][cells.start.x as usize..=cells.end.x as usize]
        })
    }
}

fn check_sides(width: usize, depth: usize) -> Result<(), MeshError> {
    let advice = if width.min(depth) < 2 {
        "but needs at least 2 along each side."
    } else if width.max(depth) > MAX_SIDE as usize {
        "but the limit is 8,193 along each side. Export it with a lower resolution, or as several tiles."
    } else {
        return Ok(());
    };
    Err(MeshError::new(format!("The heightmap has {width} × {depth} samples, {advice}")))
}

impl PartialEq for Heightmap {
    fn eq(&self, other: &Self) -> bool {
        self.counts == other.counts && (Arc::ptr_eq(&self.samples, &other.samples) || self.samples == other.samples)
    }
}

impl std::fmt::Debug for Heightmap {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Heightmap({} × {})", self.width(), self.depth())
    }
}
