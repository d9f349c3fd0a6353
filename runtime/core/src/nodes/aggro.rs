//! The Keep Aggro service.

use super::order::put;
use crate::logic::{Bound, Context, Declaration, Ending, Key, Param, Registry, Status, Task, ValueType};
use crate::sim::{Sim, is_in_contact};

const NUMBERS: [(&str, f32, &str, &str); 6] = [
    ("decay", 1.0, "a second", "How quickly each aggro total falls."),
    ("floor", 0.0, "", "Targets with a total at or below this are removed."),
    ("on_contact", 5.0, "", "Added on each run for every target that the agent sees or just heard."),
    ("contact_cap", 10.0, "", "Contact alone cannot raise a total above this."),
    ("dwell", 3.0, "s", "The minimum time before the focus can change."),
    ("margin", 10.0, "", "Another target must lead the focus by more than this to replace it."),
];

pub(super) fn register(registry: &mut Registry<Sim>) {
    let description = "Updates the agent's aggro (threat) table and picks a focus from it. Damage adds aggro.";
    let declaration = Declaration::new("KeepAggro", description)
        .listed_under("Tactics", "flame")
        .summary("Keep aggro[ in {focus}]: dwell {dwell}, margin {margin}")
        .param(Param::flag("chooses_target", true, "Makes the focus the agent's target, instead of the nearest one."))
        .param(Param::output("focus", &[ValueType::Entity], "Receives the entity in focus.").optional());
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
            awareness.preferred = focus;
            tactics.aggro_lapses_at = None;
            awareness.write_keys(cx.blackboard, clock);
        }
        put(self.focus, focus, cx);
        Status::Running
    }

    /// A tree that finishes enters this service again in the next update. Keep the target until then.
    fn exit(&self, _: u8, cx: &mut Context<Sim>, _: Ending) {
        if self.chooses_target.get(cx.blackboard) {
            cx.agent.body.tactics().aggro_lapses_at = Some(cx.clock.after((2.0 * cx.dt).max(0.5)));
        }
    }
}
