//! The checker: it compiles a project's logic, and finds the errors and warnings in all its assets.

mod asset;
mod cheating;
mod doors;
mod entity;
mod expectations;
mod kinds;
mod level;
mod routes;
pub(super) mod scenario;
#[cfg(feature = "scripts")]
mod script_names;
pub(super) mod scripts;
mod senses;
mod settings;
mod stage;
mod streaming;

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use crate::brains::{Definition, Library};
use crate::logic::{
    AssetPath, Compiler, FindingCode, Host, Key, KeyDeclaration, Names, ProjectNames, Registry, Severity, Speller,
};
use crate::places::QueryProgram;
use crate::project::{Assets, Finding, Settings};
pub(super) use asset::{CheckContext, CheckedAsset};
use expectations::check_expectations;
use kinds::with_stand_ins;
use scripts::{CompiledScripts, Scripts, check_script_uses};

/// The most agents that a world may hold.
pub(crate) const MAX_AGENTS: usize = 1_000_000;

/// The result of checking a project: what compiled, and the findings.
pub struct Checked<H: Host> {
    /// The compiled logic.
    pub library: Arc<Library<H>>,
    /// The environment queries that have no errors.
    pub queries: Arc<BTreeMap<AssetPath, Arc<QueryProgram>>>,
    /// The keys that a squad shares.
    pub squad_keys: Vec<Key>,
    /// The keys and events that inputs may name.
    pub names: Arc<ProjectNames>,
    /// The game's registry, with a stand-in for each kind of node that only the project declares.
    pub registry: Arc<Registry<H>>,
    /// The scripts that have no errors.
    pub scripts: Scripts,
    /// The keys that any logic, script or level writes.
    pub written: Vec<Key>,
    /// Errors first, and then by file.
    pub findings: Vec<Finding>,
    /// A hash of the assets, computed when it is first needed.
    pub assets_hash: OnceLock<u64>,
}

impl<H: Host> Checked<H> {
    /// Whether any error is in this file.
    pub fn has_errors(&self, file: &AssetPath) -> bool {
        self.findings.iter().take_while(|finding| finding.severity == Severity::Error).any(|error| error.file == *file)
    }

    /// Whether the prefab exists, and neither it nor any prefab that it extends has errors.
    pub fn is_valid_prefab(&self, assets: &Assets, prefab: &AssetPath) -> bool {
        let line = assets.inheritance_chain(prefab);
        line.last().is_some_and(|(_, last)| last.extends.is_none())
            && line.iter().all(|(path, _)| !self.has_errors(path))
    }
}

/// Checks and compiles all assets. Keys and events that are in `names` already keep their ids.
pub(crate) fn check<H: Host>(assets: &Assets, registry: &Registry<H>, names: Names) -> Checked<H> {
    let settings = assets.settings();
    let mut compiler = Compiler::new(names, &settings.keys);
    let definition = |path| assets.get(path).map_or(Definition::NotForLogic, |asset| asset.definition());
    let definitions: BTreeMap<_, _> = assets.paths().map(|path| (path.clone(), definition(path))).collect();
    let registry = with_stand_ins(&registry.for_stand_ins(), assets, &mut compiler);
    let compile_logic = || Library::compile(&definitions, &settings.keys, &registry, &mut compiler);
    let (mut library, compiled) = prowl_base::parallel::both(compile_logic, || CompiledScripts::of(assets));
    let scripts = compiled.scripts;
    #[cfg(feature = "scripts")]
    scripts::note_names_in_scripts(assets, &mut compiler);
    let mut queries = BTreeMap::new();
    let mut cx =
        CheckContext { assets, registry: &registry, library: &library, scripts: &scripts, queries: &mut queries };
    for (path, asset) in assets.iter() {
        compiler.begin(path);
        asset.check(path, &mut cx, &mut compiler);
    }
    let mut names = project_names(&settings, &registry, &compiler);
    names.sense_keys = crate::logic::SenseKeys::take_unused(&settings.keys, &mut compiler);
    #[cfg(feature = "scripts")]
    let names = script_names::with_keys_of_scripts(names, &compiled.reviews, &compiler);
    check_script_uses(assets, &scripts, &library, &mut compiler);
    check_expectations(assets, &library, &mut compiler);
    cheating::warn_of_cheating(assets, &mut compiler);
    // A file that cannot be read may be the one that writes a key or fires an event.
    if assets.unreadable().next().is_none() {
        warn_of_unwritten_keys(&settings, &mut compiler);
        warn_of_unfired_events(&settings, &mut compiler);
        report_mistyped_keys(&mut compiler);
    }
    #[cfg(feature = "scripts")]
    let script_warnings = script_names::script_warnings(&compiled.reviews, assets, &compiler);
    library.shared_keys = compiler.shared_keys.iter().copied().collect::<BTreeSet<_>>().into_iter().collect();
    let squad_keys = settings.keys.iter().filter(|key| key.squad).map(|key| compiler.names.key(&key.name)).collect();
    library.names = compiler.names;

    let mut findings: Vec<Finding> = assets
        .unreadable()
        .cloned()
        .chain(compiler.problems.into_iter().map(Finding::from))
        .chain(compiled.errors)
        .collect();
    #[cfg(feature = "scripts")]
    findings.extend(script_warnings);
    findings.retain(|finding| !assets.silences(finding));
    findings.sort_by(|a, b| (a.severity, &a.file).cmp(&(b.severity, &b.file)));
    Checked {
        library: Arc::new(library),
        queries: Arc::new(queries),
        squad_keys,
        names: Arc::new(names),
        registry: Arc::new(registry),
        scripts,
        written: compiler.writes.into_keys().collect(),
        findings,
        assets_hash: OnceLock::new(),
    }
}

