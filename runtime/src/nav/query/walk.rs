//! Straight walks over the mesh: the raycast, and an agent's step.

use std::cell::RefCell;

use glam::{DVec2, Vec3};

use super::{DEFAULT_SNAP_RANGE, Location, NotFinite, flat, nearest_on_segment, require_finite};
use crate::nav::NavMesh;
use crate::nav::mesh::NONE;

/// Metres by which a walk may end beyond a wall and still count as arriving, for positions are only `f32`.
const AT_WALL: f64 = 1e-3;

/// How a straight walk ended.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Raycast {
    /// The goal as seen from above, or the point at which a wall was met.
    pub end: Location,
    /// If the walk was blocked: the unit normal of the wall, pointing back over the floor.
    pub wall_normal: Option<Vec3>,
}

/// The polygons that a flood has reached, and a mark on each of them.
#[derive(Default)]
struct Flood {
    reached: Vec<u32>,
    marked: Vec<bool>,
}

thread_local! {
    static FLOOD: RefCell<Flood> = RefCell::default();
}

impl NavMesh {
    /// Walks straight from `from` toward `to` as seen from above, following the floor. `None` if `from` is not within
    /// [`DEFAULT_SNAP_RANGE`] of the mesh.
    pub fn raycast(&self, from: Vec3, to: Vec3) -> Result<Option<Raycast>, NotFinite> {
        require_finite(&[from, to], 0.0)?;
        Ok(self.closest(from, DEFAULT_SNAP_RANGE, None).map(|start| self.walk(&start, flat(to))))
    }

    fn walk(&self, start: &Location, goal: DVec2) -> Raycast {
        let (from, mut polygon) = (self.strictly_inside(start), start.polygon);
        let ray = goal - from;
        for _ in 0..self.polygons.len() {
            let leaves_by =
                |&(a, b, _): &(DVec2, DVec2, u32)| ray.perp_dot(a - from) <= 0.0 && ray.perp_dot(b - from) > 0.0;
            let Some((a, b, twin)) = self.sides(polygon).find(leaves_by) else { break };
            let inward = (b - a).perp();
            let (goal_side, start_side) = (inward.dot(goal - a), inward.dot(from - a));
            if goal_side >= 0.0 {
                break;
            }
            if twin != NONE {
                polygon = self.edge(twin).polygon;
                continue;
            }
            if self.clamp_into(polygon, goal).distance(goal) < AT_WALL {
                break;
            }
            let hit = nearest_on_segment(a, b, from + ray * (start_side / (start_side - goal_side)));
            let normal = inward.normalize().as_vec2();
            return Raycast { end: self.location(polygon, hit), wall_normal: Some(Vec3::new(normal.x, 0.0, normal.y)) };
        }
        Raycast { end: self.location(polygon, self.clamp_into(polygon, goal)), wall_normal: None }
    }

    /// A short step that slides along walls and never leaves the mesh or the storey.
    pub(crate) fn slide(&self, from: &Location, to: Vec3) -> Location {
        let (start, goal) = (flat(from.position), flat(to));
        if self.clamp_into(from.polygon, goal) == goal {
            return self.location(from.polygon, goal);
        }
        self.flood(from.polygon, start.midpoint(goal), start.distance(goal) / 2.0 + AT_WALL, |polygons| {
            let nearest = polygons.iter().map(|&polygon| (polygon, self.clamp_into(polygon, goal)));
            let best = nearest.min_by(|a, b| a.1.distance_squared(goal).total_cmp(&b.1.distance_squared(goal)));
            best.map_or(*from, |(polygon, at)| self.location(polygon, at))
        })
    }

    /// Hands `read` the polygons that can be reached from `start` through portals that touch a circle.
    pub(super) fn flood<T>(&self, start: u32, centre: DVec2, radius: f64, read: impl FnOnce(&[u32]) -> T) -> T {
        FLOOD.with_borrow_mut(|Flood { reached, marked }| {
            marked.resize(marked.len().max(self.polygons.len()), false);
            marked[start as usize] = true;
            reached.push(start);
            let mut done = 0;
            while let Some(&polygon) = reached.get(done) {
                done += 1;
                for (a, b, twin) in self.sides(polygon).filter(|side| side.2 != NONE) {
                    let beyond = self.edge(twin).polygon;
                    if !marked[beyond as usize] && nearest_on_segment(a, b, centre).distance(centre) <= radius {
                        marked[beyond as usize] = true;
                        reached.push(beyond);
                    }
                }
            }
            let result = read(reached);
            reached.drain(..).for_each(|polygon| marked[polygon as usize] = false);
            result
        })
    }
}
