//! The Parallel composite.

use crate::logic::{Branches, Composite, Context, Declaration, Host, Param, Registry, Status};

pub(super) fn register<H: Host>(registry: &mut Registry<H>) {
    let needs = "With all, it fails as soon as one child fails. With any, it succeeds as soon as one child succeeds.";
    let declaration = Declaration::new(
        "Parallel",
        "Runs all its children at once. When its result is known, it aborts those that are still running.",
    )
    .listed_under("Flow", "columns")
    .summary("Parallel, needs {needs}")
    .param(Param::choice("needs", &[("All", "all"), ("Any", "any")], needs));
    registry.add_composite(declaration, |args| Parallel { needs_all: args.choice("needs") == 0 });
}

struct Parallel {
    needs_all: bool,
}

impl<H: Host> Composite<H> for Parallel {
    type State = ();

    fn tick(&self, (): &mut (), children: &mut dyn Branches<H>, cx: &mut Context<H>) -> Status {
        let (decisive, mut overall) = (Status::from(!self.needs_all), Status::from(self.needs_all));
        for child in 0..children.count() {
            if matches!(children.last(child), None | Some(Status::Running)) {
                match children.tick(child, cx) {
                    Status::Running => overall = Status::Running,
                    status if status == decisive => return status,
                    _ => {}
                }
            }
        }
        overall
    }
}
