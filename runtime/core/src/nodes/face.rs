//! The Face task and the Keep Focus service.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::order::PLACE;
use crate::logic::{Arg, Bound, Context, Declaration, Ending, EntityId, Key, Param, Registry, Status, Task, Value};
use crate::sim::Sim;

pub(super) fn register(registry: &mut Registry<Sim>) {
    let face = Declaration::new("Face", "Turns toward an entity or a position. Fails if there is none.")
        .listed_under("Movement", "arrow-u-up-right")
        .summary("Face[ {target}]")
        .param(Param::key("target", &PLACE, "What to turn toward. If empty, the agent's focus.").optional())
        .param(
            Param::number("within", 5.0, "°", "The largest angle that counts as facing the target.")
                .between(0.1, 180.0),
        );
    registry.add_task(face, |args| Face { target: args.optional_key("target"), within: args.bound("within") });

    let description =
        "While the child runs, the agent looks at an entity or position, even as it walks. An unset key clears it.";
    let keep = Declaration::new("KeepFocus", description)
        .listed_under("Movement", "crosshair")
        .summary("Keep focus on {target}")
        .param(Param::key("target", &PLACE, "What to look at.").or(Arg::Key("target".to_owned())));
    registry.add_service(keep, |args| KeepFocus(args.key("target")));
}

struct Face {
    target: Option<Key>,
    within: Bound<f32>,
}

/// Clears a value that a node set, unless another node has replaced it since.
pub(super) fn clear_if_unchanged(set: &mut Option<Value>, stamp: u64) {
    set.take_if(|value| value.stamp() == stamp);
}

impl Task<Sim> for Face {
    /// The stamp of the last value that the agent turned toward.
    type State = u64;

    fn tick(&self, stamp: &mut u64, cx: &mut Context<Sim>) -> Status {
        let wanted = self.target.map_or(cx.agent.body.focus.as_ref(), |key| cx.blackboard.value(key)).cloned();
        let Some(point) = wanted.as_ref().and_then(|wanted| cx.agent.view.position_of(wanted)) else {
            return Status::Failed;
        };
        *stamp = wanted.as_ref().map_or(0, Value::stamp);
        cx.agent.body.turning_to = wanted;
        if cx.agent.pose().degrees_to(point) <= self.within.get(cx.blackboard) {
            Status::Succeeded
        } else {
            Status::Running
        }
    }

    fn exit(&self, stamp: u64, cx: &mut Context<Sim>, _: Ending) {
        clear_if_unchanged(&mut cx.agent.body.turning_to, stamp);
    }
}

struct KeepFocus(Key);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct FocusState {
    /// The stamp of the last focus that this service set.
    stamp: u64,
    entered_at: u64,
    /// The focus before this service started: 0 for none, 1 for `entity`, 2 for `point`.
    previous_focus: u32,
    entity: EntityId,
    point: Vec3,
}

impl Task<Sim> for KeepFocus {
    type State = FocusState;

    fn enter(&self, cx: &mut Context<Sim>) -> FocusState {
        let state = FocusState { entered_at: cx.clock.tick, ..FocusState::zeroed() };
        match cx.agent.body.focus {
            Some(Value::Entity(entity)) => FocusState { previous_focus: 1, entity, ..state },
            Some(Value::Vec3(point)) => FocusState { previous_focus: 2, point, ..state },
            _ => state,
        }
    }

    fn tick(&self, state: &mut FocusState, cx: &mut Context<Sim>) -> Status {
        cx.agent.body.focus = cx.blackboard.value(self.0).cloned();
        state.stamp = cx.agent.body.focus.as_ref().map_or(0, Value::stamp);
        Status::Running
    }

    /// A higher-priority branch that fails at once must not clear the focus of the running branch.
    fn exit(&self, state: FocusState, cx: &mut Context<Sim>, ending: Ending) {
        let failed_at_once = ending == Ending::Failed && state.entered_at == cx.clock.tick;
        match state.previous_focus {
            1 if failed_at_once => cx.agent.body.focus = Some(state.entity.into()),
            2 if failed_at_once => cx.agent.body.focus = Some(state.point.into()),
            _ => clear_if_unchanged(&mut cx.agent.body.focus, state.stamp),
        }
    }
}
