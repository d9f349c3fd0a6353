//! Searching together, shared actions, and ring slots at a bearing.

use rhai::Dynamic;

use super::{Arguments, CallResult, Function, done, maybe, reply};
use crate::script::call_state::CallState;
use crate::sim::squad::{MeetingOptions, MeetingState, SearchOptions};
use crate::tactics::RingBearing;

/// The cost of asking for a place, a partner or a slot, in a call's budget.
const REQUEST_COST: u32 = 16;

fn search(call: &mut CallState, args: Arguments) -> CallResult {
    call.spend(REQUEST_COST)?;
    let around = args.optional(2).map(|_| args.known_place(2, call)).transpose()?;
    let options = SearchOptions { radius: args.size_or(0, 0.0)?, pace: args.size_or(1, 1.0)?, around };
    let (scope, clock) = (call.scope, call.clock);
    Ok(Dynamic::from(call.agent().search(options, scope, clock)))
}

fn meet(call: &mut CallState, args: Arguments) -> CallResult {
    call.spend(REQUEST_COST)?;
    let usual = MeetingOptions::default();
    let options =
        MeetingOptions { radius: args.size_or(1, usual.radius)?, wait: args.size_or(2, usual.wait)?, ..usual };
    let (scope, clock) = (call.scope, call.clock);
    reply(match call.agent().meet(&args.text(0)?, options, scope, clock) {
        MeetingState::Waiting => "Waiting",
        MeetingState::Gathering => "Gathering",
        MeetingState::Acting => "Acting",
        MeetingState::Completed => "Completed",
        MeetingState::Failed => "Failed",
    })
}

fn hold_ring_slot_at(call: &mut CallState, args: Arguments) -> CallResult {
    call.spend(REQUEST_COST)?;
    let bearing =
        args.one_of::<fn(f32) -> RingBearing>(2, &[("Target", RingBearing::Target), ("World", RingBearing::World)])?;
    let (target, range, weight) = (args.entity(0, call)?, args.size_or(3, 0.0)?, args.size_or(4, 1.0)?);
    let scope = call.scope;
    Ok(Dynamic::from(call.agent().hold_ring_slot_at(target, bearing(args.number(1)?), range, weight, scope)))
}

#[rustfmt::skip]
pub(super) const SEARCHING: &[Function] = &[
    ("search(radius?, pace?, around?)", "Searches for a lost target, as the Search task does. Call it again on each think while it returns `Running`.", search),
    ("can_search(entity?)", "Returns true if an entity has a search map with something left on it, and has not failed to search it.", |call, args| match args.other(0, call)? {
        Some(other) => reply(call.details_of(other).is_some_and(|details| details.can_search)),
        None => reply(call.agent().can_search()),
    }),
    ("stop_searching()", "Ends a search, and releases its place.", |call, _| { call.agent().stop_searching(); done(()) }),
    ("search_likelihood(place)", "Returns how likely the lost target is to be at a place, from 0 to 1 for the likeliest place.", |call, args| {
        call.spend(1)?;
        let point = args.known_place(0, call)?;
        reply(call.agent().search_map().map_or(0.0, |map| map.likelihood_at(point)))
    }),
    ("likeliest_place()", "Returns where the lost target is likeliest to be, or `()` if nothing is left.", |call, _| {
        call.spend(REQUEST_COST)?;
        maybe(call.agent().search_map().and_then(|map| map.likeliest_place()))
    }),
    ("meet(action, radius?, wait?)", "Meets another agent for a shared action. Call it on each think while it returns `\"Waiting\"`, `\"Gathering\"` or `\"Acting\"`. It ends with `\"Completed\"` or `\"Failed\"`.", meet),
    ("meeting_partner(entity?)", "Returns the agent that an entity is meeting, or `()`.", |call, args| match args.other(0, call)? {
        Some(other) => maybe(call.details_of(other).and_then(|details| details.meeting_partner)),
        None => maybe(call.agent().meeting_partner()),
    }),
    ("end_meeting(completed?)", "Ends the meeting for both. The partner gets `\"Completed\"`, or with false `\"Failed\"`.", |call, args| {
        let has_completed = args.optional(0).map_or(Ok(true), |_| args.flag(0))?;
        call.agent().end_meeting(has_completed);
        done(())
    }),
    ("hold_ring_slot_at(target, degrees, relative_to, range?, weight?)", "Like `hold_ring_slot`, but takes the slot nearest to a bearing: degrees clockwise from the facing of the `\"Target\"`, or from -Z of the `\"World\"`.", hold_ring_slot_at),
];
