//! Queries, claims and squads.

use rhai::Dynamic;

use super::{Function, Given, Reply, done, list, maybe, reply};
use crate::logic::{AssetPath, Scope, Status};
use crate::places::{ClaimKind, Use};
use crate::script::visit::Visit;
use crate::sim::{Agent, CoverFilter};

/// What a search among places counts as, against a call's budget.
const SEARCH: u32 = 16;

fn kind(given: Given) -> Result<ClaimKind, String> {
    use ClaimKind::*;
    given.one_of(0, &[("Cover", Cover), ("SmartObject", Slot), ("RingSlot", Ring), ("Token", Token)])
}

fn claim(visit: &mut Visit, ask: impl FnOnce(&mut Agent, Scope) -> Status) -> Reply {
    visit.spend(SEARCH)?;
    let scope = visit.scope;
    Ok(Dynamic::from(ask(&mut visit.agent(), scope)))
}

fn run_query(visit: &mut Visit, given: Given) -> Reply {
    visit.spend(SEARCH)?;
    let Visit { body, view, blackboard, random, clock, .. } = visit;
    Ok(Dynamic::from(Agent { body, view }.search((0, &AssetPath::from(given.text(0)?)), blackboard, random, *clock).0))
}

fn answer(visit: &Visit) -> Option<&crate::sim::Candidate> {
    visit.body.tools.as_ref()?.last_query.as_ref()?.answer()
}

#[rustfmt::skip]
pub const PLACES: &[Function] = &[
    ("run_query(path)", "Runs an environment query. Call it again on each think, while it gives `Running`.", run_query),
    ("query_position()", "Where the last query's answer is, or `()`.", |v, _| maybe(answer(v).map(|it| it.position))),
    ("query_entity()", "The entity that it is, or `()`.", |v, _| maybe(answer(v).and_then(|it| it.entity))),
    ("pick_cover(threat, radius?, keep_away?, must_peek?)", "Takes cover. Call it again while it gives `Running`, as with the next three.", |v, a| {
        let must_peek = a.optional(3).map(|_| a.flag(3)).transpose()?.unwrap_or_default();
        let wish = CoverFilter { threat: a.known_place(0, v)?, radius: a.size_or(1, 15.0)?, keep_away: a.size_or(2, 3.0)?, must_peek };
        claim(v, |agent, scope| agent.pick_cover(wish, 1.0, scope))
    }),
    ("pick_smart_object(tag, radius?)", "Takes the nearest free slot of an object with a tag.", |v, a| {
        let (tag, radius) = (a.text(0)?, a.size_or(1, 30.0)?);
        claim(v, |agent, scope| agent.pick_slot(&tag, radius, 1.0, scope))
    }),
    ("hold_ring_slot(target, range?, weight?)", "Takes or keeps a slot around a target. With no range, it is melee.", |v, a| {
        let (target, range, weight) = (a.entity(0, v)?, a.size_or(1, 0.0)?, a.size_or(2, 1.0)?);
        claim(v, |agent, scope| agent.hold_ring_slot(target, (weight, range, range == 0.0), scope))
    }),
    ("take_token(weight?)", "Takes one of its squad's attack tokens.", |v, a| {
        let weight = a.size_or(0, 1.0)?;
        claim(v, |agent, scope| agent.take_token(weight, scope))
    }),
    ("holds(kind)", "Whether it holds a `\"Cover\"`, `\"SmartObject\"`, `\"RingSlot\"` or `\"Token\"`.", |v, a| {
        reply(v.body.holdings.claim(kind(a)?).is_some())
    }),
    ("claimed_position(kind)", "Where that is, or `()`.", |v, a| {
        v.spend(1)?;
        maybe(v.body.claimed_position(&v.view, kind(a)?))
    }),
    ("release(kind)", "Lets go of it.", |v, a| { v.body.holdings.release(kind(a)?); done(()) }),
    ("is_on_standby()", "Whether its ring slot is further out than it asked for, or it has none.", |v, _| {
        v.spend(1)?;
        reply(v.body.held_ring_slot(&v.view).is_none_or(|(slot, _)| slot.standby))
    }),
    ("peek_position(threat)", "Where to stand, at or beside its cover, to see a threat, or `()`.", |v, a| {
        v.spend(SEARCH)?;
        let (threat, agent) = (a.known_place(0, v)?, v.agent());
        maybe(agent.held_cover().and_then(|cover| agent.peek_from(&cover, threat)))
    }),
    ("is_in_cover(threat?)", "Whether it stands at its cover, and that shields it from the threat.", |v, a| {
        v.spend(1)?;
        let threat = a.optional(0).map(|_| a.known_place(0, v)).transpose()?;
        reply(v.agent().is_in_cover(threat))
    }),
    ("smart_object()", "The object whose slot it holds, or `()`.", |v, _| maybe(v.agent().held_slot().map(|(object, _)| object))),
    ("slot_facing()", "The direction that this slot faces, or `()`.", |v, _| maybe(v.agent().held_use().map(|(pose, _)| pose.forward()))),
    ("slot_seconds()", "How long its wait or its animation takes, or `()`.", |v, _| match v.agent().held_use() {
        Some((_, Use::Wait(seconds) | Use::Animation(_, seconds))) => reply(seconds),
        _ => done(()),
    }),
    ("slot_animation()", "The name of its animation, or `()`.", |v, _| match v.agent().held_use() {
        Some((_, Use::Animation(name, _))) => reply(name.as_str()),
        _ => done(()),
    }),
    ("squad()", "The name of its squad, or `()`.", |v, _| {
        maybe(v.body.squad.and_then(|squad| v.view.squads.get(squad as usize)).map(|squad| squad.settings.name.as_str()))
    }),
    ("squadmates()", "The others of its squad.", |v, _| { v.spend(1)?; list(v.agent().squadmates().map(|mate| mate.id)) }),
];
