//! The Keep Aggro service.

use super::order::put;
use crate::logic::{Bound, Context, Declaration, Ending, Key, Param, Registry, Status, Task, ValueType};
use crate::sim::{Sim, is_in_contact};

const NUMBERS: [(&str, f32, &str, &str); 6] = [
    ("decay", 1.0, "a second", "How quickly every total falls."),
    ("floor", 0.0, "", "Those who are at or below this are dropped."),
    ("on_contact", 5.0, "", "Added on each run for every target that it is in contact with."),
    ("contact_cap", 10.0, "", "Contact alone takes a total no higher than this."),
    ("dwell", 3.0, "s", "The least time before its focus moves on."),
    ("margin", 10.0, "", "A rival must lead its focus by more than this."),
];

pub(super) fn register(registry: &mut Registry<Sim>) {
    let description = "Keeps up the agent's aggro table, which damage feeds, and focuses on one of the targets in it.";
    let declaration = Declaration::new("KeepAggro", description)
        .listed_under("Tactics", "flame")
        .summary("Keep aggro[ in {focus}]: dwell {dwell}, margin {margin}")
        .param(Param::flag("chooses_target", true, "Its focus is the agent's target, in place of the nearest."))
        .param(Param::output("focus", &[ValueType::Entity], "Gets whom it is focused on.").optional());
    let declaration = NUMBERS.into_iter().fold(declaration, |declaration, (name, default, unit, description)| {
        declaration.param(Param::number(name, default, unit, description))
    });
    registry.add_service(declaration, |args| KeepAggro {
        chooses_target: args.bound("chooses_target"),
        focus: args.optional_key("focus"),
        numbers: NUMBERS.map(|(name, ..)| args.bound(name)),
    });
}

struct KeepAggro {
    chooses_target: Bound<bool>,
    focus: Option<Key>,
    numbers: [Bound<f32>; 6],
}

impl Task<Sim> for KeepAggro {
    /// 1 once it has run since it was entered.
    type State = u8;

    fn tick(&self, has_run: &mut u8, cx: &mut Context<Sim>) -> Status {
        let [decay, floor, on_contact, cap, dwell, margin] =
            self.numbers.each_ref().map(|number| number.get(cx.blackboard));
        let (body, clock) = (&mut *cx.agent.body, cx.clock);
        let (tactics, awareness) =
            (body.tactics.get_or_insert_default(), &mut body.senses.get_or_insert_default().awareness);
        let dt = tactics.decayed_at.replace(clock.tick).map_or(0.0, |last| clock.seconds_since(last));
        tactics.aggro.decay(decay, dt);
        let missed = if std::mem::replace(has_run, 1) == 1 { dt } else { 0.0 };
        for target in awareness.targets().iter().filter(|target| is_in_contact(target, missed, clock)) {
            tactics.aggro.first_contact(target.entity, on_contact, cap);
        }
        tactics.aggro.prune(floor);
        let focus = tactics.aggro.update_focus_among(dt, dwell, margin, |source| awareness.of(source).is_some());
        if self.chooses_target.get(cx.blackboard) {
            (awareness.preferred, tactics.aggro_lapses_at) = (focus, None);
            awareness.write_keys(cx.blackboard, clock);
        }
        put(self.focus, focus, cx);
        Status::Running
    }

    /// A tree that finishes enters it again in the next think, and the target must not flicker meanwhile.
    fn exit(&self, _: u8, cx: &mut Context<Sim>, _: Ending) {
        if self.chooses_target.get(cx.blackboard) {
            cx.agent.body.tactics().aggro_lapses_at = Some(cx.clock.after((2.0 * cx.dt).max(0.5)));
        }
    }
}
