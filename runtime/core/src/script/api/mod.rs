//! The functions that scripts reach the world by. Each is one row, which also makes its line in the manual.

mod brain;
mod movement;
mod places;
mod senses;
mod spawning;
mod tactics;
mod world;

use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::Vec3;
use rhai::{Dynamic, Engine, EvalAltResult};

use super::convert::{self, unexpected};
use super::visit::{self, Visit};
use crate::logic::{EntityId, Value};
use crate::sim::Command;

type Reply = Result<Dynamic, String>;

/// Its signature, in which `?` marks what may be left out; what it does; and its code.
type Function = (&'static str, &'static str, fn(&mut Visit, Given) -> Reply);

const GROUPS: [(&str, &[Function]); 11] = [
    ("Blackboard", brain::BLACKBOARD),
    ("Brain", brain::CONTROL),
    ("Entities", world::ENTITIES),
    ("Senses", senses::SENSES),
    ("Orders and steering", movement::ORDERS),
    ("Navmesh", movement::QUERIES),
    ("Tactics", tactics::TOOLS),
    ("Places and squads", places::PLACES),
    ("Spawners and tension", spawning::SPAWNERS),
    ("The manager", spawning::MANAGER),
    ("World", world::WORLD),
];

/// The group, the signature and the description of each.
pub(crate) fn signatures() -> impl Iterator<Item = [&'static str; 3]> {
    GROUPS.into_iter().flat_map(|(group, functions)| {
        functions.iter().map(move |&(signature, description, _)| [group, signature, description])
    })
}

/// A function's name, and how many arguments it can be given.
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
    for &(signature, _, run) in GROUPS.into_iter().flat_map(|(_, functions)| functions) {
        let (name, counts) = parse_signature(signature);
        let call = move |given: &[Dynamic]| -> Result<Dynamic, Box<EvalAltResult>> {
            visit::with(|visit| run(visit, Given(given))).map_err(|fault| format!("{name}: {fault}").into())
        };
        type D = Dynamic;
        for count in counts {
            match count {
                0 => engine.register_fn(name, move || call(&[])),
                1 => engine.register_fn(name, move |a: D| call(&[a])),
                2 => engine.register_fn(name, move |a: D, b: D| call(&[a, b])),
                3 => engine.register_fn(name, move |a: D, b: D, c: D| call(&[a, b, c])),
                _ => engine.register_fn(name, move |a: D, b: D, c: D, d: D| call(&[a, b, c, d])),
            };
        }
    }
}

/// A call's arguments, by their place.
#[derive(Clone, Copy)]
struct Given<'a>(&'a [Dynamic]);

impl<'a> Given<'a> {
    /// `None` if it was left out, or is `()`.
    fn optional(self, place: usize) -> Option<&'a Dynamic> {
        self.0.get(place).filter(|value| !value.is_unit())
    }

    fn value(self, place: usize) -> Result<Option<Value>, String> {
        self.optional(place).map(convert::to_value).transpose()
    }

    fn number(self, place: usize) -> Result<f32, String> {
        convert::number(&self.0[place]).map(|number| number as f32)
    }

    fn number_or(self, place: usize, usual: f32) -> Result<f32, String> {
        self.optional(place).map_or(Ok(usual), |_| self.number(place))
    }

    /// A distance, a time or an amount.
    fn size(self, place: usize) -> Result<f32, String> {
        Some(self.number(place)?)
            .filter(|number| *number >= 0.0)
            .ok_or_else(|| "Expected a number that is not negative.".to_owned())
    }

    fn size_or(self, place: usize, usual: f32) -> Result<f32, String> {
        self.optional(place).map_or(Ok(usual), |_| self.size(place))
    }

    fn items(self, place: usize) -> Result<Vec<Dynamic>, String> {
        self.0[place].clone().into_array().map_err(|_| unexpected("an array", &self.0[place]))
    }

    /// One of some things that go by names.
    fn one_of<T: Clone>(self, place: usize, all: &[(&str, T)]) -> Result<T, String> {
        let text = self.text(place)?;
        let names = || all.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
        let found = all.iter().find(|(name, _)| name.eq_ignore_ascii_case(&text));
        found.map(|(_, thing)| thing.clone()).ok_or_else(|| format!("`{text}` is not one of {}.", names()))
    }

    fn typed<T: crate::logic::FromValue>(self, place: usize, wanted: &str) -> Result<T, String> {
        self.value(place)
            .ok()
            .flatten()
            .as_ref()
            .and_then(T::from_value)
            .ok_or_else(|| unexpected(wanted, &self.0[place]))
    }

    fn flag(self, place: usize) -> Result<bool, String> {
        self.typed(place, "true or false")
    }

    fn text(self, place: usize) -> Result<String, String> {
        self.typed::<Arc<str>>(place, "text").map(|text| text.to_string())
    }

    fn optional_text(self, place: usize) -> Result<Option<String>, String> {
        self.optional(place).map(|_| self.text(place)).transpose()
    }

    fn vector(self, place: usize) -> Result<Vec3, String> {
        self.typed(place, "a vector")
    }

    /// Left out, it is the script's own.
    fn entity(self, place: usize, visit: &Visit) -> Result<EntityId, String> {
        self.0.get(place).map_or(Ok(visit.body.id), |_| self.typed(place, "an entity"))
    }

    /// A position, or where an entity is.
    fn place(self, place: usize, visit: &Visit) -> Result<Vec3, String> {
        let point = self.value(place)?.and_then(|value| visit.view.position_of(&value));
        point
            .filter(|point| point.length_squared().is_finite())
            .ok_or_else(|| unexpected("a position, or an entity that is in the world", &self.0[place]))
    }

    /// The same, but a target that is out of sight is where it was last sensed.
    fn known_place(self, place: usize, visit: &Visit) -> Result<Vec3, String> {
        let known = self.value(place)?.and_then(|value| visit.body.known_position(&visit.view, &value));
        self.place(place, visit).map(|truth| known.unwrap_or(truth))
    }
}

fn reply(value: impl Into<Value>) -> Reply {
    Ok(convert::from_value(&value.into()))
}

/// `()` for none.
fn maybe(value: Option<impl Into<Value>>) -> Reply {
    value.map_or(Ok(Dynamic::UNIT), reply)
}

fn list(values: impl IntoIterator<Item = impl Into<Value>>) -> Reply {
    Ok(Dynamic::from_array(values.into_iter().map(|value| convert::from_value(&value.into())).collect()))
}

fn done<T>(_: T) -> Reply {
    Ok(Dynamic::UNIT)
}

fn command(visit: &mut Visit, command: Command) -> Reply {
    visit.spend(1)?;
    visit.body.commands.push(command);
    done(())
}
