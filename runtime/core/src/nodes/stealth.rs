//! The Set Route, Crouch and In Shadow nodes.

use std::sync::Arc;

use super::order::{PLACE, known_position_of};
use crate::logic::{Arg, Context, Declaration, Expected, Param, Registry, Status};
use crate::sim::{Input, Sim};

pub(super) fn register(registry: &mut Registry<Sim>) {
    let description = "Switches the agent to one of the level's routes. A running Patrol goes on from the nearest \
                       point of that. Fails if the level has no such route.";
    let set_route = Declaration::new("SetRoute", description)
        .listed_under("Movement", "signpost")
        .summary("Switch route[ to {route}]")
        .param(Param::text("route", "The route's name. If empty, the route that the agent started with.").optional());
    registry.add_simple_task(set_route, |args| {
        let route = args.bound::<Arc<str>>("route");
        move |cx: &mut Context<Sim>| {
            let name = route.read(cx.blackboard).filter(|name| !name.is_empty());
            match cx.agent.body.switch_route(cx.agent.view, name.as_deref()) {
                Ok(()) => Status::Succeeded,
                Err(warning) => {
                    cx.agent.body.warn_once(warning);
                    Status::Failed
                }
            }
        }
    });
    registry.latest().check = |args, compiler| {
        compiler.expects("Set Route", Expected::Route, &args.fixed::<Arc<str>>("route").unwrap_or_default());
    };

    let crouch =
        Declaration::new("Crouch", "Makes the agent crouch or stand up. Crouching lowers its head and its eyes.")
            .listed_under("Senses", "arrow-line-down")
            .summary("Set crouching to {on}")
            .param(Param::flag("on", true, "Crouch. If off, stand up."));
    registry.add_simple_task(crouch, |args| {
        let on = args.bound::<bool>("on");
        move |cx: &mut Context<Sim>| {
            let (id, on) = (cx.agent.id(), on.get(cx.blackboard));
            if cx.agent.body.is_crouching != on {
                cx.agent.send(Input::Crouch(id, on));
            }
            Status::Succeeded
        }
    });
    registry.never_fails();

    let in_shadow =
        Declaration::new("InShadow", "Tests whether an entity or a position is in a volume of shadow or foliage.")
            .listed_under("Senses", "moon")
            .summary("If {target} is in shadow")
            .param(Param::key("target", &PLACE, "What to test.").or(Arg::Key("self".to_owned())));
    registry.add_condition(in_shadow, |args| {
        let target = args.key("target");
        move |cx: &mut Context<Sim>| {
            known_position_of(target, cx).is_some_and(|at| cx.agent.view.shadow_at(at).is_some())
        }
    });
}
