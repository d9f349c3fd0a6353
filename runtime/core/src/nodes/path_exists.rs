//! The Path Exists condition.

use prowl_nav::PathTest;

use super::order::{PLACE, position_of};
use crate::logic::{Arg, Context, Declaration, Param, Registry};
use crate::sim::Sim;

pub(super) fn register(registry: &mut Registry<Sim>) {
    let tests = [("Exact", "any path"), ("Straight", "a straight walk"), ("Budget", "a short search")];
    let description = "Whether the agent can get to an entity or a position. While it watches, it is tested again when its key changes, not when the world does.";
    let declaration = Declaration::new("PathExists", description)
        .listed_under("Movement", "signpost")
        .summary("If {test} leads to {target}")
        .param(Param::key("target", &PLACE, "Where to.").or(Arg::Key("target".to_owned())))
        .param(Param::choice("test", &tests, "A short search may wrongly say no, but never wrongly says yes."))
        .param(
            Param::count("budget", 64, "The most patches of floor that a short search looks at.")
                .unused_when("test", &["Exact", "Straight"]),
        );
    registry.add_condition(declaration, |args| {
        let (target, test, budget) = (args.key("target"), args.choice("test"), args.bound::<i64>("budget"));
        move |cx: &mut Context<Sim>| {
            let test =
                [PathTest::Exact, PathTest::Straight, PathTest::Within(budget.get(cx.blackboard).max(0) as usize)]
                    [test];
            // With no navmesh, an agent walks straight at anything.
            let is_reachable = |goal| {
                cx.agent.query().is_none_or(|query| query.path_exists(cx.agent.pose().position, goal, test) == Ok(true))
            };
            position_of(target, cx).is_some_and(is_reachable)
        }
    });
    registry.latest().depends_on = Some("target");
}
