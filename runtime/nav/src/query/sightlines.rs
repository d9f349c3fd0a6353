//! What a corner sees after a path has turned at it.
//!
//! In a building a corner sees little, and a list of it saves every search the looking. On open ground it sees far, and
//! a search needs only the narrow part of the view that leads to its goal. So the list covers what is near, and ends in
//! cones that a search follows further if it needs to.

use std::collections::VecDeque;

use glam::Vec2;

use super::cones::{Cone, Turn, Visible};
use crate::NavMesh;
use crate::mesh::{CornerId, EdgeId, MeshTile};

/// A list is made from at most this many looks through a portal.
const MAX_LOOKS: usize = 1200;

/// An edge of the visibility graph: a straight line between two corners at which a shortest path can turn.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sightline {
    pub corner: CornerId,
    /// The offset to that corner, so that a search does not have to load the corner. `f32` halves the memory that a
    /// search reads.
    pub offset: Vec2,
    pub length: f32,
}

/// A place where a list ends.
#[derive(Clone, Copy, Debug)]
pub(super) enum Horizon {
    /// The edge is that on the portal's near side, because the far side may be renumbered.
    Portal(Cone),
    /// A visible corner that belongs to a tile further away.
    Corner(CornerId),
}

#[derive(Debug)]
pub(crate) struct Sightlines {
    /// The sharpest turn comes first.
    pub(super) lines: Box<[Sightline]>,
    pub(super) horizon: Box<[Horizon]>,
}

impl NavMesh {
    /// The list is computed on first use, and is the same whichever query or thread computes it.
    #[inline(always)]
    pub(super) fn sightlines<'a>(&self, tile: &'a MeshTile, corner: u32, turn: Turn) -> &'a Sightlines {
        tile.sightline_entry(corner, turn as usize).get_or_init(|| {
            let id = CornerId { tile: tile.id, index: corner };
            self.find_sightlines(id, turn, 1, MAX_LOOKS).0
        })
    }

    /// Looks at most `tiles` tiles away, and through at most `max_looks` portals. Also returns the number of looks.
    #[inline(never)]
    pub(super) fn find_sightlines(
        &self,
        id: CornerId,
        turn: Turn,
        tiles: u16,
        max_looks: usize,
    ) -> (Sightlines, usize) {
        let corner = self.corner(id);
        let is_near = |tile| id.tile.is_within(tiles, tile);
        let mut seen = Vec::with_capacity(32);
        let mut cones = VecDeque::with_capacity(32);
        let mut horizon = Vec::new();
        let mut note = |visible: Visible, cones: &mut VecDeque<Cone>| match visible {
            Visible::Corner(id) => seen.push(id),
            Visible::Portal(edge, cone) if edge.leads_to_dead_end && is_near(cone.edge.tile) => {}
            Visible::Portal(_, cone) => cones.push_back(cone),
        };
        self.look_around_corner(id, turn, |visible| note(visible, &mut cones));
        let mut looks = 0;
        while let Some(cone) = cones.pop_front() {
            if looks < max_looks && is_near(cone.edge.tile) {
                looks += 1;
                self.tile(cone.edge.tile).look_through(corner.at, cone, |visible| note(visible, &mut cones));
            } else {
                horizon.extend(self.edge(cone.edge).twin().map(|edge: EdgeId| Horizon::Portal(Cone { edge, ..cone })));
            }
        }
        seen.sort_unstable();
        seen.dedup();

        let mut lines = Vec::with_capacity(seen.len());
        for other in seen {
            let offset = self.corner(other).at - corner.at;
            if !is_near(other.tile) {
                horizon.push(Horizon::Corner(other));
            } else if Turn::at(self.corner(other), offset).is_some() {
                lines.push(Sightline { corner: other, offset: offset.as_vec2(), length: offset.length() as f32 });
            }
        }
        // All lie within half a turn of the wall, where the cosine orders them.
        let wall = corner.walls[1 - turn as usize];
        let cosine = |line: &Sightline| wall.dot((self.corner(line.corner).at - corner.at).normalize());
        let mut lines = Vec::from_iter(lines.into_iter().map(|line| (cosine(&line), line)));
        lines.sort_by(|a, b| b.0.total_cmp(&a.0));
        (Sightlines { lines: lines.iter().map(|&(_, line)| line).collect(), horizon: horizon.into() }, looks)
    }
}
