//! An archetype's behaviours, scored against each other at inputs that the user chooses.

use prowl_core::brains::utility::{Behavior, Category, Listed};
use prowl_core::logic::Call;

use crate::session::Session;

/// An input that some of the behaviours read, over the range that any of them does.
pub struct Dial {
    pub input: Call,
    pub name: String,
    pub unit: String,
    pub min: f32,
    pub max: f32,
    pub value: f32,
}

/// A behaviour, with the dial of each of its considerations.
pub struct Contender<'a> {
    pub name: &'a str,
    pub listed: &'a Listed,
    pub behavior: &'a Behavior,
    pub dials: Vec<usize>,
    pub lacks_target: bool,
}

impl Contender<'_> {
    /// The higher wins, unless its utility is 0.
    pub fn rank(&self, value_of: impl Fn(usize) -> f32) -> (Category, f32) {
        let utility = self.behavior.score(self.dials.iter().map(|&dial| value_of(dial)), self.listed.scale).utility;
        (self.behavior.category, if self.lacks_target { 0.0 } else { utility })
    }
}

/// The place of the one that an idle agent would pick. A tie goes to the earlier.
pub fn winner(contenders: &[Contender], value_of: impl Fn(usize) -> f32) -> Option<usize> {
    let ranks = contenders.iter().map(|it| it.rank(&value_of)).enumerate().filter(|(_, rank)| rank.1 > 0.0);
    ranks.reduce(|best, other| if other.1 > best.1 { other } else { best }).map(|(index, _)| index)
}

pub fn contest<'a>(all: &'a [Listed], session: &'a Session, has_target: bool) -> (Vec<Contender<'a>>, Vec<Dial>) {
    let (mut contenders, mut dials) = (Vec::new(), Vec::<Dial>::new());
    for (listed, behavior) in all.iter().filter_map(|it| Some((it, session.docs.assets().behavior(&it.behavior)?))) {
        let name = behavior.name_or(&listed.behavior);
        let mut contender = Contender { name, listed, behavior, dials: Vec::new(), lacks_target: false };
        for it in &behavior.considerations {
            let kind = session.registry().declaration(&it.input.kind);
            let place = dials.iter().position(|dial| dial.input == it.input).unwrap_or_else(|| {
                let name = kind.map_or(it.input.kind.clone(), |kind| kind.summarize(&it.input));
                let unit = kind.map(|kind| kind.measure.0.clone()).unwrap_or_default();
                dials.push(Dial { input: it.input.clone(), name, unit, min: it.min, max: it.max, value: 0.0 });
                dials.len() - 1
            });
            let dial = &mut dials[place];
            (dial.min, dial.max) = (dial.min.min(it.min).min(it.max), dial.max.max(it.min).max(it.max));
            contender.dials.push(place);
            contender.lacks_target |= !has_target && kind.is_some_and(|kind| kind.needs_target);
        }
        contenders.push(contender);
    }
    (contenders, dials)
}
