//! The nodes that call a function of the agent's script.

use std::sync::Arc;

use crate::logic::{
    Args, Context, Declaration, Ending, Host, Param, ParamKind, Registry, Scope, ScriptCall, Status, Task,
};

pub(super) fn register<H: Host>(registry: &mut Registry<H>) {
    let function = |name, tip| Param::new(name, ParamKind::Function, None, tip);
    let declare = |name, description, summary| {
        Declaration::new(name, description)
            .listed_under("Scripts", "code")
            .summary(summary)
            .param(function("function", "A function of the agent's script."))
    };
    let task = declare(
        "ScriptTask",
        "Calls a script function on every think, until it returns something other than Running.",
        "Call {function}",
    );
    registry
        .add_task(task.param(function("on_abort", "A function to call if the task is aborted.").optional()), |args| {
            ScriptNode { on_abort: args.fixed("on_abort"), ..ScriptNode::new(args) }
        });
    registry.latest().claims = true;
    registry.add_condition(
        declare("ScriptCondition", "Calls a script function that returns true or false.", "If {function}"),
        |args| {
            let caller = ScriptNode::new(args);
            move |cx: &mut Context<H>| caller.call(&caller.function, true, cx) == Status::Succeeded
        },
    );
    registry.latest().claims = true;
    let service = "Calls a script function on entry, and then at an interval while its child runs.";
    registry.add_service(declare("ScriptService", service, "Call {function}"), |args| ScriptNode {
        scope: Scope(args.identity),
        is_service: true,
        ..ScriptNode::new(args)
    });
}

struct ScriptNode {
    function: Arc<str>,
    on_abort: Option<Arc<str>>,
    /// The owner of the function's claims: the node's branch, or the service itself.
    scope: Scope,
    is_service: bool,
}

impl ScriptNode {
    fn new(args: &Args) -> Self {
        Self {
            function: args.fixed("function").unwrap_or_default(),
            on_abort: None,
            scope: args.scope,
            is_service: false,
        }
    }

    fn call<H: Host>(&self, function: &str, is_condition: bool, cx: &mut Context<H>) -> Status {
        H::call_script(cx, ScriptCall { function, is_condition, params: None, scope: self.scope })
    }
}

impl<H: Host> Task<H> for ScriptNode {
    type State = ();

    fn tick(&self, (): &mut (), cx: &mut Context<H>) -> Status {
        self.call(&self.function, false, cx)
    }

    fn exit(&self, (): (), cx: &mut Context<H>, ending: Ending) {
        if let (Some(function), Ending::Aborted) = (&self.on_abort, ending) {
            self.call(function, false, cx);
        }
        if self.is_service {
            H::leave_scope(&mut cx.agent, self.scope);
        }
    }
}
