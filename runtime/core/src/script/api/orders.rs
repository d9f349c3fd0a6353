//! A script's move orders, for its own entity or for another.
//!
//! Its own entity takes an order at once. Another gets it as an input.

use glam::Vec3;
use prowl_nav::{NavAgent, OrderId};

use super::{Arguments, CallResult, Function, done, maybe, reply, send};
use crate::logic::EntityId;
use crate::script::call_state::CallState;
use crate::sim::{Input, MoveDetails, NavOrder};

fn nav(call: &mut CallState) -> Result<&mut NavAgent, String> {
    call.body
        .nav
        .as_mut()
        .ok_or_else(|| "This entity has no movement. Turn on Movement for it in the level.".to_owned())
}

/// Gives a move order whose goal is the first argument. If that is an entity, the goal moves with it.
fn order(call: &mut CallState, args: Arguments, give: impl FnOnce(&mut NavAgent, Vec3) -> OrderId) -> CallResult {
    let point = args.place(0, call)?;
    let id = give(nav(call)?, point);
    call.body.tracking = args.entity(0, call).ok().map(|entity| (id, entity));
    call.body.driven = None;
    done(())
}

/// Like [`order`], for another entity.
fn order_other(
    call: &mut CallState,
    args: Arguments,
    other: EntityId,
    for_entity: fn(EntityId, f32) -> NavOrder,
    for_point: fn(Vec3, f32) -> NavOrder,
    distance: f32,
) -> CallResult {
    let point = args.place(0, call)?;
    let order = args.entity(0, call).map_or(for_point(point, distance), |entity| for_entity(entity, distance));
    send(call, Input::Order(other, order))
}

/// Answers from the movement of the entity in the only argument. For another entity that has none, the answer is `()`.
fn ask(call: &mut CallState, args: Arguments, answer: fn(&MoveDetails) -> CallResult) -> CallResult {
    let movement = match args.other(0, call)? {
        Some(other) => call.details_of(other).and_then(|details| details.movement),
        None => {
            nav(call)?;
            MoveDetails::of(&call.body)
        }
    };
    movement.as_ref().map_or(done(()), answer)
}

fn warp(call: &mut CallState, args: Arguments) -> CallResult {
    let point = args.place(0, call)?;
    if let Some(other) = args.other(1, call)? {
        return send(call, Input::Order(other, NavOrder::Warp(point)));
    }
    reply(call.body.warp(&call.view.stage, point))
}

fn remaining_distance(call: &mut CallState, args: Arguments) -> CallResult {
    if let Some(other) = args.other(0, call)? {
        return maybe(call.details_of(other).and_then(|details| details.remaining_distance));
    }
    call.body.measure_paths_on(&call.view.stage);
    let feet = call.body.feet().position;
    reply(nav(call)?.remaining_distance(feet))
}

