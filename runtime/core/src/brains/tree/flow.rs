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
        "The keys that are not mapped are this call's own, apart from built-in ones and those that start with @.";
    let subtree =
        Declaration::new("Subtree", "Runs another tree. Its keys are the caller's, apart from those that are mapped.")
            .listed_under("Flow", "tree-structure")
            .summary("Run {tree}[, with {keys}][, private{private?}]")
            .param(Param::new("tree", ParamKind::Asset(AssetKind::Tree), None, "The tree to run."))
            .param(
                Param::new(
                    "keys",
                    ParamKind::Mapping,
                    None,
                    "What some of its keys stand for: a key of this tree, or a value.",
                )
                .optional(),
            )
            .param(Param::flag("private", false, private).fixed());
    registry.add(subtree, Role::Task, Builder::Flow(Flow::Subtree));
    registry.latest().possible_outcomes = |_, child| child;

    let description = "While its child runs, aborts by conditions, takeovers, transitions and changes of behaviour wait for it. A Time Limit, the end of a Parallel and a restart do not.";
    let shield = Declaration::new("Uninterruptible", description).listed_under("Decorators", "shield");
    registry.add(shield, Role::Decorator, Builder::Flow(Flow::Uninterruptible));
    registry.latest().possible_outcomes = |_, child| child;
}
