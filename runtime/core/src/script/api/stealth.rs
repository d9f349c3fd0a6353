//! Script functions for routes, crouching, shadows, noises and noticed things.

use super::senses::awareness;
use super::{Function, list, maybe, reply, send};
use crate::logic::Value;
use crate::perception::NoticedThing;
use crate::sim::Input;

#[rustfmt::skip]
pub const STEALTH: &[Function] = &[
    ("set_route(name, entity?)", "Switches an entity to one of the level's routes. With `()` it goes back to the route that it was given.", |call, args| {
        send(call, Input::SetRoute(args.entity(1, call)?, args.optional_text(0)?))
    }),
    ("route_name(entity?)", "Returns the name of the shared route that an entity follows, or `()`.", |call, args| {
        let name = match args.other(0, call)? {
            Some(other) => call.details_of(other).and_then(|details| details.route_name.as_ref()),
            None => call.body.route_name(&call.view),
        };
        maybe(name.cloned().map(Value::Text))
    }),
    ("set_crouching(on, entity?)", "Makes an entity crouch or stand up.", |call, args| {
        send(call, Input::Crouch(args.entity(1, call)?, args.flag(0)?))
    }),
    ("shadow_at(place)", "Returns the factor by which shadows scale the visibility at a place. It is 1 in the light.", |call, args| {
        reply(call.view.shadow_at(args.place(0, call)?).map_or(1.0, |shadow| shadow.visibility))
    }),
    ("noticed(entity?)", "Returns what an entity has noticed, oldest first: entities, and the names of doors.", |call, args| {
        let noticed = awareness(call, args, 0)?.into_iter().flat_map(|awareness| awareness.noticed());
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
