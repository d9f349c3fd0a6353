//! The Look Around task, and the sweep that it shares with waypoints.

use std::f32::consts::TAU;

use prowl_base::math::Pose;

use super::face::clear_if_unchanged;
use crate::logic::{Bound, Context, Declaration, Ending, Param, Registry, Status, Task, Value};
use crate::sim::Sim;

pub(super) fn register(registry: &mut Registry<Sim>) {
    let description = "Turns to one side, then to the other, and back. The agent's view cone turns with it.";
    let declaration = Declaration::new("LookAround", description)
        .listed_under("Movement", "eyes")
        .summary("Look around {angle}, for {seconds}")
        .param(Param::number("angle", 180.0, "°", "The full angle that the agent turns across.").between(0.0, 360.0))
        .param(Param::number("seconds", 3.0, "s", "How long the whole look takes."));
    registry.add_task(declaration, |args| LookAround { angle: args.bound("angle"), seconds: args.bound("seconds") });
    registry.never_fails();
}

/// Turns the agent to its place in a sweep of `degrees` around a yaw. `progress` goes from 0 to 1. Returns the stamp of
/// the point that it turns toward.
pub(super) fn sweep(yaw: f32, degrees: f32, progress: f32, cx: &mut Context<Sim>) -> u64 {
    // A sine lingers at each side, where a guard has most to see.
    let offset = (degrees / 2.0).to_radians() * libm::sinf(TAU * progress.clamp(0.0, 1.0));
    let pose = Pose { yaw: yaw + offset, ..cx.agent.pose() };
    let ahead = Value::Vec3(pose.position + pose.forward() * 100.0);
    let stamp = ahead.stamp();
    cx.agent.turn_toward(Some(ahead));
    stamp
}

struct LookAround {
    angle: Bound<f32>,
    seconds: Bound<f32>,
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct LookState {
    started_at: u64,
    turning_stamp: u64,
    yaw: f32,
    seconds: f32,
}

impl Task<Sim> for LookAround {
    type State = LookState;

    fn enter(&self, cx: &mut Context<Sim>) -> LookState {
        let seconds = self.seconds.get(cx.blackboard);
        LookState { started_at: cx.clock.tick, turning_stamp: 0, yaw: cx.agent.pose().yaw, seconds }
    }

    fn tick(&self, state: &mut LookState, cx: &mut Context<Sim>) -> Status {
        if state.seconds <= 0.0 || cx.clock.has_passed(state.seconds, state.started_at) {
            return Status::Succeeded;
        }
        let progress = (cx.clock.seconds_since(state.started_at) + cx.dt) / state.seconds;
        state.turning_stamp = sweep(state.yaw, self.angle.get(cx.blackboard), progress, cx);
        Status::Running
    }

    fn exit(&self, state: LookState, cx: &mut Context<Sim>, _: Ending) {
        clear_if_unchanged(&mut cx.agent.body.turning_to, state.turning_stamp);
    }
}
