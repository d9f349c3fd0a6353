//! Compiles behaviours and archetypes.

use std::sync::Arc;

use super::{Archetype, Behavior, Consideration, Curve};
use crate::logic::{Args, AssetKind, AssetPath, Builder, Compiler, Host, InputFn, LogicId, Registry};

/// A behaviour that all archetypes that list it share.
pub(crate) struct BehaviorProgram<H: Host> {
    pub path: AssetPath,
    pub name: Arc<str>,
    /// Kept whole, so that agents score with the very function that the preview does.
    pub(super) definition: Behavior,
    pub(super) inputs: Vec<InputFn<H>>,
    pub(super) needs_target: bool,
    pub(super) logic: Option<LogicId>,
}

impl<H: Host> BehaviorProgram<H> {
    /// The result may be run only if the compiler was told of no error.
    pub fn compile(path: &AssetPath, behavior: &Behavior, registry: &Registry<H>, compiler: &mut Compiler) -> Self {
        compiler.require("weight", behavior.weight, 0.0..=1000.0);
        compiler.require("commit", behavior.commit, 0.0..=10.0);
        compiler.require("cooldown", behavior.cooldown, 0.0..=1e6);
        let mut needs_target = false;
        let inputs = compiler.each("considerations", &behavior.considerations, |compiler, consideration| {
            check_mapping(consideration, compiler);
            let (declaration, Builder::Input(build)) = registry.look_up(&consideration.input, true, compiler)? else {
                return None;
            };
            needs_target |= declaration.needs_target;
            Some(build(&Args::resolve(declaration, &consideration.input, compiler)?))
        });
        let kinds = [AssetKind::Tree, AssetKind::Machine];
        Self {
            path: path.clone(),
            name: behavior.name_or(path).into(),
            definition: behavior.clone(),
            inputs: inputs.into_iter().flatten().collect(),
            needs_target,
            logic: behavior.logic.as_ref().and_then(|logic| compiler.in_field("logic", |c| c.refer_to(logic, &kinds))),
        }
    }
}

fn check_mapping(consideration: &Consideration, compiler: &mut Compiler) {
    let Consideration { min, max, .. } = *consideration;
    if !(min < max && (max - min).is_finite()) {
        compiler.error(format!("The input range {min} to {max} is empty. Make the maximum larger than the minimum."));
    }
    compiler.in_field("curve", |compiler| match consideration.curve.clone() {
        None => {}
        Some(Curve::Formula { mut family, floor, .. }) => {
            compiler.require("floor", floor, 0.0..=1.0);
            family.settings().into_iter().for_each(|(name, value, range)| compiler.require(name, *value, range));
        }
        Some(Curve::Points(points)) => {
            if !points.iter().flat_map(|point| [point.x, point.y]).all(|value| (0.0..=1.0).contains(&value)) {
                compiler.error("A point of the curve lies outside 0 to 1. Move it inside.".to_owned());
            } else if !points.is_sorted_by(|a, b| a.x <= b.x) {
                compiler.error("The points of the curve are out of order. List them by rising x.".to_owned());
            }
        }
    });
}

/// An archetype that all its agents share.
pub(crate) struct ArchetypeProgram<H: Host> {
    /// Each with its scale.
    pub behaviors: Vec<(Arc<BehaviorProgram<H>>, f32)>,
    /// With all that it inherits.
    pub definition: Archetype,
    /// The same for two programs if one's state fits the other.
    pub shape: u64,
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
        crate::perception::check_body(own.movement.as_ref(), own.sight.as_ref(), compiler);

        let behaviors: Vec<_> =
            whole.behaviors.iter().filter_map(|l| Some((behavior(&l.behavior)?, l.scale))).collect();
        let layout: Vec<_> = behaviors.iter().map(|(b, _)| (&b.path, &b.definition.logic, b.inputs.len())).collect();
        Self { shape: crate::hash::of(&layout), behaviors, definition: whole }
    }
}
