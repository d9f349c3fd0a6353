//! The sixth stage: traces the outline of each area of a layer, and of each hole in it, cell by cell. Recast calls
//! these outlines contours.
//!
//! A wall crosses a cell from the end of one opening to the start of the next.

use glam::{DVec2, IVec2};
use prowl_base::math::sides_of;

use super::compact_heightfield::{SIDE_STARTS, SIDES};
use super::erosion::ErodedTile;
use super::layers::Layer;
use super::openings::Openings;
use super::segment::{Segment, line_crossing};
use crate::mesh::{Area, NONE, UNITS_PER_CELL};

/// A wall gets a vertex inside a cell if it would otherwise miss the agent's radius by this many meters.
const MAX_ERROR_IN_CELL: f64 = 0.005;

/// How many times a wall inside a cell can be split.
const MAX_BEND_DEPTH: u32 = 3;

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
    /// Tile-local, in [`UNITS_PER_CELL`].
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

impl OutlineVertex {
    /// Whether the vertex is on a side of a cell, and not inside it.
    pub fn is_on_a_side(&self) -> bool {
        self.at.x % UNITS_PER_CELL == 0 || self.at.y % UNITS_PER_CELL == 0
    }
}

impl Outline {
    pub fn has_area(&self) -> bool {
        sides_of(&self.vertices).map(|(a, b)| a.at.as_i64vec2().perp_dot(b.at.as_i64vec2())).sum::<i64>() != 0
    }
}

/// Returns the layer's outlines, sorted by area type.
pub(super) fn trace(layer: &Layer, tile: &ErodedTile) -> Vec<Outline> {
    let mut tracer = Tracer { layer, tile, sides_done: vec![0; layer.cells.len()] };
    let mut outlines = Vec::new();
    let has_borders = layer.areas.len() > 1;
    for &(run_start, length) in &layer.runs {
        let cells = &layer.cells[layer.index(run_start)..][..length as usize];
        // Every outline passes a cell that starts a run, is eroded, or is at a border between areas.
        let may_be_passed = |&cell: &u32| has_borders || tile.erosion.openings[cell as usize] != Openings::WHOLE;
        let next = |&step: &usize| Some(step + 1 + cells[step + 1..].iter().position(may_be_passed)?);
        for step in std::iter::successors(Some(0), next) {
            let at = run_start + IVec2::X * step as i32;
            let open = tile.heightfield.cells[cells[step] as usize].missing_links() as u8 ^ 0b1111;
            let mut sides = open & !tracer.sides_done[layer.index(at)];
            while sides != 0 {
                let side = sides.trailing_zeros() as usize % 4;
                sides &= sides - 1;
                if tracer.starts_new_outline(at, side) {
                    outlines.push(tracer.trace_outline(at, side));
                }
            }
        }
    }
    outlines.retain(Outline::has_area);
    outlines.sort_by_key(|outline| outline.area);
    outlines
}

struct Tracer<'a> {
    layer: &'a Layer,
    tile: &'a ErodedTile<'a>,
    /// For each cell, a bit for each opening whose end an outline has passed.
    sides_done: Vec<u8>,
}

