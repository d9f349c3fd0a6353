//! Finds the doorway near a point by casting rays, so that a door can fit itself to it.

use std::f32::consts::TAU;
use std::ops::RangeInclusive;

use glam::Vec3;
use prowl_base::math::{Pose, from_ground, ground};
use prowl_nav::{RayCaster, RayHit};

use super::Door;

/// Walls are measured this far above the floor, which is above sills and below lintels.
const WAIST: f32 = 1.0;
/// How far from the point a doorway may be.
const RANGE: f32 = 1.5;
const WIDTHS: RangeInclusive<f32> = 0.5..=4.0;
/// A longer opening is a corridor.
const THICKEST_WALL: f32 = 1.2;
/// A frame may stand this far out of its wall.
const FRAME_DEPTH: f32 = 0.15;
const HIGHEST_LINTEL: f32 = 5.0;
const SCAN_STEP: f32 = 0.1;

/// An opening in a wall, in the terms of a [`Door`].
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Doorway {
    /// On the floor, halfway between the jambs and halfway through the wall.
    pub position: Vec3,
    /// Degrees, above -90 and up to 90.
    pub yaw: f32,
    pub width: f32,
    /// Up to the lintel. Without a lintel it is a door's default height.
    pub height: f32,
}

impl Doorway {
    /// The doorway that is nearest to a point on or above the floor, if there is one within about 1.5 m. The mouth of a
    /// corridor counts as one.
    pub fn near(rays: &RayCaster, point: Vec3) -> Option<Self> {
        if !point.is_finite() {
            return None;
        }
        let probe = Probe(rays);
        let floor = probe.hit(point + Vec3::Y * 0.5, Vec3::NEG_Y * 3.5).map_or(point, |hit| hit.position);
        let waist = floor + Vec3::Y * WAIST;
        let faces = probe.faces_around(waist);
        let openings = faces.into_iter().flat_map(|face| probe.openings_in(face));
        let best = openings.filter(|opening| opening.distance_to(waist) <= RANGE);
        let best = best.min_by(|a, b| a.rank(waist).total_cmp(&b.rank(waist)))?;

        let position = probe.hit(best.middle, Vec3::NEG_Y * (WAIST + 0.6))?.position;
        let lintel = probe.lintel_above(&best).map(|rise| best.middle.y + rise - position.y);
        let mut yaw = libm::atan2f(-best.across.z, best.across.x).to_degrees();
        yaw = (yaw * 100.0).round() / 100.0;
        if yaw > 90.0 {
            yaw -= 180.0;
        } else if yaw <= -90.0 {
            yaw += 180.0;
        }
        // Adding zero turns -0 into 0, which is how a file should show it.
        let to_millimeters = |meters: f32| (meters * 1000.0).round() / 1000.0 + 0.0;
        Some(Self {
            position: position.map(to_millimeters),
            yaw: yaw + 0.0,
            width: to_millimeters(best.width),
            height: lintel.map_or(Door::default().height, to_millimeters),
        })
    }

    /// Gives a door this place and size.
    pub fn fit(&self, door: &mut Door) {
        door.position = self.position;
        door.yaw = self.yaw;
        door.width = self.width;
        door.height = self.height;
    }
}

/// The plane of one side of a wall.
#[derive(Clone, Copy)]
struct Face {
    /// The point of the plane that is nearest to where the search began.
    origin: Vec3,
    /// Level, and toward the side that it was seen from.
    normal: Vec3,
}

struct Opening {
    /// At the height of the waist.
    middle: Vec3,
    across: Vec3,
    width: f32,
    /// `None` for the mouth of a corridor.
    thickness: Option<f32>,
}

impl Opening {
    fn distance_to(&self, point: Vec3) -> f32 {
        let along = (point - self.middle).dot(self.across).clamp(-self.width / 2.0, self.width / 2.0);
        point.distance(self.middle + self.across * along)
    }

    /// Lower is better. The space between a jamb and the far side of a corridor is an opening too, but a wider and deeper one.
    fn rank(&self, point: Vec3) -> f32 {
        self.distance_to(point) + 0.25 * self.width + self.thickness.unwrap_or(THICKEST_WALL)
    }
}

#[derive(Clone, Copy)]
struct Probe<'a>(&'a RayCaster);

