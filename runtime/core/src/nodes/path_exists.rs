//! The Path Exists condition.

use prowl_nav::PathTest;

use super::order::{PLACE, position_of};
use crate::logic::{Arg, Context, Declaration, Param, Registry};
use crate::sim::Sim;

pub(super) fn register(registry: &mut Registry<Sim>) {
    let tests = [("Exact", "any path"), ("Straight", "a straight walk"), ("Budget", "a short search")];
    let description = "Tests whether the agent can reach an entity or a position. With `aborts`, it tests again when \
        its key changes, but not when the world changes.";
    let declaration = Declaration::new("PathExists", description)
        .listed_under("Movement", "signpost")
        .summary("If {test} leads to {target}")
        .param(Param::key("target", &PLACE, "The destination.").or(Arg::Key("target".to_owned())))
        .param(Param::choice(
            "test",
            &tests,
            "How to test. A short search can miss a path, but never reports a false one.",
        ))
        .param(
            Param::count("budget", 64, "The most navmesh regions that a short search visits.")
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
