//! The floor that an agent sees, and the floor that a noise reaches, for drawing.

use glam::Vec3;
use prowl_base::math::{Pose, from_ground, ground};

use super::surroundings::{Medium, Surroundings};
use crate::perception::{Hearing, Look, Noise, Sight, SightZone};

/// The most degrees between two spokes of a view.
const SPOKE_ANGLE: f32 = 3.0;
/// Where the lengths of two spokes differ by more meters than this, there is a corner between them.
const CORNER_JUMP: f32 = 0.5;
/// How many times the angle to a corner is halved.
const CORNER_STEPS: u32 = 4;
/// A noise is sampled at most this many times along its reach, and at least this many meters apart.
const SAMPLES_ALONG_REACH: f32 = 16.0;
const MIN_SAMPLE_SPACING: f32 = 0.5;
/// Floor that is this many meters above or below an agent is not covered by its fans.
const OTHER_LEVEL: f32 = 0.3;
/// The edge of a floor is looked for in steps of this many meters, or in this many longer ones.
const EDGE_STEP: f32 = 0.25;
const MAX_EDGE_STEPS: f32 = 64.0;

/// One zone of an agent's sight, cut by what blocks it.
#[derive(Clone, Debug)]
pub struct VisibleZone {
    /// Which zone it is.
    pub zone: SightZone,
    /// Its far edge from one side to the other, level with the agent's feet. It is a fan around them.
    pub outline: Vec<Vec3>,
}

/// The floor above and below an agent on which it would see a target: stairs, a terrace, or the hall under a balcony.
#[derive(Clone, Debug, Default)]
pub struct VisibleLevels {
    /// Meters between points.
    pub spacing: f32,
    /// The points of a grid, on the floor.
    pub points: Vec<Vec3>,
    /// Whether some of it is below the agent. The points then include all that is beyond the edge of the agent's floor.
    pub overlooks_drop: bool,
}

/// The floor on which a noise is heard.
#[derive(Clone, Debug, Default)]
pub struct NoiseCarry {
    /// Meters between samples.
    pub spacing: f32,
    /// The points of a grid, on every floor.
    pub samples: Vec<NoiseSample>,
}

/// A point at which a noise is heard.
#[derive(Clone, Copy, Debug)]
pub struct NoiseSample {
    /// A point on the floor.
    pub position: Vec3,
    /// How many meters farther the noise would carry.
    pub loudness: f32,
    /// Whether it came through a wall, a floor or a shut door.
    pub is_muffled: bool,
}

