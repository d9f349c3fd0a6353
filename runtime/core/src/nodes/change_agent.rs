//! Tasks that change an agent's tags, team, speed and senses.

use std::sync::Arc;

use crate::logic::{
    Args, Blackboard, Context, Declaration, EntityId, Key, Param, ParamKind, Registry, Status, Value, ValueType,
};
use crate::perception::{Hearing, Sight};
use crate::sim::{Input, Sim};

const SWITCH: [(&str, &str); 3] = [("Unchanged", "unchanged"), ("On", "on"), ("Off", "off")];

pub(super) fn register(registry: &mut Registry<Sim>) {
    let declare = |name, description, icon, summary| {
        Declaration::new(name, description).listed_under("Basics", icon).summary(summary)
    };
    let description = "Gives an entity a tag, or takes the tag away. Fails if the entity's key is unset.";
    let set_tag = declare("SetTag", description, "tag", "Set the tag {tag} to {on}[ for {entity}]")
        .param(Param::text("tag", "The tag, such as `vault_key` or `body`."))
        .param(Param::flag("on", true, "Whether the entity gets the tag. If off, it loses the tag."));
    add(registry, set_tag, |args| {
        let (tag, on) = (args.bound::<Arc<str>>("tag"), args.bound::<bool>("on"));
        move |entity, keys: &Blackboard| {
            let tag = tag.read(keys)?.to_string();
            Some(vec![if on.get(keys) { Input::AddTag(entity, tag) } else { Input::RemoveTag(entity, tag) }])
        }
    });
    registry.latest().check = |args, compiler| {
        if args.fixed::<bool>("on") != Some(false) {
            compiler.grants.add_tag(args.fixed::<Arc<str>>("tag").as_deref());
        }
    };

    let description = "Puts an entity in another team. Fails if the entity's key is unset.";
    let set_team = declare("SetTeam", description, "flag", "Set the team to {team}[ for {entity}]")
        .param(Param::count("team", 0, "The number of the team."));
    add(registry, set_team, |args| {
        let team = args.bound::<i64>("team");
        move |entity, keys: &Blackboard| Some(vec![Input::SetTeam(entity, u32::try_from(team.get(keys)).ok()?)])
    });
    registry.latest().check =
        |args, compiler| compiler.grants.add_team(args.fixed::<i64>("team").and_then(|team| team.try_into().ok()));

    let description =
        "Changes an entity's top speed, for this and all later moves. Fails if the entity's key is unset.";
    let set_speed = declare("SetSpeed", description, "gauge", "Set the speed to {speed}[ for {entity}]")
        .param(Param::number("speed", 3.5, "m/s", "The top speed.").between(0.0, 1000.0));
    add(registry, set_speed, |args| {
        let speed = args.bound::<f32>("speed");
        move |entity, keys: &Blackboard| Some(vec![Input::SetSpeed(entity, speed.get(keys))])
    });

    let description = "Turns an entity's sight and hearing off or on, or changes their reach. With both off, the entity \
        forgets its targets at once. Fails if the entity's key is unset.";
    let summary = "Set senses[, sight {sight}][, hearing {hearing}][, seeing {sight_range}][, in {sight_angle}]\
        [, hearing {hearing_range}][ for {entity}]";
    let optional = |name, max, unit: &str, description| Param {
        unit: unit.to_owned(),
        ..Param::new(name, ParamKind::Number { min: 0.0, max }, None, description).optional()
    };
    let set_senses = declare("SetSenses", description, "eye-slash", summary)
        .listed_under("Senses", "eye-slash")
        .param(Param::choice("sight", &SWITCH, "Sight that is turned on again has the settings that it had."))
        .param(Param::choice("hearing", &SWITCH, "Hearing that is turned on again has the settings that it had."))
        .param(optional("sight_range", 1e6, "m", "A new range at which targets are noticed, and also lost."))
        .param(optional("sight_angle", 360.0, "°", "A new full angle of the view cone."))
        .param(optional("hearing_range", 1e6, "m", "A new hearing range."));
    add(registry, set_senses, |args| {
        let [sight, hearing] = ["sight", "hearing"].map(|name| [None, Some(true), Some(false)][args.choice(name)]);
        let [sight_range, sight_angle, hearing_range] =
            ["sight_range", "sight_angle", "hearing_range"].map(|name| args.bound::<f32>(name));
        move |entity, keys: &Blackboard| {
            let mut inputs = Vec::new();
            if let Some(range) = sight_range.read(keys) {
                let values = Box::new(Sight { range, lose_range: range, ..Sight::default() });
                inputs.push(Input::ChangeSight(entity, values, vec!["range".to_owned(), "lose_range".to_owned()]));
            }
            if let Some(angle) = sight_angle.read(keys) {
                let values = Box::new(Sight { angle, ..Sight::default() });
                inputs.push(Input::ChangeSight(entity, values, vec!["angle".to_owned()]));
            }
            if let Some(range) = hearing_range.read(keys) {
                let values = Box::new(Hearing { range, ..Hearing::default() });
                inputs.push(Input::ChangeHearing(entity, values, vec!["range".to_owned()]));
            }
            // A sense comes on before the other goes off, or the agent would forget its targets in between.
            for is_on in [true, false] {
                if sight == Some(is_on) {
                    inputs.push(Input::EnableSight(entity, is_on));
                }
                if hearing == Some(is_on) {
                    inputs.push(Input::EnableHearing(entity, is_on));
                }
            }
            Some(inputs)
        }
    });
}

/// Adds a task that sends some inputs for the agent, or for the entity in a key. With `None` for the inputs, it fails.
fn add<F>(registry: &mut Registry<Sim>, declaration: Declaration, build: fn(&Args) -> F)
where
    F: Fn(EntityId, &Blackboard) -> Option<Vec<Input>> + Send + Sync + 'static,
{
    let entity = Param::key("entity", &[ValueType::Entity], "The entity to change. If empty, the agent itself.");
    registry.add_simple_task(declaration.param(entity.optional()), move |args| {
        let (inputs_for, entity) = (build(args), args.optional_key("entity"));
        move |cx: &mut Context<Sim>| {
            let Some(inputs) = subject(entity, cx).and_then(|entity| inputs_for(entity, cx.blackboard)) else {
                return Status::Failed;
            };
            cx.agent.body.commands.extend(inputs);
            Status::Succeeded
        }
    });
}

fn subject(key: Option<Key>, cx: &Context<Sim>) -> Option<EntityId> {
    match key.map(|key| cx.blackboard.value(key)) {
        None => Some(cx.agent.id()),
        Some(Some(&Value::Entity(entity))) => Some(entity),
        Some(_) => None,
    }
}
