//! The Hold Ring Slot service.

use super::claims::weight_param;
use super::order::{put, target_param};
use crate::logic::{Bound, Context, Declaration, Ending, Host, Key, Param, Registry, Scope, Status, Task, ValueType};
use crate::places::ClaimKind;
use crate::sim::Sim;

pub(super) fn register(registry: &mut Registry<Sim>) {
    let description = "While its child runs, claims a slot on the rings around a target and writes its position. The \
        key is unset if there is no slot. The child waits for the first answer.";
    let declaration = Declaration::new("HoldRingSlot", description)
        .listed_under("Tactics", "circle-dashed")
        .summary("Hold {key} around {target}[, at {range}]")
        .param(Param::output(
            "key",
            &[ValueType::Vec3],
            "Receives the slot's position. Walk to it with a Move To that has `track` on.",
        ))
        .param(target_param("target", &[ValueType::Entity], "The entity to surround."))
        .param(Param::number(
            "range",
            0.0,
            "m",
            "The preferred distance. The nearest ring is used, and 0 is the inner ring.",
        ))
        .param(weight_param("In a full ring, the agent replaces the holder with the lowest weight below this."))
        .param(
            Param::output(
                "standby",
                &[ValueType::Bool],
                "Receives whether the slot is on a farther ring than requested.",
            )
            .optional(),
        );
    registry.add_any_service(declaration, true, |args| HoldSlot {
        scope: Scope(args.identity),
        key: args.key("key"),
        target: args.key("target"),
        range: args.bound("range"),
        weight: args.bound("weight"),
        standby: args.optional_key("standby"),
    });
}

struct HoldSlot {
    scope: Scope,
    key: Key,
    target: Key,
    range: Bound<f32>,
    weight: Bound<f32>,
    standby: Option<Key>,
}

impl Task<Sim> for HoldSlot {
    type State = ();

    fn tick(&self, (): &mut (), cx: &mut Context<Sim>) -> Status {
        let (weight, range) = (self.weight.get(cx.blackboard), self.range.get(cx.blackboard));
        let status = match cx.blackboard.get(self.target) {
            Some(target) => cx.agent.hold_ring_slot(target, range, weight, self.scope),
            None => {
                cx.agent.body.claims.release(ClaimKind::Ring);
                Status::Failed
            }
        };
        let held = cx.agent.body.held_ring_slot(cx.agent.view);
        // While the agent waits for a new slot, it keeps walking to the old one.
        if held.is_some() || status != Status::Running {
            cx.blackboard.put(self.key, held.map(|(_, position)| position));
            put(self.standby, Some(held.is_none_or(|(slot, _)| slot.standby)), cx);
        }
        status
    }

    fn exit(&self, (): (), cx: &mut Context<Sim>, _: Ending) {
        Sim::leave_scope(&mut cx.agent, self.scope);
    }
}
