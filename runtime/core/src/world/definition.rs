//! Gives an entity the parts that its definition lists.

use std::sync::Arc;

use super::World;
use super::entities::EntityData;
use crate::perception::Sight;
use crate::project::Entity;
use crate::sim::{Scripted, Senses, Tag, WorldObjectParts};
use crate::spawn::{DirectorState, SpawnerRun};

/// How many kinds of sight are remembered for sharing.
const SHARED_SIGHTS: usize = 16;

impl World {
    /// The prefab of `entity` must be resolved. The entity keeps what it is doing and what it knows.
    pub(super) fn apply_definition(&mut self, data: &mut EntityData, entity: &Entity) {
        let archetype = entity.logic().and_then(|logic| self.logic.library.archetype(logic));
        let movement = entity.movement.as_ref().or(archetype.and_then(|archetype| archetype.movement.as_ref()));
        let sight = entity.sight.as_ref().or(archetype.and_then(|archetype| archetype.sight.as_ref()));
        let hearing = entity.hearing.as_ref().or(archetype.and_then(|archetype| archetype.hearing.as_ref()));
        let view = Arc::make_mut(&mut self.view);
        let mut tags = |names: &[String]| names.iter().map(|name| Tag(view.tags.number(name))).collect();

        let body = &mut data.body;
        body.is_player = entity.player;
        self.tiles.sources.define(body.id, entity);
        data.color = entity.color;
        body.team = entity.team;
        body.tags = tags(&entity.tags);
        if body.cold.route != entity.route {
            body.cold.route = entity.route.clone();
        }
        body.is_agent = entity.is_agent();
        body.threat = entity.threat;
        // A visibility that an input has set stays, unless the definition's has changed.
        if body.defined_visibility != entity.visibility {
            body.defined_visibility = entity.visibility;
            body.visibility = entity.visibility;
        }
        body.footsteps = entity.footsteps.map(|steps| (steps, body.footsteps.map_or(0.0, |(_, walked)| walked)));
        body.nav = movement.map(|settings| {
            let mut nav = body.nav.take().unwrap_or_default();
            nav.settings = settings.clone();
            if let Some(level) = self.assets.level(&self.level) {
                nav.settings.filter = settings.filter.over(&level.filter);
            }
            nav
        });
        body.script = entity.script.as_ref().and_then(|used| {
            let before = body.script.take().map(|scripted| *scripted);
            Some(Box::new(Scripted::new(&used.file, self.logic.scripts.get(&used.file)?, &used.fields, before)))
        });
        if sight.is_some() || hearing.is_some() || entity.squad.is_some() || body.senses.is_some() {
            let target_tags = sight.map(|sight| &sight.target_tags).or(hearing.map(|hearing| &hearing.target_tags));
            body.senses = Some(Senses {
                sight: sight.map(|sight| shared_sight(&mut self.latest_sights, sight)),
                hearing: hearing.cloned().map(Box::new),
                target_tags: tags(target_tags.map_or(&[], |names| names)),
                blank_at: None,
                ..body.senses.take().unwrap_or_default()
            });
        }
        let squad = view.squads.iter().position(|squad| Some(&squad.settings.name) == entity.squad.as_ref());
        body.squad = squad.map(|number| number as u32);
        body.object_parts = object_parts_of(entity, body.object_parts.take().unwrap_or_default().as_ref());
    }
}

/// Equal agents share one copy of their sight.
pub(crate) fn shared_sight(latest: &mut Vec<Arc<Sight>>, sight: &Sight) -> Arc<Sight> {
    if let Some(known) = latest.iter().find(|known| ***known == *sight) {
        return known.clone();
    }
    if latest.len() == SHARED_SIGHTS {
        latest.remove(0);
    }
    let shared = Arc::new(sight.clone());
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
