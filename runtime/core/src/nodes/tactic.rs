//! The Pick Tactic and Stat Gate services.

use std::sync::Arc;

use super::order::put;
use crate::logic::{
    Arg, Bound, Context, Declaration, Ending, Expected, Key, Param, Registry, Status, Task, Value, ValueType,
};
use crate::sim::Sim;
use crate::tactics::{Band, GateEffect, StatGate, Tactic, Threshold};

/// The parameter and the label of each of [`Tactic::ALL`].
const BANDS: [(&str, &str); 9] = [
    ("ignore", "ignore"),
    ("approach", "approach"),
    ("melee", "melee"),
    ("strafe", "strafe"),
    ("kite", "kite"),
    ("ranged_attack", "ranged attack"),
    ("flee", "flee"),
    ("hold", "hold"),
    ("summon", "summon"),
];

const NUMBER: [ValueType; 2] = [ValueType::Float, ValueType::Int];

pub(super) fn register(registry: &mut Registry<Sim>) {
    let description = "Picks a tactic by distance, such as Melee or RangedAttack: the one with the shortest range that \
        covers the distance. A Stat Gate above it can block tactics, or force Flee.";
    let bands: String = BANDS.iter().map(|(name, label)| format!("[ {label} to {{{name}}},]")).collect();
    let pick = Declaration::new("PickTactic", description)
        .listed_under("Tactics", "strategy")
        .summary(&format!("Pick {{key}}:{bands} else {{fallback}}"))
        .param(Param::output("key", &[ValueType::Text], "The key to write."))
        .param(
            Param::key("distance", &NUMBER, "The distance to compare with each tactic's range.")
                .or(Arg::Key("target_distance".to_owned())),
        );
    let pick = BANDS.into_iter().fold(pick, |pick, (name, _)| {
        pick.param(Param::number(name, 0.0, "m", "The maximum distance for this tactic. With 0, it is never picked."))
    });
    let choices = Tactic::ALL.map(|tactic| (tactic.name(), BANDS[tactic as usize].1));
    let fallback = Param::choice("fallback", &choices, "The tactic when no range covers the distance.")
        .or(Arg::Choice("Approach".to_owned()));
    registry.add_service(pick.param(fallback), |args| PickTactic {
        key: args.key("key"),
        distance: args.key("distance"),
        bands: BANDS.map(|(name, _)| args.bound(name)),
        fallback: Tactic::ALL[args.choice("fallback")],
    });

    let effects = [
        ("ForceFlee", "force fleeing"),
        ("ForceState", "force the state"),
        ("BlockMelee", "block melee"),
        ("BlockRanged", "block ranged attacks"),
        ("BlockSummon", "block summoning"),
    ];
    let description = "While a stat is past a threshold, forces a state or limits what Pick Tactic can choose. If \
        several gates are active, fleeing has the highest priority, then a forced state.";
    let others = ["ForceFlee", "BlockMelee", "BlockRanged", "BlockSummon"];
    let gate = Declaration::new("StatGate", description)
        .listed_under("Tactics", "heartbeat")
        .summary("While {stat} is {when} {threshold}, {effect}[ {state}]")
        .param(Param::key("stat", &NUMBER, "The key to watch. While it is unset, the gate has no effect."))
        .param(Param::choice("when", &[("Below", "below"), ("Above", "above")], "An equal value is neither."))
        .param(Param::number("threshold", 30.0, "", "What the stat is compared with.").between(-1e6, 1e6))
        .param(Param::choice("effect", &effects, "Blocking ranged attacks blocks kiting too."))
        .param(
            Param::text("state", "The state to change to, once each time the gate becomes active.")
                .fixed()
                .unused_when("effect", &others),
        )
        .param(
            Param::output("holds", &[ValueType::Bool], "Receives whether the stat is past the threshold.").optional(),
        );
    registry.add_service(gate, |args| Gate {
        identity: args.identity,
        stat: args.key("stat"),
        when: [Threshold::Below, Threshold::Above][args.choice("when")],
        threshold: args.bound("threshold"),
        effect: match args.choice("effect") {
            0 => GateEffect::ForceFlee,
            1 => GateEffect::ForceState(args.fixed("state").unwrap_or_default()),
            2 => GateEffect::BlockMelee,
            3 => GateEffect::BlockRanged,
            _ => GateEffect::BlockSummon,
        },
        holds: args.optional_key("holds"),
    });
    registry.latest().check = |args, compiler| {
        let forces_state = args.choice("effect") == 1;
        if forces_state && let Some(state) = args.fixed::<Arc<str>>("state") {
            compiler.expects("Stat Gate", Expected::State, &state);
        }
    };
}

fn number_in(key: Key, cx: &Context<Sim>) -> Option<f32> {
    cx.blackboard.value(key).and_then(Value::as_number).map(|number| number as f32)
}

struct PickTactic {
    key: Key,
    distance: Key,
    bands: [Bound<f32>; 9],
    fallback: Tactic,
}

impl Task<Sim> for PickTactic {
    type State = ();

    fn tick(&self, (): &mut (), cx: &mut Context<Sim>) -> Status {
        let bands = self
            .bands
            .iter()
            .zip(Tactic::ALL)
            .map(|(reach, tactic)| Band { max_distance: reach.get(cx.blackboard), tactic });
        let (distance, verdict) = (number_in(self.distance, cx).unwrap_or(f32::MAX), cx.agent.body.tactics().verdict());
        let tactic = verdict.pick_tactic(bands.filter(|band| band.max_distance > 0.0), distance, self.fallback);
        cx.blackboard.set_text(self.key, tactic.name());
        Status::Running
    }
}

struct Gate {
    identity: u64,
    stat: Key,
    when: fn(f32) -> Threshold,
    threshold: Bound<f32>,
    effect: GateEffect,
    holds: Option<Key>,
}

impl Task<Sim> for Gate {
    type State = ();

    fn tick(&self, (): &mut (), cx: &mut Context<Sim>) -> Status {
        let gate = StatGate { threshold: (self.when)(self.threshold.get(cx.blackboard)), effect: self.effect.clone() };
        let effect = number_in(self.stat, cx).and_then(|stat| gate.check(stat)).cloned();
        put(self.holds, Some(effect.is_some()), cx);
        cx.agent.body.tactics().set_gate(self.identity, effect);
        Status::Running
    }

    fn exit(&self, (): (), cx: &mut Context<Sim>, _: Ending) {
        cx.agent.body.tactics().end_gate(self.identity);
    }
}
