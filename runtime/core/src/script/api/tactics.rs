//! Tactics. The entity's nodes use the same state.

use rhai::Dynamic;

use super::{Arguments, CallResult, Function, done, maybe, reply, send};
use crate::script::call_state::CallState;
use crate::sim::Input;
use crate::tactics::{self, Band, GateEffect, GiveUp, LostTargetTracker, StatGate, Tactic, Threshold};

fn tactic(args: Arguments, place: usize) -> Result<Tactic, String> {
    args.one_of(place, &Tactic::ALL.map(|tactic| (tactic.name(), tactic)))
}

fn pick_tactic(call: &mut CallState, args: Arguments) -> CallResult {
    let bands = args.0[1].as_map_ref().map_err(|_| super::unexpected("a map such as #{ Melee: 2.0 }", &args.0[1]))?;
    let band = |(name, reach): (&rhai::ImmutableString, Dynamic)| {
        let pair = [name.clone().into(), reach];
        Ok(Band { tactic: tactic(Arguments(&pair), 0)?, max_distance: Arguments(&pair).size(1)? })
    };
    let bands: Result<Vec<Band>, String> =
        bands.iter().map(|(name, reach)| band((&name.into(), reach.clone()))).collect();
    let fallback = args.optional(2).map_or(Ok(Tactic::Approach), |_| tactic(args, 2))?;
    reply(call.body.tactics().verdict().pick_tactic(bands?, args.number(0)?, fallback).name())
}

/// A script's gates are told apart by their effect, and it could force any number of different states.
const MAX_GATES: usize = 256;

fn stat_gate(call: &mut CallState, args: Arguments) -> CallResult {
    let when = args.one_of::<fn(f32) -> Threshold>(1, &[("below", Threshold::Below), ("above", Threshold::Above)])?;
    let name = args.text(3)?;
    let effects = [
        ("ForceFlee", GateEffect::ForceFlee),
        ("BlockMelee", GateEffect::BlockMelee),
        ("BlockRanged", GateEffect::BlockRanged),
        ("BlockSummon", GateEffect::BlockSummon),
    ];
    let effect = match name.strip_prefix("ForceState ") {
        Some(state) => GateEffect::ForceState(state.into()),
        None => args.one_of(3, &effects)?,
    };
    let effect = StatGate { threshold: when(args.number(2)?), effect }.check(args.number(0)?).cloned();
    let holds = effect.is_some();
    call.spend(1)?;
    let tactics = call.body.tactics();
    let owner = prowl_base::hash::of(&name.to_lowercase());
    tactics.set_gate(owner, effect);
    if tactics.gates.len() > MAX_GATES {
        tactics.set_gate(owner, None);
        return Err(format!("More than {MAX_GATES} stat gates would hold at once, which is the limit"));
    }
    reply(holds)
}

fn track(call: &mut CallState, change: impl FnOnce(&mut LostTargetTracker)) -> CallResult {
    call.spend(1)?;
    reply(call.body.track(change).name())
}

/// An entity that is in the world, so that tables never hold one that has left.
fn source(call: &CallState, args: Arguments) -> Result<crate::logic::EntityId, String> {
    args.place(0, call).and_then(|_| args.entity(0, call))
}

