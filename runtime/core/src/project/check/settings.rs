//! Checks the project's settings.

use super::{CheckContext, Checked, CheckedAsset};
use crate::brains::Definition;
use crate::logic::{AssetKind, AssetPath, Compiler, FindingCode, Host, KeyDeclaration};
use crate::project::{Assets, Settings};

impl CheckedAsset for Settings {
    fn definition(&self) -> Definition<'_> {
        Definition::NotForLogic
    }

    fn check<H: Host>(&self, _: &AssetPath, _: &mut CheckContext<H>, compiler: &mut Compiler) {
        check_settings(self, compiler);
    }

    fn blocks_reload<H: Host>(path: &AssetPath, _: &Assets, checked: &Checked<H>) -> bool {
        checked.has_errors(path)
    }
}

fn check_settings(settings: &Settings, compiler: &mut Compiler) {
    compiler.require("tick_rate", settings.tick_rate as f32, 1.0..=1000.0);
    compiler.require("think_interval", settings.think_interval, 0.0..=1000.0);
    if let Some(level) = &settings.start_level {
        compiler.in_field("start_level", |compiler| compiler.refer_to(level, &[AssetKind::Level]));
    }
    compiler.require("pain_memory", settings.pain_memory, 0.0..=1e6);
    if compiler.type_of(&settings.damage_key).is_some_and(|holds| !holds.is_number()) {
        let message = format!("Damage lowers `{}`, which holds no number. Pick another key.", settings.damage_key);
        compiler.in_field("damage_key", |compiler| compiler.error(FindingCode::WrongType, message));
    }
    if !(1..=16).contains(&settings.rings.len()) {
        compiler.in_field("rings", |compiler| {
            compiler.error(FindingCode::OutOfRange, "There must be from 1 to 16 surround rings.".to_owned())
        });
    }
    compiler.each("rings", &settings.rings, |compiler, ring| {
        compiler.require("radius", ring.radius, 0.1..=1000.0);
        compiler.require("slots", ring.slots as f32, 1.0..=crate::tactics::Ring::MAX_SLOTS as f32);
    });
    compiler.require_unique("squads", "squad", &settings.squads, |squad| &squad.name);
    compiler.each("squads", &settings.squads, |compiler, squad| {
        compiler.require("tokens", squad.tokens as f32, 0.0..=1000.0);
        compiler.require("radio_delay", squad.radio_delay, 0.0..=1000.0);
        if let Some(reach) = squad.shout_reach {
            compiler.require("shout_reach", reach, 0.1..=10_000.0);
        }
    });
    compiler.require_unique("keys", "key", &settings.keys, |key| &key.name);
    compiler.require_unique("events", "event", &settings.events, |event| &event.name);
    let built_in: Vec<_> = KeyDeclaration::built_in().collect();
    compiler.each("keys", &settings.keys, |compiler, key| {
        if built_in.iter().any(|built_in| built_in.name == key.name) {
            compiler.error(
                FindingCode::InvalidName,
                format!("`{}` is a built-in key. Give this one another name.", key.name),
            );
        } else if let Some(Err(fault)) = key.default.as_ref().map(|default| compiler.value_for(&key.name, default)) {
            compiler.error(FindingCode::WrongType, format!("The default does not fit: {fault}"));
        }
    });
}