impl Surroundings<'_> {
    /// Where the agent would see a target that stands on its own level. `target_height_scale` is 1 for a standing person.
    /// Widest zones come first.
    pub fn visible_floor(self, sight: &Sight, pose: Pose, target_height_scale: f32) -> Vec<VisibleZone> {
        let zones = [SightZone::Peripheral, SightZone::Central, SightZone::Near];
        let used = zones.into_iter().filter(|&zone| sight.extent_of(zone).0 > 0.0);
        used.map(|zone| VisibleZone { zone, outline: self.outline(sight, zone, pose, target_height_scale) }).collect()
    }

    fn outline(self, sight: &Sight, zone: SightZone, pose: Pose, target_height_scale: f32) -> Vec<Vec3> {
        let (range, angle) = sight.extent_of(zone);
        let angle = angle.clamp(0.0, 360.0);
        let spoke = |degrees: f32| {
            let direction = Pose { yaw: pose.yaw + degrees.to_radians(), ..pose }.forward();
            let look = Look { target_height_scale, ..Look::between_standing(pose, pose.position + direction * range) };
            // A target is seen for as far as any of its parts is.
            let lengths = sight.lines(&look).map(|[from, to]| {
                let blocked = self.first_blocker(from, to, Medium::Sight(&sight.blocked_by));
                blocked.map_or(range, |blocked| ground(blocked.position - from).length())
            });
            (degrees, direction * lengths.fold(0.0, f32::max))
        };
        let count = (angle / SPOKE_ANGLE).ceil().max(1.0);
        let mut spokes = vec![spoke(-angle / 2.0)];
        for index in 1..=count as u32 {
            let next = spoke(angle * (index as f32 / count - 0.5));
            let [mut before, mut after] = [spokes[spokes.len() - 1], next];
            if (before.1.length() - after.1.length()).abs() > CORNER_JUMP {
                for _ in 0..CORNER_STEPS {
                    let middle = spoke((before.0 + after.0) / 2.0);
                    let [to_before, to_after] = [before, after].map(|end| (end.1.length() - middle.1.length()).abs());
                    if to_before < to_after {
                        before = middle;
                    } else {
                        after = middle;
                    }
                }
                spokes.extend([before, after]);
            }
            spokes.push(next);
        }
        spokes.into_iter().map(|(_, offset)| pose.position + offset).collect()
    }

    /// What the fans of [`visible_floor`](Self::visible_floor) leave out, because it is not on the agent's own level.
    pub fn visible_levels(self, sight: &Sight, pose: Pose, target_height_scale: f32) -> VisibleLevels {
        let range = sight.longest_range();
        let spacing = MIN_SAMPLE_SPACING.max(range / SAMPLES_ALONG_REACH);
        let is_seen = |target: Vec3| {
            let look = Look { target_height_scale, ..Look::between_standing(pose, target) };
            let is_clear =
                |[from, to]: [Vec3; 2]| self.first_blocker(from, to, Medium::Sight(&sight.blocked_by)).is_none();
            sight.zone_of(&pose, target, false).is_some() && sight.lines(&look).any(is_clear)
        };
        // The grid stays with the level, so that it does not crawl as the agent walks.
        let middle = ((pose.position / spacing).round() * spacing).with_y(pose.position.y);
        let columns =
            grid_around(middle, range, spacing).filter(|&column| sight.zone_of(&pose, column, false).is_some());
        let surfaces = columns.flat_map(|column| self.surfaces_at(column, range));
        let is_seen = |surface: &Vec3| self.is_walkable(*surface, spacing) && is_seen(*surface);
        let (level, other): (Vec<_>, Vec<_>) =
            surfaces.partition(|surface| (surface.y - pose.position.y).abs() <= OTHER_LEVEL);
        let mut points = Vec::from_iter(other.into_iter().filter(is_seen));
        let overlooks_drop = points.iter().any(|point| point.y < pose.position.y);
        if overlooks_drop {
            points.extend(
                level.into_iter().filter(|point| is_seen(point) && self.edge_between(pose.position, *point).is_some()),
            );
        }
        VisibleLevels { spacing, points, overlooks_drop }
    }

    /// Where the floor first falls away under a level line from an agent's feet.
    pub fn edge_between(self, feet: Vec3, end: Vec3) -> Option<Vec3> {
        let steps = (feet.distance(end) / EDGE_STEP).ceil().min(MAX_EDGE_STEPS);
        let mut points = (1..=steps as u32).map(|step| feet.lerp(end, step as f32 / steps));
        points
            .find(|&point| self.stage.rays().first_solid_hit(point + Vec3::Y, point - Vec3::Y * OTHER_LEVEL).is_none())
    }

    /// The surfaces that face up, within `reach` above and below a point.
    fn surfaces_at(self, column: Vec3, reach: f32) -> impl Iterator<Item = Vec3> {
        let bottom = column - Vec3::Y * reach;
        let mut top = column + Vec3::Y * reach;
        let surfaces = std::iter::from_fn(move || {
            if top.y <= bottom.y {
                return None;
            }
            let surface = self.stage.rays().first_solid_hit(top, bottom)?;
            // No two floors are closer than this.
            top.y = surface.position.y - 0.05_f32.max(surface.position.y.abs() * 1e-6);
            Some(surface)
        });
        surfaces.filter(|surface| surface.normal.y > 0.0).map(|surface| surface.position)
    }

    /// Whether the main navmesh is in the square of a sample.
    fn is_walkable(self, surface: Vec3, spacing: f32) -> bool {
        let floor = self.stage.mesh(None).and_then(|mesh| mesh.closest_point(surface, spacing / 2.0).ok()?);
        floor.is_some_and(|floor| (floor.position.y - surface.y).abs() < 0.3)
    }

    /// Where on the main navmesh a listener would hear a noise. It takes a while, so keep the result.
    pub fn carry(self, noise: &Noise, hearing: &Hearing) -> NoiseCarry {
        let reach = noise.reach.min(hearing.range);
        let spacing = MIN_SAMPLE_SPACING.max(reach / SAMPLES_ALONG_REACH);
        let surfaces = grid_around(noise.position, reach, spacing).flat_map(|column| self.surfaces_at(column, reach));
        let sample = |position: Vec3| {
            let heard = self.hear(noise, position, hearing)?;
            Some(NoiseSample { position, loudness: heard.loudness, is_muffled: heard.is_muffled })
        };
        let samples = surfaces.filter(|&surface| self.is_walkable(surface, spacing)).filter_map(sample).collect();
        NoiseCarry { spacing, samples }
    }
}

fn grid_around(middle: Vec3, reach: f32, spacing: f32) -> impl Iterator<Item = Vec3> {
    let steps = (reach / spacing) as i32;
    let offsets = (-steps..=steps).flat_map(move |x| (-steps..=steps).map(move |z| glam::IVec2::new(x, z)));
    offsets.map(move |offset| middle + from_ground(offset.as_vec2() * spacing))
}
