//! How a noise gets to a listener.
//!
//! Sound that has no straight way follows the floor, and does not go over walls. So a blockout with no ceilings sounds
//! like the finished level.

use glam::Vec3;
use prowl_base::math::ground;
use prowl_nav::{Filter, KeyRing};

use super::surroundings::{Blocked, Medium, Surroundings};
use crate::perception::{HeardNoise, Hearing, Noise};

/// Meters above the floor at which sound travels, and is heard.
const EAR_HEIGHT: f32 = 1.5;
/// A noise on the floor starts this many meters above it.
const OFF_THE_FLOOR: f32 = 0.1;
/// A walk goes around furniture and keeps away from corners, so it may be this much longer than the way of a sound.
const WALK_FACTOR: f32 = 1.25;
const WALK_EXTRA: f32 = 1.5;
/// A wall is searched for a window in steps of this many meters, and up to this many to each side.
const WINDOW_STEP: f32 = 0.25;
const WINDOW_STEPS: u32 = 40;
/// It is searched at these many meters above the straight way.
const WINDOW_RISES: [f32; 2] = [0.0, 0.7];
/// In meters. Surfaces that are farther apart are two walls.
const THICKEST_WALL: f32 = 1.5;
/// The way through a window starts and ends this many meters from the wall.
const OFF_THE_WALL: f32 = 0.25;
/// Sound passes only where the level has ground within this many meters below, and so not around the edge of the world.
const DEEPEST_DROP: f32 = 50.0;

/// A way through the open air that is not straight.
#[derive(Clone, Copy)]
struct Detour {
    length: f32,
    /// The last corner, on the floor or as high as the listener's feet.
    opening: Vec3,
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
        let Some(wall) = self.wall_between(noise.position, feet) else {
            return Some(heard(noise.position, noise.reach, false));
        };
        let muffled_reach = noise.reach * hearing.through_walls;
        let distance = noise.position.distance(feet);
        // A longer detour would be quieter than the way through the wall, or could not be heard.
        let mut longest = noise.reach.min(hearing.range).min(noise.reach - (muffled_reach - distance));
        let mut best = None;
        if longest > distance {
            best = self.along_floor(noise.position, feet, longest);
            longest = best.map_or(longest, |best| best.length);
            best = self.over_edge(noise.position, feet, longest).or(best);
            for rise in WINDOW_RISES {
                longest = best.map_or(longest, |best| best.length);
                best = self.through_window(noise.position, feet, &wall, rise, longest).or(best);
            }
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
        let ear = feet + Vec3::Y * EAR_HEIGHT;
        let wall = self.first_blocker(self.raised(noise), ear, Medium::Sound)?;
        if self.is_open(noise + Vec3::Y * OFF_THE_FLOOR, ear) { None } else { Some(wall) }
    }

    fn is_open(self, from: Vec3, to: Vec3) -> bool {
        self.first_blocker(from, to, Medium::Sound).is_none()
    }

    /// The point at ear height over a noise, or else just under the ceiling.
    fn raised(self, noise: Vec3) -> Vec3 {
        let (low, high) = (noise + Vec3::Y * OFF_THE_FLOOR, noise + Vec3::Y * EAR_HEIGHT);
        // A noise that a game makes in the air, such as a shot, must not rise over a wall.
        let floor = self.stage.rays().first_solid_hit(low, low - Vec3::Y * (EAR_HEIGHT + OFF_THE_FLOOR));
        let wanted = high.with_y(floor.map_or(low.y, |floor| low.y.max(floor.position.y + EAR_HEIGHT)));
        let ceiling = self.first_blocker(low, wanted, Medium::Sound);
        ceiling.map_or(wanted, |ceiling| low.with_y(low.y.max(ceiling.position.y - OFF_THE_FLOOR)))
    }

