//! The Time Limit decorator.

use crate::logic::{Bound, Branches, Composite, Context, Declaration, Host, Outcomes, Param, Registry, Status};

pub(super) fn register<H: Host>(registry: &mut Registry<H>) {
    let declaration = Declaration::new("TimeLimit", "Aborts its child and fails if the child takes too long.")
        .listed_under("Decorators", "timer")
        .summary("Time limit {seconds}")
        .param(Param::number("seconds", 5.0, "s", "How long its child may run."));
    registry.add_decorator(declaration, |args| TimeLimit(args.bound("seconds")));
    registry.latest().possible_outcomes = |_, child| Outcomes { can_fail: true, ..child };
}

struct TimeLimit(Bound<f32>);

impl<H: Host> Composite<H> for TimeLimit {
    /// The tick on which the time is up.
    type State = u64;

    fn enter(&self, cx: &mut Context<H>) -> u64 {
        cx.clock.after(self.0.get(cx.blackboard))
    }

    fn tick(&self, end: &mut u64, children: &mut dyn Branches<H>, cx: &mut Context<H>) -> Status {
        if cx.clock.tick >= *end { Status::Failed } else { children.tick(0, cx) }
    }
}
