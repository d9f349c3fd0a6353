//! Compiles a project's logic and checks its settings and levels.

use std::collections::{BTreeMap, BTreeSet};

use super::check_level::check_level;
use super::{Asset, Assets, Finding, Settings};
use crate::brain::{Definition, Library};
use crate::logic::{
    AssetKind, Compiler, Host, KeyDeclaration, KeyUse, Names, Problem, Registry, Severity, did_you_mean,
};

/// The most agents that a world may hold.
pub(crate) const MAX_AGENTS: usize = 1_000_000;

pub(crate) struct Checked<H: Host> {
    pub library: Library<H>,
    pub findings: Vec<Finding>,
}

/// Keys and events keep the numbers that they have in `names`.
pub(crate) fn check<H: Host>(assets: &Assets, registry: &Registry<H>, names: Names) -> Checked<H> {
    let settings = assets.settings();
    let mut compiler = Compiler::new(names, &settings.keys);
    let definitions: BTreeMap<_, _> =
        assets.paths().map(|path| (path.clone(), definition(assets.get(path).map(|a| &**a)))).collect();
    let mut library = Library::compile(&definitions, &settings.keys, registry, &mut compiler);
    for (path, asset) in assets.iter() {
        compiler.begin(path);
        match &**asset {
            Asset::Settings(settings) => check_settings(settings, &mut compiler),
            Asset::Level(level) => check_level(level, assets, &mut compiler),
            _ => {}
        }
    }
    // A file that cannot be read may be the very one that writes a key.
    if assets.unreadable().next().is_none() {
        warn_of_unwritten_keys(&settings, &mut compiler);
    }
    library.names = compiler.names;

    let mut findings: Vec<Finding> =
        assets.unreadable().cloned().chain(compiler.problems.into_iter().map(Finding::from)).collect();
    findings.sort_by(|a, b| (a.severity, &a.file).cmp(&(b.severity, &b.file)));
    Checked { library, findings }
}

fn definition(asset: Option<&Asset>) -> Definition<'_> {
    match asset {
        Some(Asset::Tree(tree)) => Definition::Tree(tree),
        Some(Asset::Machine(machine)) => Definition::Machine(machine),
        Some(Asset::Behavior(behavior)) => Definition::Behavior(behavior),
        Some(Asset::Archetype(archetype)) => Definition::Archetype(archetype),
        Some(Asset::Level(_) | Asset::Settings(_)) | None => Definition::Nothing,
    }
}

fn check_settings(settings: &Settings, compiler: &mut Compiler) {
    compiler.require("tick_rate", settings.tick_rate as f32, 1.0..=1000.0);
    compiler.require("think_interval", settings.think_interval, 0.0..=1000.0);
    if let Some(level) = &settings.start_level {
        compiler.in_field("start_level", |compiler| compiler.refer_to(level, &[AssetKind::Level]));
    }
    compiler.require_unique("keys", "key", &settings.keys, |key| &key.name);
    compiler.require_unique("events", "event", &settings.events, |event| &event.name);
    let built_in: Vec<_> = KeyDeclaration::built_in().collect();
    compiler.each("keys", &settings.keys, |compiler, key| {
        if built_in.iter().any(|built_in| built_in.name == key.name) {
            compiler.error(format!("`{}` is a built-in key. Give this one another name.", key.name));
        } else if let Some(Err(fault)) = key.default.as_ref().map(|default| compiler.value_for(&key.name, default)) {
            compiler.error(format!("The default does not fit: {fault}"));
        }
    });
}

fn warn_of_unwritten_keys(settings: &Settings, compiler: &mut Compiler) {
    let supplied = settings.keys.iter().filter(|key| key.from_game || key.default.is_some()).cloned();
    let mut written: BTreeSet<String> = supplied.chain(KeyDeclaration::built_in()).map(|key| key.name).collect();
    written.extend(compiler.writes.iter().map(|&key| compiler.names.key_name(key).to_owned()));
    for KeyUse { key, reader, file, place } in std::mem::take(&mut compiler.reads) {
        let name = compiler.names.key_name(key);
        if !written.contains(name) {
            let hint = did_you_mean(name, written.iter().map(String::as_str));
            let hint = hint.unwrap_or_else(|| " Give it a default, or declare that the game supplies it.".to_owned());
            let message = format!("{reader} reads the key `{name}`, which nothing writes.{hint}");
            compiler.problems.push(Problem { severity: Severity::Warning, file, place, message });
        }
    }
}