    /// The way through doorways, around corners and up stairs.
    fn along_floor(self, noise: Vec3, feet: Vec3, longest: f32) -> Option<Detour> {
        let up = Vec3::Y * EAR_HEIGHT;
        let is_open = |from: Vec3, to: Vec3| self.first_door(from + up / 2.0, to + up / 2.0, Medium::Sound).is_none();
        let mesh = self.stage.mesh(None)?;
        let query = mesh.query(&Filter::default()).with_keys(KeyRing::MASTER);
        let walk = query.short_walk([noise, feet], longest * WALK_FACTOR + WALK_EXTRA, &is_open)?;
        let (&first, &last) = (walk.first()?, walk.last()?);
        // An end that is off the navmesh must not have been moved through a wall.
        if !self.is_open(feet + up, last + up) || self.wall_between(noise, first).is_some() && !self.is_inside(noise) {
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

    /// The way over the edge of a terrace or a balcony, between one who stands back from it and one who is below.
    fn over_edge(self, noise: Vec3, feet: Vec3, longest: f32) -> Option<Detour> {
        if (noise.y - feet.y).abs() < EAR_HEIGHT {
            return None;
        }
        let (start, ear) = (self.raised(noise), feet + Vec3::Y * EAR_HEIGHT);
        let [high, low] = if start.y > ear.y { [start, ear] } else { [ear, start] };
        let level = (low - high).with_y(0.0);
        let steps = ((level.length() / WINDOW_STEP) as u32).clamp(1, WINDOW_STEPS);
        let bends = (1..=steps).map(|step| high + level * (step as f32 / steps as f32));
        let bend = bends
            .take_while(|&bend| high.distance(bend) + bend.distance(low) < longest && self.is_open(high, bend))
            .find(|&bend| self.is_open(bend, low))?;
        let opening = bend - Vec3::Y * EAR_HEIGHT;
        Some(Detour { length: high.distance(bend) + bend.distance(low), opening })
    }

    /// The way through an opening in one wall that nobody can walk through: a window, a hatch or a narrow gap.
    fn through_window(self, noise: Vec3, feet: Vec3, wall: &Blocked, rise: f32, longest: f32) -> Option<Detour> {
        let (start, ear) = (self.raised(noise), feet + Vec3::Y * EAR_HEIGHT);
        let across = wall.normal.with_y(0.0).try_normalize().filter(|_| wall.normal.y.abs() < 0.5)?;
        let across = across * across.dot(ear - start).signum();
        let thickness = (self.first_blocker(ear, start, Medium::Sound)?.position - wall.position).dot(across);
        if thickness > THICKEST_WALL {
            return None;
        }
        let has_ground =
            |point: Vec3| self.stage.rays().first_solid_hit(point, point - Vec3::Y * DEEPEST_DROP).is_some();
        // Without one, it is the top of a wall and not a window.
        let has_lintel = |point: Vec3| !self.is_open(point, point + Vec3::Y * EAR_HEIGHT);
        let mut best: Option<Detour> = None;
        for along in [across.cross(Vec3::Y), -across.cross(Vec3::Y)] {
            for step in 0..=WINDOW_STEPS {
                let on_wall = wall.position + Vec3::Y * rise + along * (step as f32 * WINDOW_STEP);
                let front = on_wall - across * OFF_THE_WALL.min((on_wall - start).dot(across));
                let back = on_wall + across * (thickness + OFF_THE_WALL).min((ear - on_wall).dot(across));
                let flat = ground(front - start).length() + ground(back - front).length() + ground(ear - back).length();
                let length = libm::hypotf(flat, (feet.y - noise.y).abs() + 2.0 * rise);
                if length >= best.map_or(longest, |best| best.length) {
                    break;
                }
                if self.is_open(front, back)
                    && self.is_open(start, front)
                    && self.is_open(back, ear)
                    && has_ground(back)
                    && (rise == 0.0 || has_lintel(on_wall + across * thickness / 2.0))
                {
                    best = Some(Detour { length, opening: back.with_y(feet.y) });
                }
            }
        }
        best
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
