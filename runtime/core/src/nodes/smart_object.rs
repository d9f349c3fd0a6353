//! The Use Smart Object task.

use bytemuck::Zeroable;

use super::order::{Order, pace_param};
use crate::brains::DynamicSubtree;
use crate::logic::{Bound, Context, Declaration, Ending, Registry, Status, Task, Value};
use crate::places::Use;
use crate::sim::{PendingRequest, RequestKind, Sim, Warning, WarningCode};

pub(super) fn register(registry: &mut Registry<Sim>) {
    let description = "Walks to the agent's claimed smart object slot, turns to the slot's direction, and runs the \
        slot's action. Fails if the agent has no slot, or loses it.";
    let declaration = Declaration::new("UseSmartObject", description)
        .listed_under("Places", "hand-grabbing")
        .summary("Use the smart object[, at {pace}]")
        .param(pace_param());
    registry.add_task(declaration, |args| UseObject { pace: args.bound("pace") });
}

struct UseObject {
    pace: Bound<f32>,
}

/// The phases of a use, as plain numbers because state is bytes.
const WALKING: u64 = 0;
const WAITING: u64 = 1;
const ANIMATING: u64 = 2;
const IN_TREE: u64 = 3;

#[derive(Clone, Copy, bytemuck::Pod, Zeroable)]
#[repr(C)]
struct UseState {
    phase: u64,
    order: Order,
    /// The tick on which a wait is over.
    over_at: u64,
    animation: PendingRequest,
    /// The stamp of the point that the agent turns toward.
    facing: u64,
}

impl UseState {
    /// Starts the slot's action. Returns false if it cannot start.
    fn begin(&mut self, cx: &mut Context<Sim>) -> bool {
        let Some((pose, action)) = cx.agent.held_use() else { return false };
        let ahead = Value::Vec3(pose.position + pose.forward() * 100.0);
        self.facing = ahead.stamp();
        cx.agent.body.turning_to = Some(ahead);
        match action {
            Use::Wait(seconds) => {
                self.phase = WAITING;
                self.over_at = cx.clock.after(seconds);
            }
            Use::Animation(name, seconds) => {
                self.phase = ANIMATING;
                self.animation = PendingRequest::send(RequestKind::Animation, &name, seconds, cx);
            }
            Use::Tree(_) if cx.agent.body.tactics().runs_dynamic_subtree => {
                let message = "A smart object's tree cannot use an object that has a tree of its own.";
                cx.agent.body.warn_once(Warning::new(WarningCode::NestedObjectTree, message));
                return false;
            }
            Use::Tree(tree) => {
                let Some(dynamic_subtree) = DynamicSubtree::new(&cx.agent.view.library, &tree) else { return false };
                let tactics = cx.agent.body.tactics();
                self.phase = IN_TREE;
                tactics.dynamic_subtree = Some(dynamic_subtree);
                tactics.runs_dynamic_subtree = true;
            }
        }
        true
    }
}

impl Task<Sim> for UseObject {
    type State = UseState;

    fn enter(&self, cx: &mut Context<Sim>) -> UseState {
        let goal = cx.agent.held_use().map(|(pose, _)| super::order::on_floor(pose.position, cx));
        UseState { order: Order::give(goal, 0.0, &self.pace, cx), ..UseState::zeroed() }
    }

    fn tick(&self, state: &mut UseState, cx: &mut Context<Sim>) -> Status {
        if cx.agent.held_slot().is_none() {
            return Status::Failed;
        }
        if state.phase == WALKING {
            let status = state.order.status(cx);
            if status != Status::Succeeded {
                return status;
            }
            if !state.begin(cx) {
                return Status::Failed;
            }
        }
        match state.phase {
            WAITING if cx.clock.tick < state.over_at => Status::Running,
            WAITING => Status::Succeeded,
            ANIMATING => state.animation.status(cx),
            _ => {
                let Some(mut dynamic_subtree) = cx.agent.body.tactics().dynamic_subtree.take() else {
                    return Status::Failed;
                };
                let status = dynamic_subtree.tick(cx);
                cx.agent.body.tactics().dynamic_subtree = Some(dynamic_subtree);
                status
            }
        }
    }

    fn exit(&self, state: UseState, cx: &mut Context<Sim>, _: Ending) {
        state.order.withdraw(cx);
        super::face::clear_if_unchanged(&mut cx.agent.body.turning_to, state.facing);
        if state.phase == ANIMATING {
            state.animation.finish(cx);
        } else if state.phase == IN_TREE {
            if let Some(mut dynamic_subtree) = cx.agent.body.tactics().dynamic_subtree.take() {
                dynamic_subtree.abort(cx);
            }
            cx.agent.body.tactics().runs_dynamic_subtree = false;
        }
    }
}
