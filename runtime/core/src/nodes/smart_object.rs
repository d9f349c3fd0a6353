//! The Use Smart Object task.

use bytemuck::Zeroable;
use prowl_base::math::Pose;

use super::order::{Order, pace_param};
use crate::brains::DynamicSubtree;
use crate::logic::{Bound, Context, Declaration, Ending, Registry, Status, Task, Value};
use crate::places::Use;
use crate::sim::{PendingRequest, RequestKind, Sim, Warning, WarningCode};

pub(super) fn register(registry: &mut Registry<Sim>) {
    let description = "Walks to the slot that it holds, faces the way that says, and does what that says. Fails with no slot, or if it loses it.";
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
struct Visit {
    phase: u64,
    order: Order,
    /// The tick on which a wait is over.
    over_at: u64,
    animation: PendingRequest,
    /// The stamp of what it turns toward.
    facing: u64,
}

impl Visit {
    fn begin(&mut self, (pose, action): (Pose, Use), cx: &mut Context<Sim>) -> Option<()> {
        let ahead = Value::Vec3(pose.position + pose.forward() * 100.0);
        (self.facing, cx.agent.body.turning_to) = (ahead.stamp(), Some(ahead));
        match action {
            Use::Wait(seconds) => (self.phase, self.over_at) = (WAITING, cx.clock.after(seconds)),
            Use::Animation(name, seconds) => {
                (self.phase, self.animation) =
                    (ANIMATING, PendingRequest::send(RequestKind::Animation, &name, seconds, cx))
            }
            Use::Tree(_) if cx.agent.body.tactics().is_using_object => {
                let message = "A smart object's tree cannot use an object that has a tree of its own.";
                cx.agent.body.warn_once(Warning::new(WarningCode::NestedObjectTree, message));
                return None;
            }
            Use::Tree(tree) => {
                let dynamic_subtree = DynamicSubtree::new(&cx.agent.view.library, &tree)?;
                let tactics = cx.agent.body.tactics();
                (self.phase, tactics.dynamic_subtree, tactics.is_using_object) = (IN_TREE, Some(dynamic_subtree), true);
            }
        }
        Some(())
    }
}

impl Task<Sim> for UseObject {
    type State = Visit;

    fn enter(&self, cx: &mut Context<Sim>) -> Visit {
        let goal = cx.agent.held_use().map(|(pose, _)| pose.position);
        Visit { order: Order::give(goal, 0.0, &self.pace, cx), ..Visit::zeroed() }
    }

    fn tick(&self, visit: &mut Visit, cx: &mut Context<Sim>) -> Status {
        if cx.agent.held_slot().is_none() {
            return Status::Failed;
        }
        if visit.phase == WALKING {
            match visit.order.status(cx) {
                Status::Succeeded if cx.agent.held_use().and_then(|slot| visit.begin(slot, cx)).is_some() => {}
                Status::Running => return Status::Running,
                _ => return Status::Failed,
            }
        }
        match visit.phase {
            WAITING if cx.clock.tick < visit.over_at => Status::Running,
            WAITING => Status::Succeeded,
            ANIMATING => visit.animation.status(cx),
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

    fn exit(&self, visit: Visit, cx: &mut Context<Sim>, _: Ending) {
        visit.order.withdraw(cx);
        super::face::take_back(&mut cx.agent.body.turning_to, visit.facing);
        if visit.phase == ANIMATING {
            visit.animation.finish(cx);
        } else if visit.phase == IN_TREE {
            cx.agent
                .body
                .tactics()
                .dynamic_subtree
                .take()
                .iter_mut()
                .for_each(|dynamic_subtree| dynamic_subtree.abort(cx));
            cx.agent.body.tactics().is_using_object = false;
        }
    }
}