#[rustfmt::skip]
pub const ORDERS: &[Function] = &[
    ("go_to(place, within?, entity?)", "Walks to a position or an entity.", |call, args| {
        let within = args.number_or(1, 0.0)?;
        match args.other(2, call)? {
            Some(other) => order_other(call, args, other, NavOrder::GoToEntity, NavOrder::GoNear, within),
            None => order(call, args, |nav, goal| nav.go_to(goal, within)),
        }
    }),
    ("follow(leader, within?, entity?)", "Follows an entity until the next move order.", |call, args| {
        let within = args.number_or(1, 1.5)?;
        match args.other(2, call)? {
            Some(other) => order_other(call, args, other, NavOrder::Follow, NavOrder::GoNear, within),
            None => order(call, args, |nav, target| nav.follow(target, within)),
        }
    }),
    ("flee(place, distance, entity?)", "Runs until it is this far from a position or an entity.", |call, args| {
        let distance = args.number(1)?;
        match args.other(2, call)? {
            Some(other) => order_other(call, args, other, NavOrder::Flee, NavOrder::FleePoint, distance),
            None => order(call, args, |nav, threat| nav.flee(threat, distance)),
        }
    }),
    ("wander(radius, pause?, entity?)", "Walks to random points around the current position.", |call, args| {
        let (radius, pause) = (args.number(0)?, args.number_or(1, 1.0)?);
        if let Some(other) = args.other(2, call)? {
            return send(call, Input::Order(other, NavOrder::Wander { radius, pause }));
        }
        let (center, seed) = (call.body.feet().position, call.random.below(1 << 30) as u64);
        call.body.driven = None;
        done(nav(call)?.wander(center, radius, pause, seed))
    }),
    ("stop(entity?)", "Stops moving.", |call, args| {
        if let Some(other) = args.other(0, call)? {
            return send(call, Input::Order(other, NavOrder::Stop));
        }
        nav(call)?.stop();
        done(call.body.driven.take())
    }),
    ("warp(place, entity?)", "Teleports to the nearest point of the navmesh. For the script's own entity, returns false if no point is near.", warp),
    ("set_pace(factor, entity?)", "Multiplies the speed of the current move order by a factor.", |call, args| {
        let factor = args.number(0)?.clamp(0.0, 100.0);
        if let Some(other) = args.other(1, call)? {
            return send(call, Input::SetPace(other, factor));
        }
        nav(call)?.set_pace(factor);
        done(())
    }),
    ("drive(velocity, entity?)", "Moves at this velocity and slides along walls, until the next move order or a velocity of zero.", |call, args| {
        let velocity = args.vector(0)?.clamp_length_max(1000.0);
        if let Some(other) = args.other(1, call)? {
            return send(call, Input::Drive(other, velocity));
        }
        nav(call)?;
        call.body.driven = if velocity == Vec3::ZERO { None } else { Some(velocity) };
        done(())
    }),
    ("hold_on_link(is_held, entity?)", "With true, holds an entity on the off-mesh link that it is crossing, or on the next one. False releases it.", |call, args| {
        let input = Input::HoldOnLink(args.entity(1, call)?, args.flag(0)?);
        send(call, input)
    }),
    ("nav_status(entity?)", "Returns `\"Idle\"`, `\"Pending\"`, `\"Moving\"`, `\"Arrived\"` or `\"Failed\"`.", |call, args| {
        ask(call, args, |movement| reply(format!("{:?}", movement.status).as_str()))
    }),
    ("destination(entity?)", "Returns the goal of the current move order, or `()`.", |call, args| {
        ask(call, args, |movement| maybe(movement.destination))
    }),
    ("top_speed(entity?)", "Returns the speed in the entity's settings, in meters per second.", |call, args| {
        ask(call, args, |movement| reply(movement.speed))
    }),
    ("has_path(entity?)", "Returns true if the entity has a path.", |call, args| ask(call, args, |movement| reply(movement.has_path))),
    ("is_path_partial(entity?)", "Returns true if the path ends before the goal.", |call, args| {
        ask(call, args, |movement| reply(movement.is_path_partial))
    }),
    ("is_trapped(entity?)", "Returns true if an obstacle covers the entity, and there is no way out.", |call, args| {
        ask(call, args, |movement| reply(movement.is_trapped))
    }),
    ("waiting_for(entity?)", "Returns the entity that this one is waiting for in a queue, or is making way for, or `()`.", |call, args| {
        ask(call, args, |movement| maybe(movement.waiting_for.map(|wait| wait.entity)))
    }),
    ("wait_reason(entity?)", "Returns `\"Oncoming\"`, `\"Queue\"`, `\"MakingWay\"`, `\"LinkFull\"` or `\"Blocked\"` while the entity waits for another, or `()`.", |call, args| {
        ask(call, args, |movement| maybe(movement.waiting_for.map(|wait| format!("{:?}", wait.reason)).as_deref()))
    }),
    ("is_held_on_link(entity?)", "Returns true from `hold_on_link(true)` until the entity is released.", |call, args| {
        ask(call, args, |movement| reply(movement.is_held_on_link))
    }),
    ("remaining_distance(entity?)", "Returns the remaining length of the path along the ground, in meters.", remaining_distance),
];
