//! The functions that scripts call to access the world. Each is one row of a table, which also generates the manual.

mod brain;
mod changing;
mod doors;
mod movement;
mod orders;
mod places;
mod searching;
mod senses;
mod spawning;
mod stealth;
mod steering;
mod tactics;
mod world;

use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::Vec3;
use rhai::{Dynamic, Engine, EvalAltResult};

use super::call_state::{self, CallState};
use super::convert::{self, unexpected};
use crate::logic::{EntityId, Value};
use crate::sim::Input;

type CallResult = Result<Dynamic, String>;

/// A signature, in which `?` marks an optional argument; a description; and the code.
type Function = (&'static str, &'static str, fn(&mut CallState, Arguments) -> CallResult);

const GROUPS: &[(&str, &[Function])] = &[
    ("Blackboard", brain::BLACKBOARD),
    ("Brain", brain::CONTROL),
    ("Entities", world::ENTITIES),
    ("Changing an entity", changing::CHANGES),
    ("Senses", senses::SENSES),
    ("Move orders", orders::ORDERS),
    ("Steering", steering::STEERING),
    ("Navmesh", movement::QUERIES),
    ("Tactics", tactics::TACTICS),
    ("Places and squads", places::PLACES),
    ("Doors", doors::DOORS),
    ("Searching", searching::SEARCHING),
    ("Routes and hiding", stealth::STEALTH),
    ("Spawners and tension", spawning::SPAWNERS),
    ("The manager", spawning::MANAGER),
    ("World", world::WORLD),
];

/// The group, the signature and the description of each function.
pub(crate) fn signatures() -> impl Iterator<Item = [&'static str; 3]> {
    GROUPS.iter().flat_map(|&(group, functions)| {
        functions.iter().map(move |&(signature, description, _)| [group, signature, description])
    })
}

/// A function's name, and how many arguments it accepts.
fn parse_signature(signature: &str) -> (&str, RangeInclusive<usize>) {
    let (name, params) = signature.split_once('(').unwrap_or_default();
    let most = if params == ")" { 0 } else { params.split(',').count() };
    (name, most - params.matches('?').count()..=most)
}

/// Whether one of these functions has this name, and takes this many arguments.
pub(super) fn has_function(name: &str, count: usize) -> bool {
    let candidates = signatures().filter(|[_, signature, _]| signature.starts_with(name));
    let mut parsed = candidates.map(|[_, signature, _]| parse_signature(signature));
    parsed.any(|(known, counts)| known == name && counts.contains(&count))
}

pub fn register(engine: &mut Engine) {
    for &(signature, _, run) in GROUPS.iter().flat_map(|&(_, functions)| functions) {
        let (name, counts) = parse_signature(signature);
        let invoke = move |args: &[Dynamic]| -> Result<Dynamic, Box<EvalAltResult>> {
            call_state::with(|call| run(call, Arguments(args))).map_err(|error| format!("{name}: {error}").into())
        };
        type D = Dynamic;
        for count in counts {
            match count {
                0 => engine.register_fn(name, move || invoke(&[])),
                1 => engine.register_fn(name, move |a: D| invoke(&[a])),
                2 => engine.register_fn(name, move |a: D, b: D| invoke(&[a, b])),
                3 => engine.register_fn(name, move |a: D, b: D, c: D| invoke(&[a, b, c])),
                4 => engine.register_fn(name, move |a: D, b: D, c: D, d: D| invoke(&[a, b, c, d])),
                5 => engine.register_fn(name, move |a: D, b: D, c: D, d: D, e: D| invoke(&[a, b, c, d, e])),
                6 => engine.register_fn(name, move |a: D, b: D, c: D, d: D, e: D, f: D| invoke(&[a, b, c, d, e, f])),
                _ => unreachable!("no function of the table has more arguments"),
            };
        }
    }
}

/// A call's arguments, by index.
#[derive(Clone, Copy)]
struct Arguments<'a>(&'a [Dynamic]);

