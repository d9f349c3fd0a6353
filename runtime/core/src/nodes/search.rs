//! The Search task and the Can Search condition.

use super::order::{PLACE, known_position_of, pace_param};
use crate::logic::{Bound, Context, Declaration, Ending, Key, Param, Registry, Scope, Status, Task};
use crate::sim::Sim;
use crate::sim::squad::SearchOptions;

pub(super) fn register(registry: &mut Registry<Sim>) {
    let description = "Searches for a lost target, or around a noise. Walks to the likeliest place that no other \
        searcher has claimed, looks, and takes the next. Succeeds when a target is in sight, and fails when nothing is left.";
    let radius = "Only places within this walk of the last known position are searched. With 0 there is no limit.";
    let around = "Starts the search from this place, such as a body, and not from the last known position.";
    let declaration = Declaration::new("Search", description)
        .listed_under("Tactics", "magnifying-glass")
        .summary("Search[ around {around}][, within {radius}][, at {pace}]")
        .param(Param::number("radius", 0.0, "m", radius))
        .param(pace_param())
        .param(Param::key("around", &PLACE, around).optional());
    registry.add_task(declaration, |args| Search {
        scope: args.branch_scope(),
        radius: args.bound("radius"),
        pace: args.bound("pace"),
        around: args.optional_key("around"),
    });
    registry.latest().claims = true;

    let description = "Tests whether the agent has a search map with something left on it. It is false after a Search has \
        failed on that map. Let it abort later branches, and a noise or a report starts a search.";
    let declaration = Declaration::new("CanSearch", description)
        .listed_under("Tactics", "binoculars")
        .summary("If there is something to search");
    registry.add_condition(declaration, |_| |cx: &mut Context<Sim>| cx.agent.can_search());
}

struct Search {
    scope: Scope,
    radius: Bound<f32>,
    pace: Bound<f32>,
    around: Option<Key>,
}

impl Task<Sim> for Search {
    type State = ();

    fn tick(&self, (): &mut (), cx: &mut Context<Sim>) -> Status {
        let options = SearchOptions {
            radius: self.radius.get(cx.blackboard),
            pace: self.pace.get(cx.blackboard),
            around: self.around.and_then(|key| known_position_of(key, cx)),
        };
        cx.search(options, self.scope)
    }

    fn exit(&self, (): (), cx: &mut Context<Sim>, _: Ending) {
        cx.agent.stop_searching();
    }
}
