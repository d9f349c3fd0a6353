//! Keeps noises and hits in sight for longer than the one tick that they last.

use glam::Vec3;
use prowl_core::draw::{Draw, Ink, Shape};
use prowl_core::sim::EventKind;
use prowl_core::world::World;

/// Seconds for which each shows.
const NOISE_SHOWS: f32 = 0.6;
const HIT_SHOWS: f32 = 0.25;
/// Of each, so that a crowd's footsteps do not swamp a frame.
const MOST: usize = 200;

#[derive(Default)]
pub(super) struct RecentStimuli {
    /// Each with its tick and its reach.
    noises: Vec<(u64, Vec3, f32)>,
    /// From the attacker, if there was one, to the victim.
    hits: Vec<(u64, Option<Vec3>, Vec3)>,
}

impl RecentStimuli {
    pub fn after_step(&mut self, world: &World) {
        let (clock, chest) = (world.clock(), |id| Some(world.entity(id)?.feet().position + Vec3::Y * 1.2));
        self.noises.retain(|(tick, ..)| !clock.has_passed(NOISE_SHOWS, *tick));
        self.hits.retain(|(tick, ..)| !clock.has_passed(HIT_SHOWS, *tick));
        let noises = world.noises().iter().map(|noise| (clock.tick, noise.position, noise.reach));
        self.noises.extend(noises.take(MOST - self.noises.len()));
        let hits = world.events().iter().filter_map(|event| {
            let EventKind::Damaged { attacker, .. } = event.kind else { return None };
            Some((clock.tick, attacker.and_then(chest), chest(event.agent)?))
        });
        self.hits.extend(hits.take(MOST - self.hits.len()));
    }

    pub fn draw(&self, world: &World, canvas: &mut impl Draw) {
        for &(tick, position, reach) in &self.noises {
            let spread = (0.25 + 1.5 * world.clock().seconds_since(tick) / NOISE_SHOWS).min(1.0);
            canvas.draw(Shape::Circle(position, reach * spread), Ink::Noise);
        }
        for &(_, attacker, victim) in &self.hits {
            canvas.draw(Shape::Circle(victim, 0.6), Ink::Damage);
            attacker.inspect(|&attacker| canvas.draw(Shape::Line(vec![attacker, victim]), Ink::Damage));
        }
    }
}