impl<'a> Arguments<'a> {
    /// `None` if it was left out, or is `()`.
    fn optional(self, index: usize) -> Option<&'a Dynamic> {
        self.0.get(index).filter(|value| !value.is_unit())
    }

    fn value(self, index: usize) -> Result<Option<Value>, String> {
        self.optional(index).map(convert::to_value).transpose()
    }

    fn number(self, index: usize) -> Result<f32, String> {
        convert::number(&self.0[index]).map(|number| number as f32)
    }

    fn number_or(self, index: usize, default: f32) -> Result<f32, String> {
        self.optional(index).map_or(Ok(default), |_| self.number(index))
    }

    /// A distance, a time or an amount.
    fn size(self, index: usize) -> Result<f32, String> {
        let number = self.number(index)?;
        if number >= 0.0 { Ok(number) } else { Err("Expected a number that is not negative.".to_owned()) }
    }

    fn size_or(self, index: usize, default: f32) -> Result<f32, String> {
        self.optional(index).map_or(Ok(default), |_| self.size(index))
    }

    fn items(self, index: usize) -> Result<Vec<Dynamic>, String> {
        self.0[index].clone().into_array().map_err(|_| unexpected("an array", &self.0[index]))
    }

    /// One of several named choices. Case is ignored.
    fn one_of<T: Clone>(self, index: usize, all: &[(&str, T)]) -> Result<T, String> {
        let text = self.text(index)?;
        let names = || all.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
        let found = all.iter().find(|(name, _)| name.eq_ignore_ascii_case(&text));
        found.map(|(_, thing)| thing.clone()).ok_or_else(|| format!("`{text}` is not one of {}.", names()))
    }

    fn typed<T: crate::logic::FromValue>(self, index: usize, wanted: &str) -> Result<T, String> {
        self.value(index)
            .ok()
            .flatten()
            .as_ref()
            .and_then(T::from_value)
            .ok_or_else(|| unexpected(wanted, &self.0[index]))
    }

    fn flag(self, index: usize) -> Result<bool, String> {
        self.typed(index, "true or false")
    }

    fn text(self, index: usize) -> Result<String, String> {
        self.typed::<Arc<str>>(index, "text").map(|text| text.to_string())
    }

    fn optional_text(self, index: usize) -> Result<Option<String>, String> {
        self.optional(index).map(|_| self.text(index)).transpose()
    }

    fn vector(self, index: usize) -> Result<Vec3, String> {
        self.typed(index, "a vector")
    }

    /// It defaults to the script's own entity.
    fn entity(self, index: usize, call: &CallState) -> Result<EntityId, String> {
        self.0.get(index).map_or(Ok(call.body.id), |_| self.typed(index, "an entity"))
    }

    /// The entity in an optional argument, unless that is the script's own.
    fn other(self, index: usize, call: &CallState) -> Result<Option<EntityId>, String> {
        Ok(Some(self.entity(index, call)?).filter(|&entity| entity != call.body.id))
    }

    /// The position of the entity in an optional argument, which defaults to the script's own.
    fn feet(self, index: usize, call: &CallState) -> Result<Vec3, String> {
        self.other(index, call)?.map_or(Ok(call.body.feet().position), |_| self.place(index, call))
    }

    /// Who has caused something. It defaults to the script's own entity, and `()` is nobody.
    fn instigator(self, index: usize, call: &CallState) -> Result<Option<EntityId>, String> {
        if self.0.get(index).is_some_and(Dynamic::is_unit) { Ok(None) } else { self.entity(index, call).map(Some) }
    }

    /// A position, or an entity's position.
    fn place(self, index: usize, call: &CallState) -> Result<Vec3, String> {
        let point = self.value(index)?.and_then(|value| call.view.position_of(&value));
        point
            .filter(|point| point.length_squared().is_finite())
            .ok_or_else(|| unexpected("a position, or an entity that is in the world", &self.0[index]))
    }

    /// Like `place`, but gives the last known position of a target that is out of sight.
    fn known_place(self, index: usize, call: &CallState) -> Result<Vec3, String> {
        let known = self.value(index)?.and_then(|value| call.body.known_position(&call.view, &value));
        self.place(index, call).map(|truth| known.unwrap_or(truth))
    }
}

fn reply(value: impl Into<Value>) -> CallResult {
    Ok(convert::from_value(&value.into()))
}

/// Returns `()` to the script for `None`.
fn maybe(value: Option<impl Into<Value>>) -> CallResult {
    value.map_or(Ok(Dynamic::UNIT), reply)
}

fn list(values: impl IntoIterator<Item = impl Into<Value>>) -> CallResult {
    Ok(Dynamic::from_array(values.into_iter().map(|value| convert::from_value(&value.into())).collect()))
}

fn done<T>(_: T) -> CallResult {
    Ok(Dynamic::UNIT)
}

fn send(call: &mut CallState, input: Input) -> CallResult {
    call.spend(1)?;
    call.agent().send(input);
    done(())
}
