//! Compiles behaviors and archetypes.

use std::sync::Arc;

use super::{Archetype, Behavior, Scorer};
use crate::logic::{AssetKind, AssetPath, Compiler, FindingCode, Host, LogicId, Registry};

/// A compiled utility behavior, which all archetypes that list it share.
pub struct BehaviorProgram<H: Host> {
    /// Its file.
    pub path: AssetPath,
    /// Its name, or else its file's name.
    pub name: Arc<str>,
    /// The definition is kept, so that agents and the editor's preview use the same scoring function.
    pub definition: Behavior,
    pub(super) scorer: Scorer<H>,
    /// The logic or the task that it runs.
    pub logic: Option<LogicId>,
}

impl<H: Host> BehaviorProgram<H> {
    /// The result may be run only if no error was reported to `compiler`.
    pub(super) fn compile(
        path: &AssetPath,
        behavior: &Behavior,
        registry: &Registry<H>,
        compiler: &mut Compiler,
    ) -> Self {
        compiler.require("weight", behavior.weight, 0.0..=1000.0);
        compiler.require("commit", behavior.commit, 0.0..=10.0);
        compiler.require("cooldown", behavior.cooldown, 0.0..=1e6);
        let scorer = Scorer::compile(&behavior.considerations, registry, compiler);
        if behavior.weight == 0.0 || scorer.is_always_vetoed() {
            compiler.warn(
                FindingCode::Unreachable,
                "This behavior is always vetoed, because its weight or one of its curves is always 0. Raise it."
                    .to_owned(),
            );
        }
        if behavior.logic.is_some() && behavior.task.is_some() {
            compiler.error(
                FindingCode::ConflictingSettings,
                "This behavior has both logic and a task to run. Keep one.".to_owned(),
            );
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

/// A compiled archetype, which all agents share.
pub struct ArchetypeProgram<H: Host> {
    /// Each behavior with its scale.
    pub behaviors: Vec<(Arc<BehaviorProgram<H>>, f32)>,
    /// The definition, with all that it inherits.
    pub definition: Archetype,
}

impl<H: Host> ArchetypeProgram<H> {
    /// `resolved` is `own` with all that it inherits. The result may be run only if no error was reported to
    /// `compiler`.
    pub(super) fn compile(
        own: &Archetype,
        resolved: Archetype,
        behavior: impl Fn(&AssetPath) -> Option<Arc<BehaviorProgram<H>>>,
        compiler: &mut Compiler,
    ) -> Self {
        if let Some(parent) = &own.extends {
            compiler.in_field("extends", |compiler| compiler.refer_to(parent, &[AssetKind::Archetype]));
        }
        compiler.require_unique("behaviors", "behavior in the list", &own.behaviors, |listed| listed.behavior.as_str());
        compiler.each("behaviors", &own.behaviors, |compiler, listed| {
            compiler.refer_to(&listed.behavior, &[AssetKind::Behavior]);
            compiler.require("scale", listed.scale, 0.0..=1000.0);
        });
        compiler.require("lock_timeout", own.lock_timeout.unwrap_or(0.0), 0.0..=1e6);
        crate::perception::check_body(own.movement.as_ref(), own.sight.as_ref(), own.hearing.as_ref(), compiler);

        let behaviors: Vec<_> =
            resolved.behaviors.iter().filter_map(|l| Some((behavior(&l.behavior)?, l.scale))).collect();
        compiler.each("behaviors", &own.behaviors, |compiler, listed| {
            let index = behaviors.iter().position(|(behavior, _)| behavior.path == listed.behavior);
            let (earlier, rest) = behaviors.split_at(index.unwrap_or(behaviors.len()));
            if let Some((duplicate, _)) =
                rest.first().and_then(|(it, _)| earlier.iter().find(|other| other.0.name == it.name))
            {
                compiler.error(
                    FindingCode::DuplicateName,
                    format!("`{}` is named {} too. Give one of them another name.", duplicate.path, duplicate.name),
                );
            }
            if let Some(warning) = index.and_then(|index| never_wins(&behaviors, index, own)) {
                compiler.warn(FindingCode::Unreachable, warning);
            }
        });
        Self { behaviors, definition: resolved }
    }
}

/// Why a behavior of an archetype can never win, if it cannot.
fn never_wins<H: Host>(
    behaviors: &[(Arc<BehaviorProgram<H>>, f32)],
    index: usize,
    archetype: &Archetype,
) -> Option<String> {
    let (own, scale) = &behaviors[index];
    if *scale == 0.0 {
        // A scale of 0 is how an archetype removes a behavior that it inherits.
        if archetype.extends.is_some() {
            return None;
        }
        return Some(format!(
            "{} is always vetoed, because its scale is 0. Raise it, or take it off the list.",
            own.name
        ));
    }
    // The category and the highest utility that a behavior can have.
    let best_rank = |index: usize| {
        let (behavior, scale) = &behaviors[index];
        (behavior.definition.category, (behavior.definition.weight * scale).min(1.0))
    };
    let always_wins = |&other: &usize| {
        let definition = &behaviors[other].0.definition;
        let is_always_eligible =
            definition.considerations.is_empty() && definition.cooldown == 0.0 && best_rank(other).1 > 0.0;
        let wins_tie = best_rank(other) == best_rank(index) && other < index;
        is_always_eligible && (best_rank(other) > best_rank(index) || wins_tie)
    };
    let (winner, _) = &behaviors[(0..behaviors.len()).find(always_wins)?];
    Some(format!(
        "{} can never win, because {} always beats it. Give that one a consideration or a cooldown.",
        own.name, winner.name
    ))
}
