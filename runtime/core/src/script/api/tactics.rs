//! The small tools. Those that keep anything are the entity's own, and its nodes share them.

use rhai::Dynamic;

use super::{Function, Given, Reply, done, maybe, reply};
use crate::script::visit::Visit;
use crate::tactics::{self, Band, GateEffect, GiveUp, LostTargetTracker, StatGate, Tactic, Threshold};

fn tactic(given: Given, place: usize) -> Result<Tactic, String> {
    given.one_of(place, &Tactic::ALL.map(|tactic| (tactic.name(), tactic)))
}

fn pick_tactic(visit: &mut Visit, given: Given) -> Reply {
    let bands = given.0[1].as_map_ref().map_err(|_| super::unexpected("a map such as #{ Melee: 2.0 }", &given.0[1]))?;
    let band = |(name, reach): (&rhai::ImmutableString, Dynamic)| {
        let pair = [name.clone().into(), reach];
        Ok(Band { tactic: tactic(Given(&pair), 0)?, max_distance: Given(&pair).size(1)? })
    };
    let bands: Result<Vec<Band>, String> =
        bands.iter().map(|(name, reach)| band((&name.into(), reach.clone()))).collect();
    let fallback = given.optional(2).map_or(Ok(Tactic::Approach), |_| tactic(given, 2))?;
    reply(visit.body.tools().verdict().pick_tactic(bands?, given.number(0)?, fallback).name())
}

/// A script's gates go by their effect, and it could make up states without end.
const MOST_GATES: usize = 256;

fn stat_gate(visit: &mut Visit, given: Given) -> Reply {
    let when = given.one_of::<fn(f32) -> Threshold>(1, &[("below", Threshold::Below), ("above", Threshold::Above)])?;
    let name = given.text(3)?;
    let effects = [
        ("ForceFlee", GateEffect::ForceFlee),
        ("BlockMelee", GateEffect::BlockMelee),
        ("BlockRanged", GateEffect::BlockRanged),
        ("BlockSummon", GateEffect::BlockSummon),
    ];
    let effect = match name.strip_prefix("ForceState ") {
        Some(state) => GateEffect::ForceState(state.into()),
        None => given.one_of(3, &effects)?,
    };
    let effect = StatGate { threshold: when(given.number(2)?), effect }.check(given.number(0)?).cloned();
    let holds = effect.is_some();
    visit.spend(1)?;
    let tools = visit.body.tools();
    let owner = prowl_base::hash::of(&name.to_lowercase());
    tools.set_gate(owner, effect);
    if tools.gate_count() > MOST_GATES {
        tools.set_gate(owner, None);
        return Err(format!("More than {MOST_GATES} stat gates would hold at once, which is the limit"));
    }
    reply(holds)
}

fn track(visit: &mut Visit, change: impl FnOnce(&mut LostTargetTracker)) -> Reply {
    visit.spend(1)?;
    reply(visit.body.track(change).name())
}

/// One that is in the world, so that a table never holds anyone who has left.
fn source(visit: &Visit, given: Given) -> Result<crate::logic::EntityId, String> {
    given.place(0, visit).and_then(|_| given.entity(0, visit))
}

