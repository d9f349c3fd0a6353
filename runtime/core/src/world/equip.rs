//! Gives a body the parts of a definition.

use std::sync::Arc;

use super::World;
use super::entities::EntityData;
use crate::project::Entity;
use crate::sim::{Scripted, Senses, Tag, WorldObjectParts};
use crate::spawn::{Directing, SpawnerRun};

impl World {
    /// `entity` has all that its prefab gives it. The body keeps what it is doing and what it knows.
    pub(super) fn equip(&mut self, data: &mut EntityData, entity: &Entity) {
        let shared = entity.logic().and_then(|logic| self.logic.library.archetype(logic));
        let movement = entity.movement.as_ref().or(shared.and_then(|archetype| archetype.movement.as_ref()));
        let sight = entity.sight.as_ref().or(shared.and_then(|archetype| archetype.sight.as_ref()));
        let hearing = entity.hearing.as_ref().or(shared.and_then(|archetype| archetype.hearing.as_ref()));
        let view = Arc::make_mut(&mut self.view);
        let mut tags = |names: &[String]| names.iter().map(|name| Tag(view.tags.number(name))).collect();

        let body = &mut data.body;
        (data.is_player, data.color) = (entity.player, entity.color);
        (body.team, body.tags, body.route) = (entity.team, tags(&entity.tags), entity.route.clone());
        (body.is_agent, body.threat) = (entity.is_agent(), entity.threat);
        // The game may have set it since, and that stands unless the definition has changed.
        if std::mem::replace(&mut body.usual_visibility, entity.visibility) != entity.visibility {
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
            let looked_for = sight.map(|sight| &sight.target_tags).or(hearing.map(|hearing| &hearing.target_tags));
            body.senses = Some(Senses {
                sight: sight.cloned(),
                hearing: hearing.cloned(),
                target_tags: tags(looked_for.map_or(&[], |names| names)),
                blank_at: None,
                ..body.senses.take().unwrap_or_default()
            });
        }
        let squad = view.squads.iter().position(|squad| Some(&squad.settings.name) == entity.squad.as_ref());
        body.squad = squad.map(|number| number as u32);
        body.fixture = fixture_of(entity, body.fixture.take().unwrap_or_default().as_ref());
    }
}

fn fixture_of(entity: &Entity, before: &WorldObjectParts) -> Option<Box<WorldObjectParts>> {
    let spawner = entity.spawner.clone().map(|settings| {
        let mut run = before.spawner.as_deref().cloned().unwrap_or_else(|| SpawnerRun::new(settings.clone()));
        run.settings = settings;
        Arc::new(run)
    });
    let director = entity.director.clone().map(|settings| {
        let (mut tension, threat) =
            before.director.as_deref().map(|it| (it.tension.clone(), it.threat)).unwrap_or_default();
        tension.settings = settings.tension;
        Arc::new(Directing { settings, tension, threat })
    });
    let (cover, object) = (entity.cover, entity.smart_object.clone().map(Arc::new));
    let is_any = cover.is_some() || object.is_some() || spawner.is_some() || director.is_some();
    is_any.then(|| Box::new(WorldObjectParts { cover, object, spawner, director }))
}
