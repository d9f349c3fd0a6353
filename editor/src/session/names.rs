//! The kinds of name that assets share, and how to visit the names in the calls and conditions that all logic uses.

use std::collections::BTreeMap;

use prowl_core::logic::{Arg, Call, Condition, Param, ParamKind, Registry, Value};
use prowl_core::project::Level;
use prowl_core::sim::Sim;

/// The built-in key that holds the name of the present state.
const STATE_KEY: &str = "state";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameKind {
    Key,
    Event,
    State,
    Squad,
    Door,
    Route,
}

impl NameKind {
    /// The names of this kind that a level declares, if levels declare this kind.
    pub fn declared_in(self, level: &Level) -> Option<Vec<&str>> {
        match self {
            Self::Door => Some(level.doors.iter().map(|door| door.name.as_str()).collect()),
            Self::Route => Some(level.routes.iter().map(|route| route.name.as_str()).collect()),
            Self::Key | Self::Event | Self::State | Self::Squad => None,
        }
    }

    /// A text parameter that is called `door` or `route` names one, in a game's own nodes too.
    pub fn in_level_named_by(param: &Param) -> Option<Self> {
        [Self::Door, Self::Route].into_iter().find(|kind| param.kind == ParamKind::Text && param.name == kind.noun())
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Key => "key",
            Self::Event => "event",
            Self::State => "state",
            Self::Squad => "squad",
            Self::Door => "door",
            Self::Route => "route",
        }
    }
}

/// May change the name that it is given.
pub type VisitName<'a> = &'a mut dyn FnMut(NameKind, &mut String);

/// Visits the names in a map that is indexed by blackboard key.
pub fn in_map<T>(map: &mut BTreeMap<String, T>, visit: VisitName) {
    for (mut key, value) in std::mem::take(map) {
        visit(NameKind::Key, &mut key);
        map.insert(key, value);
    }
}

fn in_text(arg: &mut Arg, change: impl FnOnce(&mut String)) {
    if let Arg::Literal(Value::Text(text)) = arg {
        let mut changed = text.to_string();
        change(&mut changed);
        *text = changed.into();
    }
}

/// Visits the key names between braces, and leaves the rest of the text unchanged.
fn in_template(template: &mut String, visit: VisitName) {
    let mut rest = template.as_str();
    let mut changed = String::new();
    while let Some((before, (inside, after))) =
        rest.split_once('{').and_then(|(before, open)| Some((before, open.split_once('}')?)))
    {
        let mut key = inside.trim().to_owned();
        visit(NameKind::Key, &mut key);
        changed += &format!("{before}{{{}}}", inside.replacen(inside.trim(), &key, 1));
        rest = after;
    }
    *template = changed + rest;
}

pub fn in_arg(arg: &mut Arg, kind: Option<&ParamKind>, visit: VisitName) {
    match (&mut *arg, kind) {
        (Arg::Key(key), _) => visit(NameKind::Key, key),
        (Arg::Map(mapping), _) => {
            in_map(mapping, visit);
            for outer in mapping.values_mut() {
                in_arg(outer, None, visit);
            }
        }
        (_, Some(ParamKind::Event)) => in_text(arg, |event| visit(NameKind::Event, event)),
        (_, Some(ParamKind::Template)) => in_text(arg, |template| in_template(template, visit)),
        _ => {}
    }
}

pub fn in_call(call: &mut Call, registry: &Registry<Sim>, visit: VisitName) {
    let state_param = match call.kind.as_str() {
        "StatGate" => Some("state"),
        "Condition" if call.args.get("key") == Some(&Arg::Key(STATE_KEY.to_owned())) => Some("value"),
        _ => None,
    };
    if let Some(arg) = state_param.and_then(|param| call.args.get_mut(param)) {
        in_text(arg, |state| visit(NameKind::State, state));
    }
    let params = registry.declaration(&call.kind).map_or(&[][..], |kind| &kind.params);
    for (name, arg) in &mut call.args {
        let param = params.iter().find(|param| param.name == *name);
        in_arg(arg, param.map(|param| &param.kind), visit);
        if let Some(kind) = param.and_then(NameKind::in_level_named_by) {
            in_text(arg, |name| visit(kind, name));
        }
    }
    // A default value can name a key too. After a rename of that key, the argument must be written explicitly.
    for param in params {
        if !call.args.contains_key(&param.name)
            && let Some(mut arg) = param.default.clone()
        {
            in_arg(&mut arg, Some(&param.kind), visit);
            if Some(&arg) != param.default.as_ref() {
                call.args.insert(param.name.clone(), arg);
            }
        }
    }
}

pub fn in_condition(condition: &mut Condition, registry: &Registry<Sim>, visit: VisitName) {
    let mut call = condition.to_call();
    in_call(&mut call, registry, visit);
    *condition = Condition::from_call(&call);
}
