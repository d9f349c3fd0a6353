//! The nodes for an agent's short-term memories: an alert, a suspect and an attacker.

use super::order::{PLACE, known_position_of};
use crate::logic::{Arg, Context, Declaration, Param, Registry, Status, ValueType};
use crate::sim::Sim;

pub(super) fn register(registry: &mut Registry<Sim>) {
    let declare = |name, description, icon, summary| {
        Declaration::new(name, description).listed_under("Senses", icon).summary(summary)
    };
    let raise = declare(
        "RaiseAlert",
        "Remembers a point to investigate for a time, replacing any earlier one. Fails if the key is unset.",
        "bell-ringing",
        "Raise an alert at {at} for {seconds}",
    )
    .param(Param::key("at", &PLACE, "The point to investigate.").or(Arg::Key("noise_position".to_owned())))
    .param(Param::number("seconds", 10.0, "s", "How long the point is remembered."));
    registry.add_simple_task(raise, |args| {
        let (at, seconds) = (args.key("at"), args.bound("seconds"));
        move |cx: &mut Context<Sim>| {
            let Some(point) = known_position_of(at, cx) else { return Status::Failed };
            cx.agent.body.tactics().alert.raise(point, seconds.get(cx.blackboard));
            Status::Succeeded
        }
    });

    let clear = declare("ClearAlert", "Forgets the point to investigate.", "bell-slash", "Clear the alert");
    registry.add_simple_task(clear, |_| {
        |cx: &mut Context<Sim>| {
            cx.agent.body.tactics().alert.clear();
            Status::Succeeded
        }
    });
    registry.never_fails();

    let mut recall = |declaration: Declaration, holds, read: fn(&crate::sim::Body) -> Option<crate::logic::Value>| {
        registry.add_simple_task(declaration.param(Param::output("key", &[holds], "The key to write.")), move |args| {
            let key = args.key("key");
            move |cx: &mut Context<Sim>| cx.blackboard.put(key, read(cx.agent.body)).into()
        });
    };
    let about = "Writes the point to investigate. If there is none, unsets the key and fails.";
    recall(declare("RecallAlert", about, "bell", "Recall the alert as {key}"), ValueType::Vec3, |body| {
        body.tactics.as_ref()?.alert.point().map(Into::into)
    });
    let about = "Writes where the strongest suspect was last glimpsed. If there is none, unsets the key and fails.";
    recall(
        declare("RecallSuspect", about, "question", "Recall the suspect's position as {key}"),
        ValueType::Vec3,
        |body| body.senses.as_ref()?.awareness.suspect().map(|suspect| suspect.position.into()),
    );
    let about = "Writes the last attacker. If the project's pain memory time has passed, unsets the key and fails.";
    recall(
        declare("RecallAttacker", about, "bandaids", "Recall the last attacker as {key}"),
        ValueType::Entity,
        |body| body.tactics.as_ref()?.pain.attacker().map(Into::into),
    );
}
