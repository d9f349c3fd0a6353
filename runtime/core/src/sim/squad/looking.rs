//! How a searcher's look wipes an occupancy map, and where the searcher looks next.

use glam::Vec3;
use prowl_base::math::{Pose, yaw_of};

use super::floor::{CELL_SIZE, Floor};
use crate::perception::Sight;
use crate::sim::{Body, View};

/// A searcher must see this low, in meters, so that it also looks behind what a target can crouch behind.
const HIDING_HEIGHT: f32 = 0.7;
/// A look from within this many meters is a close one.
const CLOSE_LOOK: f32 = 1.5;
/// A searcher does not wipe the floor within this many meters of something that it has glimpsed.
const SUSPECT_RADIUS: f32 = 1.5;
/// A cell is seen only if the floor this many meters around its point is, or a target at its edge would be missed. The
/// navmesh keeps farther than this from walls.
const MARGIN: f32 = 0.35;
/// The degrees from its way at which a searcher can look while it walks.
const GLANCES: [f32; 5] = [0.0, -55.0, 55.0, -110.0, 110.0];
/// A glance is at a point this many meters away, so that it keeps its direction as the searcher walks on.
const GLANCE_DISTANCE: f32 = 100.0;

/// A searcher's sight, from where it stands.
pub(super) struct Eyes<'a> {
    body: &'a Body,
    view: &'a View,
    sight: &'a Sight,
    feet: Pose,
}

impl<'a> Eyes<'a> {
    pub fn of(body: &'a Body, view: &'a View) -> Option<Self> {
        Some(Self { body, view, sight: body.senses.as_ref()?.sight.as_ref()?, feet: body.feet() })
    }

    /// Whether the searcher could wipe a place if it only turned to it.
    pub fn could_wipe(&self, place: Vec3) -> bool {
        let turned = self.turned_to(place);
        self.is_in_zone(&turned, place) && self.in_shadow(&turned, place).1 == 0.0 && self.is_clear(place)
    }

    fn turned_to(&self, place: Vec3) -> Pose {
        Pose { yaw: yaw_of(place - self.feet.position, self.feet.yaw), ..self.feet }
    }

    fn is_in_zone(&self, pose: &Pose, place: Vec3) -> bool {
        let sees = |point| self.sight.sees(pose, point, false, |_, _| true);
        let (outward, sideways) = self.margins(place);
        match pose.position.distance(place) {
            away if away < CELL_SIZE / 2.0 => true,
            away if away < CLOSE_LOOK => sees(place),
            _ => sees(place + outward) && sees(place + sideways) && sees(place - sideways),
        }
    }

    /// The offsets from a cell's point to its far edge and to one side.
    fn margins(&self, place: Vec3) -> (Vec3, Vec3) {
        let outward = (place - self.feet.position).with_y(0.0).normalize_or_zero() * MARGIN;
        (outward, outward.cross(Vec3::Y))
    }

    /// The visibility at a place, and the share of its likelihood that no look from here can wipe.
    fn in_shadow(&self, pose: &Pose, place: Vec3) -> (f32, f32) {
        let Some(visibility) = self.view.shadow_at(place).map(|shadow| shadow.visibility) else { return (1.0, 0.0) };
        // With a notice time, a close look glimpses a target however dark it is. Without, the range must cover the cell.
        let is_close = (self.sight.notice_time > 0.0 && pose.position.distance(place) <= CLOSE_LOOK)
            || self.sight.is_near_enough_in_shadow(pose, place + self.margins(place).0, visibility);
        (visibility, if is_close { 0.0 } else { (1.0 - visibility).clamp(0.0, 1.0) })
    }

    fn is_clear(&self, place: Vec3) -> bool {
        let eye = self.feet.position + Vec3::Y * self.sight.eye_height;
        let point = place + Vec3::Y * self.sight.target_height.min(HIDING_HEIGHT);
        let (_, sideways) = self.margins(place);
        [point, point + sideways, point - sideways].into_iter().all(|to| self.body.is_clear(self.view, eye, to))
    }

    fn suspects(&self, place: Vec3) -> bool {
        let mut suspicions = self.body.senses.iter().flat_map(|senses| senses.awareness.suspicions());
        suspicions.any(|suspicion| suspicion.position.distance(place) < SUSPECT_RADIUS)
    }
}

impl Floor {
    /// Wipes what a searcher sees in `dt` seconds. It takes as long as to notice a target there.
    ///
    /// For one who is searching, it returns a point to turn to, if more is to be seen there than straight ahead.
    pub fn look(&mut self, eyes: &Eyes, reach: f32, dt: f32) -> Option<Vec3> {
        let Eyes { body, sight, feet, .. } = *eyes;
        let range = sight.longest_range();
        let is_searching = body.searcher().is_some();
        let way = yaw_of(body.velocity(), feet.yaw);
        let glances = GLANCES.map(|degrees| Pose { yaw: way + degrees.to_radians(), ..feet });
        let mut gains = [0.0; GLANCES.len()];
        // The cells of the next step count too, so that the map knows which ways are watched.
        let limit = reach + 1.5 * CELL_SIZE;
        for cell in self.cells.iter_mut().filter(|cell| cell.unseen > 0.0 && cell.distance <= limit) {
            let place = cell.position;
            if feet.position.distance(place) > range {
                continue;
            }
            let is_in_zone = eyes.is_in_zone(&feet, place);
            let pose = if is_in_zone { feet } else { eyes.turned_to(place) };
            if !(is_in_zone || (is_searching && eyes.is_in_zone(&pose, place))) {
                continue;
            }
            let (visibility, least) = eyes.in_shadow(&pose, place);
            if cell.unseen <= least || !eyes.is_clear(place) {
                continue;
            }
            if is_in_zone && !eyes.suspects(place) {
                let gain = sight.notice_rate(&feet, place, visibility.max(0.25)) * dt;
                cell.unseen = (cell.unseen - gain).max(least).min(cell.unseen);
            }
            if is_searching && cell.unseen > least {
                for (glance, gain) in glances.iter().zip(&mut gains) {
                    if glance.degrees_to(place) <= sight.angle / 2.0 {
                        *gain += cell.weight();
                    }
                }
            }
        }
        self.update_peak();
        let best = (0..gains.len()).fold(0, |best, index| if gains[index] > gains[best] { index } else { best });
        if best == 0 { None } else { Some(feet.position + glances[best].forward() * GLANCE_DISTANCE) }
    }
}
