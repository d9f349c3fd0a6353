//! What a script's entity senses, and the noises and the damage that it causes.

use super::{Arguments, CallResult, Function, done, list, maybe, reply, send};
use crate::logic::Target;
use crate::script::call_state::CallState;
use crate::sim::Input;
use crate::sim::is_in_contact;
use crate::tactics::is_heard;

fn known(call: &CallState, args: Arguments) -> Result<Option<Target>, String> {
    let entity = args.entity(0, call)?;
    Ok(call.body.targets().iter().find(|target| target.entity == entity).copied())
}

fn make_noise(call: &mut CallState, args: Arguments) -> CallResult {
    call.spend(1)?;
    let at = args.optional(2).map_or(Ok(call.body.feet().position), |_| args.place(2, call))?;
    call.body.make_noise(at, args.size(0)?, args.optional_text(1)?.map(Into::into));
    done(())
}

#[rustfmt::skip]
pub const SENSES: &[Function] = &[
    ("targets()", "Returns the targets that the entity senses or remembers.", |call, _| {
        list(call.body.targets().iter().map(|target| target.entity))
    }),
    ("can_see(entity)", "Returns true if a target is in sight.", |call, args| {
        reply(known(call, args)?.is_some_and(|other| other.visible))
    }),
    ("is_aware_of(entity)", "Returns true if the entity senses or remembers this target.", |call, args| {
        reply(known(call, args)?.is_some())
    }),
    ("last_known_position(entity)", "Returns where a target was last sensed, or `()`.", |call, args| {
        maybe(known(call, args)?.map(|target| target.position))
    }),
    ("line_of_sight(from, to)", "Returns true if nothing that blocks this entity's sight is between two points.", |call, args| {
        call.spend(1)?;
        reply(call.body.is_clear(&call.view, args.place(0, call)?, args.place(1, call)?))
    }),
    ("focus()", "Returns the entity or the position that the entity looks at, or `()`.", |call, _| {
        maybe(call.body.focus.clone())
    }),
    ("set_focus(place)", "Makes the entity look at another entity or a position. With `()` it looks ahead.", |call, args| {
        args.optional(0).map(|_| args.place(0, call)).transpose()?;
        done(std::mem::replace(&mut call.body.focus, args.value(0)?))
    }),
    ("awareness(entity)", "Returns 0 for an unknown entity, 1 for a target, and the level of suspicion in between.", |call, args| {
        let entity = args.entity(0, call)?;
        reply(call.body.senses.as_ref().map_or(0.0, |senses| senses.awareness.level_of(entity)))
    }),
    ("in_contact()", "Returns true if any target is in sight, or was just heard, dealt damage, or was reported by the squad.", |call, _| {
        reply(call.body.targets().iter().any(|target| is_in_contact(target, 0.0, call.clock)))
    }),
    ("has_line_of_sight(place)", "Returns true if nothing blocks the line from the entity's eyes to a character at that place.", |call, args| {
        call.spend(1)?;
        args.place(0, call)?;
        reply(args.value(0)?.is_some_and(|place| call.body.has_line_of_sight_to(&call.view, &place)))
    }),
    ("set_visibility(share, entity?)", "Sets how quickly others notice an entity. The default is 1.", |call, args| {
        send(call, Input::SetVisibility(args.entity(1, call)?, args.size(0)?))
    }),
    ("make_noise(reach, kind?, place?)", "Makes a noise. `place` defaults to the entity's position.", make_noise),
    ("listeners(reach, place?)", "Returns the other entities that are near enough to hear a noise with this reach.", |call, args| {
        call.spend(1)?;
        let (reach, at) = (args.size(0)?, args.optional(1).map_or(Ok(call.body.feet().position), |_| args.place(1, call))?);
        let others = call.view.members_within(Some(&call.view.directory.everyone), at, reach).filter(|other| other.id != call.body.id);
        list(others.filter(|other| other.hearing.is_some_and(|range| is_heard(at, reach, other.pose.position, range))).map(|other| other.id))
    }),
    ("deal_damage(entity, amount)", "Damages an entity.", |call, args| {
        send(call, Input::Damage { victim: args.entity(0, call)?, attacker: Some(call.body.id), amount: args.size(1)? })
    }),
];
