//! The Meet task and the During Meeting decorator.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::order::{pace_param, put};
use crate::logic::{
    Args, Bound, Branches, Composite, Context, Declaration, Ending, Key, Param, Registry, Scope, Status, Task,
    ValueType,
};
use crate::sim::squad::{MeetingOptions, MeetingState};
use crate::sim::{PendingRequest, RequestKind, Sim};

fn with_meeting_params(declaration: Declaration) -> Declaration {
    let MeetingOptions { radius, wait, distance, .. } = MeetingOptions::default();
    let action = "The name of the shared action. Only agents that ask for the same one are paired.";
    declaration
        .param(Param::text("action", action).or("chat".into()))
        .param(Param::number("radius", radius, "m", "The longest walk to a partner."))
        .param(Param::number("wait", wait, "s", "How long to wait for a partner."))
        .param(Param::number("distance", distance, "m", "How far apart the two stand.").between(0.0, 100.0))
        .param(Param::text("animation", "The animation that the game plays during the action.").optional())
        .param(pace_param())
        .param(Param::output("partner", &[ValueType::Entity], "Receives the partner, until the node ends.").optional())
}

pub(super) fn register(registry: &mut Registry<Sim>) {
    let description = "Pairs up with another agent that wants the same action, such as a chat. The two walk together, \
        face each other, and do it for a while. Fails if nobody comes, or if the partner leaves.";
    let task = Declaration::new("Meet", description)
        .listed_under("Tactics", "chats")
        .summary("Meet for {action}, {seconds}[, playing {animation}]");
    let seconds = Param::number("seconds", 4.0, "s", "How long the action takes. Of two times the shorter counts.");
    registry.add_task(with_meeting_params(task).param(seconds), |args| Meet {
        meeting: Meeting::new(args),
        seconds: args.bound("seconds"),
    });
    registry.latest().claims = true;

    let description = "Meets another agent as Meet does, and then runs its child as the action. When the child of either \
        succeeds, both succeed. Fails if nobody comes, if the child fails, or if the partner leaves.";
    let decorator = Declaration::new("DuringMeeting", description)
        .listed_under("Decorators", "chats")
        .summary("During a meeting for {action}[, playing {animation}]");
    registry.add_decorator(with_meeting_params(decorator), Meeting::new);
    registry.latest().claims = true;
}

struct Meeting {
    scope: Scope,
    action: Bound<Arc<str>>,
    radius: Bound<f32>,
    wait: Bound<f32>,
    distance: Bound<f32>,
    animation: Bound<Arc<str>>,
    pace: Bound<f32>,
    partner: Option<Key>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ActionState {
    /// One more than the tick on which the action started, or 0 before that.
    started: u64,
    has_animation: u64,
    animation: PendingRequest,
}

impl Meeting {
    fn new(args: &Args) -> Self {
        Self {
            scope: args.branch_scope(),
            action: args.bound("action"),
            radius: args.bound("radius"),
            wait: args.bound("wait"),
            distance: args.bound("distance"),
            animation: args.bound("animation"),
            pace: args.bound("pace"),
            partner: args.optional_key("partner"),
        }
    }

    /// The node's status, or `None` while the action runs.
    fn attend(&self, state: &mut ActionState, cx: &mut Context<Sim>) -> Option<Status> {
        let options = MeetingOptions {
            radius: self.radius.get(cx.blackboard),
            wait: self.wait.get(cx.blackboard),
            distance: self.distance.get(cx.blackboard),
            pace: self.pace.get(cx.blackboard),
        };
        let meeting = cx.meet(&self.action.get(cx.blackboard), options, self.scope);
        put(self.partner, cx.agent.meeting_partner(), cx);
        match meeting {
            // Other logic of the agent has ended the meeting, or the key of the action has changed.
            MeetingState::Waiting | MeetingState::Gathering if state.started != 0 => return Some(Status::Failed),
            MeetingState::Waiting | MeetingState::Gathering => return Some(Status::Running),
            MeetingState::Completed => return Some(Status::Succeeded),
            MeetingState::Failed => return Some(Status::Failed),
            MeetingState::Acting => {}
        }
        if state.started == 0 {
            state.started = cx.clock.tick + 1;
            if let Some(name) = self.animation.read(cx.blackboard).filter(|name| !name.is_empty()) {
                // The animation lasts until the game ends it, or until the action's end cancels it.
                state.animation = PendingRequest::send(RequestKind::Animation, &name, f32::INFINITY, cx);
                state.has_animation = 1;
            }
        }
        if state.has_animation != 0 && state.animation.status(cx) == Status::Failed {
            Some(Status::Failed)
        } else {
            None
        }
    }

    fn leave(&self, state: ActionState, cx: &mut Context<Sim>, ending: Ending) {
        if state.has_animation != 0 {
            state.animation.finish(cx);
        }
        cx.agent.end_meeting(ending == Ending::Succeeded);
        put(self.partner, cx.agent.meeting_partner(), cx);
    }
}

impl Composite<Sim> for Meeting {
    type State = ActionState;

    fn tick(&self, state: &mut ActionState, children: &mut dyn Branches<Sim>, cx: &mut Context<Sim>) -> Status {
        self.attend(state, cx).unwrap_or_else(|| children.tick(0, cx))
    }

    fn exit(&self, state: ActionState, cx: &mut Context<Sim>, ending: Ending) {
        self.leave(state, cx, ending);
    }
}

struct Meet {
    meeting: Meeting,
    seconds: Bound<f32>,
}

impl Task<Sim> for Meet {
    type State = ActionState;

    fn tick(&self, state: &mut ActionState, cx: &mut Context<Sim>) -> Status {
        self.meeting.attend(state, cx).unwrap_or_else(|| {
            let is_over = cx.clock.has_passed(self.seconds.get(cx.blackboard), state.started - 1);
            if is_over { Status::Succeeded } else { Status::Running }
        })
    }

    fn exit(&self, state: ActionState, cx: &mut Context<Sim>, ending: Ending) {
        self.meeting.leave(state, cx, ending);
    }
}
