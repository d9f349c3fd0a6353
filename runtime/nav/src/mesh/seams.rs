//! Finds where the polygons of two tiles, or of two layers of one tile, meet.

use glam::{DVec2, I64Vec2, IVec2};

use super::faces::Faces;
use super::{BakeInfo, BakeMethod, Grid, Side, Tile, TilePosition, TileSide};

/// Positions on seams are whole numbers of this fraction of a cell. It is much finer than a baked corner needs, because
/// an obstacle can cut a seam anywhere.
const STEPS_PER_CELL: i64 = 1 << 20;

/// Two tiles can round the end of a seam differently. A part that is left over for that reason is shorter than this.
const SHORTEST_LEFTOVER: i64 = STEPS_PER_CELL / 8;

/// A polygon's side that lies on a seam, or a part of such a side. Its numbers are steps from the world's origin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Seam {
    /// The axis that the side runs along.
    axis: u8,
    rising: bool,
    /// The coordinate on the other axis.
    across: i64,
    from: i64,
    to: i64,
    floor: u32,
    /// The corner at which the side starts.
    pub corner: u32,
}

/// The seams of one tile.
#[derive(Clone, Copy)]
pub(super) struct SeamSide<'a> {
    pub tile: &'a Tile,
    pub seams: &'a [Seam],
}

/// The interval that two seams share, from the view of one of them.
#[derive(Clone, Copy)]
pub(crate) struct Overlap {
    pub corner: u32,
    /// Increases along the side.
    pub order: i64,
    /// In the order in which the side runs.
    pub ends: [DVec2; 2],
}

impl Grid {
    fn seam_step(self) -> f64 {
        f64::from(self.cell_size) / STEPS_PER_CELL as f64
    }

    fn to_steps(self, at: DVec2) -> I64Vec2 {
        (at / self.seam_step()).round().as_i64vec2()
    }

    /// The nearest point at which a seam can be split.
    pub(super) fn snap_to_seam(self, at: DVec2) -> DVec2 {
        self.to_steps(at).as_dvec2() * self.seam_step()
    }
}

impl Seam {
    /// The side of the tile that the seam is on, unless it is between two layers.
    pub fn border_of(&self, tile: TilePosition, grid: Grid) -> Option<TileSide> {
        let size = i64::from(grid.tile_size) * STEPS_PER_CELL;
        let (first, [low, high]) = match self.axis {
            0 => (tile.z, [TileSide::LowZ, TileSide::HighZ]),
            _ => (tile.x, [TileSide::LowX, TileSide::HighX]),
        };
        match self.across - i64::from(first) * size {
            0 => Some(low),
            offset if offset == size => Some(high),
            _ => None,
        }
    }

    pub fn is_same_line_as(&self, other: &Self) -> bool {
        let line = |seam: &Self| (seam.axis, seam.rising, seam.across, seam.from, seam.to, seam.floor);
        line(self) == line(other)
    }

    fn point(&self, across: i64, along: i64) -> I64Vec2 {
        if self.axis == 0 { I64Vec2::new(along, across) } else { I64Vec2::new(across, along) }
    }

    /// The height of the cell beside a point of the seam, in cell heights.
    fn height_inside(&self, tile: &Tile, grid: Grid, along: i64) -> i32 {
        let floor_is_before_line = self.rising == (self.axis == 1);
        let point = self.point(self.across - i64::from(floor_is_before_line), along);
        let cell: IVec2 = point.div_euclid(I64Vec2::splat(STEPS_PER_CELL)).as_ivec2();
        tile.floors[self.floor as usize].at_cell(cell - tile.at * grid.tile_size)
    }

    fn overlap(&self, from: i64, to: i64, grid: Grid) -> Overlap {
        let ends = if self.rising { [from, to] } else { [to, from] };
        Overlap {
            corner: self.corner,
            order: if self.rising { from } else { -from },
            ends: ends.map(|along| self.point(self.across, along).as_dvec2() * grid.seam_step()),
        }
    }
}

/// Every side that is on a seam.
pub(super) fn list(faces: &Faces, grid: Grid) -> Vec<Seam> {
    let mut seams = Vec::new();
    for polygon in &faces.polygons {
        for corner in polygon.corners.clone().filter(|&corner| faces.corners[corner as usize].side == Side::Seam) {
            let [a, b] = [corner, polygon.next(corner)].map(|corner| grid.to_steps(faces.corners[corner as usize].at));
            let axis = usize::from(a.x == b.x);
            seams.push(Seam {
                axis: axis as u8,
                rising: a[axis] < b[axis],
                across: a[1 - axis],
                from: a[axis].min(b[axis]),
                to: a[axis].max(b[axis]),
                floor: polygon.floor,
                corner,
            });
        }
    }
    seams
}

