//! What a patrolling agent does at a waypoint: it turns, waits while it sweeps and plays an animation, and runs a tree.

use prowl_base::math::wrap_angle;

use super::face::clear_if_unchanged;
use super::look_around::sweep;
use crate::brains::DynamicSubtree;
use crate::logic::{AssetPath, Context, Status};
use crate::places::{Waypoint, WaypointVisit};
use crate::sim::{PendingRequest, RequestKind, Sim, Warning, WarningCode};

/// The wait begins when the agent is within this many degrees of the facing, or has had this many seconds to turn.
const FACING_TOLERANCE: f32 = 5.0;
const LONGEST_TURN: f32 = 3.0;
/// In degrees per second. A wait that is too short for its sweep is made longer.
const FASTEST_SWEEP: f32 = 180.0;

impl Waypoint {
    pub(super) fn has_more_than_wait(&self) -> bool {
        self.facing.is_some() || self.sweep > 0.0 || self.animation.is_some() || self.tree.is_some()
    }
}

impl WaypointVisit {
    pub(super) fn begin(waypoint: &Waypoint, cx: &Context<Sim>) -> Self {
        let yaw = waypoint.facing.map_or(cx.agent.pose().yaw, f32::to_radians);
        Self { yaw, arrived_at: cx.clock.tick, ..Self::default() }
    }

    /// Returns true when the agent may walk on. A tree or an animation that fails does not end the patrol.
    pub(super) fn advance(&mut self, waypoint: &Waypoint, cx: &mut Context<Sim>) -> bool {
        if !self.is_in_tree {
            if !self.has_waited(waypoint, cx) {
                return false;
            }
            self.end_wait(cx);
            self.is_in_tree = waypoint.tree.as_ref().is_some_and(|tree| start_tree(tree, cx));
        }
        if !self.is_in_tree {
            return true;
        }
        let Some(mut tree) = cx.agent.body.tactics().dynamic_subtree.take() else { return true };
        let status = tree.tick(cx);
        cx.agent.body.tactics().dynamic_subtree = Some(tree);
        status != Status::Running
    }

    fn has_waited(&mut self, waypoint: &Waypoint, cx: &mut Context<Sim>) -> bool {
        let seconds = waypoint.wait.max(2.0 * waypoint.sweep / FASTEST_SWEEP);
        let has_turned = wrap_angle(cx.agent.pose().yaw - self.yaw).abs().to_degrees() <= FACING_TOLERANCE
            || cx.clock.has_passed(LONGEST_TURN, self.arrived_at);
        if self.waits_since.is_none() && has_turned {
            self.waits_since = Some(cx.clock.tick);
            let request = |name: &String| PendingRequest::send(RequestKind::Animation, name, seconds, cx);
            self.animation = waypoint.animation.as_ref().map(request).map(bytemuck::cast);
        }
        if waypoint.facing.is_some() || waypoint.sweep > 0.0 {
            let waited = self.waits_since.map_or(0.0, |since| cx.clock.seconds_since(since) + cx.dt);
            self.turning_stamp = sweep(self.yaw, waypoint.sweep, waited / seconds.max(f32::EPSILON), cx);
        }
        self.waits_since.is_some_and(|since| cx.clock.has_passed(seconds, since))
            && self.request().is_none_or(|request| request.status(cx) != Status::Running)
    }

    fn request(&self) -> Option<PendingRequest> {
        self.animation.map(bytemuck::cast)
    }

    fn end_wait(&mut self, cx: &mut Context<Sim>) {
        clear_if_unchanged(&mut cx.agent.body.turning_to, self.turning_stamp);
        if let Some(request) = self.request() {
            request.finish(cx);
            self.animation = None;
        }
    }

    pub(super) fn end(mut self, cx: &mut Context<Sim>) {
        self.end_wait(cx);
        if self.is_in_tree {
            if let Some(mut tree) = cx.agent.body.tactics().dynamic_subtree.take() {
                tree.abort(cx);
            }
            cx.agent.body.tactics().runs_dynamic_subtree = false;
        }
    }
}

fn start_tree(path: &AssetPath, cx: &mut Context<Sim>) -> bool {
    if cx.agent.body.tactics().runs_dynamic_subtree {
        let message = format!("A waypoint cannot run `{path}`, because its patrol is itself part of such a tree.");
        cx.agent.body.warn_once(Warning::new(WarningCode::NestedObjectTree, message).about(path));
        return false;
    }
    let Some(tree) = DynamicSubtree::new(&cx.agent.view.library, path) else {
        let message = format!("A waypoint names `{path}`, which is not a tree that can run.");
        cx.agent.body.warn_once(Warning::new(WarningCode::UnknownLogic, message).about(path));
        return false;
    };
    let tactics = cx.agent.body.tactics();
    tactics.dynamic_subtree = Some(tree);
    tactics.runs_dynamic_subtree = true;
    true
}