fn project_names<H: Host>(settings: &Settings, registry: &Registry<H>, compiler: &Compiler) -> ProjectNames {
    let mut names = ProjectNames::used_in(compiler);
    names.add_key(&settings.damage_key, compiler);
    for key in registry.names.all_keys() {
        names.add_key(key, compiler);
    }
    for key in settings.keys.iter().cloned().chain(KeyDeclaration::built_in()) {
        names.declare_key(&key.name, key.holds, compiler);
    }
    for event in &settings.events {
        names.add_event(&event.name);
    }
    names
}

/// The keys that something gives a value to: logic, a script, a level, a default, the game, or Prowl itself.
pub(super) fn written_keys(settings: &Settings, compiler: &Compiler) -> BTreeSet<String> {
    let supplied = settings.keys.iter().filter(|key| key.from_game || key.default.is_some()).cloned();
    let mut written: BTreeSet<String> = supplied.chain(KeyDeclaration::built_in()).map(|key| key.name).collect();
    written.extend(compiler.writes.keys().map(|&key| compiler.names.key_name(key).to_owned()));
    written
}

fn warn_of_unwritten_keys(settings: &Settings, compiler: &mut Compiler) {
    let written = written_keys(settings, compiler);
    let speller = LazyCell::new(|| Speller::new(written.iter().map(String::as_str)));
    for read in compiler.reads.iter().filter(|read| !written.contains(&read.name)) {
        let hint = speller.did_you_mean(&read.name);
        let hint = hint.unwrap_or_else(|| " Give it a default, or declare that the game supplies it.".to_owned());
        let message = format!("{} reads the key `{}`, which nothing writes.{hint}", read.user, read.name);
        compiler.problems.push(read.problem(Severity::Warning, FindingCode::KeyNeverWritten, message));
    }
}

/// Reports reads of an undeclared key that need another type than any that is written to it.
fn report_mistyped_keys(compiler: &mut Compiler) {
    for read in compiler.reads.iter().filter(|read| !read.types.is_empty()) {
        let written = compiler.names.find_key(&read.name).and_then(|key| compiler.writes.get(&key));
        if let Some(written) = written.filter(|written| !written.iter().any(|holds| read.types.contains(holds))) {
            let message = format!(
                "{} needs a key of type {}, but `{}` is written as {}. Declare its type in the project's settings.",
                read.user, read.types[0], read.name, written[0]
            );
            compiler.problems.push(read.problem(Severity::Error, FindingCode::WrongType, message));
        }
    }
}

fn warn_of_unfired_events(settings: &Settings, compiler: &mut Compiler) {
    let mut fired = std::mem::take(&mut compiler.fired_events);
    fired.extend(settings.events.iter().filter(|event| event.from_game).map(|event| event.name.clone()));
    let speller = LazyCell::new(|| Speller::new(fired.iter().map(String::as_str)));
    for wait in compiler.awaited_events.iter().filter(|wait| !fired.contains(&wait.name)) {
        let hint = speller.did_you_mean(&wait.name);
        let hint = hint.unwrap_or_else(|| " Fire it, or declare that the game does.".to_owned());
        let message = format!("{} waits for the event `{}`, which nothing fires.{hint}", wait.user, wait.name);
        compiler.problems.push(wait.problem(Severity::Warning, FindingCode::EventNeverFired, message));
    }
}

impl Assets {
    pub(super) fn silences(&self, finding: &Finding) -> bool {
        finding.severity == Severity::Warning
            && self.get(&finding.file).is_some_and(|asset| asset.is_quiet_at(&finding.place))
    }
}
