//! How a noise gets to a listener.
//!
//! Sound that has no straight way follows the floor, and does not go over walls. So a blockout with no ceilings sounds
//! like the finished level.

use glam::Vec3;
use prowl_base::math::ground;
use prowl_nav::{Filter, KeyRing, NavMesh};

use super::surroundings::{Blocked, Medium, Surroundings};
use crate::perception::{HeardNoise, Hearing, Noise};

/// Meters above the floor at which sound travels, and is heard.
pub(super) const EAR_HEIGHT: f32 = 1.5;
/// A noise on the floor starts this many meters above it.
const OFF_THE_FLOOR: f32 = 0.1;
/// A walk goes around furniture and keeps away from corners, so it may be this much longer than the way of a sound.
const WALK_FACTOR: f32 = 1.25;
const WALK_EXTRA: f32 = 1.5;
/// A window is looked for only where it could save this many meters of the way along the floor.
const LEAST_SAVING: f32 = 0.5;

/// A way through the open air that is not straight.
#[derive(Clone, Copy)]
pub(super) struct Detour {
    pub length: f32,
    /// The last corner, on the floor.
    pub opening: Vec3,
}

impl<'a> Surroundings<'a> {
    /// A noise as a listener with its feet at this position hears it, by the loudest way.
    pub fn hear(self, noise: &Noise, feet: Vec3, hearing: &Hearing) -> Option<HeardNoise> {
        if !hearing.hears(feet, noise) {
            return None;
        }
        let heard = |position: Vec3, reach: f32, is_muffled: bool| {
            let noise = Noise { position, reach, ..noise.clone() };
            HeardNoise { loudness: noise.loudness_at(feet), noise, is_muffled }
        };
        if self.wall_between(noise.position, feet).is_none() {
            return Some(heard(noise.position, noise.reach, false));
        }
        let muffled_reach = noise.reach * hearing.through_walls;
        let distance = noise.position.distance(feet);
        // A longer detour would be quieter than the way through the wall, or could not be heard.
        let longest = noise.reach.min(hearing.range).min(noise.reach - (muffled_reach - distance));
        let mut best = None;
        if longest > distance {
            best = self.along_floor(noise.position, feet, longest);
            let longest = best.map_or(longest, |best| best.length - LEAST_SAVING);
            best = self.through_openings(noise.position, feet, longest).or(best);
        }
        match best {
            Some(Detour { length, opening }) => {
                Some(heard(opening, noise.reach - length + opening.distance(feet), false))
            }
            None if distance <= muffled_reach => Some(heard(noise.position, muffled_reach, true)),
            None => None,
        }
    }

    /// What is on the straight way from a noise to a listener. Sound passes over what is lower than a person.
    pub fn wall_between(self, noise: Vec3, feet: Vec3) -> Option<Blocked<'a>> {
        let ear = self.ear_over(feet);
        let wall = self.first_blocker(self.raised(noise), ear, Medium::Sound)?;
        if self.is_open(noise + Vec3::Y * OFF_THE_FLOOR, ear) { None } else { Some(wall) }
    }

    pub(super) fn is_open(self, from: Vec3, to: Vec3) -> bool {
        self.first_blocker(from, to, Medium::Sound).is_none()
    }

    /// The ears of a listener that is close under a ceiling, such as a drone, are not in the story above.
    fn ear_over(self, feet: Vec3) -> Vec3 {
        let ear = feet + Vec3::Y * EAR_HEIGHT;
        let Some(ceiling) = self.stage.rays().first_solid_hit(feet + Vec3::Y * OFF_THE_FLOOR, ear) else { return ear };
        // On stairs, the navmesh is a little under the edge of each step.
        let is_step = |mesh: &NavMesh| {
            ceiling.position.y - feet.y <= mesh.agent_dimensions().step
                && mesh.closest_point(feet, OFF_THE_FLOOR).is_ok_and(|floor| floor.is_some())
        };
        if self.stage.mesh(None).is_some_and(is_step) { ear } else { ceiling.position - Vec3::Y * OFF_THE_FLOOR }
    }

    /// The point at ear height over a noise, or else just under the ceiling.
    pub(super) fn raised(self, noise: Vec3) -> Vec3 {
        let (low, high) = (noise + Vec3::Y * OFF_THE_FLOOR, noise + Vec3::Y * EAR_HEIGHT);
        // A noise that a game makes in the air, such as a shot, must not rise over a wall.
        let floor = self.stage.rays().first_solid_hit(low, low - Vec3::Y * (EAR_HEIGHT + OFF_THE_FLOOR));
        let wanted = high.with_y(floor.map_or(low.y, |floor| low.y.max(floor.position.y + EAR_HEIGHT)));
        let ceiling = self.first_blocker(low, wanted, Medium::Sound);
        ceiling.map_or(wanted, |ceiling| low.with_y(low.y.max(ceiling.position.y - OFF_THE_FLOOR)))
    }

    /// The way through doorways, around corners and up stairs.
    pub(super) fn along_floor(self, noise: Vec3, feet: Vec3, longest: f32) -> Option<Detour> {
        let up = Vec3::Y * EAR_HEIGHT;
        let is_open = |from: Vec3, to: Vec3| self.first_door(from + up / 2.0, to + up / 2.0, Medium::Sound).is_none();
        let mesh = self.stage.mesh(None)?;
        let query = mesh.query(&Filter::default()).with_keys(KeyRing::MASTER);
        let walk = query.short_walk([noise, feet], longest * WALK_FACTOR + WALK_EXTRA, &is_open)?;
        let (&first, &last) = (walk.first()?, walk.last()?);
        // An end that is off the navmesh must not have been moved through a wall.
        if !self.is_open(self.ear_over(feet), last + up)
            || self.wall_between(noise, first).is_some() && !self.is_inside(noise)
        {
            return None;
        }
        // Skips each corner that the sound can pass over, from the listener back to the noise.
        let mut corners = &walk[1..walk.len() - 1];
        let mut way = vec![feet];
        let mut here = feet;
        while let Some(last) = corners.len().checked_sub(1)
            && self.wall_between(noise, here).is_some()
        {
            let next = (0..last).find(|&index| self.is_open(here + up, corners[index] + up)).unwrap_or(last);
            here = corners[next];
            way.push(here);
            corners = &corners[..next];
        }
        way.push(noise);
        let length = length_around_corners(&way, mesh.agent_dimensions().radius).max(noise.distance(feet));
        (length <= longest).then_some(Detour { length, opening: way[1] })
    }

    /// Whether a noise comes from inside something solid, such as a radio that is a box.
    fn is_inside(self, noise: Vec3) -> bool {
        let low = noise + Vec3::Y * OFF_THE_FLOOR;
        self.stage.rays().first_solid_hit(low, low + Vec3::Y * 2.0 * EAR_HEIGHT).is_some_and(|top| top.normal.y > 0.0)
    }
}

/// The length of a way whose bends keep `radius` meters from the corners of walls, once it is pulled tight around those.
fn length_around_corners(way: &[Vec3], radius: f32) -> f32 {
    let along_bends: f32 = way.windows(2).map(|leg| leg[0].distance(leg[1])).sum();
    let saved_at = |bend: &[Vec3]| {
        let [before, after] = [bend[1] - bend[0], bend[2] - bend[1]].map(|leg| ground(leg).normalize_or_zero());
        radius * before.distance(after)
    };
    along_bends - way.windows(3).map(saved_at).sum::<f32>()
}
