//! Joins a tile to its neighbors: the portals across its border, and then the corners on it.

use super::layout::NO_CORNER;
use super::{CornerId, Edge, EdgeId, NavMesh, TilePosition, TileSide};

/// The polygons around a point, if they are between two walls.
pub(crate) struct Fan {
    /// The wall that starts at the point, and the one that ends there.
    pub wall_out: EdgeId,
    pub wall_in: EdgeId,
}

impl NavMesh {
    /// Every neighbor must have been laid out for this tile's present seams.
    pub(super) fn join_portals(&mut self, position: TilePosition) {
        let Some(tile) = self.tiles.at(position) else { return };
        let mut changed: Vec<(u32, Edge)> = Vec::new();
        for side in TileSide::ALL {
            let Some(neighbor) = self.tiles.at(position.beside(side)) else { continue };
            for (own, other) in tile.exits_on(side).iter().zip(neighbor.exits_on(side.opposite())) {
                let mut edge = tile.edges[own.edge as usize];
                let beyond = neighbor.edges[other.edge as usize].polygon;
                edge.join(neighbor.edge_id(other.edge), beyond, &neighbor.polygons[beyond as usize]);
                if edge != tile.edges[own.edge as usize] {
                    changed.push((own.edge, edge));
                }
            }
        }
        if !changed.is_empty() {
            self.tiles.update(tile.id, |tile| {
                for (index, edge) in changed {
                    tile.edges[index as usize] = edge;
                }
            });
        }
    }

    /// The portals of all tiles must have been joined. Returns whether the tile has changed.
    pub(super) fn join_corners(&mut self, position: TilePosition) -> bool {
        let Some(tile) = self.tiles.at(position) else { return false };
        let mut changed_edges = Vec::new();
        let mut changed_corners = Vec::new();
        for (edge, index) in tile.edges.iter().zip(0..).filter(|(edge, _)| tile.is_on_border(edge.at, &self.info)) {
            let mut id = NO_CORNER;
            if let Some(fan) = self.fan_at(tile.edge_id(index)) {
                let walls = [self.ends(fan.wall_out)[1] - edge.at, self.edge(fan.wall_in).at - edge.at];
                let owner = self.tile(fan.wall_out.tile);
                let place = owner.corners.binary_search_by_key(&fan.wall_out.index, |corner| corner.wall_out);
                if let Ok(place) = place
                    && walls[0].perp_dot(walls[1]) < 0.0
                {
                    id = CornerId { tile: owner.id, index: place as u32 };
                    let corner = super::Corner { walls, wall_in: fan.wall_in, ..owner.corners[place] };
                    if fan.wall_out == tile.edge_id(index) && corner != owner.corners[place] {
                        changed_corners.push((place, corner));
                    }
                }
            }
            if id != edge.corner {
                changed_edges.push((index as usize, id));
            }
        }
        let has_changed = !changed_edges.is_empty() || !changed_corners.is_empty();
        if has_changed {
            self.tiles.update(tile.id, |tile| {
                for (index, id) in changed_edges {
                    tile.edges[index].corner = id;
                }
                for (index, corner) in changed_corners {
                    tile.corners[index] = corner;
                }
            });
        }
        has_changed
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
