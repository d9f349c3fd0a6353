//! The Cooldown decorator.

use std::sync::Arc;

use crate::logic::{Bound, Branches, Composite, Context, Declaration, Ending, Host, Param, Registry, Status};

pub(super) fn register<H: Host>(registry: &mut Registry<H>) {
    let declaration = Declaration::new(
        "Cooldown",
        "Blocks its child for a time after the child ends or is aborted, even if the tree restarts. Fails meanwhile.",
    )
    .listed_under("Decorators", "snowflake")
    .summary("Cooldown {seconds}[ after success{only_after_success?}][, shared as {name}]")
    .param(Param::number("seconds", 5.0, "s", "How long the cooldown lasts."))
    .param(Param::flag("only_after_success", false, "A child that fails or is aborted can be tried again at once."))
    .param(Param::text("name", "An agent's cooldowns with the same name share one timer.").optional().fixed());
    registry.add_decorator(declaration, |args| Cooldown {
        seconds: args.bound("seconds"),
        only_after_success: args.bound("only_after_success"),
        timer: args
            .fixed::<Arc<str>>("name")
            .filter(|name| !name.is_empty())
            .map_or(args.identity, |name| prowl_base::hash::of(&name)),
    });
}

struct Cooldown {
    seconds: Bound<f32>,
    only_after_success: Bound<bool>,
    timer: u64,
}

impl<H: Host> Composite<H> for Cooldown {
    /// 1 if the child was allowed to run.
    type State = u8;

    fn enter(&self, cx: &mut Context<H>) -> u8 {
        let now = cx.clock.tick;
        cx.tick_state.cooldowns.retain(|&(_, over_at)| over_at > now);
        cx.tick_state.cooldowns.iter().all(|&(timer, _)| timer != self.timer).into()
    }

    fn tick(&self, is_open: &mut u8, children: &mut dyn Branches<H>, cx: &mut Context<H>) -> Status {
        if *is_open == 0 { Status::Failed } else { children.tick(0, cx) }
    }

    fn exit(&self, was_open: u8, cx: &mut Context<H>, ending: Ending) {
        if was_open != 0 && (ending == Ending::Succeeded || !self.only_after_success.get(cx.blackboard)) {
            cx.tick_state.cooldowns.push((self.timer, cx.clock.after(self.seconds.get(cx.blackboard))));
        }
    }
}
