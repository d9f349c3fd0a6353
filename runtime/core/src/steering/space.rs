//! The steering behaviors in three dimensions, for a drone or a fish.

use glam::Vec3;
use prowl_base::math::{Pose, Random};

use super::predict;

/// The steepest climb or dive of a wanderer, in radians.
const MAX_PITCH: f32 = 1.0;
/// The fraction of its pitch that a wanderer loses in a second, so that it does not keep climbing or diving.
const LEVELING_RATE: f32 = 0.5;

/// Like [`seek`](super::seek), in three dimensions.
pub fn seek_3d(position: Vec3, target: Vec3, speed: f32) -> Vec3 {
    (target - position).normalize_or_zero() * speed
}

/// Like [`flee`](super::flee), in three dimensions.
pub fn flee_3d(position: Vec3, threat: Vec3, speed: f32) -> Vec3 {
    (position - threat).normalize_or(Vec3::NEG_Z) * speed
}

/// Like [`arrive`](super::arrive), in three dimensions.
pub fn arrive_3d(position: Vec3, target: Vec3, speed: f32, slowing_radius: f32) -> Vec3 {
    let distance = position.distance(target);
    seek_3d(position, target, if distance < slowing_radius { speed * distance / slowing_radius } else { speed })
}

/// Like [`pursue`](super::pursue), in three dimensions.
pub fn pursue_3d(position: Vec3, target: Vec3, target_velocity: Vec3, speed: f32) -> Vec3 {
    seek_3d(position, predict(target, target - position, target_velocity, speed), speed)
}

/// Like [`evade`](super::evade), in three dimensions.
pub fn evade_3d(position: Vec3, threat: Vec3, threat_velocity: Vec3, speed: f32) -> Vec3 {
    flee_3d(position, predict(threat, threat - position, threat_velocity, speed), speed)
}

/// Like [`wander`](super::wander), with a `pitch` that drifts too. The pitch is in radians above level, and tends back
/// to 0.
pub fn wander_3d(yaw: &mut f32, pitch: &mut f32, speed: f32, drift: f32, dt: f32, random: &mut Random) -> Vec3 {
    *yaw += random.between(-drift, drift) * dt.sqrt();
    let leveled = *pitch * (1.0 - LEVELING_RATE * dt).max(0.0);
    *pitch = (leveled + random.between(-drift, drift) * dt.sqrt()).clamp(-MAX_PITCH, MAX_PITCH);
    let (upward, level) = libm::sincosf(*pitch);
    (Pose { position: Vec3::ZERO, yaw: *yaw }.forward() * level + Vec3::Y * upward) * speed
}

/// Like [`separation`](super::separation), in three dimensions.
pub fn separation_3d(position: Vec3, others: impl IntoIterator<Item = Vec3>, radius: f32, speed: f32) -> Vec3 {
    let near = others.into_iter().map(|other| position - other).filter(|away| away.length() < radius);
    let pushes = near.map(|away| away.normalize_or_zero() * (1.0 - away.length() / radius));
    pushes.sum::<Vec3>().clamp_length_max(1.0) * speed
}

/// Like [`avoid`](super::avoid), in three dimensions, so it also turns away from floors and ceilings.
pub fn avoid_3d(
    position: Vec3,
    velocity: Vec3,
    look_ahead: f32,
    cast: impl FnOnce(Vec3, Vec3) -> Option<(Vec3, Vec3)>,
) -> Vec3 {
    let (heading, speed) = velocity.normalize_and_length();
    let hit = if speed > 0.0 && look_ahead > 0.0 { cast(position, position + heading * look_ahead) } else { None };
    let Some((point, normal)) = hit else { return velocity };
    let normal = normal.normalize_or(-heading);
    let outward = normal * -normal.dot(heading).signum();
    let sideways = heading.cross(Vec3::Y).normalize_or(Vec3::X);
    let along = heading.reject_from_normalized(outward).normalize_or(sideways);
    let urgency = (1.0 - position.distance(point) / look_ahead).clamp(0.0, 1.0);
    heading.lerp(along + outward * urgency, urgency.sqrt()).normalize_or(along) * speed
}
