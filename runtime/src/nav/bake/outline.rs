//! The fourth stage: the edge of a layer, and of each hole in it, cell by cell.

use glam::IVec2;

use super::floors::{Floors, SIDES, WEST};
use super::layers::Layer;
use super::spans::NONE;

/// A corner of an outline, and the straight stretch that leads from it to the next.
#[derive(Clone, Copy, Debug)]
pub(super) struct Turn {
    /// Tile-local, in cells.
    pub at: IVec2,
    /// The floor goes on beyond the stretch, in another layer or tile. Otherwise it is a wall.
    pub seam: bool,
}

/// A closed loop with the floor on its left in (x, z).
pub(super) type Outline = Vec<Turn>;

/// Where the stretch along each of a cell's sides begins.
const SIDE_STARTS: [IVec2; 4] = [IVec2::X, IVec2::ONE, IVec2::Y, IVec2::ZERO];

pub(super) fn trace(layer: &Layer, floors: &Floors) -> Vec<Outline> {
    let holds = |at: IVec2| layer.cells[layer.index(at)] != NONE;
    let mut west_side_done = vec![false; layer.cells.len()];
    let mut outlines = Vec::new();
    for &start in &layer.run_starts {
        if west_side_done[layer.index(start)] || holds(start + SIDES[WEST]) {
            continue;
        }
        let mut outline = Outline::new();
        let (mut at, mut side, mut last_side) = (start, WEST, None);
        loop {
            west_side_done[layer.index(at)] |= side == WEST;
            let seam = floors.is_walkable(floors.cells[layer.cells[layer.index(at)] as usize].links[side]);
            if last_side.replace((side, seam)) != Some((side, seam)) {
                outline.push(Turn { at: layer.origin + at + SIDE_STARTS[side], seam });
            }
            // Turning left first keeps cells that touch only at a corner apart.
            let ahead = at + SIDES[(side + 1) % 4];
            (at, side) = if !holds(ahead) {
                (at, (side + 1) % 4)
            } else if holds(ahead + SIDES[side]) {
                (ahead + SIDES[side], (side + 3) % 4)
            } else {
                (ahead, side)
            };
            if (at, side) == (start, WEST) {
                break;
            }
        }
        if last_side == Some((WEST, outline[0].seam)) {
            outline.remove(0);
        }
        outlines.push(outline);
    }
    outlines
}
