//! Joins tiles and layers along their seams, adding corners so that no T-junction is left.

use glam::{DVec2, I64Vec2};

use super::layout::{Draft, DraftCorner, DraftPolygon};
use super::tile::{BakeMethod, Side, Tile, TileSet, UNITS_PER_CELL};
use super::{Heights, NONE};

/// A polygon's side that lies on a seam, or a part of such a side.
#[derive(Clone, Copy)]
struct Seam {
    /// The axis that the side runs along, and its coordinate on the other axis, in units from the world's origin.
    line: (usize, i64),
    from: i64,
    to: i64,
    rising: bool,
    tile: usize,
    floor: usize,
    /// An index into the corners of all tiles together.
    corner: usize,
}

/// The interval that two seam sides share, from the view of one of them.
struct Overlap {
    corner: usize,
    /// Increases along that side.
    order: i64,
    /// In the order in which that side runs.
    ends: [I64Vec2; 2],
    /// The same for both sides.
    id: usize,
}

const CELL: i64 = UNITS_PER_CELL as i64;

/// Two tiles can round the end of a seam differently. A part that is left over for that reason is shorter than this.
const SHORTEST_LEFTOVER: i64 = CELL / 8;

/// The position of a tile's corner, in units from the world's origin.
fn position(set: &TileSet, tile: &Tile, corner: usize) -> I64Vec2 {
    (tile.at * set.grid.tile_size).as_i64vec2() * CELL + tile.corners[corner].at.as_i64vec2()
}

pub(super) fn stitch(set: &TileSet) -> Draft {
    let overlaps = find_overlaps(set);
    let mut pending = overlaps.iter().peekable();
    let mut first_halves = vec![NONE; overlaps.len() / 2];
    let mut draft = Draft::default();
    let meters = |at: I64Vec2| -> DVec2 { at.as_dvec2() * (f64::from(set.grid.cell_size) / CELL as f64) };

    let mut corners_before = 0;
    for (tile_index, tile) in set.tiles.iter().enumerate() {
        let mut drafted = vec![NONE; tile.corners.len()];
        for (polygon, ring) in tile.rings() {
            let first = draft.corners.len();
            for index in ring.clone() {
                let at = |index: usize| position(set, tile, index);
                let end = at(if index + 1 == ring.end { ring.start } else { index + 1 });
                let mut reached = at(index);
                drafted[index] = draft.corners.len() as u32;
                while let Some(overlap) = pending.next_if(|overlap| overlap.corner == corners_before + index) {
                    if overlap.ends[0] != reached {
                        draft.corners.push(DraftCorner::at(meters(reached)));
                    }
                    let added = draft.corners.len() as u32;
                    draft.corners.push(DraftCorner::at(meters(overlap.ends[0])));
                    draft.join(added, std::mem::replace(&mut first_halves[overlap.id], added));
                    reached = overlap.ends[1];
                }
                if reached != end {
                    draft.corners.push(DraftCorner::at(meters(reached)));
                }
                if let Side::Inner(twin) = tile.corners[index].side {
                    draft.join(drafted[index], drafted[twin as usize]);
                }
            }
            draft.polygons.push(DraftPolygon {
                corners: first..draft.corners.len(),
                heights: Heights::Floor { tile: tile_index as u32, floor: polygon.floor },
                area: polygon.area,
                generation: (tile.inputs as u32).wrapping_add(ring.start as u32),
            });
        }
        corners_before += tile.corners.len();
    }
    draft
}

fn collect_seams(set: &TileSet) -> Vec<Seam> {
    let mut seams = Vec::new();
    let mut corners_before = 0;
    for (tile_index, tile) in set.tiles.iter().enumerate() {
        let at = |index: usize| position(set, tile, index);
        for (polygon, ring) in tile.rings() {
            for index in ring.clone().filter(|&index| tile.corners[index].side == Side::Seam) {
                let a = at(index);
                let b = at(if index + 1 == ring.end { ring.start } else { index + 1 });
                let axis = usize::from(a.x == b.x);
                seams.push(Seam {
                    line: (axis, a[1 - axis]),
                    from: a[axis].min(b[axis]),
                    to: a[axis].max(b[axis]),
                    rising: a[axis] < b[axis],
                    tile: tile_index,
                    floor: polygon.floor as usize,
                    corner: corners_before + index,
                });
            }
        }
        corners_before += tile.corners.len();
    }
    seams
}

/// Both views of every overlap, sorted by side and then along it.
fn find_overlaps(set: &TileSet) -> Vec<Overlap> {
    let mut overlaps = Vec::new();
    let leftovers = match_seams(set, collect_seams(set), set.grid.step, &mut overlaps);
    // A very steep stair can rise by a whole story at a seam. So it is matched last, when the stories are taken.
    if set.method == BakeMethod::Exact {
        match_seams(set, leftovers, set.steepest_rise(), &mut overlaps);
    }
    overlaps.sort_unstable_by_key(|overlap| (overlap.corner, overlap.order));
    overlaps
}

/// Adds the overlaps of the seams that are within `max_rise` cell heights. Returns the parts that are still unmatched.
fn match_seams(set: &TileSet, mut seams: Vec<Seam>, max_rise: i32, overlaps: &mut Vec<Overlap>) -> Vec<Seam> {
    seams.sort_unstable_by_key(|seam| (seam.line, seam.from, seam.corner));
    let point = |(axis, across): (usize, i64), along: i64| {
        if axis == 0 { I64Vec2::new(along, across) } else { I64Vec2::new(across, along) }
    };
    let height_inside = |seam: &Seam, along: i64| {
        let floor_is_before_line = seam.rising == (seam.line.0 == 1);
        let cell = point((seam.line.0, seam.line.1 - i64::from(floor_is_before_line)), along);
        let cell = cell.div_euclid(I64Vec2::splat(CELL)).as_ivec2();
        let tile = &set.tiles[seam.tile];
        tile.floors[seam.floor].at_cell(cell - tile.at * set.grid.tile_size)
    };

    let mut leftovers = Vec::new();
    let mut add_leftover = |seam: &Seam, from: i64, to: i64| {
        if to - from >= SHORTEST_LEFTOVER {
            leftovers.push(Seam { from, to, ..*seam });
        }
    };
    let mut joined_up_to: Vec<i64> = seams.iter().map(|seam| seam.from).collect();
    for (later, b) in seams.iter().enumerate() {
        let reaches =
            |(_, a): &(usize, &Seam)| a.line == b.line && a.from + i64::from(set.grid.tile_size) * CELL > b.from;
        let mut candidates: Vec<_> = seams[..later].iter().enumerate().rev().take_while(reaches).collect();
        candidates.retain(|(_, a)| a.to > b.from && a.rising != b.rising);
        for (earlier, a) in candidates {
            let from = b.from;
            let to = a.to.min(b.to);
            let is_free = joined_up_to[earlier].max(joined_up_to[later]) <= from;
            if is_free && (height_inside(a, from) - height_inside(b, from)).abs() <= max_rise {
                let id = overlaps.len() / 2;
                for index in [earlier, later] {
                    let seam = &seams[index];
                    add_leftover(seam, joined_up_to[index], from);
                    joined_up_to[index] = to;
                    let ends = if seam.rising { [from, to] } else { [to, from] };
                    let order = if seam.rising { from } else { -from };
                    overlaps.push(Overlap { corner: seam.corner, order, ends: ends.map(|at| point(b.line, at)), id });
                }
            }
        }
    }
    for (seam, joined) in seams.iter().zip(joined_up_to) {
        add_leftover(seam, joined, seam.to);
    }
    leftovers
}
