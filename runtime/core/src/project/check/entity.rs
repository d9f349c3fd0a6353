//! Checks the parts of entities and of prefabs.

use super::level::require_point;
use super::scripts::check_fields;
use super::{CheckContext, Checked, CheckedAsset};
use crate::brains::Definition;
use crate::logic::{AssetKind, AssetPath, Compiler, FindingCode, Host, MAX_NESTING, did_you_mean};
use crate::places::{SmartObject, Use};
use crate::project::{Assets, Entity, Prefab};
use crate::spawn::{Director, Spawner};

impl Entity {
    /// Reports every number that is out of range.
    pub(crate) fn check_numbers(&self, compiler: &mut Compiler) {
        require_point(compiler, "position", self.position);
        compiler.require("yaw", self.yaw, -1e6..=1e6);
        compiler.require("scatter", self.scatter, 0.0..=1e6);
        compiler.require("threat", self.threat, 0.0..=1e6);
        compiler.require("visibility", self.visibility, 0.0..=1000.0);
        crate::perception::check_body(self.movement.as_ref(), self.sight.as_ref(), self.hearing.as_ref(), compiler);
        compiler.each("route", &self.route, |compiler, waypoint| super::routes::check_numbers(waypoint, compiler));
        let interval = self.brain.as_ref().and_then(|brain| brain.think_interval);
        compiler
            .in_field("brain", |compiler| compiler.require("think_interval", interval.unwrap_or(0.0), 0.0..=1000.0));
        check_part(compiler, "footsteps", &self.footsteps, |footsteps, compiler| {
            compiler.require("reach", footsteps.reach, 0.0..=1e6);
            compiler.require("stride", footsteps.stride, 0.1..=1000.0);
        });
        check_part(compiler, "smart_object", &self.smart_object, check_slots);
        check_part(compiler, "spawner", &self.spawner, check_waves);
        check_part(compiler, "director", &self.director, check_director);
    }
}

fn check_part<T>(
    compiler: &mut Compiler,
    field: &'static str,
    part: &Option<T>,
    check: impl FnOnce(&T, &mut Compiler),
) {
    if let Some(part) = part {
        compiler.in_field(field, |compiler| check(part, compiler));
    }
}

fn check_slots(object: &SmartObject, compiler: &mut Compiler) {
    if object.slots.is_empty() {
        compiler.error(
            FindingCode::MissingValue,
            "This smart object has no slots, so no agent can use it. Add one.".to_owned(),
        );
    }
    compiler.each("slots", &object.slots, |compiler, slot| {
        require_point(compiler, "position", slot.position);
        compiler.require("yaw", slot.yaw, -1e6..=1e6);
        match &slot.action {
            Use::Animation(name, _) if name.is_empty() => {
                compiler.error(FindingCode::MissingValue, "The animation has no name. Give it one.".to_owned())
            }
            Use::Wait(seconds) | Use::Animation(_, seconds) => compiler.require("action", *seconds, 0.0..=1e6),
            Use::Tree(_) => {}
        }
    });
}

fn check_waves(spawner: &Spawner, compiler: &mut Compiler) {
    compiler.require("wave", spawner.wave as f32, 1.0..=Spawner::MAX_WAVE as f32);
    compiler.require("interval", spawner.interval, 0.0..=1e6);
    compiler.require("first_delay", spawner.first_delay, 0.0..=1e6);
    compiler.require("radius", spawner.radius, 0.0..=1e6);
    check_part(compiler, "needs", &spawner.needs, |nearby, compiler| {
        compiler.require("within", nearby.within, 0.0..=1e6);
        if nearby.tag.is_empty() {
            compiler.error(
                FindingCode::MissingValue,
                "The spawner waits for an entity with a tag to come near, but the tag is empty. Give one.".to_owned(),
            );
        }
    });
}

fn check_director(director: &Director, compiler: &mut Compiler) {
    compiler.require("range", director.range, 0.01..=1e6);
    compiler.require("expected_max", director.expected_max, 0.01..=1e6);
    compiler.in_field("tension", |compiler| {
        let tension = &director.tension;
        compiler.require("smoothing", tension.smoothing, 0.0..=1e6);
        compiler.require("build_up_at", tension.build_up_at, 0.0..=1.0);
        compiler.require("peak_at", tension.peak_at, tension.build_up_at.clamp(0.0, 1.0)..=1.0);
        compiler.require("peak_time", tension.peak_time, 0.0..=1e6);
        compiler.require("relax_time", tension.relax_time, 0.0..=1e6);
    });
}

