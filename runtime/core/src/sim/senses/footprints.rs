//! The floor that an agent sees, and the floor that a noise reaches, for drawing.

use glam::Vec3;
use prowl_base::math::{Pose, from_ground, ground};
use prowl_nav::Filter;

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

/// One zone of an agent's sight, cut by what blocks it.
#[derive(Clone, Debug)]
pub struct VisibleZone {
    /// Which zone it is.
    pub zone: SightZone,
    /// Its far edge from one side to the other, level with the agent's feet. It is a fan around them.
    pub outline: Vec<Vec3>,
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
    /// Where the agent would see a target that stands on its own level. `target_stature` is 1 for a standing person.
    /// Widest zones come first.
    pub fn visible_floor(self, sight: &Sight, pose: Pose, target_stature: f32) -> Vec<VisibleZone> {
        let zones = [SightZone::Peripheral, SightZone::Central, SightZone::Near];
        let used = zones.into_iter().filter(|&zone| sight.extent_of(zone).0 > 0.0);
        used.map(|zone| VisibleZone { zone, outline: self.outline(sight, zone, pose, target_stature) }).collect()
    }

    fn outline(self, sight: &Sight, zone: SightZone, pose: Pose, target_stature: f32) -> Vec<Vec3> {
        let (range, angle) = sight.extent_of(zone);
        let angle = angle.clamp(0.0, 360.0);
        let spoke = |degrees: f32| {
            let direction = Pose { yaw: pose.yaw + degrees.to_radians(), ..pose }.forward();
            let look = Look { target_stature, ..Look::between_standing(pose, pose.position + direction * range) };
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

    /// Where on the main navmesh a listener would hear a noise. It takes some milliseconds, so keep the result.
    pub fn carry(self, noise: &Noise, hearing: &Hearing) -> NoiseCarry {
        let reach = noise.reach.min(hearing.range);
        let spacing = MIN_SAMPLE_SPACING.max(reach / SAMPLES_ALONG_REACH);
        let Some(mesh) = self.stage.mesh(None) else { return NoiseCarry::default() };
        let query = mesh.query(&Filter::default()).snapping_within(spacing / 2.0);
        let steps = (reach / spacing) as i32;
        let mut samples = Vec::new();
        for offset in (-steps..=steps).flat_map(|x| (-steps..=steps).map(move |z| glam::IVec2::new(x, z))) {
            let column = noise.position + from_ground(offset.as_vec2() * spacing);
            let bottom = column - Vec3::Y * reach;
            let mut top = column + Vec3::Y * reach;
            while top.y > bottom.y
                && let Some(surface) = self.stage.rays().first_solid_hit(top, bottom)
            {
                // No two floors are closer than this.
                top.y = surface.position.y - 0.05_f32.max(surface.position.y.abs() * 1e-6);
                let floor = query.closest_point(surface.position).ok().flatten();
                let is_floor = floor.is_some_and(|floor| (floor.position.y - surface.position.y).abs() < 0.3);
                if surface.normal.y > 0.0
                    && is_floor
                    && let Some(heard) = self.hear(noise, surface.position, hearing)
                {
                    let (loudness, is_muffled) = (heard.loudness, heard.is_muffled);
                    samples.push(NoiseSample { position: surface.position, loudness, is_muffled });
                }
            }
        }
        NoiseCarry { spacing, samples }
    }
}
