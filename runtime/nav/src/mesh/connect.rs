//! Joins a tile to its neighbors: the portals across its border, and then the corners on it.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::IVec2;

use super::layout::NO_CORNER;
use super::mesh_tile::BorderCorner;
use super::{Corner, CornerId, Edge, EdgeId, NavMesh, TilePosition, TileSide};

/// The polygons around a point, if they are between two walls.
pub(crate) struct Fan {
    /// The wall that starts at the point, and the one that ends there.
    pub wall_out: EdgeId,
    pub wall_in: EdgeId,
}

impl NavMesh {
    /// Every neighbor of these tiles must have been laid out for their present seams.
    pub(super) fn join_portals(&mut self, laid_out: &[TilePosition]) {
        let mut joined = Vec::new();
        for &position in laid_out {
            for side in TileSide::ALL {
                self.join_side(position, side, &mut joined);
                if laid_out.binary_search(&position.beside(side)).is_err() {
                    self.join_side(position.beside(side), side.opposite(), &mut joined);
                }
            }
        }
    }

    fn join_side(&mut self, position: TilePosition, side: TileSide, joined: &mut Vec<(u32, Edge)>) {
        let (Some(tile), Some(neighbor)) = (self.tiles.at(position), self.tiles.at(position.beside(side))) else {
            return;
        };
        for (own, other) in tile.exits_on(side).iter().zip(neighbor.exits_on(side.opposite())) {
            let mut edge = tile.edges[own.edge as usize];
            let beyond = neighbor.edges[other.edge as usize].polygon;
            edge.join(neighbor.edge_id(other.edge), beyond, &neighbor.polygons[beyond as usize]);
            if edge != tile.edges[own.edge as usize] {
                joined.push((own.edge, edge));
            }
        }
        if !joined.is_empty() {
            let edges = Arc::make_mut(&mut self.tiles.get_mut(tile.id).edges);
            for (index, edge) in joined.drain(..) {
                edges[index as usize] = edge;
            }
        }
    }

    /// The places for corners that are on the borders of these tiles, in whichever tile they are.
    fn corners_on_borders(&self, positions: &[TilePosition]) -> Vec<CornerId> {
        let mut near = Vec::from_iter(positions.iter().flat_map(|position| position.with_neighbors()));
        near.sort_unstable();
        near.dedup();
        let mut found = Vec::new();
        for tile in near.into_iter().filter_map(|position| self.tiles.at(position)) {
            let is_listed = |offset: IVec2| positions.binary_search(&tile.position.offset(offset)).is_ok();
            let is_own = is_listed(IVec2::ZERO);
            for &BorderCorner { index, outward } in tile.border_corners.iter() {
                if is_own || is_listed(outward) || is_listed(outward.with_x(0)) || is_listed(outward.with_y(0)) {
                    found.push(CornerId { tile: tile.id, index });
                }
            }
        }
        found
    }

    /// The edges that start at a corner, from its wall on.
    fn edges_around(&self, corner: CornerId) -> impl Iterator<Item = EdgeId> {
        let wall_out = EdgeId { tile: corner.tile, index: self.corner(corner).wall_out };
        std::iter::successors(Some(wall_out), |&edge| self.edge(self.previous(edge)).twin())
    }

    /// The edges of other tiles that start at a corner on the border of one of these. Call it before those change.
    pub(super) fn edges_at_corners_of(&self, positions: &[TilePosition]) -> Vec<EdgeId> {
        let edges = self.corners_on_borders(positions).into_iter().flat_map(|corner| self.edges_around(corner));
        let is_elsewhere = |edge: &EdgeId| positions.binary_search(&self.tile(edge.tile).position).is_err();
        edges.filter(|edge| self.edge(*edge).corner().is_some() && is_elsewhere(edge)).collect()
    }

    /// Finds the corners on the borders of tiles whose portals have been joined. `stale` is the result of
    /// [`edges_at_corners_of`](Self::edges_at_corners_of). Returns the tiles that have changed.
    pub(super) fn join_corners(&mut self, laid_out: &[TilePosition], stale: Vec<EdgeId>) -> Vec<TilePosition> {
        let mut changed = Vec::new();
        let mut corner_of = BTreeMap::from_iter(stale.into_iter().map(|edge| (edge, NO_CORNER)));
        let mut fan = Vec::new();
        for id in self.corners_on_borders(laid_out) {
            fan.clear();
            fan.extend(self.edges_around(id));
            let before = *self.corner(id);
            let wall_in = self.previous(fan[fan.len() - 1]);
            let walls = [before.walls[0], self.edge(wall_in).at - before.at];
            if walls[0].perp_dot(walls[1]) >= 0.0 {
                continue;
            }
            corner_of.extend(fan.iter().map(|&edge| (edge, id)));
            let corner = Corner { walls, wall_in, ..before };
            if corner != before {
                let tile = self.tiles.get_mut(id.tile);
                Arc::make_mut(&mut tile.corners)[id.index as usize] = corner;
                changed.push(tile.position);
            }
        }
        for (edge, corner) in corner_of {
            if self.edge(edge).corner != corner {
                let tile = self.tiles.get_mut(edge.tile);
                Arc::make_mut(&mut tile.edges)[edge.index as usize].corner = corner;
                changed.push(tile.position);
            }
        }
        changed.sort_unstable();
        changed.dedup();
        changed
    }

    /// The fan around the start of an edge. `None` if no wall touches that point.
    pub(crate) fn fan_at(&self, start: EdgeId) -> Option<Fan> {
        let mut wall_out = start;
        while let Some(twin) = self.edge(wall_out).twin() {
            wall_out = self.next(twin);
            if wall_out == start {
                return None;
            }
        }
        let mut wall_in = self.previous(start);
        while let Some(twin) = self.edge(wall_in).twin() {
            wall_in = self.previous(twin);
        }
        Some(Fan { wall_out, wall_in })
    }

    /// One edge that stands for all that start at the same point of the same floor. It is the wall, if there is one.
    pub(crate) fn vertex_of(&self, start: EdgeId) -> EdgeId {
        let mut edge = start;
        let mut least = start;
        while let Some(twin) = self.edge(edge).twin() {
            edge = self.next(twin);
            if edge == start {
                return least;
            }
            least = least.min(edge);
        }
        edge
    }

    /// The start of an edge. All edges that start at one vertex give exactly the same point.
    pub(crate) fn vertex_position(&self, edge: EdgeId) -> glam::Vec3 {
        let vertex = self.vertex_of(edge);
        self.with_height(self.polygon_of(vertex), self.edge(vertex).at)
    }
}
