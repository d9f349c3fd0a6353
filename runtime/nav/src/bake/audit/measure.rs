//! Measures a near miss against the level's triangles, so that its size does not depend on the voxels.

use glam::{DVec2, Vec2, Vec3};
use prowl_base::math::{from_ground, ground};

use super::{NearMissKind, body_width, points_along};
use crate::bake::clip::ClippedTriangle;
use crate::bake::segment::Segment;
use crate::{BakeSettings, Bounds, Geometry, RayHit};

/// The floor along a route is sampled this many times for each body width.
const SAMPLES_PER_BODY: f32 = 40.0;
/// A width costs more than a height, so it is measured only at every so many samples.
const SAMPLES_PER_WIDTH: usize = 3;

pub(super) struct Measurement {
    pub position: Vec3,
    pub size: f32,
    /// False if nothing on the route explains why it is closed. The size is then the one that the value allows.
    pub is_exact: bool,
}

/// A size at one point of a route.
#[derive(Clone, Copy)]
struct Reading {
    position: Vec3,
    size: f32,
}

/// Casts rays against the geometry that a bake uses.
pub(super) struct Ruler<'a> {
    geometry: &'a Geometry,
    settings: &'a BakeSettings,
}

impl<'a> Ruler<'a> {
    pub fn new(geometry: &'a Geometry, settings: &'a BakeSettings) -> Self {
        Self { geometry, settings }
    }

    pub fn first_hit(&self, from: Vec3, to: Vec3) -> Option<RayHit> {
        self.geometry.first_hit(from, to, |part| self.settings.includes(part))
    }

    /// The highest surface within `range` above or below a point.
    pub fn floor_near(&self, point: Vec3, range: f32) -> Option<RayHit> {
        self.first_hit(point + Vec3::Y * range, point - Vec3::Y * range)
    }

    /// Finds the narrowest, highest, lowest or steepest point of a route that `value` opens.
    pub fn measure(&self, kind: NearMissKind, value: f32, route: &[Vec3]) -> Measurement {
        let settings = self.settings;
        let points: Vec<_> = points_along(route, body_width(settings) / SAMPLES_PER_BODY).collect();
        let step = kind.with_value(settings, value).max_step + settings.cell_height;
        let floors = || self.follow_floor(&points, step);
        // Voxels round heights, so the bake may refuse a size that is a little better than the setting.
        let rounding = settings.cell_height / 2.0;
        let reading = match kind {
            NearMissKind::NarrowGap => {
                let floors = floors();
                let pairs = floors.windows(2).step_by(SAMPLES_PER_WIDTH);
                smallest(pairs.filter_map(|pair| self.width_at(pair[0].position, pair[1].position)))
                    .filter(|width| width.size < 2.0 * settings.agent_radius + settings.effective_cell_size())
            }
            NearMissKind::HighStep => largest(floors().windows(2).map(|pair| {
                let [a, b] = [pair[0].position, pair[1].position];
                Reading { position: if a.y > b.y { a } else { b }, size: (a.y - b.y).abs() }
            }))
            .filter(|rise| (settings.max_step - rounding..=value + rounding).contains(&rise.size)),
            NearMissKind::LowCeiling => smallest(floors().iter().filter_map(|floor| {
                let position = floor.position;
                let ceiling =
                    self.first_hit(position + Vec3::Y * step, position + Vec3::Y * (settings.agent_height + rounding))?;
                Some(Reading { position, size: ceiling.position.y - position.y })
            })),
            NearMissKind::SteepSlope => {
                let angle = |floor: &RayHit| libm::acosf(floor.normal.y.abs().min(1.0)).to_degrees();
                let floors = floors();
                let slopes = floors.iter().map(|floor| Reading { position: floor.position, size: angle(floor) });
                largest(slopes.filter(|slope| slope.size > settings.max_slope && slope.size <= value + 0.1))
            }
            NearMissKind::NearIsland => self.air_along(&points, step),
            NearMissKind::LowerIsland => self.drop_along(&points, step),
        };
        match reading {
            Some(Reading { position, size }) => Measurement { position, size, is_exact: true },
            None => Measurement {
                position: points.get(points.len() / 2).copied().unwrap_or_default(),
                size: if kind == NearMissKind::NarrowGap { 2.0 * value } else { value },
                is_exact: false,
            },
        }
    }

    /// The floor under each point. Only the first point's height is used, because a route's corners skip hills.
    fn follow_floor(&self, points: &[Vec3], step: f32) -> Vec<RayHit> {
        let mut height = points.first().map_or(0.0, |first| first.y);
        let floors = points.iter().filter_map(|point| {
            let floor = self.floor_near(point.with_y(height), step)?;
            height = floor.position.y;
            Some(floor)
        });
        floors.collect()
    }

