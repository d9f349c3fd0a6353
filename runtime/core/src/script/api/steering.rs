//! A script's steering behaviors, on the ground and in three dimensions.

use glam::Vec3;
use prowl_base::math;

use super::{Arguments, CallResult, Function, reply};
use crate::script::call_state::CallState;
use crate::steering;

fn velocity_of(call: &CallState, args: Arguments) -> Vec3 {
    args.entity(0, call).ok().and_then(|entity| call.view.entity(entity)).map_or(Vec3::ZERO, |entity| entity.velocity)
}

/// For the arguments `place, speed, entity?`.
fn toward(call: &mut CallState, args: Arguments, steer: fn(Vec3, Vec3, f32) -> Vec3) -> CallResult {
    reply(steer(args.feet(2, call)?, args.place(0, call)?, args.number(1)?))
}

/// For the arguments `other, speed, entity?`.
fn ahead_of(call: &mut CallState, args: Arguments, steer: fn(Vec3, Vec3, Vec3, f32) -> Vec3) -> CallResult {
    reply(steer(args.feet(2, call)?, args.place(0, call)?, velocity_of(call, args), args.number(1)?))
}

fn arrive(call: &mut CallState, args: Arguments, steer: fn(Vec3, Vec3, f32, f32) -> Vec3) -> CallResult {
    reply(steer(args.feet(3, call)?, args.place(0, call)?, args.number(1)?, args.number(2)?))
}

fn separate(call: &mut CallState, args: Arguments, steer: fn(Vec3, Vec<Vec3>, f32, f32) -> Vec3) -> CallResult {
    call.spend(1)?;
    let (feet, tag, radius) = (args.feet(3, call)?, args.text(0)?, args.number(1)?);
    let others = call.view.with_tag_within(&tag, feet, radius).map(|other| other.pose.position);
    reply(steer(feet, others.collect(), radius, args.number(2)?))
}

fn wander_3d(call: &mut CallState, args: Arguments) -> CallResult {
    let (speed, drift, dt) = (args.number(0)?, args.number(1)?.to_radians(), args.size(2)?);
    let cold = &mut *call.body.cold;
    let mut yaw = cold.wander_heading.unwrap_or(call.body.pose.yaw);
    let mut pitch = cold.wander_pitch.unwrap_or(0.0);
    let velocity = steering::wander_3d(&mut yaw, &mut pitch, speed, drift, dt, &mut call.random);
    if !velocity.is_finite() {
        return Err("The numbers are too large.".to_owned());
    }
    cold.wander_heading = Some(yaw);
    cold.wander_pitch = Some(pitch);
    reply(velocity)
}

#[rustfmt::skip]
pub const STEERING: &[Function] = &[
    ("steer_seek(place, speed, entity?)", "Returns a velocity straight toward a place.", |call, args| toward(call, args, steering::seek)),
    ("steer_flee(place, speed, entity?)", "Returns a velocity straight away from a place.", |call, args| toward(call, args, steering::flee)),
    ("steer_arrive(place, speed, slowing_radius, entity?)", "Returns a velocity that slows down and stops at a place.", |call, args| {
        arrive(call, args, steering::arrive)
    }),
    ("steer_pursue(target, speed, entity?)", "Returns a velocity toward a target's predicted position.", |call, args| {
        ahead_of(call, args, steering::pursue)
    }),
    ("steer_evade(threat, speed, entity?)", "Returns a velocity away from a threat's predicted position.", |call, args| {
        ahead_of(call, args, steering::evade)
    }),
    ("steer_wander(speed, drift, dt)", "Returns a velocity whose direction changes randomly, by about `drift` degrees per second.", |call, args| {
        let heading = call.body.cold.wander_heading.get_or_insert(call.body.pose.yaw);
        reply(steering::wander(heading, args.number(0)?, args.number(1)?.to_radians(), args.number(2)?, &mut call.random))
    }),
    ("steer_separation(tag, radius, speed, entity?)", "Returns a velocity away from nearby entities with a tag.", |call, args| {
        separate(call, args, steering::separation)
    }),
    ("steer_avoid(velocity, look_ahead, entity?)", "Returns the velocity, turned to slide along any geometry ahead.", |call, args| {
        call.spend(1)?;
        let cast = |from, to| call.view.stage.rays().first_hit(from, to, |_| true).map(|hit| (hit.position, hit.normal));
        reply(steering::avoid(args.feet(2, call)? + Vec3::Y * 0.5, args.vector(0)?, args.number(1)?, cast))
    }),
    ("steer_seek_3d(place, speed, entity?)", "Like `steer_seek`, in three dimensions.", |call, args| toward(call, args, steering::seek_3d)),
    ("steer_flee_3d(place, speed, entity?)", "Like `steer_flee`, in three dimensions.", |call, args| toward(call, args, steering::flee_3d)),
    ("steer_arrive_3d(place, speed, slowing_radius, entity?)", "Like `steer_arrive`, in three dimensions.", |call, args| {
        arrive(call, args, steering::arrive_3d)
    }),
    ("steer_pursue_3d(target, speed, entity?)", "Like `steer_pursue`, in three dimensions.", |call, args| {
        ahead_of(call, args, steering::pursue_3d)
    }),
    ("steer_evade_3d(threat, speed, entity?)", "Like `steer_evade`, in three dimensions.", |call, args| {
        ahead_of(call, args, steering::evade_3d)
    }),
    ("steer_wander_3d(speed, drift, dt)", "Like `steer_wander`, and it also climbs and dives.", wander_3d),
    ("steer_separation_3d(tag, radius, speed, entity?)", "Like `steer_separation`, in three dimensions.", |call, args| {
        separate(call, args, steering::separation_3d)
    }),
    ("steer_avoid_3d(velocity, look_ahead, entity?)", "Like `steer_avoid`, and it also turns away from floors and ceilings.", |call, args| {
        call.spend(1)?;
        // From a little above the feet, so that a floor that they touch does not count.
        let start = args.feet(2, call)? + Vec3::Y * 0.05;
        reply(steering::avoid_3d(start, args.vector(0)?, args.number(1)?, |from, to| call.view.surroundings().first_solid(from, to)))
    }),
    ("yaw_of(direction, fallback?)", "Returns the yaw of a direction, in degrees.", |_, args| {
        reply(math::yaw_of(args.vector(0)?, args.number_or(1, 0.0)?.to_radians()).to_degrees())
    }),
    ("turn_toward(yaw, goal, step)", "Returns `yaw` turned toward `goal` by at most `step`. All are in degrees.", |_, args| {
        let [yaw, goal, step] = [args.number(0)?, args.number(1)?, args.number(2)?].map(f32::to_radians);
        reply(math::turn_toward(yaw, goal, step).to_degrees())
    }),
];
