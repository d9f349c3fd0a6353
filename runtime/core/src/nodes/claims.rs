//! The tasks that take and release cover, smart objects and attack tokens.

use std::sync::Arc;

use super::order::{PLACE, known_position_of, put, target_param};
use crate::logic::{Args, Context, Declaration, Ending, Expected, Key, Param, Registry, Status, Task, ValueType};
use crate::places::ClaimKind;
use crate::sim::{CoverFilter, Sim};

const LASTS: &str =
    "The claim lasts until it is released, or until the Sequence, state or behavior that took it is left.";

pub(super) fn weight_param(description: &str) -> Param {
    Param::number("weight", 1.0, "", description)
}

fn add_claim<F>(
    registry: &mut Registry<Sim>,
    declaration: Declaration,
    kind: ClaimKind,
    build: impl Fn(&Args) -> F + Send + Sync + 'static,
) where
    F: Fn(f32, &mut Context<Sim>) -> Status + Send + Sync + 'static,
{
    let has_position = kind != ClaimKind::Token;
    let declaration = Declaration { description: format!("{} {LASTS}", declaration.description), ..declaration };
    registry.add_task(
        declaration.param(weight_param("If several agents ask in one tick, the highest weight chooses first.")),
        move |args| {
            let position = if has_position { args.optional_key("key") } else { None };
            ClaimTask { kind, position, weight: args.bound("weight"), ask: build(args) }
        },
    );
    registry.latest().claims = true;
}

pub(super) fn register(registry: &mut Registry<Sim>) {
    let position = |description| Param::output("key", &[ValueType::Vec3], description);
    let threat =
        || target_param("threat", &PLACE, "The threat to hide from. For a target, its last known position is used.");
    let cover = Declaration::new(
        "PickCover",
        "Claims the nearest free, reachable cover point that protects the agent from a threat.",
    )
    .listed_under("Places", "shield")
    .summary("Pick cover from {threat} as {key}")
    .param(position("Receives the position of the cover point."))
    .param(threat())
    .param(Param::number("radius", 15.0, "m", "The maximum distance from the agent."))
    .param(Param::number("keep_away", 3.0, "m", "The minimum distance from the threat."))
    .param(Param::flag("must_peek", false, "Accepts only cover from which the agent can peek at the threat."));
    add_claim(registry, cover, ClaimKind::Cover, |args| {
        let (threat, scope) = (args.key("threat"), args.scope);
        let (radius, keep_away, must_peek) = (args.bound("radius"), args.bound("keep_away"), args.bound("must_peek"));
        move |weight, cx: &mut Context<Sim>| {
            let Some(threat) = known_position_of(threat, cx) else { return Status::Failed };
            let (radius, keep_away, must_peek) =
                (radius.get(cx.blackboard), keep_away.get(cx.blackboard), must_peek.get(cx.blackboard));
            cx.agent.pick_cover(CoverFilter { threat, radius, keep_away, must_peek }, weight, scope)
        }
    });

    let description = "Writes a position, at or beside the agent's cover, from which it can see a threat. Fails if the \
        agent has no cover, or there is no such position.";
    let peek = Declaration::new("PickPeek", description)
        .listed_under("Places", "eyes")
        .summary("Pick {key} to peek at {threat} from")
        .param(position("The key to write."))
        .param(threat());
    registry.add_simple_task(peek, |args| {
        let (key, threat) = (args.key("key"), args.key("threat"));
        move |cx: &mut Context<Sim>| {
            let both = cx.agent.held_cover().zip(known_position_of(threat, cx));
            cx.blackboard.put(key, both.and_then(|(cover, threat)| cx.agent.peek_from(&cover, threat))).into()
        }
    });

    let object =
        Declaration::new("PickSmartObject", "Claims the nearest free, reachable slot of a smart object with a tag.")
            .listed_under("Places", "armchair")
            .summary("Pick a {tag} within {radius}")
            .param(Param::text("tag", "The tag that the object must have. If empty, any object matches.").or("".into()))
            .param(Param::number("radius", 30.0, "m", "The maximum distance from the agent."))
            .param(position("Receives the position of the slot.").optional())
            .param(Param::output("object", &[ValueType::Entity], "Receives the object.").optional());
    add_claim(registry, object, ClaimKind::Slot, |args| {
        let (tag, radius, object, scope) =
            (args.bound::<Arc<str>>("tag"), args.bound("radius"), args.optional_key("object"), args.scope);
        move |weight, cx: &mut Context<Sim>| {
            let status = cx.agent.pick_slot(&tag.get(cx.blackboard), radius.get(cx.blackboard), weight, scope);
            put(object, cx.agent.held_slot().map(|(object, _)| object), cx);
            status
        }
    });

    let token = Declaration::new("TakeToken", "Claims one of the squad's attack tokens. Fails if none is free.")
        .listed_under("Tactics", "ticket")
        .summary("Take an attack token");
    add_claim(registry, token, ClaimKind::Token, |args| {
        let scope = args.scope;
        move |weight, cx: &mut Context<Sim>| cx.agent.take_token(weight, scope)
    });
    registry.latest().check = |_, compiler| compiler.expects("Take Token", Expected::Squad, "");

    let kinds = [
        ("Cover", "its cover"),
        ("SmartObject", "its smart object"),
        ("RingSlot", "its ring slot"),
        ("Token", "its attack token"),
        ("Point", "its query's answer"),
    ];
    let release = Declaration::new("Release", "Releases a claim before its branch ends.")
        .listed_under("Places", "hand-waving")
        .summary("Release {what}")
        .param(Param::choice("what", &kinds, "What to release. An agent holds at most one claim of each kind."));
    registry.add_simple_task(release, |args| {
        let kind = [ClaimKind::Cover, ClaimKind::Slot, ClaimKind::Ring, ClaimKind::Token, ClaimKind::Point]
            [args.choice("what")];
        move |cx: &mut Context<Sim>| {
            cx.agent.body.claims.release(kind);
            Status::Succeeded
        }
    });
    registry.never_fails();
}

struct ClaimTask<F> {
    kind: ClaimKind,
    position: Option<Key>,
    weight: crate::logic::Bound<f32>,
    ask: F,
}

impl<F: Fn(f32, &mut Context<Sim>) -> Status + Send + Sync + 'static> Task<Sim> for ClaimTask<F> {
    type State = ();

    fn tick(&self, (): &mut (), cx: &mut Context<Sim>) -> Status {
        (self.ask)(self.weight.get(cx.blackboard), cx)
    }

    fn exit(&self, (): (), cx: &mut Context<Sim>, ending: Ending) {
        if ending != Ending::Succeeded {
            cx.agent.body.claims.release(self.kind);
        }
        put(self.position, cx.agent.body.claimed_position(cx.agent.view, self.kind), cx);
    }
}
