//! Cuts obstacles out of a navmesh.
//!
//! Polygons are split along an obstacle's sides, without voxels. So carving needs no level geometry, and does not
//! change polygons that no obstacle touches.

use std::collections::BTreeMap;

use glam::DVec2;
use prowl_base::math::{ground, sides_of};

use super::layout::{Draft, DraftCorner, DraftPolygon};
use super::{NONE, NavMesh};
use crate::{Link, Location, Volume};

/// A corner within this many meters of a cut counts as lying on it. That avoids slivers too thin for an `f32`.
const CUT_TOLERANCE: f64 = 2e-3;

impl NavMesh {
    /// Returns a copy of this navmesh with the obstacles cut out. Obstacles are grown by the agent radius of the
    /// bake, and their order does not matter. An obstacle is ignored if it has no size, or has a number above ten
    /// million.
    ///
    /// Keep the original navmesh, and carve it again whenever an obstacle is added, moved or removed.
    #[doc(alias("obstacle", "dtTileCache", "addObstacle"))]
    pub fn carve(&self, obstacles: impl IntoIterator<Item = Volume>) -> Self {
        let mut obstacles: Vec<Volume> = obstacles.into_iter().filter(Volume::is_valid).collect();
        obstacles.sort_by_cached_key(prowl_base::hash::bytes_of);
        let mut carver = Carver::new(self);
        for obstacle in obstacles.iter() {
            carver.remove(obstacle);
        }

        let mut mesh = carver.draft().lay_out(self.tiles.clone(), 0.0);
        // A link's end is not snapped again with the full range, because that could move it to the other side of a
        // door.
        let find_again = |end: Location| mesh.closest(end.position, 10.0 * CUT_TOLERANCE as f32);
        let ends_of = |[start, end]: [Location; 2]| Some([find_again(start)?, find_again(end)?]);
        // An obstacle blocks only generated links. A designer may have placed a link to lead over the obstacle.
        let crosses_obstacle = |[start, end]: &[Location; 2]| {
            obstacles.iter().any(|obstacle| obstacle.bars(start.position, end.position, self.agent_dimensions().height))
        };
        let carve_link = |(link, ends): &(Link, Option<[Location; 2]>)| {
            let is_blocked = link.name.is_empty() && ends.as_ref().is_some_and(crosses_obstacle);
            (link.clone(), if is_blocked { None } else { ends.and_then(ends_of) })
        };
        mesh.links = self.links.iter().map(carve_link).collect();
        mesh.solids = self.solids_with(&obstacles);
        mesh.area_names = self.area_names.clone();
        mesh.rebuild_link_edges();
        mesh
    }
}

/// A corner of a face, and the side that starts at it.
#[derive(Clone, Copy)]
struct Side {
    at: DVec2,
    height: f32,
    twin: u32,
    next: u32,
}

/// A line, with the obstacle on its left.
#[derive(Clone, Copy)]
struct Cut {
    through: DVec2,
    direction: DVec2,
}

impl Cut {
    /// How far a point is on the side away from the obstacle.
    fn clearance(self, point: DVec2) -> f64 {
        (point - self.through).perp_dot(self.direction)
    }
}

struct Carver<'a> {
    base: &'a NavMesh,
    /// The base navmesh's edges, followed by new ones. A face is identified by any one of its sides.
    sides: Vec<Side>,
    /// The faces that are left of each polygon that was cut.
    remains: BTreeMap<u32, Vec<u32>>,
}

impl<'a> Carver<'a> {
    fn new(base: &'a NavMesh) -> Self {
        let side = |edge: &super::Edge| Side {
            at: edge.at,
            height: base.vertices[edge.vertex as usize].height,
            twin: edge.twin,
            next: edge.next,
        };
        Self { base, sides: base.edges.iter().map(side).collect(), remains: BTreeMap::new() }
    }

    fn side(&self, side: u32) -> Side {
        self.sides[side as usize]
    }

