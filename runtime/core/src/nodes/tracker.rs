//! The Track Target service.

use super::order::put;
use crate::logic::{Bound, Context, Declaration, Key, Param, Registry, Status, Task, ValueType};
use crate::sim::{Sim, is_in_contact};
use crate::tactics::GiveUp;

pub(super) fn register(registry: &mut Registry<Sim>) {
    let description = "Tracks a lost target. The state is Engaged while a target is seen or just heard, then Searching \
        for a time, then GaveUp. It starts as GaveUp.";
    let endings = [("ReturnToSpawn", "go home"), ("WanderThere", "wander there")];
    let declaration = Declaration::new("TrackTarget", description)
        .listed_under("Tactics", "magnifying-glass")
        .summary("Track the target as {state}: search {search_time}, then {then}")
        .param(Param::output("state", &[ValueType::Text], "Receives Engaged, Searching or GaveUp."))
        .param(
            Param::output(
                "goal",
                &[ValueType::Vec3],
                "Receives the last known position, or where to go after giving up.",
            )
            .optional(),
        )
        .param(Param::number("grace", 0.0, "s", "How long without contact before the target counts as lost."))
        .param(Param::number("search_time", 6.0, "s", "How long the agent searches."))
        .param(Param::choice("then", &endings, "The goal after giving up: home, or the place that was searched."))
        .param(
            Param::output("progress", &[ValueType::Float], "Receives the progress of the search, from 0 to 1.")
                .optional(),
        )
        .param(
            Param::output("just_lost", &[ValueType::Bool], "Receives true for the one run in which contact was lost.")
                .optional(),
        );
    registry.add_service(declaration, |args| Track {
        state: args.key("state"),
        outputs: ["goal", "progress", "just_lost"].map(|name| args.optional_key(name)),
        grace: args.bound("grace"),
        search_time: args.bound("search_time"),
        then: [GiveUp::ReturnToSpawn, GiveUp::WanderThere][args.choice("then")],
    });
    registry.latest().perceives = true;
}

struct Track {
    state: Key,
    outputs: [Option<Key>; 3],
    grace: Bound<f32>,
    search_time: Bound<f32>,
    then: GiveUp,
}

impl Task<Sim> for Track {
    /// 1 once it has run since it was entered.
    type State = u8;

    fn tick(&self, has_run: &mut u8, cx: &mut Context<Sim>) -> Status {
        let (body, clock) = (&mut *cx.agent.body, cx.clock);
        let dt = body.tactics().tracked_at.replace(clock.tick).map_or(0.0, |last| clock.seconds_since(last));
        let missed = if std::mem::replace(has_run, 1) == 1 { dt } else { 0.0 };
        let current = body.senses.as_ref().and_then(|senses| senses.awareness.current());
        let contact =
            current.into_iter().chain(body.targets()).find(|target| is_in_contact(target, missed, clock)).copied();
        // Sight may have followed the target further than this service, which runs less often.
        let last_known = contact.or(current.copied()).map(|target| target.position);
        let state = body.track(|tracker| {
            tracker.grace = self.grace.get(cx.blackboard);
            tracker.search_time = self.search_time.get(cx.blackboard);
            tracker.then = self.then;
            tracker.update(dt, contact.is_some());
        });

        let home = cx.blackboard.get_or(Key::HOME, body.feet().position);
        let tactics = body.tactics();
        tactics.last_contact = last_known.or(tactics.last_contact);
        let (tracker, [goal, progress, just_lost]) = (tactics.tracker.clone(), self.outputs);
        put(goal, Some(tracker.goal(tactics.last_contact.unwrap_or(home), home)), cx);
        put(progress, Some(tracker.search_progress()), cx);
        put(just_lost, Some(tracker.has_just_lost()), cx);
        cx.blackboard.set_text(self.state, state.name());
        Status::Running
    }
}
