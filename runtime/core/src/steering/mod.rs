//! Steering behaviors, for entities that do not use the navmesh. Each returns a desired velocity on the ground plane,
//! or in three dimensions if its name ends in `_3d`. Add the velocities to combine them.

mod space;

use glam::Vec3;
use prowl_base::math::{Pose, Random};
pub use space::{arrive_3d, avoid_3d, evade_3d, flee_3d, pursue_3d, seek_3d, separation_3d, wander_3d};

/// Seconds beyond which a target's course is not worth predicting.
const MAX_PREDICTION_TIME: f32 = 2.0;

fn flatten(vector: Vec3) -> Vec3 {
    vector.with_y(0.0)
}

/// Moves straight toward a target. Returns zero at the target.
pub fn seek(position: Vec3, target: Vec3, speed: f32) -> Vec3 {
    flatten(target - position).normalize_or_zero() * speed
}

/// Moves straight away from a threat. At the threat's exact position, moves along -Z.
pub fn flee(position: Vec3, threat: Vec3, speed: f32) -> Vec3 {
    flatten(position - threat).normalize_or(Vec3::NEG_Z) * speed
}

/// Like [`seek`], but slowing evenly to a stop within `slowing_radius` of the target.
pub fn arrive(position: Vec3, target: Vec3, speed: f32, slowing_radius: f32) -> Vec3 {
    let distance = flatten(target - position).length();
    seek(position, target, if distance < slowing_radius { speed * distance / slowing_radius } else { speed })
}

/// Moves toward the predicted position of a moving target.
pub fn pursue(position: Vec3, target: Vec3, target_velocity: Vec3, speed: f32) -> Vec3 {
    seek(position, predict(target, flatten(target - position), target_velocity, speed), speed)
}

/// Moves away from the predicted position of a moving threat. The prediction never goes past `position`.
pub fn evade(position: Vec3, threat: Vec3, threat_velocity: Vec3, speed: f32) -> Vec3 {
    flee(position, predict(threat, flatten(threat - position), threat_velocity, speed), speed)
}

/// Where `other` will be by the time that the `gap` to it is closed.
fn predict(other: Vec3, gap: Vec3, velocity: Vec3, speed: f32) -> Vec3 {
    let closing = speed + (-velocity.dot(gap.normalize_or_zero())).max(0.0);
    other + velocity * (gap.length() / closing.max(1e-3)).min(MAX_PREDICTION_TIME)
}

/// Moves along a heading that drifts at random. Keep one `yaw` for each entity. `drift` is the typical maximum turn in
/// one second, in radians, at any frame rate.
pub fn wander(yaw: &mut f32, speed: f32, drift: f32, dt: f32, random: &mut Random) -> Vec3 {
    *yaw += random.between(-drift, drift) * dt.sqrt();
    Pose { position: Vec3::ZERO, yaw: *yaw }.forward() * speed
}

/// Moves away from the `others` within `radius`, at up to `speed`. Nearer ones push harder.
///
/// A position equal to `position` is treated as the entity itself. In a world,
/// [`Agent::tagged_within`](crate::sim::Agent::tagged_within) lists the nearby entities with a tag.
pub fn separation(position: Vec3, others: impl IntoIterator<Item = Vec3>, radius: f32, speed: f32) -> Vec3 {
    let near = others
        .into_iter()
        .map(|other| (position - other, position.distance(other)))
        .filter(|&(_, distance)| distance < radius);
    let pushes = near.map(|(away, distance)| flatten(away).normalize_or_zero() * (1.0 - distance / radius));
    pushes.sum::<Vec3>().clamp_length_max(1.0) * speed
}

/// Obstacle avoidance: turns `velocity` along an obstacle within `look_ahead` meters. A nearer obstacle turns it more.
///
/// `cast` takes the start and end of a ray, and returns the point and normal of a hit.
pub fn avoid(
    position: Vec3,
    velocity: Vec3,
    look_ahead: f32,
    cast: impl FnOnce(Vec3, Vec3) -> Option<(Vec3, Vec3)>,
) -> Vec3 {
    let (heading, speed) = flatten(velocity).normalize_and_length();
    let hit = if speed > 0.0 && look_ahead > 0.0 { cast(position, position + heading * look_ahead) } else { None };
    let Some((point, normal)) = hit else { return flatten(velocity) };
    let normal = flatten(normal).normalize_or(-heading);
    let outward = normal * -normal.dot(heading).signum();
    let along = heading.reject_from_normalized(outward).normalize_or(heading.cross(Vec3::Y));
    let urgency = (1.0 - position.distance(point) / look_ahead).clamp(0.0, 1.0);
    heading.lerp(along + outward * urgency, urgency.sqrt()).normalize_or(along) * speed
}
