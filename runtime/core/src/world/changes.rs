//! Applies the inputs that change an entity's team, tags, movement, senses and think interval.

use std::sync::Arc;

use prowl_base::sparse::Layered;

use super::definition::shared_sight;
use super::{Input, World};
use crate::logic::{EntityId, did_you_mean};
use crate::sim::{Body, Tag, Warning, WarningCode};

/// Each tag takes memory for as long as the world lasts, so a script must not make up new ones without end.
const MAX_TAGS: usize = 4096;

impl World {
    pub(super) fn set_team(&mut self, id: EntityId, team: u32) {
        self.change_listing(id, |body| body.team = team);
    }

    pub(super) fn set_tags(&mut self, id: EntityId, names: &[String]) -> Result<(), Warning> {
        if self.entity(id).is_none() {
            return Ok(());
        }
        self.check_room_for_tags(names)?;
        let known = &mut Arc::make_mut(&mut self.view).tags;
        let mut tags = Vec::new();
        for name in names {
            let tag = Tag(known.number(name));
            if !tags.contains(&tag) {
                tags.push(tag);
            }
        }
        self.change_listing(id, |body| body.tags = tags.into());
        Ok(())
    }

    pub(super) fn set_tag(&mut self, id: EntityId, name: String, is_on: bool) -> Result<(), Warning> {
        let Some(entity) = self.entity(id) else { return Ok(()) };
        if entity.has_tag(&name) == is_on {
            return Ok(());
        }
        let mut names = Vec::from_iter(entity.tags().filter(|tag| *tag != name).map(str::to_owned));
        if is_on {
            names.push(name);
        }
        self.set_tags(id, &names)
    }

    fn check_room_for_tags(&self, names: &[String]) -> Result<(), Warning> {
        let new_count = names.iter().filter(|name| self.view.tags.find(name).is_none()).count();
        if new_count > 0 && self.view.tags.all().len() + new_count > MAX_TAGS {
            let message =
                format!("The world would have over {MAX_TAGS} different tags, which is the limit. Use fewer.");
            return Err(Warning::new(WarningCode::InvalidInput, message).about("tags"));
        }
        Ok(())
    }

    /// Changes what the directory lists an entity by.
    fn change_listing(&mut self, id: EntityId, change: impl FnOnce(&mut Body)) {
        let Some(data) = self.store.get_mut(id) else { return };
        let view = Arc::make_mut(&mut self.view);
        // The view may not have an entity that has spawned in this tick.
        let snapshot = view.entities.get_mut(id.index as usize).and_then(Option::as_mut);
        let Some(snapshot) = snapshot else { return change(&mut data.body) };
        view.directory.set_listed(&data.body, false);
        change(&mut data.body);
        view.directory.set_listed(&data.body, true);
        view.directory.forget_positions();
        snapshot.team = data.body.team;
    }

    pub(super) fn change_movement(&mut self, id: EntityId, input: Input) {
        let Some(nav) = self.store.get_mut(id).and_then(|data| data.body.nav.as_mut()) else { return };
        match input {
            Input::SetSpeed(_, speed) => nav.settings.speed = speed,
            Input::SetStoppingDistance(_, distance) => nav.settings.stopping_distance = distance,
            Input::SetFilter(_, filter) => {
                let filter = self.assets.level(&self.level).map(|level| filter.over(&level.filter)).unwrap_or(filter);
                if nav.settings.filter != filter {
                    nav.settings.filter = filter;
                    nav.replan();
                }
            }
            _ => {}
        }
    }

    pub(super) fn change_senses(&mut self, id: EntityId, input: Input) -> Result<(), Warning> {
        match &input {
            Input::SetSight(_, Some(sight)) | Input::ChangeSight(_, sight, _) => {
                self.check_room_for_tags(&[&sight.target_tags[..], &sight.notices].concat())?;
            }
            Input::SetHearing(_, Some(hearing)) | Input::ChangeHearing(_, hearing, _) => {
                self.check_room_for_tags(&hearing.target_tags)?;
            }
            _ => {}
        }
        let Some(data) = self.store.get_mut(id) else { return Ok(()) };
        let body = &mut data.body;
        let was_senseless = body.is_senseless();
        let is_switch = matches!(input, Input::EnableSight(..) | Input::EnableHearing(..));
        match input {
            Input::SetSight(_, sight) => {
                body.enable_sight(true);
                body.set_sight_settings(sight.map(|sight| shared_sight(&mut self.shared_settings, &sight)));
            }
            Input::SetHearing(_, hearing) => {
                body.enable_hearing(true);
                body.set_hearing_settings(hearing);
            }
            Input::ChangeSight(_, values, fields) => {
                let sight = with_fields(body.sight_settings().map(|sight| &**sight), &values, &fields)?;
                body.set_sight_settings(Some(shared_sight(&mut self.shared_settings, &sight)));
            }
            Input::ChangeHearing(_, values, fields) => {
                let hearing = with_fields(body.hearing_settings(), &values, &fields)?;
                body.set_hearing_settings(Some(Box::new(hearing)));
            }
            Input::EnableSight(_, is_on) => body.enable_sight(is_on),
            Input::EnableHearing(_, is_on) => body.enable_hearing(is_on),
            _ => {}
        }
        body.refresh_senses(&mut Arc::make_mut(&mut self.view).tags);
        if is_switch && body.is_senseless() && !was_senseless {
            body.forget_all_sensed();
            if let Some((senses, controller)) = body.senses.as_ref().zip(data.controller.as_mut()) {
                senses.write_keys(&mut controller.brain.blackboard, self.clock);
            }
        }
        Ok(())
    }
}

/// `own`, or else the defaults, with the named fields taken from `values`.
fn with_fields<T: Layered>(own: Option<&T>, values: &T, fields: &[String]) -> Result<T, Warning> {
    let defaults = T::default();
    let known = defaults.usual_fields();
    if let Some(unknown) = fields.iter().find(|field| !known.contains(&field.as_str())) {
        let hint = did_you_mean(unknown, known.into_iter()).unwrap_or_else(|| " Name it as a level does.".to_owned());
        let message = format!("That sense has no setting `{unknown}`.{hint}");
        return Err(Warning::new(WarningCode::InvalidInput, message).about(unknown));
    }
    let is_named = |field: &str| fields.iter().any(|named| named == field);
    let mut changed = T::default();
    changed.fill_from(values, &|field| !is_named(field));
    changed.fill_from(own.unwrap_or(&defaults), &is_named);
    Ok(changed)
}
