//! The Hold Ring Slot service.

use super::claims::weight_param;
use super::order::{put, target_param};
use crate::logic::{Bound, Context, Declaration, Ending, Host, Key, Param, Registry, Scope, Status, Task, ValueType};
use crate::places::ClaimKind;
use crate::sim::Sim;
use crate::tactics::RingBearing;

const SIDES: [(&str, &str); 3] =
    [("Nearest", "nearest to the agent"), ("Target", "from the target's facing"), ("World", "from the world's -Z")];
const BEARING: &str = "Degrees clockwise from above. From the target's facing, 90 is on its right, and 180 behind it.";

pub(super) fn register(registry: &mut Registry<Sim>) {
    let description = "While its child runs, claims a slot on the rings around a target and writes its position. The \
        key is unset if there is no slot. The child waits for the first answer.";
    let declaration = Declaration::new("HoldRingSlot", description)
        .listed_under("Tactics", "circle-dashed")
        .summary("Hold {key} around {target}[, at {range}][, {side} {bearing!}]")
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
        )
        .param(Param::choice(
            "side",
            &SIDES,
            "Which slot to take: the nearest to the agent, or the nearest to a bearing.",
        ))
        .param(Param::number("bearing", 0.0, "°", BEARING).between(-360.0, 360.0).unused_when("side", &["Nearest"]));
    registry.add_any_service(declaration, true, |args| HoldSlot {
        scope: Scope(args.identity),
        key: args.key("key"),
        target: args.key("target"),
        range: args.bound("range"),
        weight: args.bound("weight"),
        standby: args.optional_key("standby"),
        side: [None, Some(RingBearing::Target as fn(f32) -> RingBearing), Some(RingBearing::World)]
            [args.choice("side")],
        bearing: args.bound("bearing"),
    });
}

struct HoldSlot {
    scope: Scope,
    key: Key,
    target: Key,
    range: Bound<f32>,
    weight: Bound<f32>,
    standby: Option<Key>,
    side: Option<fn(f32) -> RingBearing>,
    bearing: Bound<f32>,
}

impl Task<Sim> for HoldSlot {
    type State = ();

    fn tick(&self, (): &mut (), cx: &mut Context<Sim>) -> Status {
        let (weight, range) = (self.weight.get(cx.blackboard), self.range.get(cx.blackboard));
        let bearing = self.side.map(|side| side(self.bearing.get(cx.blackboard)));
        let status = match (cx.blackboard.get(self.target), bearing) {
            (Some(target), None) => cx.agent.hold_ring_slot(target, range, weight, self.scope),
            (Some(target), Some(bearing)) => cx.agent.hold_ring_slot_at(target, bearing, range, weight, self.scope),
            (None, _) => {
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
