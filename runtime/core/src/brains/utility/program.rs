//! Compiles behaviours and archetypes.

use std::sync::Arc;

use super::{Archetype, Behavior, Scorer};
use crate::logic::{AssetKind, AssetPath, Compiler, Host, LogicId, Registry};

/// A behaviour that all archetypes that list it share.
pub struct BehaviorProgram<H: Host> {
    pub path: AssetPath,
    pub name: Arc<str>,
    /// Kept whole, so that agents score with the very function that the preview does.
    pub definition: Behavior,
    pub(super) scorer: Scorer<H>,
    pub logic: Option<LogicId>,
}

impl<H: Host> BehaviorProgram<H> {
    /// The result may be run only if the compiler was told of no error.
    pub fn compile(path: &AssetPath, behavior: &Behavior, registry: &Registry<H>, compiler: &mut Compiler) -> Self {
        compiler.require("weight", behavior.weight, 0.0..=1000.0);
        compiler.require("commit", behavior.commit, 0.0..=10.0);
        compiler.require("cooldown", behavior.cooldown, 0.0..=1e6);
        let scorer = Scorer::compile(&behavior.considerations, registry, compiler);
        if behavior.weight == 0.0 || scorer.is_always_vetoed() {
            compiler.warn(
                "This behaviour is always vetoed, for its weight or one of its curves is always 0. Raise it."
                    .to_owned(),
            );
        }
        if behavior.logic.is_some() && behavior.task.is_some() {
            compiler.error("This behaviour has both logic and a task to run. Keep one.".to_owned());
        }
        let task = behavior
            .task
            .as_ref()
            .map(|task| compiler.in_field("task", |compiler| compiler.run_tasks("task", std::slice::from_ref(task))));
        let kinds = Vec::from_iter(AssetKind::RUNNABLE.into_iter().filter(|&kind| kind != AssetKind::Archetype));
        Self {
            path: path.clone(),
            name: behavior.name_or(path).into(),
            definition: behavior.clone(),
            scorer,
            logic: behavior
                .logic
                .as_ref()
                .and_then(|logic| compiler.in_field("logic", |c| c.refer_to(logic, &kinds)))
                .or(task),
        }
    }
}

/// An archetype that all its agents share.
pub struct ArchetypeProgram<H: Host> {
    /// Each with its scale.
    pub behaviors: Vec<(Arc<BehaviorProgram<H>>, f32)>,
    /// With all that it inherits.
    pub definition: Archetype,
}

impl<H: Host> ArchetypeProgram<H> {
    /// `whole` is `own` with all that it inherits. The result may be run only if the compiler was told of no error.
    pub fn compile(
        own: &Archetype,
        whole: Archetype,
        behavior: impl Fn(&AssetPath) -> Option<Arc<BehaviorProgram<H>>>,
        compiler: &mut Compiler,
    ) -> Self {
        if let Some(parent) = &own.extends {
            compiler.in_field("extends", |compiler| compiler.refer_to(parent, &[AssetKind::Archetype]));
        }
        compiler
            .require_unique("behaviors", "behaviour in the list", &own.behaviors, |listed| listed.behavior.as_str());
        compiler.each("behaviors", &own.behaviors, |compiler, listed| {
            compiler.refer_to(&listed.behavior, &[AssetKind::Behavior]);
            compiler.require("scale", listed.scale, 0.0..=1000.0);
        });
        compiler.require("lock_timeout", own.lock_timeout.unwrap_or(0.0), 0.0..=1e6);
        crate::perception::check_body(own.movement.as_ref(), own.sight.as_ref(), own.hearing.as_ref(), compiler);

        let behaviors: Vec<_> =
            whole.behaviors.iter().filter_map(|l| Some((behavior(&l.behavior)?, l.scale))).collect();
        compiler.each("behaviors", &own.behaviors, |compiler, listed| {
            let place = behaviors.iter().position(|(behavior, _)| behavior.path == listed.behavior);
            let (earlier, rest) = behaviors.split_at(place.unwrap_or(behaviors.len()));
            if let Some((twin, _)) =
                rest.first().and_then(|(it, _)| earlier.iter().find(|other| other.0.name == it.name))
            {
                compiler.error(format!("`{}` is named {} too. Give one of them another name.", twin.path, twin.name));
            }
            place.and_then(|place| never_wins(&behaviors, place, own)).into_iter().for_each(|why| compiler.warn(why));
        });
        Self { behaviors, definition: whole }
    }
}

/// Why a behaviour of an archetype can never win, if it cannot.
fn never_wins<H: Host>(
    behaviors: &[(Arc<BehaviorProgram<H>>, f32)],
    place: usize,
    archetype: &Archetype,
) -> Option<String> {
    let (own, scale) = &behaviors[place];
    if *scale == 0.0 {
        // That is how an archetype drops a behaviour which it inherits.
        return archetype
            .extends
            .is_none()
            .then(|| format!("{} is always vetoed, for its scale is 0. Raise it, or take it off the list.", own.name));
    }
    let best = |(behavior, scale): &(Arc<BehaviorProgram<H>>, f32)| {
        (behavior.definition.category, (behavior.definition.weight * scale).min(1.0))
    };
    let always_beats = |&(index, other): &(usize, &(Arc<BehaviorProgram<H>>, f32))| {
        let is_always_eligible =
            other.0.definition.considerations.is_empty() && other.0.definition.cooldown == 0.0 && best(other).1 > 0.0;
        is_always_eligible
            && (best(other) > best(&behaviors[place]) || (best(other) == best(&behaviors[place]) && index < place))
    };
    let (_, (winner, _)) = behaviors.iter().enumerate().find(always_beats)?;
    Some(format!(
        "{} can never win, for {} always beats it. Give that one a consideration or a cooldown.",
        own.name, winner.name
    ))
}
