//! Queries, claims and squads.

use rhai::Dynamic;

use super::{Arguments, CallResult, Function, done, list, maybe, reply};
use crate::logic::{AssetPath, Scope, Status};
use crate::places::{ClaimKind, Use};
use crate::script::call_state::CallState;
use crate::sim::{Agent, CoverFilter, SquadState};

/// The cost of a claim or a query, in a call's budget.
const SEARCH: u32 = 16;

fn kind(args: Arguments) -> Result<ClaimKind, String> {
    use ClaimKind::*;
    args.one_of(0, &[("Cover", Cover), ("SmartObject", Slot), ("RingSlot", Ring), ("Token", Token), ("Point", Point)])
}

fn claim(call: &mut CallState, ask: impl FnOnce(&mut Agent, Scope) -> Status) -> CallResult {
    call.spend(SEARCH)?;
    let scope = call.scope;
    Ok(Dynamic::from(ask(&mut call.agent(), scope)))
}

fn run_query(call: &mut CallState, args: Arguments) -> CallResult {
    call.spend(SEARCH)?;
    let query = AssetPath::from(args.text(0)?);
    let CallState { body, view, blackboard, random, clock, scope, .. } = call;
    let result =
        Agent { body, view, lent: &() }.run_query_for(Scope::default(), *scope, &query, blackboard, random, *clock);
    Ok(Dynamic::from(result.status))
}

fn answer(call: &CallState) -> Option<&crate::sim::Candidate> {
    call.body.tactics.as_ref()?.last_query.as_ref()?.answer()
}

fn squad<'a>(call: &'a CallState, args: Arguments) -> Result<Option<&'a SquadState>, String> {
    let number = args.other(0, call)?.map_or(call.body.squad, |other| call.details_of(other)?.squad);
    Ok(number.and_then(|number| call.view.squads.get(number as usize)))
}

#[rustfmt::skip]
pub const PLACES: &[Function] = &[
    ("run_query(path)", "Runs an environment query. Call it again on each think while it returns `Running`.", run_query),
    ("query_position()", "Returns the position of the last query's result, or `()`.", |call, _| {
        maybe(answer(call).map(|other| other.position))
    }),
    ("query_entity()", "Returns the entity of the last query's result, or `()`.", |call, _| {
        maybe(answer(call).and_then(|other| other.entity))
    }),
    ("pick_cover(threat, radius?, keep_away?, must_peek?)", "Claims a cover point. Call it again on each think while it returns `Running`.", |call, args| {
        let must_peek = args.optional(3).map(|_| args.flag(3)).transpose()?.unwrap_or_default();
        let filter = CoverFilter { threat: args.known_place(0, call)?, radius: args.size_or(1, 15.0)?, keep_away: args.size_or(2, 3.0)?, must_peek };
        claim(call, |agent, scope| agent.pick_cover(filter, 1.0, scope))
    }),
    ("pick_smart_object(tag, radius?)", "Claims the nearest free slot of a smart object with a tag. Call it again while it returns `Running`.", |call, args| {
        let (tag, radius) = (args.text(0)?, args.size_or(1, 30.0)?);
        claim(call, |agent, scope| agent.pick_slot(&tag, radius, 1.0, scope))
    }),
    ("hold_ring_slot(target, range?, weight?)", "Claims or keeps a slot around a target. The default range is melee. Call it again while it returns `Running`.", |call, args| {
        let (target, range, weight) = (args.entity(0, call)?, args.size_or(1, 0.0)?, args.size_or(2, 1.0)?);
        claim(call, |agent, scope| agent.hold_ring_slot(target, range, weight, scope))
    }),
    ("take_token(weight?)", "Claims one of the squad's attack tokens. Call it again while it returns `Running`.", |call, args| {
        let weight = args.size_or(0, 1.0)?;
        claim(call, |agent, scope| agent.take_token(weight, scope))
    }),
    ("holds(kind)", "Returns true if the entity holds a claim of this kind: `\"Cover\"`, `\"SmartObject\"`, `\"RingSlot\"`, `\"Token\"` or `\"Point\"` (the claimed answer of a query).", |call, args| {
        reply(call.body.claims.claim(kind(args)?).is_some())
    }),
    ("claimed_position(kind)", "Returns the position of the claim of this kind, or `()`.", |call, args| {
        call.spend(1)?;
        maybe(call.body.claimed_position(&call.view, kind(args)?))
    }),
    ("release(kind)", "Releases the claim of this kind.", |call, args| { call.body.claims.release(kind(args)?); done(()) }),
    ("is_on_standby()", "Returns true if the entity has no ring slot, or its slot is farther out than it asked for.", |call, _| {
        call.spend(1)?;
        reply(call.body.held_ring_slot(&call.view).is_none_or(|(slot, _)| slot.standby))
    }),
    ("peek_position(threat)", "Returns where to stand, at or beside the claimed cover, to see a threat. Returns `()` if there is no such place.", |call, args| {
        call.spend(SEARCH)?;
        let (threat, agent) = (args.known_place(0, call)?, call.agent());
        maybe(agent.held_cover().and_then(|cover| agent.peek_from(&cover, threat)))
    }),
    ("is_in_cover(threat?)", "Returns true if the entity stands at its cover, and the cover shields it from the threat.", |call, args| {
        call.spend(1)?;
        let threat = args.optional(0).map(|_| args.known_place(0, call)).transpose()?;
        reply(call.agent().is_in_cover(threat))
    }),
    ("smart_object()", "Returns the smart object whose slot the entity holds, or `()`.", |call, _| {
        maybe(call.agent().held_slot().map(|(object, _)| object))
    }),
    ("slot_facing()", "Returns the direction that the claimed slot faces, or `()`.", |call, _| {
        maybe(call.agent().held_use().map(|(pose, _)| pose.forward()))
    }),
    ("slot_seconds()", "Returns the duration of the claimed slot's wait or animation, or `()`.", |call, _| match call.agent().held_use() {
        Some((_, Use::Wait(seconds) | Use::Animation(_, seconds))) => reply(seconds),
        _ => done(()),
    }),
    ("slot_animation()", "Returns the name of the claimed slot's animation, or `()`.", |call, _| match call.agent().held_use() {
        Some((_, Use::Animation(name, _))) => reply(name.as_str()),
        _ => done(()),
    }),
    ("squad(entity?)", "Returns the name of an entity's squad, or `()`.", |call, args| {
        maybe(squad(call, args)?.map(|squad| squad.settings.name.as_str()))
    }),
    ("squadmates(entity?)", "Returns the other members of an entity's squad.", |call, args| {
        call.spend(1)?;
        let entity = args.entity(0, call)?;
        list(squad(call, args)?.iter().flat_map(|squad| &squad.members).copied().filter(|&member| member != entity))
    }),
];
