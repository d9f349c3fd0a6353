//! The tasks that ask something of the game, or of a script.

use std::sync::Arc;

use crate::logic::{
    Bound, Context, Declaration, Ending, EntityId, Param, ParamKind, Registry, Status, Task, Value, ValueType,
};
use crate::sim::{EventKind, PendingRequest, RequestKind, Sim};

pub(super) fn register(registry: &mut Registry<Sim>) {
    let declare = |name, description, icon, summary| {
        Declaration::new(name, description)
            .listed_under("Requests", icon)
            .summary(summary)
            .param(Param::text("name", "The name that the game receives."))
    };
    let mut add = |declaration, kind| {
        registry.add_task(declaration, move |args| {
            let can_wait = matches!(kind, RequestKind::Animation | RequestKind::Task);
            let waits = if can_wait { Some((args.bound("wait"), args.bound("stand_in"))) } else { None };
            RequestTask { kind, name: args.bound("name"), waits }
        });
    };
    add(
        declare("AnimationTrigger", "Asks the game to set an animation trigger.", "lightning-a", "Trigger {name}"),
        RequestKind::Trigger,
    );
    add(
        declare("PlaySound", "Asks the game to play a sound.", "speaker-high", "Play the sound {name}"),
        RequestKind::Sound,
    );
    let awaited = |declaration: Declaration| {
        let wait = "Keeps running until the game answers. If the task is aborted first, the game is told.";
        let stand_in = "How long the task takes when no game answers, as in the editor.";
        declaration.param(Param::flag("wait", true, wait)).param(Param::number("stand_in", 1.0, "s", stand_in))
    };
    let animation = declare(
        "PlayAnimation",
        "Asks the game to play an animation.",
        "film-strip",
        "Play {name}[, and go on{wait?}]",
    );
    add(awaited(animation), RequestKind::Animation);
    let description =
        "Asks the game to perform an action, such as opening a chest. The game answers with success or failure.";
    let task = declare("AskGame", description, "game-controller", "Ask the game for {name}[, and go on{wait?}]");
    add(awaited(task), RequestKind::Task);

    let message = Declaration::new(
        "SendMessage",
        "Sends a message to a script's on_message, in the next tick. Fails if there is no recipient.",
    )
    .listed_under("Scripts", "envelope-simple")
    .summary("Send {name}[ with {value}][ to {to}]")
    .param(Param::text("name", "The name of the message."))
    .param(Param::new("value", ParamKind::Value, None, "A value to send with the message.").optional())
    .param(Param::key("to", &[ValueType::Entity], "The recipient. If empty, the agent itself.").optional());
    registry.add_simple_task(message, |args| {
        let (name, value, to) = (args.bound::<Arc<str>>("name"), args.bound::<Value>("value"), args.optional_key("to"));
        move |cx: &mut Context<Sim>| {
            let to = to.map_or(Some(cx.agent.id()), |key| cx.blackboard.get::<EntityId>(key));
            let (Some(to), Some(name)) = (to, name.read(cx.blackboard)) else { return Status::Failed };
            cx.agent.body.outbox.push(EventKind::Message { to, name, value: value.read(cx.blackboard) });
            Status::Succeeded
        }
    });
}

struct RequestTask {
    kind: RequestKind,
    name: Bound<Arc<str>>,
    /// Whether the task waits for an answer, and for how long if no game answers.
    waits: Option<(Bound<bool>, Bound<f32>)>,
}

impl Task<Sim> for RequestTask {
    type State = PendingRequest;

    fn enter(&self, cx: &mut Context<Sim>) -> PendingRequest {
        let waits = self.waits.as_ref().filter(|(waits, _)| waits.get(cx.blackboard));
        PendingRequest::new(
            self.kind,
            self.name.read(cx.blackboard),
            waits.map(|(_, seconds)| seconds.get(cx.blackboard)),
            cx,
        )
    }

    fn tick(&self, request: &mut PendingRequest, cx: &mut Context<Sim>) -> Status {
        request.status(cx)
    }

    fn exit(&self, request: PendingRequest, cx: &mut Context<Sim>, ending: Ending) {
        request.end(cx, ending == Ending::Aborted);
    }
}