#[rustfmt::skip]
pub const TOOLS: &[Function] = &[
    ("stop_distance(attack_range, radius?)", "How far from a target to stop. The radius is by default its own.", |v, a| {
        let own = v.body.nav.as_ref().map_or(0.0, |nav| nav.settings.radius);
        reply(tactics::stop_distance(a.number(0)?, a.number_or(1, own)?))
    }),
    ("in_field_of_view(place, degrees)", "Whether it is in a cone around the entity's facing.", |v, a| {
        let point = a.place(0, v)?;
        reply(v.agent().faces(point, a.size(1)?))
    }),
    ("nearest_visible(tag, range, degrees?)", "The nearest with a tag that is in range and in view, or `()`.", |v, a| {
        v.spend(4)?;
        maybe(v.agent().nearest_visible(&a.text(0)?, a.size(1)?, a.size_or(2, 360.0)?))
    }),
    ("pick_tactic(distance, bands, fallback?)", "The tactic for a distance, of bands such as `#{ Melee: 2, Kite: 30 }`. Stat gates count.", pick_tactic),
    ("stat_gate(stat, side, threshold, effect)", "Whether a stat is `\"below\"` or `\"above\"` a threshold. The effect, such as `\"BlockMelee\"` or `\"ForceState Rage\"`, then holds until a call with that effect says no.", stat_gate),
    ("track(dt, in_contact, search_time, grace?)", "Feeds its lost-target tracker, and gives its state.", |v, a| {
        let (dt, contact, times) = (a.size(0)?, a.flag(1)?, (a.size(2)?, a.size_or(3, 0.0)?));
        track(v, |tracker| {
            (tracker.search_time, tracker.grace) = times;
            tracker.update(dt, contact);
        })
    }),
    ("tracker_state()", "`\"Engaged\"`, `\"Searching\"` or `\"GaveUp\"`.", |v, _| reply(v.body.tools().tracker.state().name())),
    ("just_lost_contact()", "Whether contact was lost in the last feeding.", |v, _| reply(v.body.tools().tracker.has_just_lost())),
    ("search_progress()", "From 0 to 1.", |v, _| reply(v.body.tools().tracker.search_progress())),
    ("tracker_goal(last_known, home, then?)", "Where to go. Once it gives up it will `\"ReturnToSpawn\"`, or else `\"WanderThere\"`.", |v, a| {
        let (last_known, home) = (a.known_place(0, v)?, a.place(1, v)?);
        let endings = [("ReturnToSpawn", GiveUp::ReturnToSpawn), ("WanderThere", GiveUp::WanderThere)];
        let tracker = &mut v.body.tools().tracker;
        tracker.then = a.optional(2).map_or(Ok(GiveUp::ReturnToSpawn), |_| a.one_of(2, &endings))?;
        reply(tracker.goal(last_known, home))
    }),
    ("engage_tracker()", "Makes it Engaged.", |v, _| track(v, LostTargetTracker::engage)),
    ("reset_tracker()", "Makes it GaveUp.", |v, _| track(v, LostTargetTracker::reset)),
    ("add_aggro(entity, amount, cap?)", "Adds to a total, or lowers it. With a cap, it is a first contact.", |v, a| {
        let source = source(v, a)?;
        v.body.tools().aggro.first_contact(source, a.number(1)?, a.size_or(2, f32::MAX)?);
        done(())
    }),
    ("aggro(entity)", "Its total, or 0.", |v, a| { let source = a.entity(0, v)?; reply(v.body.tools().aggro.value(source)) }),
    ("top_aggro()", "The one with the most, or `()`.", |v, _| maybe(v.body.tools().aggro.top())),
    ("aggro_count()", "How many are in the table.", |v, _| reply(v.body.tools().aggro.len() as i64)),
    ("decay_aggro(rate, dt, floor?)", "Lowers every total, and drops those at or below the floor.", |v, a| {
        v.body.tools().aggro.decay(a.size(0)?, a.size(1)?);
        v.body.tools().aggro.prune(a.number_or(2, 0.0)?);
        done(())
    }),
    ("aggro_focus(dt, dwell, margin)", "Lets time pass for its focus, and gives that or `()`.", |v, a| {
        maybe(v.body.tools().aggro.update_focus(a.size(0)?, a.size(1)?, a.size(2)?))
    }),
    ("prefer_target(entity)", "Makes one whom it knows of its target, in place of the nearest. `()` ends that.", |v, a| {
        let preferred = a.optional(0).map(|_| a.entity(0, v)).transpose()?;
        let awareness = &mut v.body.senses.get_or_insert_default().awareness;
        awareness.preferred = preferred;
        awareness.write_keys(&mut v.blackboard, v.clock);
        done(())
    }),
    ("clear_aggro(entity?)", "Drops one from the table, or all.", |v, a| {
        match a.optional(0).map(|_| a.entity(0, v)).transpose()? {
            Some(source) => v.body.tools().aggro.remove(source),
            None => v.body.tools().aggro.clear(),
        }
        done(())
    }),
    ("threat_score(range, entity?)", "How threatened it is by the agents of other teams.", |v, a| {
        v.spend(1)?;
        let range = a.size(0)?;
        maybe(v.view.member(a.entity(1, v)?).map(|subject| v.view.threat_to(subject, range)))
    }),
    ("raise_alert(place, seconds)", "Holds a point to investigate for a time.", |v, a| {
        let point = a.known_place(0, v)?;
        v.body.tools().alert.raise(point, a.size(1)?);
        done(())
    }),
    ("alert()", "That point, or `()`.", |v, _| maybe(v.body.tools().alert.point())),
    ("clear_alert()", "Forgets it.", |v, _| { v.body.tools().alert.clear(); done(()) }),
    ("last_attacker()", "Who hurt it last, or `()` once it has forgotten.", |v, _| maybe(v.body.tools().pain.attacker())),
    ("remember_attacker(entity, seconds)", "Holds someone as that for a time.", |v, a| {
        let attacker = source(v, a)?;
        v.body.tools().pain.record(attacker, a.size(1)?);
        done(())
    }),
];