#[rustfmt::skip]
pub const TACTICS: &[Function] = &[
    ("stop_distance(attack_range, radius?)", "Returns how far from a target to stop for an attack. `radius` defaults to the entity's own.", |call, args| {
        let own = call.body.nav.as_ref().map_or(0.0, |nav| nav.settings.radius);
        reply(tactics::stop_distance(args.number(0)?, args.number_or(1, own)?))
    }),
    ("in_field_of_view(place, degrees)", "Returns true if a place is in a cone around the entity's facing.", |call, args| {
        let point = args.place(0, call)?;
        reply(call.agent().faces(point, args.size(1)?))
    }),
    ("nearest_visible(tag, range, degrees?)", "Returns the nearest entity with a tag that is in range and in view, or `()`.", |call, args| {
        call.spend(4)?;
        maybe(call.agent().nearest_visible(&args.text(0)?, args.size(1)?, args.size_or(2, 360.0)?))
    }),
    ("pick_tactic(distance, bands, fallback?)", "Returns the tactic for a distance, from range bands such as `#{ Melee: 2, Kite: 30 }`. Stat gates apply.", pick_tactic),
    ("stat_gate(stat, side, threshold, effect)", "Returns true if a stat is `\"below\"` or `\"above\"` a threshold. The effect, such as `\"BlockMelee\"` or `\"ForceState Rage\"`, then applies until a call with the same effect returns false.", stat_gate),
    ("track(dt, in_contact, search_time, grace?)", "Updates the lost-target tracker, and returns its state.", |call, args| {
        let (dt, contact, search_time, grace) = (args.size(0)?, args.flag(1)?, args.size(2)?, args.size_or(3, 0.0)?);
        track(call, |tracker| {
            tracker.search_time = search_time;
            tracker.grace = grace;
            tracker.update(dt, contact);
        })
    }),
    ("tracker_state(entity?)", "Returns `\"Engaged\"`, `\"Searching\"` or `\"GaveUp\"`.", |call, args| {
        match args.other(0, call)? {
            Some(other) => maybe(call.details_of(other).map(|details| details.tracker.name())),
            None => reply(call.body.tactics().tracker.state().name()),
        }
    }),
    ("just_lost_contact()", "Returns true if the tracker lost contact in its last update.", |call, _| {
        reply(call.body.tactics().tracker.has_just_lost())
    }),
    ("search_progress()", "Returns the progress of the tracker's search, from 0 to 1.", |call, _| {
        reply(call.body.tactics().tracker.search_progress())
    }),
    ("tracker_goal(last_known, home, then?)", "Returns where to go. `then` says what to do after giving up: `\"ReturnToSpawn\"` or `\"WanderThere\"`.", |call, args| {
        let (last_known, home) = (args.known_place(0, call)?, args.place(1, call)?);
        let endings = [("ReturnToSpawn", GiveUp::ReturnToSpawn), ("WanderThere", GiveUp::WanderThere)];
        let tracker = &mut call.body.tactics().tracker;
        tracker.then = args.optional(2).map_or(Ok(GiveUp::ReturnToSpawn), |_| args.one_of(2, &endings))?;
        reply(tracker.goal(last_known, home))
    }),
    ("engage_tracker()", "Sets the tracker to Engaged.", |call, _| track(call, LostTargetTracker::engage)),
    ("reset_tracker()", "Sets the tracker to GaveUp.", |call, _| track(call, LostTargetTracker::reset)),
    ("add_aggro(entity, amount, cap?)", "Adds to an entity's aggro. A negative amount lowers it. The call does not raise the aggro above `cap`.", |call, args| {
        let source = source(call, args)?;
        call.body.tactics().aggro.first_contact(source, args.number(1)?, args.size_or(2, f32::MAX)?);
        done(())
    }),
    ("aggro(entity)", "Returns an entity's aggro, or 0.", |call, args| { let source = args.entity(0, call)?; reply(call.body.tactics().aggro.value(source)) }),
    ("top_aggro(entity?)", "Returns the entity with the most aggro, or `()`.", |call, args| match args.other(0, call)? {
        Some(other) => maybe(call.details_of(other).and_then(|details| details.top_aggro)),
        None => maybe(call.body.tactics().aggro.top()),
    }),
    ("aggro_count()", "Returns the number of entities in the aggro table.", |call, _| {
        reply(call.body.tactics().aggro.len() as i64)
    }),
    ("decay_aggro(rate, dt, floor?)", "Lowers all aggro by `rate` per second, and removes the entities at or below `floor`.", |call, args| {
        call.body.tactics().aggro.decay(args.size(0)?, args.size(1)?);
        call.body.tactics().aggro.prune(args.number_or(2, 0.0)?);
        done(())
    }),
    ("aggro_focus(dt, dwell, margin)", "Updates the aggro table's focus, and returns the focused entity or `()`.", |call, args| {
        maybe(call.body.tactics().aggro.update_focus(args.size(0)?, args.size(1)?, args.size(2)?))
    }),
    ("prefer_target(entity)", "Makes a known target the current target, in place of the nearest one. `()` ends that.", |call, args| {
        let preferred = args.optional(0).map(|_| args.entity(0, call)).transpose()?;
        let awareness = &mut call.body.senses.get_or_insert_default().awareness;
        awareness.preferred = preferred;
        awareness.write_keys(&mut call.blackboard, call.clock);
        done(())
    }),
    ("clear_aggro(entity?)", "Removes one entity from the aggro table, or all of them.", |call, args| {
        match args.optional(0).map(|_| args.entity(0, call)).transpose()? {
            Some(source) => call.body.tactics().aggro.remove(source),
            None => call.body.tactics().aggro.clear(),
        }
        done(())
    }),
    ("threat_score(range, entity?)", "Returns how much the agents of other teams threaten an entity.", |call, args| {
        call.spend(1)?;
        let range = args.size(0)?;
        maybe(call.view.entity(args.entity(1, call)?).map(|subject| call.view.threat_to(subject, range)))
    }),
    ("raise_alert(place, seconds, entity?)", "Remembers a point to investigate, for some seconds.", |call, args| {
        let point = args.known_place(0, call)?;
        if let Some(other) = args.other(2, call)? {
            return send(call, Input::RaiseAlert(other, point, args.size(1)?));
        }
        call.body.tactics().alert.raise(point, args.size(1)?);
        done(())
    }),
    ("alert(entity?)", "Returns the point to investigate, or `()`.", |call, args| match args.other(0, call)? {
        Some(other) => maybe(call.details_of(other).and_then(|details| details.alert)),
        None => maybe(call.body.tactics().alert.point()),
    }),
    ("clear_alert(entity?)", "Forgets the point to investigate.", |call, args| {
        if let Some(other) = args.other(0, call)? {
            return send(call, Input::ClearAlert(other));
        }
        call.body.tactics().alert.clear();
        done(())
    }),
    ("last_attacker(entity?)", "Returns the last attacker, or `()` if the entity has forgotten it.", |call, args| {
        match args.other(0, call)? {
            Some(other) => maybe(call.details_of(other).and_then(|details| details.last_attacker)),
            None => maybe(call.body.tactics().pain.attacker()),
        }
    }),
    ("remember_attacker(entity, seconds)", "Remembers an entity as the last attacker, for some seconds.", |call, args| {
        let attacker = source(call, args)?;
        call.body.tactics().pain.record(attacker, args.size(1)?);
        done(())
    }),
];
