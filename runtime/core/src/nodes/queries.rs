//! The Find Place task and the Run Query service.

use super::order::put;
use crate::logic::{
    Args, AssetKind, AssetPath, Context, Declaration, Ending, Key, Param, ParamKind, Registry, Scope, Status, Task,
    ValueType,
};
use crate::sim::{QueryResult, Sim};

pub(super) fn register(registry: &mut Registry<Sim>) {
    let declare = |name, description, summary| {
        Declaration::new(name, description)
            .listed_under("Places", "dots-nine")
            .summary(summary)
            .param(Param::new("query", ParamKind::Asset(AssetKind::Query), None, "The environment query (EQS) to run."))
            .param(Param::output(
                "key",
                &[ValueType::Vec3],
                "Receives the result's position. Unset if there is no result.",
            ))
            .param(
                Param::output(
                    "entity",
                    &[ValueType::Entity],
                    "Receives the result's entity, or the smart object that owns the slot.",
                )
                .optional(),
            )
    };
    let task = "Runs an environment query and writes the result. Fails if no candidate passes, or if a key that the \
        query uses as an origin is unset.";
    registry.add_task(declare("FindPlace", task, "Find {key} by {query}"), |args| {
        QueryTask::new(args, args.branch_scope())
    });
    registry.latest().claims = true;
    let service =
        "Runs an environment query at an interval while its child runs. The child waits for the first result.";
    registry.add_any_service(declare("RunQuery", service, "Keep {key} by {query}"), true, |args| {
        QueryTask::new(args, args.node_scope())
    });
}

struct QueryTask {
    node: Scope,
    /// For a query that claims its answer.
    claim_scope: Scope,
    query: AssetPath,
    key: Key,
    entity: Option<Key>,
}

impl QueryTask {
    fn new(args: &Args, claim_scope: Scope) -> Self {
        Self {
            node: args.node_scope(),
            claim_scope,
            query: args.asset("query"),
            key: args.key("key"),
            entity: args.optional_key("entity"),
        }
    }
}

impl Task<Sim> for QueryTask {
    type State = ();

    fn tick(&self, (): &mut (), cx: &mut Context<Sim>) -> Status {
        let QueryResult { status, position, entity } = cx.run_query_for(self.node, self.claim_scope, &self.query);
        if status != Status::Running {
            cx.blackboard.put(self.key, position);
            put(self.entity, entity, cx);
        }
        status
    }

    fn exit(&self, (): (), cx: &mut Context<Sim>, _: Ending) {
        cx.agent.cancel_query(self.node);
    }
}
