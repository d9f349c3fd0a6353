//! The second stage: the tops of spans that an agent fits on, joined to their neighbours and shrunk by its radius.

use glam::{DVec2, IVec2};
use prowl_base::math::{ground, sides_of};

use super::settings::Rules;
use super::source::Patch;
use super::spans::{NONE, Spans, WalkableSurface};
use super::voxels::floor;
use crate::mesh::Area;

/// The four ways out of a cell, counter-clockwise in (x, z).
pub(super) const SIDES: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
pub(super) const EAST: usize = 0;
pub(super) const SOUTH: usize = 1;
pub(super) const WEST: usize = 2;
pub(super) const NORTH: usize = 3;

/// Distances count a straight step as 5 and a diagonal one as 7, which is within 1% of √2.
const STRAIGHT: u16 = 5;
const DIAGONAL: u16 = 7;

/// A place to stand.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub height: i32,
    ceiling: i32,
    /// The cell that can be stepped to on each of [`SIDES`].
    pub links: [u32; 4],
    pub area: Area,
}

/// The cells of a padded tile, column after column.
#[derive(Default)]
pub(super) struct Floors {
    pub cells: Vec<Cell>,
    /// Where each column's cells start, and one more for the end.
    starts: Vec<u32>,
    /// How far each cell is from one that cannot be stood on, up to `enough`.
    clearance: Vec<u16>,
    enough: u16,
    /// Cells whose neighbours are still to be measured, by clearance.
    fronts: Vec<Vec<u32>>,
}

impl Floors {
    pub fn rebuild(&mut self, spans: &Spans, origin: IVec2, rules: &Rules) {
        self.collect(spans, origin, rules);
        self.find_edges(spans, rules);
        self.erode();
    }

    /// The cells of one column.
    #[inline]
    pub fn column(&self, column: usize) -> std::ops::Range<usize> {
        self.starts[column] as usize..self.starts[column + 1] as usize
    }

    /// Whether `cell` is a cell, and far enough from every edge.
    #[inline]
    pub fn is_walkable(&self, cell: u32) -> bool {
        self.clearance.get(cell as usize).is_some_and(|&clearance| clearance >= self.enough)
    }

    fn collect(&mut self, spans: &Spans, origin: IVec2, rules: &Rules) {
        let width = rules.width();
        let in_bounds = |axis: usize, value: i32| (rules.min[axis]..=rules.max[axis]).contains(&value);
        self.cells.clear();
        self.starts.clear();
        self.starts.push(0);
        for z in 0..width {
            for x in 0..width {
                let column = z * width + x;
                if in_bounds(0, origin.x + x as i32) && in_bounds(2, origin.y + z as i32) {
                    // A kerb or a low pipe counts as floor if real floor lies within a step below it.
                    let mut floor = WalkableSurface::NONE;
                    for (span, ceiling) in spans.column(column) {
                        floor = floor.max(span.floor);
                        let fits = span.top - floor.height() <= rules.grid.step && ceiling - span.top >= rules.height;
                        if fits && in_bounds(1, span.top) {
                            let west = (x > 0).then(|| column - 1);
                            let cell = Cell { height: span.top, ceiling, links: [NONE; 4], area: floor.area() };
                            self.add(cell, west, column.checked_sub(width), rules);
                        }
                    }
                }
                self.starts.push(self.cells.len() as u32);
            }
        }
    }

    #[inline]
    fn add(&mut self, mut cell: Cell, west: Option<usize>, north: Option<usize>, rules: &Rules) {
        let (index, Cell { height, ceiling, .. }) = (self.cells.len() as u32, cell);
        for (column, side, back) in [(west, WEST, EAST), (north, NORTH, SOUTH)] {
            for other in column.map_or(0..0, |column| self.column(column)) {
                let neighbour = &mut self.cells[other];
                if (neighbour.height - height).abs() <= rules.grid.step
                    && neighbour.ceiling.min(ceiling) - neighbour.height.max(height) >= rules.height
                {
                    (cell.links[side], neighbour.links[back]) = (other as u32, index);
                    break;
                }
            }
        }
        self.cells.push(cell);
    }

