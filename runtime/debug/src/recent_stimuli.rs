//! Draws noises and hits for longer than the one tick that they last.

use glam::Vec3;
use prowl_core::draw::{Draw, Ink, Shape};
use prowl_core::sim::EventKind;
use prowl_core::world::World;

/// How long each is drawn, in seconds.
const NOISE_SECONDS: f32 = 0.6;
const HIT_SECONDS: f32 = 0.25;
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
}

impl RecentStimuli {
    pub fn after_step(&mut self, world: &World) {
        let clock = world.clock();
        let tick = clock.tick;
        self.noises.retain(|noise| !clock.has_passed(NOISE_SECONDS, noise.tick));
        self.hits.retain(|hit| !clock.has_passed(HIT_SECONDS, hit.tick));

        let noises = world.noises().iter().map(|it| RecentNoise { tick, position: it.position, reach: it.reach });
        self.noises.extend(noises.take(MAX_KEPT - self.noises.len()));
        let chest = |id| Some(world.entity(id)?.feet().position + Vec3::Y * 1.2);
        let hits = world.events().iter().filter_map(|event| {
            let EventKind::Damaged { attacker, .. } = event.kind else { return None };
            Some(RecentHit { tick, attacker: attacker.and_then(chest), victim: chest(event.agent)? })
        });
        self.hits.extend(hits.take(MAX_KEPT - self.hits.len()));
    }

    pub fn draw(&self, world: &World, canvas: &mut impl Draw) {
        for noise in &self.noises {
            let spread = (0.25 + 1.5 * world.clock().seconds_since(noise.tick) / NOISE_SECONDS).min(1.0);
            canvas.draw(Shape::Circle(noise.position, noise.reach * spread), Ink::Noise);
        }
        for hit in &self.hits {
            canvas.draw(Shape::Circle(hit.victim, 0.6), Ink::Damage);
            if let Some(attacker) = hit.attacker {
                canvas.draw(Shape::Line(vec![attacker, hit.victim]), Ink::Damage);
            }
        }
    }
}
