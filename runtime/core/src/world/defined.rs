//! What an entity's definition last gave it, of the settings that can also change while it runs.
//!
//! A reload compares this with what the definition gives now, and applies only the differences. So a change that was made
//! at run time lasts, however it was made, until that very setting is edited.

use std::sync::Arc;

use prowl_base::sparse::Layered;
use prowl_nav::{Filter, LinkKind, NavSettings};

use super::entities::EntityData;
use crate::logic::Interner;
use crate::perception::{Hearing, Sight};
use crate::sim::SavedSettings;

#[derive(Clone, Default, PartialEq)]
pub struct Defined {
    pub team: u32,
    pub tags: Vec<String>,
    /// Its filter includes the level's.
    pub movement: Option<NavSettings>,
    pub sight: Option<Arc<Sight>>,
    pub hearing: Option<Hearing>,
    /// In ticks. It is 0 for an entity that has no blackboard.
    pub think_interval: u64,
}

impl Defined {
    /// The settings that an entity has now. A sense that is turned off counts too.
    pub fn current(data: &EntityData, tags: &Interner) -> Self {
        let body = &data.body;
        Self {
            team: body.team,
            tags: body.tags.iter().map(|tag| tags.name(tag.0).to_owned()).collect(),
            movement: body.nav.as_ref().map(|nav| nav.settings.clone()),
            sight: body.sight_settings().cloned(),
            hearing: body.hearing_settings().cloned(),
            think_interval: data.controller.as_ref().map_or(0, |controller| controller.interval),
        }
    }

    /// Whether it equals [`current`](Self::current). This allocates nothing.
    pub fn is_current(&self, data: &EntityData, tags: &Interner) -> bool {
        let Self { team, tags: names, movement, sight, hearing, think_interval } = self;
        let body = &data.body;
        *team == body.team
            && names.iter().eq(body.tags.iter().map(|tag| tags.name(tag.0)))
            && movement.as_ref() == body.nav.as_ref().map(|nav| &nav.settings)
            && sight.as_ref() == body.sight_settings()
            && hearing.as_ref() == body.hearing_settings()
            && *think_interval == data.controller.as_ref().map_or(0, |controller| controller.interval)
    }

    /// These settings, with each difference between `old` and `new` applied.
    pub fn with_edits(self, old: &Self, new: &Self) -> Self {
        Self {
            team: if old.team == new.team { self.team } else { new.team },
            tags: edited_list(self.tags, &old.tags, &new.tags),
            movement: edited_part(self.movement, &old.movement, &new.movement, edited_movement),
            sight: edited_part(self.sight, &old.sight, &new.sight, |own, old, new| {
                Arc::new(edited_fields::<Sight>(own, old, new))
            }),
            hearing: edited_part(self.hearing, &old.hearing, &new.hearing, edited_fields),
            think_interval: if old.think_interval == new.think_interval {
                self.think_interval
            } else {
                new.think_interval
            },
        }
    }
}

/// A part that was removed at run time stays away when only its fields are edited.
fn edited_part<T: Clone>(own: Option<T>, old: &Option<T>, new: &Option<T>, edit: fn(&T, &T, &T) -> T) -> Option<T> {
    match (old, new) {
        (Some(old), Some(new)) => own.map(|own| edit(&own, old, new)),
        (None, None) => own,
        _ => new.clone(),
    }
}

fn edited_fields<T: Layered>(own: &T, old: &T, new: &T) -> T {
    let mut edited = new.clone();
    let mut edited_to_default = Vec::new();
    edited.drop_shared(old, &mut |field| edited_to_default.push(field));
    edited.fill_from(own, &|field| edited_to_default.contains(&field));
    edited
}

fn edited_movement(own: &NavSettings, old: &NavSettings, new: &NavSettings) -> NavSettings {
    NavSettings { filter: edited_filter(&own.filter, &old.filter, &new.filter), ..edited_fields(own, old, new) }
}

/// Each area type and each kind of link counts as a setting of its own.
fn edited_filter(own: &Filter, old: &Filter, new: &Filter) -> Filter {
    let mut edited = edited_fields(own, old, new);
    edited.areas = own.areas.clone();
    edited.areas.retain(|area, _| new.areas.contains_key(area) || !old.areas.contains_key(area));
    for (area, rule) in &new.areas {
        if old.areas.get(area) != Some(rule) {
            edited.areas.insert(area.clone(), *rule);
        }
    }
    edited.forbidden_links =
        edited_list::<LinkKind>(own.forbidden_links.clone(), &old.forbidden_links, &new.forbidden_links);
    edited
}

fn edited_list<T: Clone + PartialEq>(mut own: Vec<T>, old: &[T], new: &[T]) -> Vec<T> {
    own.retain(|item| new.contains(item) || !old.contains(item));
    for item in new {
        if !old.contains(item) && !own.contains(item) {
            own.push(item.clone());
        }
    }
    own
}

impl From<Defined> for SavedSettings {
    fn from(Defined { team, tags, movement, sight, hearing, think_interval }: Defined) -> Self {
        Self { team, tags, movement, sight, hearing, think_interval }
    }
}

impl From<SavedSettings> for Defined {
    fn from(SavedSettings { team, tags, movement, sight, hearing, think_interval }: SavedSettings) -> Self {
        Self { team, tags, movement, sight, hearing, think_interval }
    }
}
