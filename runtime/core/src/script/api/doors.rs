//! Script functions for doors.

use super::{Arguments, CallResult, CallState, Function, maybe, reply, send};
use crate::places::DoorOrder;
use crate::sim::Input;
use crate::sim::doors::DoorState;

fn order(call: &mut CallState, args: Arguments, order: DoorOrder) -> CallResult {
    send(call, Input::OrderDoor(args.text(0)?, order))
}

/// An unknown door raises a warning, and gives `None`.
fn read<T>(call: &mut CallState, args: Arguments, read: impl FnOnce(&DoorState) -> T) -> Result<Option<T>, String> {
    Ok(call.agent().door(&args.text(0)?).map(read))
}

#[rustfmt::skip]
pub(super) const DOORS: &[Function] = &[
    ("open_door(name)", "Opens a door from afar, even if it is locked.", |call, args| order(call, args, DoorOrder::Open)),
    ("shut_door(name)", "Shuts a door from afar, as soon as nobody is in it.", |call, args| order(call, args, DoorOrder::Shut)),
    ("lock_door(name)", "Locks a door from afar. It needs no key.", |call, args| order(call, args, DoorOrder::Lock)),
    ("unlock_door(name)", "Unlocks a door from afar. It needs no key.", |call, args| order(call, args, DoorOrder::Unlock)),
    ("use_door(entity?)", "Makes an entity open the nearest door within its reach, or shut it if it is open. A locked door needs its key.", |call, args| {
        send(call, Input::UseDoor(args.entity(0, call)?))
    }),
    ("is_door_open(name)", "Returns true if a door is at least half open.", |call, args| {
        reply(read(call, args, DoorState::is_open)?.unwrap_or(false))
    }),
    ("is_door_locked(name)", "Returns true if a door needs a key when it is shut.", |call, args| {
        reply(read(call, args, DoorState::is_locked)?.unwrap_or(false))
    }),
    ("door_openness(name)", "Returns how far open a door is, from 0 to 1.", |call, args| {
        maybe(read(call, args, DoorState::openness)?)
    }),
    ("door_position(name)", "Returns the middle of a door's threshold.", |call, args| {
        maybe(read(call, args, |door| door.definition().position)?)
    }),
    ("door_opened_by(name)", "Returns the entity that last opened a door, or `()`.", |call, args| {
        maybe(read(call, args, DoorState::opened_by)?.flatten())
    }),
    ("has_key_to(name, entity?)", "Returns true if an entity's team or one of its tags unlocks a door.", |call, args| {
        let (name, other) = (args.text(0)?, args.other(1, call)?);
        let Some(number) = call.agent().door_number(&name) else { return reply(false) };
        let (view, door) = (&call.view, &call.view.doors.all()[number]);
        reply(match other {
            Some(other) => view.entity(other).is_some_and(|it| door.is_unlocked_by(it.team, view, |tag| view.has_tag(other, tag))),
            None => call.body.has_key_to(door, view),
        })
    }),
    ("nearest_door(radius?)", "Returns the name of the nearest door within a radius, which is 10 m by default, or `()`.", |call, args| {
        let radius = args.size_or(0, 10.0)?;
        maybe(call.agent().nearest_door(radius).map(|door| door.name().clone()))
    }),
];
