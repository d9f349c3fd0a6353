//! What entities sense, and the noises and the damage that a script causes.

use super::{Arguments, CallResult, Function, done, list, maybe, reply, send};
use crate::logic::{EntityId, Target};
use crate::perception::{Awareness, Noise};
use crate::script::call_state::CallState;
use crate::sim::{Input, is_in_contact};
use crate::tactics::is_heard;

/// The awareness of the entity in an optional argument, which defaults to the script's own.
pub(super) fn awareness<'a>(
    call: &'a CallState,
    args: Arguments,
    index: usize,
) -> Result<Option<&'a Awareness>, String> {
    Ok(match args.other(index, call)? {
        Some(other) => call.details_of(other).and_then(|details| details.awareness.as_ref()),
        None => call.body.senses.as_ref().map(|senses| &senses.awareness),
    })
}

fn targets<'a>(call: &'a CallState, args: Arguments) -> Result<&'a [Target], String> {
    Ok(awareness(call, args, 0)?.map_or(&[], Awareness::targets))
}

/// For the arguments `target, entity?`.
fn known(call: &CallState, args: Arguments) -> Result<Option<Target>, String> {
    let target = args.entity(0, call)?;
    Ok(awareness(call, args, 1)?.and_then(|awareness| awareness.of(target)).copied())
}

fn make_noise(call: &mut CallState, args: Arguments) -> CallResult {
    let instigator = args.instigator(3, call)?;
    let position = match (args.optional(2), instigator) {
        (Some(_), _) => args.place(2, call)?,
        (None, Some(_)) => args.feet(3, call)?,
        (None, None) => call.body.feet().position,
    };
    let (reach, kind) = (args.size(0)?, args.optional_text(1)?.map(Into::into));
    send(call, Input::MakeNoise(Noise { position, reach, instigator, kind }))
}

#[rustfmt::skip]
pub const SENSES: &[Function] = &[
    ("targets(entity?)", "Returns the targets that an entity senses or remembers.", |call, args| {
        list(targets(call, args)?.iter().map(|target| target.entity))
    }),
    ("can_see(target, entity?)", "Returns true if an entity has a target in sight.", |call, args| {
        reply(known(call, args)?.is_some_and(|other| other.visible))
    }),
    ("is_aware_of(target, entity?)", "Returns true if an entity senses or remembers this target.", |call, args| {
        reply(known(call, args)?.is_some())
    }),
    ("last_known_position(target, entity?)", "Returns where an entity last sensed a target, or `()`.", |call, args| {
        maybe(known(call, args)?.map(|target| target.position))
    }),
    ("line_of_sight(from, to)", "Returns true if nothing that blocks this entity's sight is between two points.", |call, args| {
        call.spend(1)?;
        reply(call.body.is_clear(&call.view, args.place(0, call)?, args.place(1, call)?))
    }),
    ("focus(entity?)", "Returns the entity or the position that an entity looks at, or `()`.", |call, args| {
        maybe(args.other(0, call)?.map_or(call.body.focus.clone(), |other| call.details_of(other)?.focus.clone()))
    }),
    ("set_focus(place, entity?)", "Makes an entity look at another entity or a position. With `()` it looks ahead.", |call, args| {
        args.optional(0).map(|_| args.place(0, call)).transpose()?;
        match args.other(1, call)? {
            Some(other) => send(call, Input::SetFocus(other, args.value(0)?)),
            None => done(std::mem::replace(&mut call.body.focus, args.value(0)?)),
        }
    }),
    ("awareness(target, entity?)", "Returns 0 if an entity does not know of another, 1 if that is a target, and the level of suspicion in between.", |call, args| {
        let target = args.entity(0, call)?;
        reply(awareness(call, args, 1)?.map_or(0.0, |awareness| awareness.level_of(target)))
    }),
    ("in_contact(entity?)", "Returns true if any target is in sight, or was just heard, dealt damage, or was reported by the squad.", |call, args| {
        reply(targets(call, args)?.iter().any(|target| is_in_contact(target, 0.0, call.clock)))
    }),
    ("has_line_of_sight(place)", "Returns true if nothing blocks the line from the entity's eyes to a character at that place.", |call, args| {
        call.spend(1)?;
        args.place(0, call)?;
        reply(args.value(0)?.is_some_and(|place| call.body.has_line_of_sight_to(&call.view, &place)))
    }),
    ("set_visibility(share, entity?)", "Sets how quickly others notice an entity. The default is 1.", |call, args| {
        send(call, Input::SetVisibility(args.entity(1, call)?, args.size(0)?))
    }),
    ("make_noise(reach, kind?, place?, instigator?)", "Makes a noise. `instigator` defaults to the script's own entity, and `()` is nobody. `place` defaults to where the instigator is.", make_noise),
    ("listeners(reach, place?)", "Returns the other entities that are near enough to hear a noise with this reach.", |call, args| {
        call.spend(1)?;
        let (reach, at) = (args.size(0)?, args.optional(1).map_or(Ok(call.body.feet().position), |_| args.place(1, call))?);
        let others = call.view.members_within(Some(&call.view.directory.everyone), at, reach).filter(|other| other.id != call.body.id);
        list(others.filter(|other| other.hearing.is_some_and(|range| is_heard(at, reach, other.pose.position, range))).map(|other| other.id))
    }),
    ("deal_damage(entity, amount, attacker?)", "Damages an entity. `attacker` defaults to the script's own entity, and `()` is nobody.", |call, args| {
        let attacker = Some(args.instigator(2, call)?.unwrap_or(EntityId::NONE));
        send(call, Input::Damage { victim: args.entity(0, call)?, attacker, amount: args.size(1)? })
    }),
];
