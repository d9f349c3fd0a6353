//! Every place where an asset mentions a key, an event, a state or a squad.

use std::collections::BTreeMap;

use prowl_core::brains::state_machine::{Source, State, Transition};
use prowl_core::brains::tree::Node;
use prowl_core::brains::utility::Behavior;
use prowl_core::logic::{Arg, AssetPath, Call, Condition, Kinds, ParamKind, Registry, Value};
use prowl_core::places::{EnvQuery, Origin};
use prowl_core::project::{Action, Asset, Entity, Fact, Level, Scenario, Settings};
use prowl_core::sim::Sim;

use super::Selection;

/// The built-in key that holds the name of the present state.
const STATE_KEY: &str = "state";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameKind {
    Key,
    Event,
    State,
    Squad,
}

impl NameKind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Key => "key",
            Self::Event => "event",
            Self::State => "state",
            Self::Squad => "squad",
        }
    }
}

/// May change the name that it is given.
type Visit<'a> = &'a mut dyn FnMut(NameKind, &mut String);

/// The least of an asset that can be selected, where that can mention a name.
pub enum Part<'a> {
    Node(&'a mut Node),
    State(&'a mut State),
    Transition(&'a mut Transition),
    /// Which state a machine starts in.
    Start(&'a mut String),
    Entity(&'a mut Entity),
    Behavior(&'a mut Behavior),
    Query(&'a mut EnvQuery),
    Kinds(&'a mut Kinds),
    Settings(&'a mut Settings),
    Scenario(&'a mut Scenario),
}

/// Visits the parts of an asset, each with what selects it.
pub fn for_each_part(path: &AssetPath, asset: &mut Asset, visit: &mut impl FnMut(Selection, Part)) {
    let whole = Selection::Asset(path.clone());
    match asset {
        Asset::Tree(tree) => tree.root.iter_mut().for_each(|root| {
            root.for_each_mut(&mut |node| visit(Selection::Node(path.clone(), node.id), Part::Node(node)))
        }),
        Asset::Machine(machine) => {
            machine.start.iter_mut().for_each(|start| visit(whole.clone(), Part::Start(start)));
            for (index, state) in machine.states.iter_mut().enumerate() {
                visit(Selection::State(path.clone(), index), Part::State(state));
            }
            for (index, transition) in machine.transitions.iter_mut().enumerate() {
                visit(Selection::Transition(path.clone(), index), Part::Transition(transition));
            }
        }
        Asset::Level(Level { entities, .. }) => {
            entities.iter_mut().enumerate().for_each(|(index, it)| visit(Selection::Entity(index), Part::Entity(it)))
        }
        Asset::Prefab(prefab) => visit(whole, Part::Entity(&mut prefab.parts)),
        Asset::Behavior(behavior) => visit(whole, Part::Behavior(behavior)),
        Asset::Query(query) => visit(whole, Part::Query(query)),
        Asset::Kinds(kinds) => visit(whole, Part::Kinds(kinds)),
        Asset::Settings(settings) => visit(whole, Part::Settings(settings)),
        Asset::Scenario(scenario) => visit(whole, Part::Scenario(scenario)),
        Asset::Archetype(_) | Asset::Script(_) => {}
    }
}

impl Part<'_> {
    pub fn for_each_name(&mut self, registry: &Registry<Sim>, visit: Visit) {
        match self {
            Self::Node(node) => {
                let inputs = node.considerations.iter_mut().map(|consideration| &mut consideration.input);
                inputs.chain([&mut node.call]).for_each(|call| in_call(call, registry, visit));
            }
            Self::State(state) => {
                visit(NameKind::State, &mut state.name);
                state.tasks.iter_mut().for_each(|task| in_call(task, registry, visit));
                [&mut state.on_enter, &mut state.on_exit].into_iter().for_each(|values| in_map(values, visit));
                state.result_key.iter_mut().for_each(|key| visit(NameKind::Key, key));
            }
            Self::Transition(Transition { from, to, when, event, .. }) => {
                let sources = if let Source::States(names) = from { &mut names[..] } else { &mut [] };
                sources.iter_mut().chain([to]).for_each(|state| visit(NameKind::State, state));
                when.iter_mut().for_each(|condition| in_condition(condition, registry, visit));
                event.iter_mut().for_each(|event| visit(NameKind::Event, event));
            }
            Self::Start(state) => visit(NameKind::State, state),
            Self::Entity(entity) => {
                entity.brain.iter_mut().for_each(|brain| in_map(&mut brain.blackboard, visit));
                entity.squad.iter_mut().for_each(|squad| visit(NameKind::Squad, squad));
            }
            Self::Behavior(behavior) => {
                let inputs = behavior.considerations.iter_mut().map(|consideration| &mut consideration.input);
                inputs.chain(&mut behavior.task).for_each(|call| in_call(call, registry, visit));
            }
            Self::Query(query) => {
                for origin in query.tests.iter_mut().map(|test| &mut test.from).chain([&mut query.around]) {
                    if let Origin::Key(key) = origin {
                        visit(NameKind::Key, key);
                    }
                }
            }
            Self::Kinds(kinds) => {
                for param in kinds.kinds.iter_mut().flat_map(|kind| &mut kind.params) {
                    param.default.iter_mut().for_each(|default| in_arg(default, Some(&param.kind), visit));
                }
            }
            Self::Scenario(scenario) => in_scenario(scenario, visit),
            Self::Settings(settings) => {
                let keys = settings.keys.iter_mut().map(|key| &mut key.name);
                keys.chain([&mut settings.damage_key]).for_each(|key| visit(NameKind::Key, key));
                settings.events.iter_mut().for_each(|event| visit(NameKind::Event, &mut event.name));
                settings.squads.iter_mut().for_each(|squad| visit(NameKind::Squad, &mut squad.name));
            }
        }
    }
}

fn in_scenario(scenario: &mut Scenario, visit: Visit) {
    for happening in &mut scenario.happenings {
        match &mut happening.action {
            Action::SetKey { key, .. } | Action::SetEntity { key, .. } => visit(NameKind::Key, key),
            Action::Fire { event, .. } => visit(NameKind::Event, event),
            _ => {}
        }
    }
    for fact in scenario.expect.iter_mut().flat_map(|expectation| &mut expectation.that) {
        match fact {
            Fact::Key { key, .. } => visit(NameKind::Key, key),
            Fact::State { name, .. } => visit(NameKind::State, name),
            _ => {}
        }
    }
}

/// A map from keys.
fn in_map<T>(map: &mut BTreeMap<String, T>, visit: Visit) {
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

/// Keeps all but the names between braces as it is.
fn in_template(template: &mut String, visit: Visit) {
    let (mut rest, mut changed) = (template.as_str(), String::new());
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

fn in_arg(arg: &mut Arg, kind: Option<&ParamKind>, visit: Visit) {
    match (&mut *arg, kind) {
        (Arg::Key(key), _) => visit(NameKind::Key, key),
        (Arg::Map(mapping), _) => {
            in_map(mapping, visit);
            mapping.values_mut().for_each(|outer| in_arg(outer, None, visit));
        }
        (_, Some(ParamKind::Event)) => in_text(arg, |event| visit(NameKind::Event, event)),
        (_, Some(ParamKind::Template)) => in_text(arg, |template| in_template(template, visit)),
        _ => {}
    }
}

fn in_call(call: &mut Call, registry: &Registry<Sim>, visit: Visit) {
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
        in_arg(arg, params.iter().find(|param| param.name == *name).map(|param| &param.kind), visit);
    }
    // A default that names a key is a use of it too, and must be spelled out once that has another name.
    for param in params {
        if let Some(mut arg) = param.default.clone().filter(|_| !call.args.contains_key(&param.name)) {
            in_arg(&mut arg, Some(&param.kind), visit);
            call.args.extend((Some(&arg) != param.default.as_ref()).then(|| (param.name.clone(), arg)));
        }
    }
}

fn in_condition(condition: &mut Condition, registry: &Registry<Sim>, visit: Visit) {
    let mut call = condition.to_call();
    in_call(&mut call, registry, visit);
    *condition = Condition::from_call(&call);
}