    fn air_along(&self, points: &[Vec3], step: f32) -> Option<Reading> {
        let is_air = |point: &Vec3| self.floor_near(*point, step).is_none();
        let first = points.iter().position(is_air)?;
        let after_last = *points.get(points.iter().rposition(is_air)? + 1)?;
        Some(Reading {
            position: points[first].midpoint(after_last),
            size: ground(after_last - points[first]).length(),
        })
    }

    fn drop_along(&self, points: &[Vec3], step: f32) -> Option<Reading> {
        let top = self.floor_near(*points.first()?, step)?.position.y;
        let ledge = points.iter().map_while(|point| self.floor_near(point.with_y(top), step)).last()?;
        let landing = self.floor_near(*points.last()?, step)?;
        Some(Reading { position: ledge.position, size: top - landing.position.y })
    }

    /// The distance between the nearest wall or ledge on the left and on the right, for a walk from `at` to `next`.
    fn width_at(&self, at: Vec3, next: Vec3) -> Option<Reading> {
        let reach = body_width(self.settings);
        let across = ground(next - at).try_normalize()?.perp();
        let walls = self.wall_offsets(at, reach);
        let [left, right] = [across, -across].map(|side| {
            let beside = walls.iter().copied().filter(|offset| offset.dot(side) > 0.7 * offset.length());
            let all = beside.chain(self.ledge_offset(at, side, reach));
            all.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
        });
        let (left, right) = left.zip(right)?;
        // Two points that are not across from each other are a corner, not a gap.
        if left.dot(right) > -0.8 * left.length() * right.length() {
            return None;
        }
        Some(Reading { position: at + from_ground(left.midpoint(right)), size: left.distance(right) })
    }

    /// For each edge of the geometry between an agent's knee and head, the offset to its nearest point.
    fn wall_offsets(&self, at: Vec3, reach: f32) -> Vec<Vec2> {
        let knee = self.settings.max_step + 0.01;
        let head = self.settings.agent_height - 0.01;
        let around = Bounds { min: at + Vec3::new(-reach, knee, -reach), max: at + Vec3::new(reach, head, reach) };
        let mut offsets = Vec::new();
        let triangles = self.geometry.pieces.near(&around).into_iter().flat_map(|piece| {
            let near = piece.triangles_near(&around, |triangle| triangle.touches(&around));
            let baked = near.into_iter().filter(|&index| self.settings.includes(piece.part_of(index as usize)));
            baked.map(|index| piece.triangle(index as usize))
        });
        for corners in triangles {
            let corners = corners.map(|corner| (corner - at).as_dvec3());
            let part = ClippedTriangle::between_heights(corners, knee.into(), head.into());
            let sides = part.outline().zip(part.outline().cycle().skip(1));
            offsets.extend(sides.map(|(from, to)| -Segment::new(from, to).offset_to(DVec2::ZERO).as_vec2()));
        }
        offsets
    }

    /// The offset to where the floor ends in a direction, if that is within `reach`.
    fn ledge_offset(&self, at: Vec3, direction: Vec2, reach: f32) -> Option<Vec2> {
        let step = self.settings.max_step + self.settings.cell_height;
        let has_floor = |distance: f32| self.floor_near(at + from_ground(direction) * distance, step).is_some();
        let stride = reach / 8.0;
        let mut outside = (1..=8).map(|count| count as f32 * stride).find(|&distance| !has_floor(distance))?;
        let mut inside = outside - stride;
        for _ in 0..5 {
            let middle = inside.midpoint(outside);
            if has_floor(middle) {
                inside = middle;
            } else {
                outside = middle;
            }
        }
        Some(direction * outside)
    }
}

/// The smallest size. If several readings have about that size, as in a corridor, the place is the middle one's.
fn smallest(readings: impl Iterator<Item = Reading>) -> Option<Reading> {
    let mut readings: Vec<_> = readings.collect();
    let size = readings.iter().map(|reading| reading.size).min_by(f32::total_cmp)?;
    readings.retain(|reading| reading.size <= size + 0.005);
    Some(Reading { size, ..*readings.get(readings.len() / 2)? })
}

fn largest(readings: impl Iterator<Item = Reading>) -> Option<Reading> {
    let negated = |reading: Reading| Reading { size: -reading.size, ..reading };
    smallest(readings.map(negated)).map(negated)
}
