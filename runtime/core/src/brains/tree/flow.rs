//! The declarations of the nodes that the interpreter runs itself.

use crate::logic::{AssetKind, Builder, Condition, Declaration, Flow, Host, Param, ParamKind, Registry, Role};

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

    let condition = Condition::declaration()
        .clone()
        .listed_under("Flow", "question")
        .summary("If {key}[ of {of}] {test}[ {value}]");
    registry.add(condition, Role::Condition, Builder::Flow(Flow::Condition));

    let private =
        "Gives this call its own copy of each key that is not mapped, except built-in keys and keys that start with @.";
    let subtree =
        Declaration::new("Subtree", "Runs another tree. It shares the caller's keys, except those that are mapped.")
            .listed_under("Flow", "tree-structure")
            .summary("Run {tree}[, with {keys}][, private{private?}]")
            .param(Param::new("tree", ParamKind::Asset(AssetKind::Tree), None, "The tree to run."))
            .param(
                Param::new(
                    "keys",
                    ParamKind::Mapping,
                    None,
                    "Maps keys of the subtree to keys of this tree, or to values.",
                )
                .optional(),
            )
            .param(Param::flag("private", false, private).fixed());
    registry.add(subtree, Role::Task, Builder::Flow(Flow::Subtree));
    registry.latest().possible_outcomes = |_, child| child;

    let description = "Delays interruptions until its child ends: aborts by conditions, takeovers by other branches, transitions and changes of behavior. A Time Limit, the end of a Parallel and a restart still interrupt it.";
    let uninterruptible = Declaration::new("Uninterruptible", description).listed_under("Decorators", "shield");
    registry.add(uninterruptible, Role::Decorator, Builder::Flow(Flow::Uninterruptible));
    registry.latest().possible_outcomes = |_, child| child;
}