    fn ring(&self, face: u32) -> impl Iterator<Item = u32> + '_ {
        std::iter::successors(Some(face), move |&side| Some(self.side(side).next).filter(|&next| next != face))
    }

    fn faces_of(&self, polygon: u32) -> &[u32] {
        self.remains.get(&polygon).map_or(std::slice::from_ref(&self.base.polygon(polygon).edges.start), Vec::as_slice)
    }

    fn remove(&mut self, obstacle: &Volume) {
        let agent = self.base.agent_dimensions();
        let footprint = obstacle.footprint(agent.radius);
        let cuts: Vec<Cut> = sides_of(&footprint)
            .filter_map(|(&a, &b)| Some(Cut { through: a, direction: (b - a).try_normalize()? }))
            .collect();
        // A floor that is flush with the top of a door is not blocked by it.
        let bottom = obstacle.position.y;
        let blocked = (bottom - agent.height, bottom + (obstacle.size().y - agent.step).max(agent.step));

        let center = ground(obstacle.position);
        let reach = footprint.iter().map(|corner| corner.as_vec2().distance(center)).fold(0.0, f32::max);
        let mut near: Vec<u32> = self.base.index.near(center, reach).collect();
        near.sort_unstable();
        near.dedup();
        for polygon in near {
            let (hit, mut left): (Vec<u32>, Vec<u32>) = self.faces_of(polygon).iter().partition(|&&face| {
                self.floor_under(polygon, face, &cuts).is_some_and(|(low, high)| high > blocked.0 && low < blocked.1)
            });
            if !hit.is_empty() {
                for face in hit {
                    self.subtract(face, &cuts, &mut left);
                }
                self.remains.insert(polygon, left);
            }
        }
    }

    /// The lowest and highest floor of the part of a face that is inside all the cuts, if there is such a part.
    fn floor_under(&self, polygon: u32, face: u32, cuts: &[Cut]) -> Option<(f32, f32)> {
        let mut inside: Vec<DVec2> = self.ring(face).map(|side| self.side(side).at).collect();
        for cut in cuts {
            let clip = |(&a, &b): (&DVec2, &DVec2)| {
                let [from, to] = [a, b].map(|point| cut.clearance(point) + CUT_TOLERANCE);
                [(from <= 0.0).then_some(a), (from * to < 0.0).then(|| a.lerp(b, from / (from - to)))]
            };
            inside = sides_of(&inside).flat_map(clip).flatten().collect();
        }
        let heights = inside.iter().map(|&at| self.base.with_height(polygon, at).y);
        heights.map(|height| (height, height)).reduce(|all, one| (all.0.min(one.0), all.1.max(one.1)))
    }

    /// Adds to `left` the pieces of a face that are outside the obstacle, and turns the edges of the removed piece
    /// into walls.
    fn subtract(&mut self, mut face: u32, cuts: &[Cut], left: &mut Vec<u32>) {
        for &cut in cuts {
            let ring: Vec<(u32, f64)> = self.ring(face).map(|side| (side, cut.clearance(self.side(side).at))).collect();
            let Some(deep) = ring.iter().position(|&(_, clearance)| clearance < -CUT_TOLERANCE) else {
                return left.push(face);
            };
            let from_deep = ring.iter().cycle().skip(deep).take(ring.len() + 1);
            let steps = || from_deep.clone().zip(from_deep.clone().skip(1));
            let is_out = |&(_, clearance): &(u32, f64)| clearance > CUT_TOLERANCE;
            let going_out = steps().find(|(_, to)| is_out(to));
            let coming_in = steps().find(|(from, to)| is_out(from) && !is_out(to));
            if let Some((going_out, coming_in)) = going_out.zip(coming_in) {
                let [leaves, returns] = [going_out, coming_in].map(|(&(side, from), &(next, to))| {
                    if from.abs() <= CUT_TOLERANCE {
                        side
                    } else if to.abs() <= CUT_TOLERANCE {
                        next
                    } else {
                        self.split_side(side, from / (from - to))
                    }
                });
                self.split_face(leaves, returns);
                left.push(leaves);
                face = returns;
            }
        }
        for side in self.ring(face).collect::<Vec<_>>() {
            let twin = self.side(side).twin;
            if let Some(twin) = self.sides.get_mut(twin as usize) {
                twin.twin = NONE;
            }
        }
    }

    /// Splits a side and its twin at the fraction `part`. Returns the side that starts at the new corner.
    fn split_side(&mut self, side: u32, part: f64) -> u32 {
        let from = self.side(side);
        let to = self.side(self.side(side).next);
        let at = from.at.lerp(to.at, part);
        let height = from.height + (to.height - from.height) * part as f32;
        let added = self.sides.len() as u32;
        self.sides.push(Side { at, height, ..from });
        self.sides[side as usize].next = added;
        if from.twin != NONE {
            self.sides.push(Side { at, height, ..self.side(from.twin) });
            self.sides[from.twin as usize].next = added + 1;
            self.sides[from.twin as usize].twin = added;
            self.sides[side as usize].twin = added + 1;
        }
        added
    }

    /// Splits a face with a diagonal between the starts of sides `a` and `b`. The two sides end up in different
    /// faces.
    fn split_face(&mut self, a: u32, b: u32) {
        let before = [a, b].map(|side| self.ring(side).last().unwrap_or(side));
        let added = self.sides.len() as u32;
        self.sides.push(Side { twin: added + 1, next: b, ..self.side(a) });
        self.sides.push(Side { twin: added, next: a, ..self.side(b) });
        self.sides[before[0] as usize].next = added;
        self.sides[before[1] as usize].next = added + 1;
    }

    fn draft(&self) -> Draft {
        let (mut draft, mut drafted) = (Draft::default(), vec![NONE; self.sides.len()]);
        for (id, polygon) in self.base.polygons.iter().enumerate() {
            for &face in self.faces_of(id as u32) {
                let first = draft.corners.len();
                for side in self.ring(face) {
                    let Side { at, height, twin, .. } = self.side(side);
                    drafted[side as usize] = draft.corners.len() as u32;
                    draft.corners.push(DraftCorner { at, height, twin: NONE });
                    draft.join(drafted[side as usize], drafted.get(twin as usize).copied().unwrap_or(NONE));
                }
                let outline = || draft.corners[first..].iter().map(|corner| corner.at).collect::<Vec<_>>();
                let change =
                    if self.remains.contains_key(&(id as u32)) { prowl_base::hash::of(&outline()) as u32 } else { 0 };
                draft.polygons.push(DraftPolygon {
                    corners: first..draft.corners.len(),
                    heights: polygon.heights,
                    area: polygon.area,
                    generation: polygon.generation ^ change,
                });
            }
        }
        draft
    }
}
