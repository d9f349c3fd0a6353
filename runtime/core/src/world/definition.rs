//! Gives an entity the parts that its definition lists.

use std::sync::Arc;

use prowl_nav::NavSettings;

use super::entities::EntityData;
use super::{Defined, World};
use crate::perception::Sight;
use crate::project::Entity;
use crate::sim::{Scripted, Tag, WorldObjectParts};
use crate::spawn::{DirectorState, SpawnerRun};

/// How many kinds of each setting are remembered for sharing.
const SHARED_KINDS: usize = 16;

impl World {
    /// The prefab of `entity` must be resolved. The entity keeps what it is doing and what it knows.
    pub(super) fn apply_definition(&mut self, data: &mut EntityData, entity: &Entity) {
        let archetype = entity.logic().and_then(|logic| self.logic.library.archetype(logic));
        let movement = entity.movement.as_ref().or(archetype.and_then(|archetype| archetype.movement.as_ref()));
        let of_flight = if entity.flies { Some(NavSettings::default()) } else { None };
        let movement = movement.or(of_flight.as_ref());
        let sight = entity.sight.as_ref().or(archetype.and_then(|archetype| archetype.sight.as_ref()));
        let hearing = entity.hearing.as_ref().or(archetype.and_then(|archetype| archetype.hearing.as_ref()));
        let level = self.assets.level(&self.level);
        let thinks = entity.has_blackboard() || data.controller.is_some();
        let defined = Defined {
            team: entity.team,
            tags: entity.tags.clone(),
            movement: movement.map(|settings| NavSettings {
                filter: level.map_or_else(|| settings.filter.clone(), |level| settings.filter.over(&level.filter)),
                ..settings.clone()
            }),
            sight: sight.map(|sight| shared_sight(&mut self.shared_settings, sight)),
            hearing: hearing.cloned(),
            think_interval: if thinks { self.think_interval(entity) } else { 0 },
        };
        let settings = if data.defined.is_current(data, &self.view.tags) {
            defined.clone()
        } else {
            Defined::current(data, &self.view.tags).with_edits(&data.defined, &defined)
        };
        data.defined = self.shared_settings.share(defined);
        if entity.squad.is_some() {
            data.body.senses.get_or_insert_default();
        }
        self.apply_settings(data, settings);

        let view = Arc::make_mut(&mut self.view);
        let body = &mut data.body;
        body.is_player = entity.player;
        self.tiles.sources.define(body.id, entity);
        data.color = entity.color;
        body.define_routes(&entity.route, entity.shared_route.as_deref());
        body.is_agent = entity.is_agent();
        body.threat = entity.threat;
        // A visibility that an input has set stays, unless the definition's has changed.
        if body.defined_visibility != entity.visibility {
            body.defined_visibility = entity.visibility;
            body.visibility = entity.visibility;
        }
        body.footsteps = entity.footsteps.map(|steps| (steps, body.footsteps.map_or(0.0, |(_, walked)| walked)));
        body.flight = if entity.flies { Some(body.velocity()) } else { None };
        body.script = entity.script.as_ref().and_then(|used| {
            let before = body.script.take().map(|scripted| *scripted);
            Some(Box::new(Scripted::new(&used.file, self.logic.scripts.get(&used.file)?, &used.fields, before)))
        });
        let squad = view.squads.iter().position(|squad| Some(&squad.settings.name) == entity.squad.as_ref());
        body.squad = squad.map(|number| number as u32);
        body.object_parts = object_parts_of(entity, body.object_parts.take().unwrap_or_default().as_ref());
    }

    pub(super) fn apply_settings(&mut self, data: &mut EntityData, settings: Defined) {
        let Defined { team, tags, movement, sight, hearing, think_interval } = settings;
        let known_tags = &mut Arc::make_mut(&mut self.view).tags;
        let body = &mut data.body;
        body.team = team;
        body.tags = tags.iter().map(|name| Tag(known_tags.number(name))).collect();
        body.nav = movement.map(|settings| {
            let mut nav = body.nav.take().unwrap_or_default();
            nav.settings = settings;
            nav
        });
        body.set_sight_settings(sight.map(|sight| shared_sight(&mut self.shared_settings, &sight)));
        body.set_hearing_settings(hearing.map(Box::new));
        body.refresh_senses(known_tags);
        if let Some(controller) = &mut data.controller {
            controller.interval = think_interval;
        }
    }
}

/// The settings that were used last, so that equal agents share one copy.
#[derive(Clone, Default)]
pub(crate) struct SharedSettings {
    sights: Vec<Arc<Sight>>,
    defined: Vec<Arc<Defined>>,
}

impl SharedSettings {
    pub fn share(&mut self, defined: Defined) -> Arc<Defined> {
        shared(&mut self.defined, &defined)
    }
}

pub(crate) fn shared_sight(latest: &mut SharedSettings, sight: &Sight) -> Arc<Sight> {
    shared(&mut latest.sights, sight)
}

fn shared<T: Clone + PartialEq>(latest: &mut Vec<Arc<T>>, value: &T) -> Arc<T> {
    if let Some(known) = latest.iter().rev().find(|known| ***known == *value) {
        return known.clone();
    }
    if latest.len() == SHARED_KINDS {
        latest.remove(0);
    }
    let shared = Arc::new(value.clone());
    latest.push(shared.clone());
    shared
}

fn object_parts_of(entity: &Entity, before: &WorldObjectParts) -> Option<Box<WorldObjectParts>> {
    let spawner = entity.spawner.clone().map(|settings| {
        let mut run = before.spawner.as_deref().cloned().unwrap_or_else(|| SpawnerRun::new(settings.clone()));
        run.settings = settings;
        Arc::new(run)
    });
    let director = entity.director.clone().map(|settings| {
        let (mut tension, threat) =
            before.director.as_deref().map(|director| (director.tension.clone(), director.threat)).unwrap_or_default();
        tension.settings = settings.tension;
        Arc::new(DirectorState { settings, tension, threat })
    });
    let (cover, object) = (entity.cover, entity.smart_object.clone().map(Arc::new));
    let is_any = cover.is_some() || object.is_some() || spawner.is_some() || director.is_some();
    if is_any { Some(Box::new(WorldObjectParts { cover, object, spawner, director })) } else { None }
}
