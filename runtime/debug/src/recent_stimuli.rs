//! Draws noises and hits for longer than the one tick that they last.

use glam::Vec3;
use prowl_core::draw::{Draw, Ink, Shape};
use prowl_core::perception::{Footsteps, Noise};
use prowl_core::sim::EventKind;
use prowl_core::world::World;

/// How long each is drawn, in seconds.
const NOISE_SECONDS: f32 = 0.6;
const HIT_SECONDS: f32 = 0.25;
const LOUD_NOISE_SECONDS: f32 = 1.5;
/// The limit for each list, so that the footsteps of a crowd do not flood a frame.
const MAX_KEPT: usize = 200;

struct RecentNoise {
    tick: u64,
    position: Vec3,
    reach: f32,
}

struct RecentHit {
    tick: u64,
    attacker: Option<Vec3>,
    victim: Vec3,
}

#[derive(Default)]
pub(super) struct RecentStimuli {
    noises: Vec<RecentNoise>,
    hits: Vec<RecentHit>,
    loud_noise: Option<(u64, Noise)>,
}

impl RecentStimuli {
    pub fn after_step(&mut self, world: &World) {
        let clock = world.clock();
        let tick = clock.tick;
        self.noises.retain(|noise| !clock.has_passed(NOISE_SECONDS, noise.tick));
        self.hits.retain(|hit| !clock.has_passed(HIT_SECONDS, hit.tick));
        self.loud_noise.take_if(|(made_at, _)| clock.has_passed(LOUD_NOISE_SECONDS, *made_at));
        if let Some(noise) = world.noises().iter().rfind(|noise| noise.kind.as_deref() != Some(Footsteps::KIND)) {
            self.loud_noise = Some((tick, noise.clone()));
        }

        let noises = world.noises().iter().map(|it| RecentNoise { tick, position: it.position, reach: it.reach });
        self.noises.extend(noises.take(MAX_KEPT - self.noises.len()));
        let chest = |id| Some(world.entity(id)?.feet().position + Vec3::Y * 1.2);
        let hits = world.events().iter().filter_map(|event| {
            let EventKind::Damaged { attacker, .. } = event.kind else { return None };
            Some(RecentHit { tick, attacker: attacker.and_then(chest), victim: chest(event.agent)? })
        });
        self.hits.extend(hits.take(MAX_KEPT - self.hits.len()));
    }

    pub fn loud_noise(&self) -> Option<Noise> {
        self.loud_noise.as_ref().map(|(_, noise)| noise.clone())
    }

    pub fn draw(&self, world: &World, canvas: &mut impl Draw) {
        for noise in &self.noises {
            let spread = (0.25 + 1.5 * world.clock().seconds_since(noise.tick) / NOISE_SECONDS).min(1.0);
            canvas.draw(Shape::Circle(noise.position, noise.reach * spread), Ink::Noise);
        }
        if let Some((_, noise)) = &self.loud_noise {
            canvas.draw(Shape::Marker(noise.position), Ink::Noise);
        }
        for hit in &self.hits {
            canvas.draw(Shape::Circle(hit.victim, 0.6), Ink::Damage);
            if let Some(attacker) = hit.attacker {
                canvas.draw(Shape::Line(vec![attacker, hit.victim]), Ink::Damage);
            }
        }
    }
}
