//! The tasks that ask something of the game, or of a script.

use std::sync::Arc;

use crate::logic::{
    Bound, Context, Declaration, Ending, EntityId, Param, ParamKind, Registry, Status, Task, Value, ValueType,
};
use crate::sim::{EventKind, RequestId, RequestKind, Sim};

pub(super) fn register(registry: &mut Registry<Sim>) {
    let declare = |name, description, icon, summary| {
        Declaration::new(name, description)
            .listed_under("Requests", icon)
            .summary(summary)
            .param(Param::text("name", "What the game knows it by."))
    };
    let mut add = |declaration, kind| {
        registry.add_task(declaration, move |args| {
            let can_wait = matches!(kind, RequestKind::Animation | RequestKind::Task);
            let waits = can_wait.then(|| (args.bound("wait"), args.bound("stand_in")));
            Ask { kind, name: args.bound("name"), waits }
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
        let wait = "Runs until the game reports the end. If it is aborted first, the game is told.";
        let stand_in = "How long it takes where no game answers, as in the editor.";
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
        "Asks the game to do something of its own, such as opening a chest. Succeeds or fails as the game answers.";
    let task = declare("AskGame", description, "game-controller", "Ask the game for {name}[, and go on{wait?}]");
    add(awaited(task), RequestKind::Task);

    let message = Declaration::new("SendMessage", "Delivers a name and a value to a script's on_message, in the next tick. Fails if there is nobody to send it to.")
        .listed_under("Scripts", "envelope-simple")
        .summary("Send {name}[ with {value}][ to {to}]")
        .param(Param::text("name", "What the message is called."))
        .param(Param::new("value", ParamKind::Value, None, "What goes with it.").optional())
        .param(Param::key("to", &[ValueType::Entity], "Whose script gets it. With none, it is the agent's own.").optional());
    registry.add_simple_task(message, |args| {
        let (name, value, to) = (args.bound::<Arc<str>>("name"), args.bound::<Value>("value"), args.optional_key("to"));
        move |cx: &mut Context<Sim>| {
            let to = to.map_or(Some(cx.agent.id()), |key| cx.blackboard.get::<EntityId>(key));
            let message = to.zip(name.read(cx.blackboard)).map(|(to, name)| EventKind::Message {
                to,
                name,
                value: value.read(cx.blackboard),
            });
            message.map(|message| cx.agent.body.outbox.push(message)).is_some().into()
        }
    });
}

struct Ask {
    kind: RequestKind,
    name: Bound<Arc<str>>,
    /// Whether it does, and for how long if no game answers.
    waits: Option<(Bound<bool>, Bound<f32>)>,
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Asked {
    /// 0 if there was no name to ask for.
    id: RequestId,
    /// The tick on which it succeeds if there has been no answer.
    over_at: u64,
}

impl Asked {
    /// With `waits`, it runs until the game answers, or for that many seconds if no game does.
    pub fn new(kind: RequestKind, name: Option<Arc<str>>, waits: Option<f32>, cx: &mut Context<Sim>) -> Self {
        let over_at =
            waits.map_or(0, |seconds| if cx.agent.view.game_answers { u64::MAX } else { cx.clock.after(seconds) });
        let id = name.map_or(RequestId(0), |name| cx.agent.body.request(kind, name));
        cx.agent.body.awaited.extend(waits.map(|_| (id, None)));
        Self { id, over_at }
    }

    pub fn status(self, cx: &Context<Sim>) -> Status {
        let answer = cx.agent.body.awaited.iter().find(|(id, _)| *id == self.id).and_then(|(_, answer)| *answer);
        match answer {
            _ if self.id == RequestId(0) => Status::Failed,
            Some(has_succeeded) => has_succeeded.into(),
            None if cx.clock.tick >= self.over_at => Status::Succeeded,
            None => Status::Running,
        }
    }

    pub fn end(self, cx: &mut Context<Sim>, is_cancelled: bool) {
        cx.agent.body.awaited.retain(|(id, _)| *id != self.id);
        cx.agent.body.outbox.extend(is_cancelled.then_some(EventKind::RequestCancelled(self.id)));
    }
}

impl Task<Sim> for Ask {
    type State = Asked;

    fn enter(&self, cx: &mut Context<Sim>) -> Asked {
        let waits = self.waits.as_ref().filter(|(waits, _)| waits.get(cx.blackboard));
        Asked::new(self.kind, self.name.read(cx.blackboard), waits.map(|(_, seconds)| seconds.get(cx.blackboard)), cx)
    }

    fn tick(&self, asked: &mut Asked, cx: &mut Context<Sim>) -> Status {
        asked.status(cx)
    }

    fn exit(&self, asked: Asked, cx: &mut Context<Sim>, ending: Ending) {
        asked.end(cx, ending == Ending::Aborted);
    }
}
