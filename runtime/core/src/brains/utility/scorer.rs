//! Considerations with their inputs compiled, as behaviors and the children of a Utility Selector have them.

use super::{Consideration, Curve, Score};
use crate::logic::{
    Args, Builder, Compiler, Context, EntityId, FindingCode, Host, InputContext, InputFn, Key, Registry,
};

pub(crate) struct Scorer<H: Host> {
    considerations: Vec<Consideration>,
    pub(super) inputs: Vec<InputFn<H>>,
    pub(super) needs_target: bool,
}

impl<H: Host> Scorer<H> {
    pub fn compile(considerations: &[Consideration], registry: &Registry<H>, compiler: &mut Compiler) -> Self {
        let mut needs_target = false;
        let inputs = compiler.each("considerations", considerations, |compiler, consideration| {
            check_mapping(consideration, compiler);
            let entry = registry.look_up(&consideration.input, true, compiler)?;
            let Builder::Input(build) = &entry.builder else { return None };
            needs_target |= entry.declaration.needs_target;
            let args = Args::resolve(&entry.declaration, &entry.title, &consideration.input, compiler)?;
            let input = build(&args);
            args.report_misread(compiler);
            Some(input)
        });
        Self { considerations: considerations.to_vec(), inputs: inputs.into_iter().flatten().collect(), needs_target }
    }

    pub fn is_always_vetoed(&self) -> bool {
        self.considerations.iter().filter_map(|consideration| consideration.curve.as_ref()).any(|curve| {
            matches!(curve, Curve::Points(points) if !points.is_empty() && points.iter().all(|point| point.y == 0.0))
        })
    }

    /// The utility against the entity in the key `target`. It is 0 if an input needs a target and there is none.
    pub fn for_current_target(&self, cx: &Context<H>) -> f32 {
        let wanted = cx.blackboard.get::<EntityId>(Key::TARGET);
        let target = H::targets(&cx.agent).iter().find(|target| Some(target.entity) == wanted);
        if self.needs_target && target.is_none() {
            return 0.0;
        }
        let input = InputContext { cx, target, activated_at: None, deactivated_at: None };
        Score::of(&self.considerations, self.inputs.iter().map(|read| read(&input)), 1.0, 1.0).utility
    }
}

fn check_mapping(consideration: &Consideration, compiler: &mut Compiler) {
    let Consideration { min, max, .. } = *consideration;
    if !(min < max && (max - min).is_finite()) {
        compiler.error(
            FindingCode::OutOfRange,
            format!("The input range {min} to {max} is empty. Make the maximum larger than the minimum."),
        );
    }
    check_curve(consideration.curve.as_ref(), compiler);
}

pub(crate) fn check_curve(curve: Option<&Curve>, compiler: &mut Compiler) {
    compiler.in_field("curve", |compiler| match curve.cloned() {
        None => {}
        Some(Curve::Formula { mut family, floor, .. }) => {
            compiler.require("floor", floor, 0.0..=1.0);
            for (name, value, range) in family.settings() {
                compiler.require(name, *value, range);
            }
        }
        Some(Curve::Points(points)) => {
            if !points.iter().flat_map(|point| [point.x, point.y]).all(|value| (0.0..=1.0).contains(&value)) {
                compiler.error(
                    FindingCode::InvalidCurve,
                    "A point of the curve lies outside 0 to 1. Move it inside.".to_owned(),
                );
            } else if !points.is_sorted_by(|a, b| a.x <= b.x) {
                compiler.error(
                    FindingCode::InvalidCurve,
                    "The points of the curve are out of order. List them by rising x.".to_owned(),
                );
            }
        }
    });
}
