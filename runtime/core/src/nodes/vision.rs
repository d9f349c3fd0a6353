//! The nodes that test visibility directly, without the agent's sight sense.

use std::sync::Arc;

use super::order::{PLACE, position_of, target_param};
use crate::logic::{Context, Declaration, Param, Registry, ValueType};
use crate::sim::Sim;

pub(super) fn register(registry: &mut Registry<Sim>) {
    let angle = |default| {
        Param::number("angle", default, "°", "The full angle of the cone. 360 is all around.").between(0.0, 360.0)
    };
    let in_view = Declaration::new(
        "InFieldOfView",
        "Tests whether a target is in a cone in front of the agent, as seen from above.",
    )
    .listed_under("Senses", "angle")
    .summary("If {target} is in a {angle} cone")
    .param(target_param("target", &PLACE, "What to look for."))
    .param(angle(90.0));
    registry.add_condition(in_view, |args| {
        let (target, angle) = (args.key("target"), args.bound("angle"));
        move |cx: &mut Context<Sim>| {
            position_of(target, cx).is_some_and(|at| cx.agent.faces(at, angle.get(cx.blackboard)))
        }
    });

    let line = Declaration::new(
        "HasLineOfSight",
        "Tests whether the agent has a clear line of sight to a target now. Ignores range and angle.",
    )
    .listed_under("Senses", "eye")
    .summary("If it has a line of sight to {target}")
    .param(target_param("target", &PLACE, "What to look at. A position is treated as a character's feet."));
    registry.add_condition(line, |args| {
        let target = args.key("target");
        move |cx: &mut Context<Sim>| {
            cx.blackboard.value(target).is_some_and(|place| cx.agent.body.has_line_of_sight_to(cx.agent.view, place))
        }
    });

    let description = "Writes the nearest entity with a tag that is in range, in the view cone and not hidden. If \
        there is none, unsets the key and fails.";
    let nearest = Declaration::new("FindNearestVisible", description)
        .listed_under("Senses", "binoculars")
        .summary("Find the nearest visible {tag} as {key}")
        .param(Param::text("tag", "The tag that the entity must have.").or("player".into()))
        .param(Param::output("key", &[ValueType::Entity], "The key to write."))
        .param(Param::number("range", 12.0, "m", "The maximum distance."))
        .param(angle(120.0));
    registry.add_simple_task(nearest, |args| {
        let (tag, key, range, angle) =
            (args.bound::<Arc<str>>("tag"), args.key("key"), args.bound("range"), args.bound("angle"));
        move |cx: &mut Context<Sim>| {
            let found =
                cx.agent.nearest_visible(&tag.get(cx.blackboard), range.get(cx.blackboard), angle.get(cx.blackboard));
            cx.blackboard.put(key, found).into()
        }
    });
}
