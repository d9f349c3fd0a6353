//! The walls around a location.

use glam::Vec2;

use super::{Location, flat, is_far_from_line, nearest_on_segment};
use crate::NavMesh;
use crate::mesh::{Barriers, EdgeId};

/// A location that is nearer to a wall than this many meters is on the wall.
const ON_WALL: f64 = 1e-3;

/// A wall, as seen from a location.
#[derive(Clone, Copy)]
pub(crate) struct NearWall {
    pub edge: EdgeId,
    pub nearest: Vec2,
    /// The unit vector from the nearest point to the location.
    pub away: Vec2,
    pub distance: f32,
}

impl NavMesh {
    /// Reports each wall within `reach` that has the location on its open side, on the location's own story.
    pub(crate) fn walls_near(
        &self,
        location: &Location,
        reach: f32,
        forbidden: Barriers,
        mut report: impl FnMut(NearWall),
    ) {
        let point = flat(location.position);
        let reach = f64::from(reach);
        self.flood(location.polygon, point, reach, forbidden, |polygons| {
            let sides_of = |&polygon| self.sides(polygon).zip(self.edge_ids(polygon));
            for ((a, b, edge), id) in polygons.iter().flat_map(sides_of) {
                if edge.open_twin(self, forbidden).is_some() || is_far_from_line(a, b, point, reach) {
                    continue;
                }
                let nearest = nearest_on_segment(a, b, point);
                if nearest.distance_squared(point) > reach * reach {
                    continue;
                }
                let inward = (b - a).perp().normalize_or_zero();
                if inward.dot(point - a) < -ON_WALL {
                    continue;
                }
                let distance = nearest.distance(point);
                let away = if distance < ON_WALL { inward } else { (point - nearest) / distance };
                report(NearWall {
                    edge: id,
                    nearest: nearest.as_vec2(),
                    away: away.as_vec2(),
                    distance: distance as f32,
                });
            }
        });
    }
}
