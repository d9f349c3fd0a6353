//! The Move To task.

use super::order::{Order, pace_param, position_of};
use crate::logic::{Arg, Bound, Context, Declaration, Ending, EntityId, Key, Param, Registry, Status, Task, ValueType};
use crate::sim::Sim;

pub(super) fn register(registry: &mut Registry<Sim>) {
    let description =
        "Finds a path to a position or an entity, and follows it. Fails if the key is unset or there is no path.";
    let target = Param::key(
        "target",
        &[ValueType::Entity, ValueType::Vec3],
        "Where to go. A position is read once, unless `track` is on.",
    );
    let declaration = Declaration::new("MoveTo", description)
        .listed_under("Movement", "footprints")
        .summary("Move to {target}, within {within}[, tracking it{track?}][, at {pace}]")
        .param(target.or(Arg::Key("target".to_owned())))
        .param(Param::number(
            "within",
            1.0,
            "m",
            "The distance from the target that counts as arriving, if no wall is between.",
        ))
        .param(Param::flag("follow", true, "Follows an entity that moves. If off, walks to where the entity was."))
        .param(Param::flag("track", false, "Reads a position again on every think, such as a moving ring slot."))
        .param(pace_param());
    registry.add_task(declaration, |args| MoveTo {
        target: args.key("target"),
        within: args.bound("within"),
        follow: args.bound("follow"),
        track: args.bound("track"),
        pace: args.bound("pace"),
    });
}

struct MoveTo {
    target: Key,
    within: Bound<f32>,
    follow: Bound<bool>,
    track: Bound<bool>,
    pace: Bound<f32>,
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct MoveState {
    order: Order,
    is_following: u32,
}

impl Task<Sim> for MoveTo {
    type State = MoveState;

    fn enter(&self, cx: &mut Context<Sim>) -> MoveState {
        let is_following =
            if cx.blackboard.get::<EntityId>(self.target).is_some() { &self.follow } else { &self.track }
                .get(cx.blackboard);
        let order = Order::give(position_of(self.target, cx), self.within.get(cx.blackboard), &self.pace, cx);
        MoveState { order, is_following: is_following.into() }
    }

    fn tick(&self, state: &mut MoveState, cx: &mut Context<Sim>) -> Status {
        let status = state.order.status(cx);
        if status == Status::Running && state.is_following != 0 {
            let Some((goal, nav)) = position_of(self.target, cx).zip(state.order.nav_agent(cx)) else {
                return Status::Failed;
            };
            nav.move_goal(goal);
        } else if status == Status::Succeeded
            && state.is_following != 0
            && let Some((goal, nav)) = position_of(self.target, cx).zip(state.order.nav_agent(cx))
        {
            // The nav agent measures the target's pace, and must not take a missed think for a stop.
            nav.move_goal(goal);
        }
        status
    }

    fn exit(&self, state: MoveState, cx: &mut Context<Sim>, _: Ending) {
        state.order.withdraw(cx);
    }
}
