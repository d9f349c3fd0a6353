//! The declarations of the nodes that steer a tree.

use crate::logic::{Args, Builder, Condition, Declaration, Flow, Host, Param, Registry, Role};

/// What a condition goes on watching for once it has been passed.
#[derive(Clone, Copy, Default)]
pub(super) struct Aborts {
    pub own: bool,
    pub lower_priority: bool,
}

impl Aborts {
    const CHOICES: [(&str, &str); 4] =
        [("None", "nothing"), ("Own", "its child"), ("LowerPriority", "later branches"), ("Both", "both")];

    pub fn from_args(args: &Args) -> Self {
        let choice = args.choice("aborts");
        Self { own: matches!(choice, 1 | 3), lower_priority: matches!(choice, 2 | 3) }
    }
}

pub(crate) fn register<H: Host>(registry: &mut Registry<H>) {
    let reactive = |description| Param::flag("reactive", false, description).fixed();
    let selector =
        Declaration::new("Selector", "Tries its children in order until one does not fail. Empty, it fails.")
            .listed_under("Flow", "git-fork")
            .summary("Selector[, reactive{reactive?}]")
            .param(reactive("Starts from the first child every tick, so that an earlier one can take over."));
    registry.add(selector, Role::Composite, Builder::Flow(Flow::Selector));

    let sequence = Declaration::new("Sequence", "Runs its children in order until one fails. Empty, it succeeds.")
        .listed_under("Flow", "list-numbers")
        .summary("Sequence[, reactive{reactive?}]")
        .param(reactive(
            "Ticks the earlier children again every tick, and aborts the running one if they stop succeeding.",
        ));
    registry.add(sequence, Role::Composite, Builder::Flow(Flow::Sequence));

    let aborts = "Keeps watching the key. It can abort its child when the test turns false, and take over from the \
                  later branches of the nearest Selector when the test turns true.";
    let condition = Condition::declaration()
        .clone()
        .listed_under("Flow", "question")
        .summary("If {key}[ of {of}] {test}[ {value}][, aborts {aborts}]")
        .param(Param::choice("aborts", &Aborts::CHOICES, aborts));
    registry.add(condition, Role::Condition, Builder::Flow(Flow::Condition));
}
