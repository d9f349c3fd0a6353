//! What the player of a stealth level does with one key. Each needs the world as it is, so its thread works it out.

use glam::Vec3;
use prowl_core::logic::{EntityId, Value};
use prowl_core::perception::Noise;
use prowl_core::sim::senses::Medium;
use prowl_core::world::EntityRef;
use prowl_core::{Input, World};

/// How far the player can throw, in meters.
const THROW_RANGE: f32 = 12.0;
/// How far a throw goes when it is not aimed, in meters.
const PLAIN_THROW: f32 = 7.0;
const THROWN_NOISE_REACH: f32 = 12.0;
const THROWN_NOISE_KIND: &str = "thrown";
/// The height of the hand that throws or strikes, in meters.
const HAND_HEIGHT: f32 = 1.4;
/// The largest gap between two bodies that a strike crosses, in meters.
const ARM_LENGTH: f32 = 0.9;
const STRIKE_DAMAGE: f32 = 100.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PlayerAction {
    /// Throws toward a point, or else ahead.
    Throw(Option<Vec3>),
    Strike,
}

impl PlayerAction {
    /// The input that does it, or a notice that says why it cannot be done.
    pub(super) fn input(self, player: EntityId, world: &World) -> Result<Input, String> {
        let player = world.entity(player).ok_or("The player has left the world.")?;
        match self {
            Self::Throw(aim) => {
                let position = landing_point(player.feet().position, player.feet().forward(), aim, world);
                let kind = Some(THROWN_NOISE_KIND.into());
                Ok(Input::MakeNoise(Noise { position, reach: THROWN_NOISE_REACH, instigator: None, kind }))
            }
            Self::Strike => {
                let victim = victim_of(player, world).ok_or("Nobody is within the player's reach.")?;
                Ok(Input::Damage { victim, attacker: Some(player.id()), amount: STRIKE_DAMAGE })
            }
        }
    }
}

/// The distance along a segment to the first geometry, shut door or obstacle. Glass stops things too.
fn distance_to_solid(from: Vec3, to: Vec3, world: &World) -> Option<f32> {
    Some(world.view.surroundings().first_blocker(from, to, Medium::Sound)?.position.distance(from))
}

/// A thrown thing flies straight until something stops it, and then drops to the floor.
fn landing_point(feet: Vec3, ahead: Vec3, aim: Option<Vec3>, world: &World) -> Vec3 {
    let hand = feet + Vec3::Y * HAND_HEIGHT;
    let goal = hand.move_towards(aim.unwrap_or(feet + ahead * PLAIN_THROW) + Vec3::Y * HAND_HEIGHT, THROW_RANGE);
    let end = distance_to_solid(hand, goal, world)
        .map_or(goal, |distance| hand.move_towards(goal, (distance - 0.3).max(0.0)));
    let floor = world.stage().rays().first_solid_hit(end, end - Vec3::Y * 100.0);
    floor.map_or(end - Vec3::Y * HAND_HEIGHT, |hit| hit.position)
}

/// The nearest agent within the player's reach that is not already down.
fn victim_of(player: EntityRef, world: &World) -> Option<EntityId> {
    let feet = player.feet().position;
    let radius = |entity: EntityRef| entity.nav().map_or(0.3, |nav| nav.settings.radius);
    let distance = |other: &EntityRef| other.feet().position.distance(feet);
    let health_key = world.assets.settings().damage_key.clone();
    let is_down =
        |other: EntityRef| other.key(&health_key).and_then(Value::as_number).is_some_and(|health| health <= 0.0);
    let is_in_reach = |other: &EntityRef| {
        let [from, to] = [feet, other.feet().position].map(|point| point + Vec3::Y * HAND_HEIGHT);
        distance(other) <= radius(player) + ARM_LENGTH + radius(*other) && distance_to_solid(from, to, world).is_none()
    };
    let candidates = world.agents().filter(|other| other.id() != player.id() && is_in_reach(other) && !is_down(*other));
    candidates.min_by(|a, b| distance(a).total_cmp(&distance(b))).map(EntityRef::id)
}