impl Probe<'_> {
    fn hit(self, from: Vec3, offset: Vec3) -> Option<RayHit> {
        self.0.first_solid_hit(from, from + offset)
    }

    fn distance(self, from: Vec3, offset: Vec3) -> Option<f32> {
        Some(self.hit(from, offset)?.position.distance(from))
    }

    /// Rays start from several points, because the point itself may be in the plane of a wall that has no thickness.
    fn faces_around(self, point: Vec3) -> Vec<Face> {
        let direction = |turns: f32| Pose { position: Vec3::ZERO, yaw: turns * TAU }.forward();
        let mut faces: Vec<Face> = Vec::new();
        for start in [Vec3::ZERO, direction(0.05), direction(0.3), direction(0.55), direction(0.8)] {
            for index in 0..48 {
                let ray = direction(index as f32 / 48.0) * 3.5;
                let Some(hit) = self.hit(point + start * 0.6, ray).filter(|hit| hit.normal.y.abs() < 0.3) else {
                    continue;
                };
                let normal = from_ground(ground(hit.normal).normalize()) * -hit.normal.dot(ray).signum();
                let origin = point - normal * (point - hit.position).dot(normal);
                let is_known = |face: &Face| face.normal.dot(normal) > 0.9999 && face.origin.distance(origin) < 0.02;
                if origin.distance(point) <= RANGE + FRAME_DEPTH && !faces.iter().any(is_known) {
                    faces.push(Face { origin, normal });
                }
            }
        }
        faces
    }

    fn is_wall_at(self, point: Vec3, normal: Vec3) -> bool {
        self.hit(point + normal * FRAME_DEPTH, normal * (-2.0 * FRAME_DEPTH)).is_some()
    }

    fn openings_in(self, Face { origin, normal }: Face) -> Vec<Opening> {
        let across = Vec3::Y.cross(normal);
        let mut openings = Vec::new();
        let mut along = -RANGE;
        while along <= RANGE {
            let start = origin + across * along;
            if !self.is_wall_at(start, normal) {
                let sides = [across, -across].map(|side| self.jamb(start, side, normal));
                if let [Some(ahead), Some(behind)] = sides {
                    let middle = start + across * (ahead.distance - behind.distance) / 2.0;
                    let wall_ends = usize::from(ahead.is_end_of_wall) + usize::from(behind.is_end_of_wall);
                    openings.extend(self.measure(middle, normal, ahead.distance + behind.distance, wall_ends));
                }
                along += sides[0].map_or(f32::INFINITY, |ahead| ahead.distance);
            }
            along += SCAN_STEP;
        }
        openings
    }

    /// Where the wall begins again, or another wall crosses its plane.
    fn jamb(self, start: Vec3, side: Vec3, normal: Vec3) -> Option<Jamb> {
        let crossing = self.distance(start + normal * (FRAME_DEPTH + 0.01), side * *WIDTHS.end());
        let limit = crossing.map_or(*WIDTHS.end(), |distance| distance - 0.01);
        let end_of_wall = first_where(limit, |distance| self.is_wall_at(start + side * distance, normal));
        Some(Jamb { distance: end_of_wall.or(crossing)?, is_end_of_wall: end_of_wall.is_some() })
    }

    /// `middle` is in the plane of the wall's face. `wall_ends` is how many of the two jambs are ends of that wall.
    fn measure(self, middle: Vec3, normal: Vec3, width: f32, wall_ends: usize) -> Option<Opening> {
        if wall_ends == 0 || !WIDTHS.contains(&width) {
            return None;
        }
        let across = Vec3::Y.cross(normal);
        let is_beyond_jambs = |direction: Vec3, depth: f32| {
            let point = middle + direction * depth.max(0.005);
            [across, -across].iter().any(|&side| self.hit(point, side * (width / 2.0 + 0.08)).is_none())
        };
        // The jambs may also reach out in front of the face: a frame does, and so does a wall that was seen from inside.
        let front = first_where(2.0 * FRAME_DEPTH, |depth| is_beyond_jambs(normal, depth))?;
        let back = first_where(THICKEST_WALL, |depth| is_beyond_jambs(-normal, depth));
        let thickness = back.map(|back| front + back);
        let depth = back.unwrap_or(0.2);
        let is_open = self.hit(middle + normal * 0.4, normal * -(depth + 0.8)).is_none();
        if !is_open || (thickness.is_none() && wall_ends < 2) {
            return None;
        }
        Some(Opening { middle: middle + normal * (front - depth) / 2.0, across, width, thickness })
    }

    /// How far above the opening's middle it ends. A ray straight up would miss a lintel that has no thickness.
    fn lintel_above(self, opening: &Opening) -> Option<f32> {
        let ceiling = self.distance(opening.middle, Vec3::Y * (HIGHEST_LINTEL - WAIST));
        let normal = opening.across.cross(Vec3::Y);
        let limit = ceiling.map_or(HIGHEST_LINTEL - WAIST, |distance| distance - 0.01);
        first_where(limit, |rise| self.is_wall_at(opening.middle + Vec3::Y * rise, normal)).or(ceiling)
    }
}

#[derive(Clone, Copy)]
struct Jamb {
    distance: f32,
    is_end_of_wall: bool,
}

/// The least distance up to `limit` at which a test holds, to a tenth of a millimeter.
fn first_where(limit: f32, holds: impl Fn(f32) -> bool) -> Option<f32> {
    let steps = (0..=(limit / SCAN_STEP).ceil() as u32).map(|step| (step as f32 * SCAN_STEP).min(limit));
    let mut high = steps.into_iter().find(|&distance| holds(distance))?;
    let mut low = (high - SCAN_STEP).max(0.0);
    while high - low > 1e-4 {
        let middle = (low + high) / 2.0;
        if holds(middle) {
            high = middle;
        } else {
            low = middle;
        }
    }
    Some(high)
}
