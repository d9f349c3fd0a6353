//! The user's breakpoints, which last from one run to the next.

use prowl_debug::{Breakpoint, Subject, Trigger};

pub struct ListedBreakpoint {
    pub breakpoint: Breakpoint,
    pub is_on: bool,
}

#[derive(Default)]
pub struct Breakpoints {
    pub list: Vec<ListedBreakpoint>,
}

impl Breakpoints {
    pub fn has(&self, trigger: &Trigger) -> bool {
        self.list.iter().any(|listed| listed.breakpoint.trigger == *trigger)
    }

    /// Those that are switched on.
    pub(super) fn enabled(&self) -> impl Iterator<Item = &Breakpoint> {
        self.list.iter().filter(|listed| listed.is_on).map(|listed| &listed.breakpoint)
    }

    /// Whether a breakpoint that is switched on is at this node, state, transition or behavior.
    pub fn stops_at(&self, subject: &Subject) -> bool {
        self.enabled().any(|breakpoint| matches!(&breakpoint.trigger, Trigger::Logic(own, _) if own == subject))
    }

    /// Removes the breakpoint with this trigger, or adds one. A new one is for `agent`, or with `None` for all agents.
    pub fn toggle(&mut self, trigger: Trigger, agent: Option<String>) {
        if self.has(&trigger) {
            self.list.retain(|listed| listed.breakpoint.trigger != trigger);
        } else {
            self.list.push(ListedBreakpoint { breakpoint: Breakpoint { trigger, agent }, is_on: true });
        }
    }
}
