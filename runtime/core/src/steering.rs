//! Desired velocities on the ground plane, for things that do not walk the mesh. Add them up to combine them.

use glam::Vec3;
use prowl_base::math::{Pose, Random};

/// Seconds beyond which a target's course is not worth predicting.
const FURTHEST_GUESS: f32 = 2.0;

fn level(vector: Vec3) -> Vec3 {
    vector.with_y(0.0)
}

/// Straight at a target. Zero on top of it.
pub fn seek(position: Vec3, target: Vec3, speed: f32) -> Vec3 {
    level(target - position).normalize_or_zero() * speed
}

/// Straight away from a threat. On top of it, that is forward along -Z.
pub fn flee(position: Vec3, threat: Vec3, speed: f32) -> Vec3 {
    level(position - threat).normalize_or(Vec3::NEG_Z) * speed
}

/// Like [`seek`], but slowing evenly to a stop within `slowing_radius` of the target.
pub fn arrive(position: Vec3, target: Vec3, speed: f32, slowing_radius: f32) -> Vec3 {
    let distance = level(target - position).length();
    seek(position, target, if distance < slowing_radius { speed * distance / slowing_radius } else { speed })
}

/// At where a moving target will be by the time it could be reached.
pub fn pursue(position: Vec3, target: Vec3, target_velocity: Vec3, speed: f32) -> Vec3 {
    seek(position, predict(position, target, target_velocity, speed), speed)
}

/// Away from where a moving threat will be. It is never taken to have got past already.
pub fn evade(position: Vec3, threat: Vec3, threat_velocity: Vec3, speed: f32) -> Vec3 {
    flee(position, predict(position, threat, threat_velocity, speed), speed)
}

fn predict(position: Vec3, other: Vec3, velocity: Vec3, speed: f32) -> Vec3 {
    let gap = level(other - position);
    let closing = speed + (-velocity.dot(gap.normalize_or_zero())).max(0.0);
    other + velocity * (gap.length() / closing.max(1e-3)).min(FURTHEST_GUESS)
}

/// Along a heading that drifts at random. Keep one `yaw` for each entity. `drift` is the most that it typically turns in
/// a second, in radians, whatever the frame rate.
pub fn wander(yaw: &mut f32, speed: f32, drift: f32, dt: f32, random: &mut Random) -> Vec3 {
    *yaw += random.between(-drift, drift) * dt.sqrt();
    Pose { position: Vec3::ZERO, yaw: *yaw }.forward() * speed
}

/// Away from the others within `radius`, the more so the nearer they are, and at `speed` at most. One at the very same
/// spot is taken to be the entity itself. In a world, [`Agent::tagged`](crate::sim::Agent::tagged) lists those with a tag.
pub fn separation(position: Vec3, others: impl IntoIterator<Item = Vec3>, radius: f32, speed: f32) -> Vec3 {
    let near = others
        .into_iter()
        .map(|other| (position - other, position.distance(other)))
        .filter(|&(_, distance)| distance < radius);
    let pushes = near.map(|(away, distance)| level(away).normalize_or_zero() * (1.0 - distance / radius));
    pushes.sum::<Vec3>().clamp_length_max(1.0) * speed
}

/// `velocity`, turned along whatever a ray meets within `look_ahead` metres: the nearer, the more. `cast` takes the ray's
/// ends, and gives the point and the normal of a hit.
pub fn avoid(
    position: Vec3,
    velocity: Vec3,
    look_ahead: f32,
    cast: impl FnOnce(Vec3, Vec3) -> Option<(Vec3, Vec3)>,
) -> Vec3 {
    let (heading, speed) = level(velocity).normalize_and_length();
    let hit = (speed > 0.0 && look_ahead > 0.0).then(|| cast(position, position + heading * look_ahead)).flatten();
    let Some((point, normal)) = hit else { return level(velocity) };
    let normal = level(normal).normalize_or(-heading);
    let outward = normal * -normal.dot(heading).signum();
    let along = heading.reject_from_normalized(outward).normalize_or(heading.cross(Vec3::Y));
    let urgency = (1.0 - position.distance(point) / look_ahead).clamp(0.0, 1.0);
    heading.lerp(along + outward * urgency, urgency.sqrt()).normalize_or(along) * speed
}
