//! The Fire Event and Log tasks.

use crate::logic::{Context, Declaration, Host, Param, ParamKind, Registry, Status};

pub(super) fn register<H: Host>(registry: &mut Registry<H>) {
    let fire =
        Declaration::new("FireEvent", "Fires an event, which this agent's state machines see in the next think.")
            .listed_under("Basics", "lightning")
            .summary("Fire {event}")
            .param(Param::new("event", ParamKind::Event, None, "The event."));
    registry.add_simple_task(fire, |args| {
        let event = args.event("event");
        move |cx: &mut Context<H>| {
            cx.fire(event);
            Status::Succeeded
        }
    });
    registry.never_fails();

    let log = Declaration::new("Log", "Writes a line to the log.")
        .listed_under("Basics", "scroll")
        .summary("Log {text}")
        .param(Param::new(
            "text",
            ParamKind::Template,
            None,
            "The text to log. A key's name in curly brackets is replaced by its value.",
        ));
    registry.add_simple_task(log, |args| {
        let text = args.template("text");
        move |cx: &mut Context<H>| {
            cx.log(&text.fill(cx));
            Status::Succeeded
        }
    });
    registry.never_fails();
}