    /// Gives a volume's area to the cells whose middles are in it.
    pub fn paint(&mut self, patch: &Patch, origin: IVec2, rules: &Rules) {
        let (size, last) = (f64::from(rules.grid.cell_size), rules.width() as i32 - 1);
        let [from, to] = [patch.bounds.min, patch.bounds.max].map(|corner| {
            let cells = ground(corner).as_dvec2() / size - origin.as_dvec2();
            IVec2::from(cells.to_array().map(|cell| floor(cell.clamp(0.0, last.into()))))
        });
        let holds = |point: DVec2| sides_of(&patch.footprint).all(|(&a, &b)| (b - a).perp_dot(point - a) >= 0.0);
        let heights = patch.bounds.min.y..=patch.bounds.max.y + rules.grid.cell_height;
        for at in (from.y..=to.y).flat_map(|z| (from.x..=to.x).map(move |x| IVec2::new(x, z))) {
            if holds(((origin + at).as_dvec2() + 0.5) * size) {
                let column = self.column(at.y as usize * rules.width() + at.x as usize);
                let inside = self.cells[column]
                    .iter_mut()
                    .filter(|cell| heights.contains(&(cell.height as f32 * rules.grid.cell_height)));
                inside.for_each(|cell| cell.area = patch.area);
            }
        }
    }

    /// Seeds the clearances: none on a ledge or on rubble, one step beside a wall.
    fn find_edges(&mut self, spans: &Spans, rules: &Rules) {
        let width = rules.width();
        self.enough = STRAIGHT * (rules.radius as u16 + 1);
        self.clearance.clear();
        self.clearance.resize(self.cells.len(), self.enough);
        self.fronts.resize_with(self.enough.into(), Vec::new);

        // The outermost cells are skipped: they are too far out to affect the tile.
        for column in (1..width - 1).flat_map(|z| z * width + 1..(z + 1) * width - 1) {
            for index in self.column(column) {
                let cell = &self.cells[index];
                let (mut low, mut high, mut clearance) = (cell.height, cell.height, self.enough);
                for (link, beside) in
                    cell.links.into_iter().zip([column + 1, column + width, column - 1, column - width])
                {
                    match self.cells.get(link as usize) {
                        Some(neighbour) => (low, high) = (low.min(neighbour.height), high.max(neighbour.height)),
                        // Voxels overhang a ledge by up to a cell, so its last cell may be mostly air.
                        None if is_drop(cell, spans, beside, rules) => clearance = 0,
                        None => clearance = clearance.min(STRAIGHT),
                    }
                }
                if high - low > rules.max_spread {
                    clearance = 0;
                }
                self.lower(index as u32, clearance);
            }
        }
    }

    #[inline]
    fn lower(&mut self, cell: u32, clearance: u16) {
        if let Some(known) = self.clearance.get_mut(cell as usize).filter(|known| clearance < **known) {
            *known = clearance;
            self.fronts[usize::from(clearance)].push(cell);
        }
    }

    /// Spreads clearances inward from the edges, so that open floor costs nothing.
    fn erode(&mut self) {
        for clearance in 0..self.enough {
            let mut front = std::mem::take(&mut self.fronts[usize::from(clearance)]);
            for index in front.drain(..) {
                if self.clearance[index as usize] != clearance || clearance + STRAIGHT >= self.enough {
                    continue;
                }
                for (side, link) in self.cells[index as usize].links.into_iter().enumerate() {
                    let Some(&Cell { links, .. }) = self.cells.get(link as usize) else { continue };
                    self.lower(link, clearance + STRAIGHT);
                    self.lower(links[(side + 1) % 4], clearance + DIAGONAL);
                }
            }
            self.fronts[usize::from(clearance)] = front;
        }
    }
}

/// Whether an agent could walk off `cell` into `column` and fall more than a step.
fn is_drop(cell: &Cell, spans: &Spans, column: usize, rules: &Rules) -> bool {
    let mut beside = spans.column(column).peekable();
    let underneath = (i32::MIN, beside.peek().map_or(i32::MAX / 2, |(span, _)| span.bottom));
    let mut gaps = std::iter::once(underneath).chain(beside.map(|(span, ceiling)| (span.top, ceiling)));
    gaps.any(|(floor, ceiling)| {
        floor < cell.height - rules.grid.step && ceiling.min(cell.ceiling) - cell.height >= rules.height
    })
}
