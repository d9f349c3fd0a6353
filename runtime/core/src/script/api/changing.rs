//! Changes an entity's team, tags, movement, senses and think interval.

use prowl_base::sparse::Layered;
use prowl_nav::{AreaRule, Filter, LinkKind};
use rhai::{Dynamic, Map};
use serde::de::DeserializeOwned;

use super::{Arguments, CallResult, Function, reply, send};
use crate::logic::{Value, did_you_mean};
use crate::perception::Hearing;
use crate::script::call_state::CallState;
use crate::script::convert::{self, unexpected};
use crate::sim::Input;

/// Makes a bad value an error on the script's own line, and not a warning later.
fn send_checked(call: &mut CallState, input: Input) -> CallResult {
    input.check_numbers().map_err(|error| error.to_string())?;
    send(call, input)
}

fn map_in(args: Arguments, index: usize, example: &str) -> Result<Map, String> {
    args.0[index].clone().try_cast().ok_or_else(|| unexpected(&format!("a map such as {example}"), &args.0[index]))
}

/// A value as a level's file would have it.
fn as_ron(value: &Dynamic) -> Result<String, String> {
    let plain = |value: &Dynamic| match convert::to_value(value)? {
        Value::Text(text) => ron::to_string(&*text).map_err(|error| error.to_string()),
        Value::Bool(flag) => Ok(flag.to_string()),
        _ => convert::number(value).map(|number| number.to_string()),
    };
    match value.as_array_ref() {
        Ok(items) => Ok(format!("[{}]", items.iter().map(plain).collect::<Result<Vec<_>, _>>()?.join(", "))),
        Err(_) => plain(value),
    }
}

/// The settings in the first argument, and their names.
fn settings<T: Layered + DeserializeOwned>(args: Arguments) -> Result<(Box<T>, Vec<String>), String> {
    let known = T::default().usual_fields();
    let mut values = T::default();
    let mut names = Vec::new();
    for (name, value) in map_in(args, 0, "#{ range: 20 }")? {
        if !known.contains(&name.as_str()) {
            let hint = did_you_mean(&name, known.into_iter()).unwrap_or_else(|| " Name it as a level does.".to_owned());
            return Err(format!("There is no setting `{name}`.{hint}"));
        }
        let one: T = ron::from_str(&format!("({name}: {})", as_ron(&value)?))
            .map_err(|_| format!("The value of `{name}` has the wrong type. Write it as a level does."))?;
        values.fill_from(&one, &|_| false);
        names.push(name.to_string());
    }
    Ok((Box::new(values), names))
}

fn set_sight(call: &mut CallState, args: Arguments) -> CallResult {
    let entity = args.entity(1, call)?;
    if args.optional(0).is_none() {
        return send(call, Input::SetSight(entity, None));
    }
    let (values, fields) = settings(args)?;
    send_checked(call, Input::ChangeSight(entity, values, fields))
}

fn set_hearing(call: &mut CallState, args: Arguments) -> CallResult {
    let entity = args.entity(1, call)?;
    let (values, fields) = match args.optional(0) {
        None => return send(call, Input::SetHearing(entity, None)),
        Some(value) if value.is_map() => settings(args)?,
        Some(_) => {
            (Box::new(Hearing { range: args.size(0)?.min(1e6), ..Hearing::default() }), vec!["range".to_owned()])
        }
    };
    send_checked(call, Input::ChangeHearing(entity, values, fields))
}

fn set_filter(call: &mut CallState, args: Arguments) -> CallResult {
    let mut filter = Filter::default();
    for (area, rule) in map_in(args, 0, "#{ mud: 3, water: \"Forbidden\" }")? {
        let rule = [rule];
        let rule = if rule[0].is_string() {
            Arguments(&rule).one_of(0, &[("Forbidden", AreaRule::Forbidden)])?
        } else {
            AreaRule::Cost(Arguments(&rule).size(0)?)
        };
        filter.areas.insert(area.to_string(), rule);
    }
    if args.optional(1).is_some() {
        let names = LinkKind::ALL.map(|kind| kind.to_string());
        let kinds = Vec::from_iter(names.iter().map(String::as_str).zip(LinkKind::ALL));
        let links = args.items(1)?;
        for index in 0..links.len() {
            filter.forbidden_links.push(Arguments(&links).one_of(index, &kinds)?);
        }
    }
    send_checked(call, Input::SetFilter(args.entity(2, call)?, filter))
}

#[rustfmt::skip]
pub const CHANGES: &[Function] = &[
    ("set_team(team, entity?)", "Puts an entity in another team.", |call, args| {
        let team = args.0[0].as_int().ok().and_then(|team| u32::try_from(team).ok());
        let team = team.ok_or("A team is a whole number, 0 or more.")?;
        send(call, Input::SetTeam(args.entity(1, call)?, team))
    }),
    ("has_tag(tag, entity?)", "Returns true if an entity has a tag.", |call, args| {
        let entity = args.entity(1, call)?;
        reply(call.agent().has_tag(entity, &args.text(0)?))
    }),
    ("add_tag(tag, entity?)", "Gives an entity a tag.", |call, args| {
        send_checked(call, Input::AddTag(args.entity(1, call)?, args.text(0)?))
    }),
    ("remove_tag(tag, entity?)", "Takes a tag away from an entity.", |call, args| {
        send(call, Input::RemoveTag(args.entity(1, call)?, args.text(0)?))
    }),
    ("set_tags(tags, entity?)", "Replaces an entity's tags with those in an array.", |call, args| {
        let items = args.items(0)?;
        let tags = (0..items.len()).map(|index| Arguments(&items).text(index)).collect::<Result<_, _>>()?;
        send_checked(call, Input::SetTags(args.entity(1, call)?, tags))
    }),
    ("set_speed(speed, entity?)", "Sets an entity's top speed, in meters per second.", |call, args| {
        send_checked(call, Input::SetSpeed(args.entity(1, call)?, args.size(0)?))
    }),
    ("set_stopping_distance(distance, entity?)", "Sets how near to its goal an entity has arrived, in meters.", |call, args| {
        send_checked(call, Input::SetStoppingDistance(args.entity(1, call)?, args.size(0)?))
    }),
    ("set_filter(areas, forbidden_links?, entity?)", "Replaces an entity's own filter, as in `set_filter(#{ mud: 3, water: \"Forbidden\" }, [\"jump\"])`.", set_filter),
    ("set_sight(settings, entity?)", "Changes the settings of an entity's sight that a map names, such as `#{ range: 20, angle: 90 }`. `()` removes its sight.", set_sight),
    ("set_hearing(range, entity?)", "Sets an entity's hearing range, or the settings that a map names. `()` makes the entity deaf.", set_hearing),
    ("enable_sight(on, entity?)", "Turns an entity's sight off, or on again with the settings that it had.", |call, args| {
        send(call, Input::EnableSight(args.entity(1, call)?, args.flag(0)?))
    }),
    ("enable_hearing(on, entity?)", "Turns an entity's hearing off, or on again. With all its senses off, an entity forgets its targets.", |call, args| {
        send(call, Input::EnableHearing(args.entity(1, call)?, args.flag(0)?))
    }),
    ("set_think_interval(seconds, entity?)", "Sets the seconds between an entity's thinks. 0 is every tick.", |call, args| {
        send_checked(call, Input::SetThinkInterval(args.entity(1, call)?, args.size(0)?))
    }),
];
