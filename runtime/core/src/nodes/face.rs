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
pub(super) fn take_back(set: &mut Option<Value>, stamp: u64) {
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
        take_back(&mut cx.agent.body.turning_to, stamp);
    }
}

struct KeepFocus(Key);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Kept {
    /// The stamp of the last focus that this service set.
    stamp: u64,
    entered_at: u64,
    /// The focus before this service started: 0 for none, 1 for `entity`, 2 for `point`.
    found: u32,
    entity: EntityId,
    point: Vec3,
}

impl Task<Sim> for KeepFocus {
    type State = Kept;

    fn enter(&self, cx: &mut Context<Sim>) -> Kept {
        let kept = Kept { entered_at: cx.clock.tick, ..Kept::zeroed() };
        match cx.agent.body.focus {
            Some(Value::Entity(entity)) => Kept { found: 1, entity, ..kept },
            Some(Value::Vec3(point)) => Kept { found: 2, point, ..kept },
            _ => kept,
        }
    }

    fn tick(&self, kept: &mut Kept, cx: &mut Context<Sim>) -> Status {
        cx.agent.body.focus = cx.blackboard.value(self.0).cloned();
        kept.stamp = cx.agent.body.focus.as_ref().map_or(0, Value::stamp);
        Status::Running
    }

    /// A higher-priority branch that fails at once must not clear the focus of the running branch.
    fn exit(&self, kept: Kept, cx: &mut Context<Sim>, ending: Ending) {
        let has_only_tried = ending == Ending::Failed && kept.entered_at == cx.clock.tick;
        match kept.found {
            1 if has_only_tried => cx.agent.body.focus = Some(kept.entity.into()),
            2 if has_only_tried => cx.agent.body.focus = Some(kept.point.into()),
            _ => take_back(&mut cx.agent.body.focus, kept.stamp),
        }
    }
}
