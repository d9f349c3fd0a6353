//! Script functions for routes, crouching, shadows, noises and noticed things.

use super::{Function, list, maybe, reply, send};
use crate::logic::Value;
use crate::perception::NoticedThing;
use crate::sim::Input;

#[rustfmt::skip]
pub const STEALTH: &[Function] = &[
    ("set_route(name, entity?)", "Switches an entity to one of the level's routes. With `()` it goes back to the route that it was given.", |call, args| {
        send(call, Input::SetRoute(args.entity(1, call)?, args.optional_text(0)?))
    }),
    ("route_name()", "Returns the name of the shared route that the entity follows, or `()`.", |call, _| {
        maybe(call.body.route_name(&call.view).cloned().map(Value::Text))
    }),
    ("set_crouching(on, entity?)", "Makes an entity crouch or stand up.", |call, args| {
        send(call, Input::Crouch(args.entity(1, call)?, args.flag(0)?))
    }),
    ("shadow_at(place)", "Returns the factor by which shadows scale the visibility at a place. It is 1 in the light.", |call, args| {
        reply(call.view.shadow_at(args.place(0, call)?).map_or(1.0, |shadow| shadow.visibility))
    }),
    ("noticed()", "Returns what the entity has noticed, oldest first: entities, and the names of doors.", |call, _| {
        let noticed = call.body.senses.iter().flat_map(|senses| senses.awareness.noticed());
        list(noticed.map(|noticed| match &noticed.thing {
            NoticedThing::Entity(entity) => Value::Entity(*entity),
            NoticedThing::Door(name) => Value::Text(name.clone()),
        }))
    }),
    ("set_obstacle_glass(name, on)", "Makes an obstacle transparent, or puts it back on the default sight layer.", |call, args| {
        let layers = if args.flag(1)? { Vec::new() } else { vec![prowl_nav::DEFAULT_SIGHT_LAYER.to_owned()] };
        send(call, Input::SetObstacleLayers(args.text(0)?, layers))
    }),
];
