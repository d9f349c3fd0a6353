//! Finds the rim of the floors in a tile: the cells that lack a neighbor.

use super::compact_heightfield::Cell;

/// An agent with a radius of this many cells or more covers a cell and its four neighbors, wherever it can move.
pub(super) const MIN_RADIUS_FOR_THIN_FLOORS: usize = 2;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Inner,
    /// On the rim, and connected to an inner cell.
    Rim,
    /// On the rim, and not yet known to be connected to an inner cell.
    Thin,
}

/// The cells that lack a neighbor, in order.
#[inline(never)]
pub(super) fn find(cells: &[Cell]) -> Vec<u32> {
    let mut rim = Vec::with_capacity(2048);
    for (cell, index) in cells.iter().zip(0..) {
        if cell.missing_links() != 0 {
            rim.push(index);
        }
    }
    rim
}

/// Takes out the cells of the floors that are all rim, such as the top of a railing or the inside of a hollow wall.
/// Erosion would leave nothing of them, so their walls and ledges need not be measured.
#[inline(never)]
pub(super) fn take_thin_floors(rim: &mut Vec<u32>, cells: &[Cell]) -> Vec<u32> {
    // One more entry stands in for a missing neighbor.
    let mut kinds = vec![Kind::Inner; cells.len() + 1];
    kinds[cells.len()] = Kind::Thin;
    for &cell in rim.iter() {
        kinds[cell as usize] = Kind::Thin;
    }
    let is_connected = |cell: u32, kinds: &[Kind]| {
        let links = cells[cell as usize].links;
        links.into_iter().fold(false, |any, link| any | (kinds[cells.len().min(link as usize)] != Kind::Thin))
    };
    // One pass in order settles nearly all the cells that are connected.
    let mut thin = Vec::with_capacity(rim.len());
    for &cell in rim.iter() {
        if is_connected(cell, &kinds) {
            kinds[cell as usize] = Kind::Rim;
        } else {
            thin.push(cell);
        }
    }
    let mut pending: Vec<u32> = thin.iter().copied().filter(|&cell| is_connected(cell, &kinds)).collect();
    while let Some(cell) = pending.pop() {
        if (cell as usize) < cells.len() && kinds[cell as usize] == Kind::Thin {
            kinds[cell as usize] = Kind::Rim;
            pending.extend(cells[cell as usize].links);
        }
    }
    thin.retain(|&cell| kinds[cell as usize] == Kind::Thin);
    rim.retain(|&cell| kinds[cell as usize] == Kind::Rim);
    thin
}