impl Tracer<'_> {
    #[inline]
    fn cell(&self, at: IVec2) -> u32 {
        self.layer.cells[self.layer.index(at)]
    }

    #[inline]
    fn links(&self, at: IVec2) -> [u32; 4] {
        self.tile.heightfield.cells[self.cell(at) as usize].links
    }

    #[inline]
    fn area_at(&self, at: IVec2) -> Option<Area> {
        if self.cell(at) == NONE { None } else { Some(self.tile.heightfield.area(self.cell(at))) }
    }

    /// What lies beyond an opening, or `None` if the same area of the layer does.
    #[inline]
    fn edge_kind(&self, at: IVec2, side: usize) -> Option<EdgeKind> {
        let beside = at + SIDES[side];
        if self.cell(beside) != self.links(at)[side] {
            Some(EdgeKind::Seam)
        } else if self.layer.areas.len() > 1 && self.area_at(beside) != self.area_at(at) {
            self.area_at(beside).map(EdgeKind::Border)
        } else {
            None
        }
    }

    /// The next open side of a cell, and the line from the end of the opening on `side` to the start of that one.
    #[inline(always)]
    fn wall_after(&self, at: IVec2, side: usize) -> (usize, [IVec2; 2]) {
        let cell = self.cell(at) as usize;
        let open = self.tile.heightfield.cells[cell].missing_links() ^ 0b1111;
        let next = (side + 1 + ((open | open << 4 | 1 << (side + 4)) >> (side + 1)).trailing_zeros() as usize) % 4;
        let openings = self.tile.erosion.openings[cell];
        (next, [openings.end(side), openings.start(next)])
    }

    #[inline]
    fn starts_new_outline(&self, at: IVec2, side: usize) -> bool {
        if self.sides_done[self.layer.index(at)] >> side & 1 == 1 {
            return false;
        }
        let (_, [from, to]) = self.wall_after(at, side);
        from != to || self.edge_kind(at, side).is_some()
    }

    /// Whether a border between areas meets another one at this point, or a wall that touches it from one side.
    fn is_junction(&self, at: IVec2) -> bool {
        if at % UNITS_PER_CELL != IVec2::ZERO {
            return false;
        }
        let around = SIDE_STARTS.map(|offset| at / UNITS_PER_CELL - self.layer.origin - offset);
        let areas = around.map(|cell| self.area_at(cell));
        let has_wall = |index: usize| {
            let sides = [index, (index + 3) % 4];
            areas[index].is_none() || sides.into_iter().any(|side| self.links(around[index])[side] == NONE)
        };
        (0..4).filter(|&index| areas[index] != areas[(index + 1) % 4]).count() > 2 || (0..4).any(has_wall)
    }

    fn trace_outline(&mut self, start: IVec2, start_side: usize) -> Outline {
        let mut vertices: Vec<OutlineVertex> = Vec::with_capacity(64);
        let mut at = start;
        let mut side = start_side;
        let mut last_edge = None;
        loop {
            self.sides_done[self.layer.index(at)] |= 1 << side;
            let corner = (self.layer.origin + at) * UNITS_PER_CELL;
            let vertex = |point, edge_kind| OutlineVertex { at: corner + point, edge_kind, is_junction: false };
            let (next, wall @ [from, to]) = self.wall_after(at, side);
            if from != to {
                vertices.push(vertex(from, EdgeKind::Wall));
                self.add_bends(at, side, wall, MAX_BEND_DEPTH, &mut |bend| vertices.push(vertex(bend, EdgeKind::Wall)));
                last_edge = None;
            }
            if let Some(edge_kind) = self.edge_kind(at, next) {
                let is_turn = last_edge.replace((next, edge_kind)) != Some((next, edge_kind));
                if is_turn || (edge_kind != EdgeKind::Seam && self.is_junction(corner + to)) {
                    vertices.push(vertex(to, edge_kind));
                }
                side = next;
            } else {
                at += SIDES[next];
                side = (next + 2) % 4;
            }
            if (at, side) == (start, start_side) {
                break;
            }
        }
        self.finish(&mut vertices);
        Outline { area: self.area_at(start).unwrap_or(Area::PLAIN), vertices }
    }

    /// Joins a straight seam or border that the trace began in the middle of, and marks the junctions.
    fn finish(&self, vertices: &mut Vec<OutlineVertex>) {
        if let [first, second, .., last] = vertices[..]
            && first.edge_kind != EdgeKind::Wall
            && first.edge_kind == last.edge_kind
            && (first.edge_kind == EdgeKind::Seam || !self.is_junction(first.at))
            && (second.at - first.at).signum() == (first.at - last.at).signum()
        {
            vertices.remove(0);
        }
        if self.layer.areas.len() > 1 {
            for index in 0..vertices.len() {
                let kinds =
                    [index, (index + vertices.len() - 1) % vertices.len()].map(|index| vertices[index].edge_kind);
                let is_on_border = kinds.iter().any(|kind| matches!(kind, EdgeKind::Border(_)));
                vertices[index].is_junction =
                    is_on_border && (kinds[0] != kinds[1] || self.is_junction(vertices[index].at));
            }
        }
    }

    /// Reports the bends of a wall in order. Where several barriers meet in one cell, a tip bends again on both sides.
    fn add_bends(&self, at: IVec2, side: usize, wall: [IVec2; 2], depth: u32, report: &mut impl FnMut(IVec2)) {
        let Some(bend) = self.bend(at, side, wall) else { return };
        let [from, to] = wall;
        let is_tip = (to - from).perp_dot(bend - from) < 0;
        if !is_tip || depth == 1 {
            return report(bend);
        }
        self.add_bends(at, side, [from, bend], depth - 1, report);
        report(bend);
        self.add_bends(at, side, [bend, to], depth - 1, report);
    }

    /// The point inside a cell where the wall after `side` bends: around an obstacle, or into the corner of a room.
    fn bend(&self, at: IVec2, side: usize, wall: [IVec2; 2]) -> Option<IVec2> {
        let config = self.tile.columns.config;
        let units = f64::from(UNITS_PER_CELL);
        let corner = (self.layer.origin + at + config.padding).as_dvec2();
        let [from, to] = wall.map(|end| corner + end.as_dvec2() / units);
        let middle = from.midpoint(to);
        let barriers = self.tile.erosion.barriers_at(self.cell(at));
        let nearest = |point: DVec2| {
            let distance = |barrier: &Segment| barrier.offset_to(point).length_squared();
            barriers.clone().reduce(|a, b| if distance(b) < distance(a) { b } else { a })
        };
        let in_cell = |point: DVec2| {
            ((point - corner) * units + 0.5).as_ivec2().clamp(IVec2::ONE, IVec2::splat(UNITS_PER_CELL - 1))
        };
        let floor_side = |[from, to]: [IVec2; 2], point: IVec2| (to - from).perp_dot(point - from).signum();

        let away = nearest(middle)?.offset_to(middle);
        let error = away.length() - config.radius;
        if error.abs() < config.cells(MAX_ERROR_IN_CELL).max(1.0 / units) {
            return None;
        }
        if error < 0.0 {
            if wall != self.wall_after(at, side).1 {
                return None;
            }
            // Stay in the nearer half of the cell's floor, since a wall on its other side may bend too.
            let push = away.try_normalize()? * -error;
            let links = self.links(at);
            let others = (0..4).filter(|&other| other != side && links[other] != NONE);
            let mut other_walls = others.map(|other| self.wall_after(at, other).1).peekable();
            let bend = in_cell(middle + push);
            let is_clear =
                |other: [IVec2; 2]| other[0] == other[1] || floor_side(other, 2 * bend - (wall[0] + wall[1]) / 2) > 0;
            let has_room = other_walls.peek().is_some() && other_walls.all(is_clear);
            return if has_room && floor_side(wall, bend) > 0 { Some(bend) } else { None };
        }
        let outward = (from - to).perp().try_normalize()?;
        let [first, second] = [nearest(from)?, nearest(to)?];
        let tangent = |barrier: &Segment, near: DVec2| {
            let offset = barrier.offset_to(near);
            let normal = offset.try_normalize()?;
            Some([near - offset + normal * config.radius, normal.perp()])
        };
        // Between two curves, the tip is beyond the crossing of their tangents.
        let mut tip = line_crossing(tangent(first, from)?, tangent(second, to)?);
        for _ in 0..2 {
            tip = tip.and_then(|tip| line_crossing(tangent(first, tip)?, tangent(second, tip)?)).or(tip);
        }
        // Walls that do not close in on each other are ended by a third one.
        let to_tip = tip.map(|tip| tip - middle).filter(|to_tip| to_tip.dot(outward) > 0.0);
        let heading = to_tip.map_or(outward, DVec2::normalize);
        let hits = barriers.clone().filter_map(|barrier| barrier.ray_distance(config.radius, middle, heading));
        // The tangents only give the heading. The floor reaches to the first barrier, or to the side of the cell.
        let far_corner = corner + DVec2::select(heading.cmpgt(DVec2::ZERO), DVec2::ONE, DVec2::ZERO);
        let to_side = ((far_corner - middle).abs() / heading.abs().max(DVec2::splat(1e-9))).min_element();
        let bend = in_cell(middle + heading * hits.fold(to_side, f64::min));
        if floor_side(wall, bend) < 0 { Some(bend) } else { None }
    }
}
