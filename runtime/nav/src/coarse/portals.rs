//! The ways between the cells of a view. Those across a tile's border are found by where the seams overlap.

use glam::{DVec2, Vec3};

use super::shape::{Beyond, CellCorner, Shape};
use super::view::{CellId, View};
use super::work;
use crate::mesh::{TileSide, flat};

/// Two seams that share fewer meters than this only touch.
const SHORTEST_PORTAL: f32 = 1e-3;

/// A way from one cell into another.
#[derive(Clone, Copy)]
pub(super) struct Portal {
    pub to: CellId,
    /// The right and the left end, for someone who goes through it.
    pub ends: [DVec2; 2],
}

impl View<'_> {
    /// Lists the ways out of a cell, whatever the filter says.
    pub fn portals(&mut self, cell: CellId, portals: &mut Vec<Portal>) {
        portals.clear();
        for index in self.shape(cell).cells[cell.index as usize].corners.clone() {
            self.read.work += work::SIDE;
            let shape = self.shape(cell);
            let corner = shape.corners[index as usize];
            match corner.beyond {
                Beyond::Wall => {}
                Beyond::Corner(twin) => {
                    let to = CellId { index: shape.corners[twin as usize].cell, ..cell };
                    portals.push(Portal { to, ends: shape.ends(&corner).map(flat) });
                }
                Beyond::Seam(side) => {
                    let neighbor = self.neighbor(cell.tile, side);
                    self.read.work += self.shape_of_tile(neighbor).corners.len() as u64 / work::CORNERS_SCANNED;
                    self.cross_seam(cell.tile, &corner, side, neighbor, portals);
                }
            }
        }
    }

    #[inline]
    fn cross_seam(&self, tile: u32, corner: &CellCorner, side: TileSide, neighbor: u32, portals: &mut Vec<Portal>) {
        let [own, other] = [tile, neighbor].map(|tile| self.shape_of_tile(tile));
        let axis = axis_along(side);
        let ends = own.ends(corner);
        for candidate in other.corners.iter().filter(|it| it.beyond == Beyond::Seam(side.opposite())) {
            let other_ends = other.ends(candidate);
            let low = other_ends[0][axis].min(other_ends[1][axis]);
            let high = other_ends[0][axis].max(other_ends[1][axis]);
            let shared = ends.map(|mut end| {
                end[axis] = end[axis].max(low).min(high);
                end
            });
            if (shared[0][axis] - shared[1][axis]).abs() < SHORTEST_PORTAL {
                continue;
            }
            // Among stories, two seams belong together if each is the nearest to the other.
            let middle = shared[0][axis].midpoint(shared[1][axis]);
            let is_nearest = |shape: &Shape, seam: &CellCorner, to: [Vec3; 2]| {
                let gap =
                    |it: &CellCorner| (height_on(shape.ends(it), axis, middle) - height_on(to, axis, middle)).abs();
                let covers = |it: &CellCorner| (it.at[axis] < middle) != (shape.ends(it)[1][axis] < middle);
                !shape.corners.iter().any(|it| it.beyond == seam.beyond && covers(it) && gap(it) < gap(seam))
            };
            let has_stories = own.has_stories || other.has_stories;
            if !has_stories || (is_nearest(other, candidate, ends) && is_nearest(own, corner, other_ends)) {
                portals.push(Portal { to: CellId { tile: neighbor, index: candidate.cell }, ends: shared.map(flat) });
            }
        }
    }
}

/// The index of the coordinate that changes along a side of a tile.
fn axis_along(side: TileSide) -> usize {
    match side {
        TileSide::LowX | TileSide::HighX => 2,
        TileSide::LowZ | TileSide::HighZ => 0,
    }
}

fn height_on([from, to]: [Vec3; 2], axis: usize, along: f32) -> f32 {
    from.y + (to.y - from.y) * (along - from[axis]) / (to[axis] - from[axis])
}
