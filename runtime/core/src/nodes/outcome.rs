//! The decorators that change their child's result.

use crate::logic::{Branches, Composite, Context, Declaration, Host, Outcomes, Registry, Status};

pub(super) fn register<H: Host>(registry: &mut Registry<H>) {
    let declare = |name, description, icon| Declaration::new(name, description).listed_under("Decorators", icon);
    registry
        .add_decorator(declare("Inverter", "Fails if its child succeeds, and succeeds if it fails.", "swap"), |_| {
            Mapped(|result| !result)
        });
    registry.latest().possible_outcomes =
        |_, child| Outcomes { can_succeed: child.can_fail, can_fail: child.can_succeed };
    registry.add_decorator(declare("Succeeder", "Succeeds when its child ends, whatever the result.", "check"), |_| {
        Mapped(|_| true)
    });
    registry.latest().possible_outcomes =
        |_, child| Outcomes { can_succeed: child.can_succeed || child.can_fail, can_fail: false };
    registry.add_decorator(declare("Failer", "Fails when its child ends, whatever the result.", "x"), |_| {
        Mapped(|_| false)
    });
    registry.latest().possible_outcomes =
        |_, child| Outcomes { can_succeed: false, can_fail: child.can_succeed || child.can_fail };
}

/// Maps the child's success or failure to this node's.
struct Mapped(fn(bool) -> bool);

impl<H: Host> Composite<H> for Mapped {
    type State = ();

    fn tick(&self, (): &mut (), children: &mut dyn Branches<H>, cx: &mut Context<H>) -> Status {
        match children.tick(0, cx) {
            Status::Running => Status::Running,
            ended => self.0(ended == Status::Succeeded).into(),
        }
    }
}
