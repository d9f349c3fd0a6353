//! The fourth stage: traces the outline of each area of a layer, and of each hole in it, cell by cell. Recast calls
//! these outlines contours.

use glam::IVec2;

use super::compact_heightfield::{CompactHeightfield, SIDES, WEST};
use super::layers::Layer;
use crate::mesh::Area;

/// What is on the other side of an outline's edge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum EdgeKind {
    Wall,
    /// The floor continues in another layer or tile.
    Seam,
    /// The same layer continues with another area type, whose outline has the same edge in the opposite direction.
    Border(Area),
}

/// A corner of an outline, and the straight edge from it to the next corner.
#[derive(Clone, Copy, Debug)]
pub(super) struct OutlineVertex {
    /// Tile-local, in cells.
    pub at: IVec2,
    pub edge_kind: EdgeKind,
    /// Three or more outline edges meet here, and at least one is a border between areas.
    pub is_junction: bool,
}

/// A closed loop with the floor on its left in (x, z).
pub(super) struct Outline {
    pub area: Area,
    pub vertices: Vec<OutlineVertex>,
}

/// The corner at which the edge along each side of a cell begins.
const SIDE_STARTS: [IVec2; 4] = [IVec2::X, IVec2::ONE, IVec2::Y, IVec2::ZERO];

/// Returns the layer's outlines, sorted by area type.
pub(super) fn trace(layer: &Layer, heightfield: &CompactHeightfield) -> Vec<Outline> {
    let mut tracer = Tracer { layer, heightfield, west_side_done: vec![false; layer.cells.len()] };
    let mut outlines = Vec::new();
    for &run_start in &layer.run_starts {
        // An outline can pass through the middle of a run only where the area type changes.
        let reach = if layer.areas.len() == 1 { 1 } else { layer.size.x };
        for start in (0..reach).map(|step| run_start + IVec2::X * step) {
            let Some(area) = tracer.area_at(start) else { break };
            if !tracer.west_side_done[layer.index(start)] && tracer.area_at(start + SIDES[WEST]) != Some(area) {
                outlines.push(tracer.trace_outline(start, area));
            }
        }
    }
    outlines.sort_by_key(|outline| outline.area);
    outlines
}

struct Tracer<'a> {
    layer: &'a Layer,
    heightfield: &'a CompactHeightfield,
    west_side_done: Vec<bool>,
}

impl Tracer<'_> {
    #[inline]
    fn area_at(&self, at: IVec2) -> Option<Area> {
        self.heightfield.cells.get(self.layer.cells[self.layer.index(at)] as usize).map(|cell| cell.area)
    }

    fn edge_kind(&self, at: IVec2, side: usize) -> EdgeKind {
        let link = self.heightfield.cells[self.layer.cells[self.layer.index(at)] as usize].links[side];
        let outside = if self.heightfield.is_walkable(link) { EdgeKind::Seam } else { EdgeKind::Wall };
        self.area_at(at + SIDES[side]).map_or(outside, EdgeKind::Border)
    }

    fn is_junction(&self, corner: IVec2) -> bool {
        let around = SIDE_STARTS.map(|offset| self.area_at(corner - offset));
        let changes = (0..4).map(|index| (around[index], around[(index + 1) % 4])).filter(|(a, b)| a != b);
        changes.clone().count() > 2 && changes.into_iter().any(|(a, b)| a.is_some() && b.is_some())
    }

    fn trace_outline(&mut self, start: IVec2, area: Area) -> Outline {
        let mut vertices = Vec::new();
        let mut at = start;
        let mut side = WEST;
        let mut last_edge = None;
        loop {
            self.west_side_done[self.layer.index(at)] |= side == WEST;
            let edge_kind = self.edge_kind(at, side);
            if last_edge.replace((side, edge_kind)) != Some((side, edge_kind)) {
                let corner = at + SIDE_STARTS[side];
                let is_junction = self.layer.areas.len() > 1 && self.is_junction(corner);
                vertices.push(OutlineVertex { at: self.layer.origin + corner, edge_kind, is_junction });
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
        if last_edge == Some((WEST, vertices[0].edge_kind)) {
            vertices.remove(0);
        }
        Outline { area, vertices }
    }
}
