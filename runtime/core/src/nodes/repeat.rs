//! The decorators that run their child again. Each starts it at most once a tick, so neither can hang.

use crate::logic::{Args, Bound, Branches, Composite, Context, Declaration, Host, Outcomes, Param, Registry, Status};

pub(super) fn register<H: Host>(registry: &mut Registry<H>) {
    let repeat =
        Declaration::new("Repeat", "Repeats its child, at most once per think. Succeeds after the last repeat.")
            .listed_under("Decorators", "repeat")
            .summary("Repeat[ {times} times][, until it fails{stop_on_failure?}]")
            .param(Param::count("times", 0, "How many times to run the child. With 0, forever."))
            .param(Param::flag("stop_on_failure", false, "Fails as soon as the child fails.").fixed());
    registry.add_decorator(repeat, |args| Repeater {
        limit: args.bound("times"),
        stops_on: stops_on_failure(args).then_some(Status::Failed),
        at_limit: Status::Succeeded,
    });
    registry.latest().possible_outcomes = |args, child| Outcomes {
        can_succeed: args.fixed("times") != Some(0_i64),
        can_fail: child.can_fail && stops_on_failure(args),
    };

    let retry = Declaration::new("Retry", "Runs its child until it succeeds, with at most one attempt per think.")
        .listed_under("Decorators", "arrow-counter-clockwise")
        .summary("Retry[, up to {attempts} attempts]")
        .param(Param::count("attempts", 0, "The maximum number of attempts. With 0, no limit."));
    registry.add_decorator(retry, |args| Repeater {
        limit: args.bound("attempts"),
        stops_on: Some(Status::Succeeded),
        at_limit: Status::Failed,
    });
    registry.latest().possible_outcomes =
        |args, child| Outcomes { can_fail: child.can_fail && args.fixed("attempts") != Some(0_i64), ..child };
}

fn stops_on_failure(args: &Args) -> bool {
    args.fixed("stop_on_failure") == Some(true)
}

struct Repeater {
    limit: Bound<i64>,
    stops_on: Option<Status>,
    at_limit: Status,
}

impl<H: Host> Composite<H> for Repeater {
    /// How many times the child has finished.
    type State = i64;

    fn tick(&self, rounds: &mut i64, children: &mut dyn Branches<H>, cx: &mut Context<H>) -> Status {
        let status = children.tick(0, cx);
        if status == Status::Running || Some(status) == self.stops_on {
            return status;
        }
        *rounds += 1;
        if (1..=*rounds).contains(&self.limit.get(cx.blackboard)) { self.at_limit } else { Status::Running }
    }
}