/// Checks only the values that the entity sets itself. Inherited values are checked once, in the prefab.
pub(super) fn check_own_values(entity: &Entity, assets: &Assets, compiler: &mut Compiler) {
    entity.check_numbers(compiler);
    check_part(compiler, "prefab", &entity.prefab, |prefab, compiler| {
        compiler.refer_to(prefab, &[AssetKind::Prefab]);
    });
    check_part(compiler, "brain", &entity.brain, |brain, compiler| {
        compiler.assignments("blackboard", &brain.blackboard);
        check_part(compiler, "logic", &brain.logic, |logic, compiler| {
            compiler.refer_to(logic, &AssetKind::RUNNABLE);
        });
    });
    check_part(compiler, "spawner", &entity.spawner, |spawner, compiler| {
        check_part(compiler, "prefab", &spawner.prefab, |spawned, compiler| {
            compiler.refer_to(spawned, &[AssetKind::Prefab]);
        });
    });
    compiler.each("route", &entity.route, |compiler, waypoint| super::routes::check_tree(waypoint, compiler));
    for tree in entity.slot_trees() {
        compiler.in_field("smart_object", |compiler| compiler.refer_to(tree, &[AssetKind::Tree]));
    }
    check_part(compiler, "squad", &entity.squad, |squad, compiler| {
        let settings = assets.settings();
        let names = settings.squads.iter().map(|squad| squad.name.as_str());
        if !names.clone().any(|name| name == squad) {
            let hint = did_you_mean(squad, names).unwrap_or_else(|| " Add it in the project's settings.".to_owned());
            compiler.error(FindingCode::UnknownName, format!("The project has no squad `{squad}`.{hint}"));
        }
    });
    let known = if entity.resets.is_empty() { Vec::new() } else { Entity::resettable() };
    for reset in entity.resets.iter().filter(|reset| !known.contains(reset)) {
        let hint = did_you_mean(reset, known.iter().map(String::as_str)).unwrap_or_else(|| " Remove it.".to_owned());
        compiler.in_field("resets", |compiler| {
            compiler.error(FindingCode::UnknownName, format!("There is no value `{reset}` to reset.{hint}"))
        });
    }
}

/// `resolved` is an entity of a level, with all that it inherits.
pub(super) fn check_spawner(resolved: &Entity, directors: &[&str], compiler: &mut Compiler) {
    check_part(compiler, "spawner", &resolved.spawner, |spawner, compiler| {
        if spawner.prefab.is_none() {
            compiler.error(FindingCode::MissingValue, format!("{} has no prefab to spawn. Pick one.", resolved.name));
        }
        if let Some(director) = spawner.director.as_deref().filter(|name| !directors.contains(name)) {
            let hint = did_you_mean(director, directors.iter().copied()).unwrap_or_else(|| " Place one.".to_owned());
            compiler.error(
                FindingCode::UnknownName,
                format!("The level has no tension director named `{director}`.{hint}"),
            );
        }
    });
}

impl CheckedAsset for Box<Prefab> {
    fn definition(&self) -> Definition<'_> {
        Definition::Data
    }

    fn check<H: Host>(&self, path: &AssetPath, cx: &mut CheckContext<H>, compiler: &mut Compiler) {
        check_prefab(path, self, cx.assets, compiler);
        let resolved = cx.assets.resolve_prefab(path).unwrap_or_default();
        compiler.in_field("parts", |compiler| check_fields(&self.parts, &resolved, cx.scripts, compiler));
    }

    fn blocks_reload<H: Host>(path: &AssetPath, assets: &Assets, checked: &Checked<H>) -> bool {
        !checked.is_valid_prefab(assets, path)
    }
}

fn check_prefab(path: &AssetPath, prefab: &Prefab, assets: &Assets, compiler: &mut Compiler) {
    check_part(compiler, "extends", &prefab.extends, |parent, compiler| {
        compiler.refer_to(parent, &[AssetKind::Prefab]);
        let chain = assets.inheritance_chain(path);
        if chain.last().is_some_and(|(_, last)| last.extends.as_ref() == Some(path)) {
            let cycle: Vec<&str> = chain.iter().map(|(path, _)| path.as_str()).chain([path.as_str()]).collect();
            compiler.error(
                FindingCode::Cycle,
                format!("These prefabs extend each other in a cycle: {}. Break it.", cycle.join(" → ")),
            );
        } else if chain.len() > MAX_NESTING {
            compiler.error(
                FindingCode::OverLimit,
                format!("Prefabs extend each other deeper than {MAX_NESTING}, which is the limit."),
            );
        }
    });
    compiler.in_field("parts", |compiler| {
        if prefab.parts.prefab.is_some() {
            compiler.error(
                FindingCode::ConflictingSettings,
                "A prefab's parts cannot name a prefab. Move that to `extends`.".to_owned(),
            );
        }
        check_own_values(&prefab.parts, assets, compiler);
        let spawn_of = |prefab: &AssetPath| assets.resolve_prefab(prefab)?.spawner?.prefab;
        if std::iter::successors(spawn_of(path), spawn_of).take(MAX_NESTING).any(|spawn| spawn == *path) {
            compiler.error(
                FindingCode::Cycle,
                "Its spawner leads to more spawns of this prefab, without end. Spawn another prefab.".to_owned(),
            );
        }
    });
}
