//! Checks the kinds of node that a project declares for its game, and registers a stand-in for each.

use std::collections::BTreeSet;

use super::{CheckContext, Checked, CheckedAsset};
use crate::brains::Definition;
use crate::brains::tree::RESERVED_NAMES;
use crate::logic::{
    AssetPath, Compiler, Declaration, FindingCode, Host, Kinds, Param, ParamKind, Registry, Role, StandIn,
    is_identifier,
};
use crate::project::{Asset, Assets};

impl CheckedAsset for Kinds {
    fn definition(&self) -> Definition<'_> {
        Definition::NotForLogic
    }

    /// [`with_stand_ins`] has checked the list already, because logic needs its kinds in order to compile.
    fn check<H: Host>(&self, _: &AssetPath, _: &mut CheckContext<H>, _: &mut Compiler) {}

    fn blocks_reload<H: Host>(path: &AssetPath, _: &Assets, checked: &Checked<H>) -> bool {
        checked.has_errors(path)
    }
}

/// Checks the declared kinds of node, and returns a copy of the registry with a stand-in for each valid one.
pub(super) fn with_stand_ins<H: Host>(registry: &Registry<H>, assets: &Assets, compiler: &mut Compiler) -> Registry<H> {
    let mut registry = registry.clone();
    let mut seen = BTreeSet::new();
    for (path, asset) in assets.iter() {
        let Asset::Kinds(list) = &**asset else { continue };
        compiler.begin(path);
        compiler.each("kinds", &list.kinds, |compiler, kind| {
            let errors_before = compiler.error_count();
            if !seen.insert(kind.name.clone()) {
                compiler.error(
                    FindingCode::DuplicateName,
                    format!("Another kind is named `{}` too. Rename one.", kind.name),
                );
            }
            check_kind(kind, compiler);
            if compiler.error_count() == errors_before {
                registry.add_stand_in(kind);
            }
        });
    }
    registry
}

fn check_name(name: &str, compiler: &mut Compiler) {
    if !is_identifier(name) {
        compiler.error(
            FindingCode::InvalidName,
            format!("`{name}` is not a valid name. Start with a letter, and use only letters, digits and _."),
        );
    }
}

fn check_kind(kind: &Declaration, compiler: &mut Compiler) {
    check_name(&kind.name, compiler);
    if !kind.stand_in.suits(kind.role) {
        compiler.error(
            FindingCode::ConflictingSettings,
            format!("This stand-in cannot be used for the role {}. Pick another.", kind.role),
        );
    } else if let StandIn::RunFor(seconds) = kind.stand_in {
        compiler.require("stand_in", seconds, 0.0..=1e6);
    }
    compiler.require_unique("params", "parameter", &kind.params, |param| &param.name);
    compiler.each("params", &kind.params, |compiler, param| check_param(param, kind.role, compiler));
}

fn check_param(Param { name, kind, .. }: &Param, role: Role, compiler: &mut Compiler) {
    check_name(name, compiler);
    if RESERVED_NAMES.contains(&name.as_str())
        || matches!((role, name.as_str()), (Role::Condition, "aborts") | (Role::Service, "interval"))
    {
        compiler.error(
            FindingCode::DuplicateName,
            format!("A node with this role has `{name}` already. Give this parameter another name."),
        );
    }
    match kind {
        ParamKind::Choice(choices) if choices.is_empty() => {
            compiler.error(FindingCode::MissingValue, format!("`{name}` has no choices. Add some."))
        }
        ParamKind::Choice(choices) => {
            for choice in choices {
                check_name(&choice.name, compiler);
            }
        }
        ParamKind::Key { types, .. } if types.is_empty() => {
            compiler.error(FindingCode::MissingValue, format!("`{name}` accepts keys of no type. Pick a type."))
        }
        ParamKind::Number { min, max } if !(min..=max).contains(&min) => {
            compiler.error(FindingCode::OutOfRange, format!("The range of `{name}` is empty. Raise its maximum."))
        }
        _ => {}
    }
}
