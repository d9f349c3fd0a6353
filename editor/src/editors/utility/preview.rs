//! An archetype's behaviors, scored against each other at inputs that the user chooses.

use prowl_core::brains::utility::{Behavior, Category, Listed};
use prowl_core::logic::Call;

use crate::session::Session;

/// An input that some of the behaviors read. Its range covers all their ranges.
pub struct InputSlider {
    pub input: Call,
    pub name: String,
    pub unit: String,
    pub min: f32,
    pub max: f32,
    pub value: f32,
}

/// A behavior, with the slider of each of its considerations.
pub struct PreviewBehavior<'a> {
    pub name: &'a str,
    pub listed: &'a Listed,
    pub behavior: &'a Behavior,
    pub input_sliders: Vec<usize>,
    pub lacks_target: bool,
}

/// A behavior's standing. It compares by category, and then by utility. A utility of 0 never wins.
#[derive(PartialEq, PartialOrd)]
pub struct Rank {
    pub category: Category,
    pub utility: f32,
}

impl PreviewBehavior<'_> {
    pub fn rank(&self, value_of: impl Fn(usize) -> f32) -> Rank {
        let utility = self
            .behavior
            .score(self.input_sliders.iter().map(|&input_slider| value_of(input_slider)), self.listed.scale)
            .utility;
        Rank { category: self.behavior.category, utility: if self.lacks_target { 0.0 } else { utility } }
    }
}

/// The index of the behavior that an idle agent would pick. In a tie, the earlier one wins.
pub fn winner(candidates: &[PreviewBehavior], value_of: impl Fn(usize) -> f32) -> Option<usize> {
    let ranks = candidates.iter().map(|it| it.rank(&value_of)).enumerate().filter(|(_, rank)| rank.utility > 0.0);
    ranks.reduce(|best, other| if other.1 > best.1 { other } else { best }).map(|(index, _)| index)
}

/// The behaviors of an archetype, and a slider for each input that they read.
pub struct UtilityPreview<'a> {
    pub candidates: Vec<PreviewBehavior<'a>>,
    pub input_sliders: Vec<InputSlider>,
}

pub fn preview_of<'a>(all: &'a [Listed], session: &'a Session, has_target: bool) -> UtilityPreview<'a> {
    let mut candidates = Vec::new();
    let mut input_sliders = Vec::<InputSlider>::new();
    for (listed, behavior) in all.iter().filter_map(|it| Some((it, session.docs.assets().behavior(&it.behavior)?))) {
        let name = behavior.name_or(&listed.behavior);
        let mut candidate = PreviewBehavior { name, listed, behavior, input_sliders: Vec::new(), lacks_target: false };
        for it in &behavior.considerations {
            let kind = session.registry().declaration(&it.input.kind);
            let known = input_sliders.iter().position(|slider| slider.input == it.input);
            let place = known.unwrap_or(input_sliders.len());
            if known.is_none() {
                let name = kind.map_or(it.input.kind.clone(), |kind| kind.summarize(&it.input));
                let unit = kind.map(|kind| kind.measure.0.clone()).unwrap_or_default();
                input_sliders.push(InputSlider {
                    input: it.input.clone(),
                    name,
                    unit,
                    min: it.min,
                    max: it.max,
                    value: 0.0,
                });
            }
            let input_slider = &mut input_sliders[place];
            input_slider.min = input_slider.min.min(it.min).min(it.max);
            input_slider.max = input_slider.max.max(it.min).max(it.max);
            candidate.input_sliders.push(place);
            candidate.lacks_target |= !has_target && kind.is_some_and(|kind| kind.needs_target);
        }
        candidates.push(candidate);
    }
    UtilityPreview { candidates, input_sliders }
}
