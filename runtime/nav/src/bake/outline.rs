//! The fourth stage: the edge of each area of a layer, and of each hole in it, cell by cell.

use glam::IVec2;

use super::floors::{Floors, SIDES, WEST};
use super::layers::Layer;
use crate::mesh::Area;

/// What lies across a stretch of an outline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Beyond {
    Wall,
    /// The floor goes on in another layer or tile.
    Seam,
    /// The same layer goes on with another area, whose outline has the same stretch the other way round.
    Border(Area),
}

/// A corner of an outline, and the straight stretch that leads from it to the next.
#[derive(Clone, Copy, Debug)]
pub(super) struct Turn {
    /// Tile-local, in cells.
    pub at: IVec2,
    pub beyond: Beyond,
    /// Three or more stretches of the layer's outlines meet here, and one is a border.
    pub is_junction: bool,
}

/// A closed loop with the floor on its left in (x, z).
pub(super) struct Outline {
    pub area: Area,
    pub turns: Vec<Turn>,
}

/// Where the stretch along each of a cell's sides begins.
const SIDE_STARTS: [IVec2; 4] = [IVec2::X, IVec2::ONE, IVec2::Y, IVec2::ZERO];

/// Sorted by area.
pub(super) fn trace(layer: &Layer, floors: &Floors) -> Vec<Outline> {
    let mut tracer = Tracer { layer, floors, west_side_done: vec![false; layer.cells.len()] };
    let mut outlines = Vec::new();
    for &run_start in &layer.run_starts {
        // Only where the area changes can an outline pass through the middle of a run.
        let reach = if layer.areas.len() == 1 { 1 } else { layer.size.x };
        for start in (0..reach).map(|step| run_start + IVec2::X * step) {
            let Some(area) = tracer.area_at(start) else { break };
            if !tracer.west_side_done[layer.index(start)] && tracer.area_at(start + SIDES[WEST]) != Some(area) {
                outlines.push(tracer.follow(start, area));
            }
        }
    }
    outlines.sort_by_key(|outline| outline.area);
    outlines
}

struct Tracer<'a> {
    layer: &'a Layer,
    floors: &'a Floors,
    west_side_done: Vec<bool>,
}

impl Tracer<'_> {
    #[inline]
    fn area_at(&self, at: IVec2) -> Option<Area> {
        self.floors.cells.get(self.layer.cells[self.layer.index(at)] as usize).map(|cell| cell.area)
    }

    fn beyond(&self, at: IVec2, side: usize) -> Beyond {
        let link = self.floors.cells[self.layer.cells[self.layer.index(at)] as usize].links[side];
        let outside = if self.floors.is_walkable(link) { Beyond::Seam } else { Beyond::Wall };
        self.area_at(at + SIDES[side]).map_or(outside, Beyond::Border)
    }

    fn is_junction(&self, corner: IVec2) -> bool {
        let around = SIDE_STARTS.map(|offset| self.area_at(corner - offset));
        let changes = (0..4).map(|index| (around[index], around[(index + 1) % 4])).filter(|(a, b)| a != b);
        changes.clone().count() > 2 && changes.into_iter().any(|(a, b)| a.is_some() && b.is_some())
    }

    fn follow(&mut self, start: IVec2, area: Area) -> Outline {
        let mut turns = Vec::new();
        let (mut at, mut side, mut last_stretch) = (start, WEST, None);
        loop {
            self.west_side_done[self.layer.index(at)] |= side == WEST;
            let beyond = self.beyond(at, side);
            if last_stretch.replace((side, beyond)) != Some((side, beyond)) {
                let corner = at + SIDE_STARTS[side];
                let is_junction = self.layer.areas.len() > 1 && self.is_junction(corner);
                turns.push(Turn { at: self.layer.origin + corner, beyond, is_junction });
            }
            // Turning left first keeps cells that touch only at a corner apart.
            let ahead = at + SIDES[(side + 1) % 4];
            (at, side) = if self.area_at(ahead) != Some(area) {
                (at, (side + 1) % 4)
            } else if self.area_at(ahead + SIDES[side]) == Some(area) {
                (ahead + SIDES[side], (side + 3) % 4)
            } else {
                (ahead, side)
            };
            if (at, side) == (start, WEST) {
                break;
            }
        }
        if last_stretch == Some((WEST, turns[0].beyond)) {
            turns.remove(0);
        }
        Outline { area, turns }
    }
}
