//! The Wait task.

use crate::logic::{Bound, Context, Declaration, Host, Param, Registry, Status, Task};

pub(super) fn register<H: Host>(registry: &mut Registry<H>) {
    let declaration = Declaration::new("Wait", "Does nothing for a while, and succeeds.")
        .listed_under("Basics", "hourglass")
        .summary("Wait {seconds}[ ± {random}]")
        .param(Param::number("seconds", 1.0, "s", "How long to wait."))
        .param(Param::number(
            "random",
            0.0,
            "s",
            "A random time, up to this much, is added or subtracted on each run.",
        ));
    registry.add_task(declaration, |args| Wait { seconds: args.bound("seconds"), random: args.bound("random") });
    registry.never_fails();
}

struct Wait {
    seconds: Bound<f32>,
    random: Bound<f32>,
}

impl<H: Host> Task<H> for Wait {
    /// The tick on which it ends.
    type State = u64;

    fn enter(&self, cx: &mut Context<H>) -> u64 {
        let spread = self.random.get(cx.blackboard);
        let extra = if spread == 0.0 { 0.0 } else { cx.random.between(-spread, spread) };
        cx.clock.after(self.seconds.get(cx.blackboard) + extra)
    }

    fn tick(&self, end: &mut u64, cx: &mut Context<H>) -> Status {
        if cx.clock.tick >= *end { Status::Succeeded } else { Status::Running }
    }
}