/// The seams on a tile's border.
#[derive(Clone, Debug, Default)]
pub(crate) struct Border {
    /// Sorted by side.
    seams: Box<[Seam]>,
    ends: [u32; 4],
}

impl Border {
    pub fn of(faces: &Faces, tile: TilePosition, grid: Grid) -> Self {
        let mut seams = list(faces, grid);
        seams.sort_by_key(|seam| (seam.border_of(tile, grid), seam.from));
        let end_of = |side| seams.partition_point(|seam| seam.border_of(tile, grid) <= Some(side)) as u32;
        Self { ends: TileSide::ALL.map(end_of), seams: seams.into() }
    }

    pub fn on(&self, side: TileSide) -> &[Seam] {
        let start = (side as usize).checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.seams[start as usize..self.ends[side as usize] as usize]
    }
}

/// The overlaps on one side of a tile, each from the tile's view and from its neighbor's. Both tiles get them in the
/// same order.
pub(super) fn across_border(own: SeamSide, neighbor: SeamSide, side: TileSide, info: &BakeInfo) -> Vec<[Overlap; 2]> {
    if side >= TileSide::HighX {
        return overlaps(&[own, neighbor], info);
    }
    let mut found = overlaps(&[neighbor, own], info);
    for pair in &mut found {
        pair.reverse();
    }
    found
}

/// A seam, with the index of its tile.
#[derive(Clone, Copy)]
struct Candidate {
    seam: Seam,
    owner: usize,
}

/// Matches the seams of one tile with each other, or those of two tiles. Returns both views of each overlap, in the
/// order of the tiles.
pub(super) fn overlaps(tiles: &[SeamSide], info: &BakeInfo) -> Vec<[Overlap; 2]> {
    let of_tile = |owner: usize| tiles[owner].seams.iter().map(move |&seam| Candidate { seam, owner });
    let mut matcher = Matcher { tiles, grid: info.grid, found: Vec::new() };
    let leftovers = matcher.run((0..tiles.len()).flat_map(of_tile).collect(), info.grid.step);
    // A very steep stair can rise by a whole story at a seam. So it is matched last, when the stories are taken.
    if info.method == BakeMethod::Exact && leftovers.len() > 1 {
        matcher.run(leftovers, info.steepest_rise());
    }
    matcher.found
}

struct Matcher<'a> {
    tiles: &'a [SeamSide<'a>],
    grid: Grid,
    found: Vec<[Overlap; 2]>,
}

impl Matcher<'_> {
    /// Matches the seams that are within `max_rise` cell heights. Returns the parts that are still unmatched.
    fn run(&mut self, mut all: Vec<Candidate>, max_rise: i32) -> Vec<Candidate> {
        // The corner is left out, so that the order does not change when a tile is carved far from its border.
        all.sort_by_key(|Candidate { seam, owner }| (seam.axis, seam.across, seam.from, *owner, seam.floor));
        let mut leftovers = Vec::new();
        let mut add_leftover = |candidate: &Candidate, from: i64, to: i64| {
            if to - from >= SHORTEST_LEFTOVER {
                leftovers.push(Candidate { seam: Seam { from, to, ..candidate.seam }, ..*candidate });
            }
        };
        let mut joined_up_to: Vec<i64> = all.iter().map(|candidate| candidate.seam.from).collect();
        // The earlier seams that reach the start of the present one.
        let mut open: Vec<usize> = Vec::new();
        for (later, b) in all.iter().enumerate() {
            let from = b.seam.from;
            open.retain(|&earlier| {
                let a = &all[earlier].seam;
                a.axis == b.seam.axis && a.across == b.seam.across && a.to > from
            });
            for &earlier in open.iter().rev() {
                let a = &all[earlier];
                let is_free = joined_up_to[earlier].max(joined_up_to[later]) <= from;
                let are_in_two_tiles_if_needed = self.tiles.len() == 1 || a.owner != b.owner;
                if a.seam.rising == b.seam.rising || !is_free || !are_in_two_tiles_if_needed {
                    continue;
                }
                let height = |it: &Candidate| it.seam.height_inside(self.tiles[it.owner].tile, self.grid, from);
                if (height(a) - height(b)).abs() > max_rise {
                    continue;
                }
                let to = a.seam.to.min(b.seam.to);
                for index in [earlier, later] {
                    add_leftover(&all[index], joined_up_to[index], from);
                    joined_up_to[index] = to;
                }
                let pair = if a.owner <= b.owner { [a, b] } else { [b, a] };
                self.found.push(pair.map(|it| it.seam.overlap(from, to, self.grid)));
            }
            open.push(later);
        }
        for (candidate, joined) in all.iter().zip(joined_up_to) {
            add_leftover(candidate, joined, candidate.seam.to);
        }
        leftovers
    }
}
