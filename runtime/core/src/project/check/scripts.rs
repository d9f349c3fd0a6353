//! Compiles a project's scripts, and checks that they have the functions and fields that levels and logic use.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{CheckContext, Checked, CheckedAsset};
use crate::brains::{Definition, Library};
use crate::logic::{AssetKind, AssetPath, Compiler, FindingCode, Host, Severity, Value, did_you_mean};
use crate::project::{Asset, Assets, Entity, Finding, Project, ScriptUse};
use crate::sim::Script;

/// The scripts that have no errors.
pub(crate) type Scripts = BTreeMap<AssetPath, Arc<dyn Script>>;

impl CheckedAsset for String {
    fn definition(&self) -> Definition<'_> {
        Definition::NotForLogic
    }

    /// [`CompiledScripts`] has checked the script already, in parallel with the logic.
    fn check<H: Host>(&self, _: &AssetPath, _: &mut CheckContext<H>, _: &mut Compiler) {}

    fn blocks_reload<H: Host>(path: &AssetPath, _: &Assets, checked: &Checked<H>) -> bool {
        !checked.scripts.contains_key(path)
    }
}

/// The functions and fields of a script.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ScriptOutline {
    /// The names of its functions.
    pub functions: Vec<String>,
    /// The fields that a level can override, with their initial values.
    pub fields: BTreeMap<String, Value>,
}

impl Project {
    /// The functions and fields of a script. Returns `None` if the script has errors.
    #[doc(hidden)]
    pub fn script(&self, path: &AssetPath) -> Option<ScriptOutline> {
        let script = self.checked.scripts.get(path)?;
        let fields = script.fields().iter().filter_map(|(name, field)| Some((name.to_string(), field.to_value()?)));
        Some(ScriptOutline {
            functions: script.functions().into_iter().map(str::to_owned).collect(),
            fields: fields.collect(),
        })
    }
}

/// The group, the signature and the description of each function of the script API.
pub fn script_functions() -> impl Iterator<Item = [&'static str; 3]> {
    #[cfg(feature = "scripts")]
    return crate::script::signatures();
    #[cfg(not(feature = "scripts"))]
    std::iter::empty()
}

/// Tells the compiler of the keys and events that scripts name.
#[cfg(feature = "scripts")]
pub(super) fn note_names_in_scripts(assets: &Assets, compiler: &mut Compiler) {
    for (_, asset) in assets.iter() {
        if let Asset::Script(text) = &**asset {
            crate::script::Rhai::note_names(text, compiler);
        }
    }
}

#[derive(Default)]
pub(super) struct CompiledScripts {
    pub scripts: Scripts,
    pub errors: Vec<Finding>,
    #[cfg(feature = "scripts")]
    pub reviews: Vec<(AssetPath, crate::script::Review)>,
}

impl CompiledScripts {
    pub fn of(assets: &Assets) -> Self {
        let mut compiled = Self::default();
        for (path, asset) in assets.iter() {
            if let Asset::Script(text) = &**asset {
                compiled.add(path, text);
            }
        }
        compiled
    }

    #[cfg(feature = "scripts")]
    fn add(&mut self, path: &AssetPath, text: &str) {
        match crate::script::Rhai::compile(path, text) {
            Ok(script) => {
                self.reviews.push((path.clone(), script.review()));
                self.scripts.insert(path.clone(), Arc::new(script));
            }
            Err(problem) => {
                let error =
                    Finding::error(path, problem.message).with_code(FindingCode::ScriptError).on_line(problem.line);
                self.errors.push(Finding { column: problem.column, ..error });
            }
        }
    }

    #[cfg(not(feature = "scripts"))]
    fn add(&mut self, path: &AssetPath, _: &str) {
        let message = "This build runs no scripts. Turn on the `scripts` feature of prowl-runtime.";
        self.errors.push(Finding::error(path, message).with_code(FindingCode::FeatureMissing));
    }
}

/// Checks each entity's script against its field values and its logic. It covers the entities of each level, the
/// prefabs that are spawned there, and the prefabs with a script that only a game may spawn.
pub(super) fn check_script_uses<H: Host>(
    assets: &Assets,
    scripts: &Scripts,
    library: &Library<H>,
    compiler: &mut Compiler,
) {
    // Each combination of logic and script is checked once.
    let mut checked_pairs = BTreeSet::new();
    let mut check_logic = |resolved: &Entity, compiler: &mut Compiler| {
        let file = resolved.script.as_ref().map(|script| &script.file);
        if let Some(logic) = resolved.logic()
            && checked_pairs.insert((logic.clone(), file.cloned()))
        {
            check_calls(resolved, &library.files_under(logic), scripts, compiler);
        }
    };
    let mut spawned = BTreeSet::new();
    for (path, level) in assets.paths().filter_map(|path| Some((path, assets.level(path)?))) {
        compiler.begin(path);
        compiler.each("entities", &level.entities, |compiler, entity| {
            let resolved = assets.resolve_entity(entity);
            check_fields(entity, &resolved, scripts, compiler);
            check_logic(&resolved, compiler);
        });
        spawned.extend(assets.needs_of(path, library).spawned);
    }
    for (path, resolved) in assets.paths().filter_map(|path| Some((path, assets.resolve_prefab(path)?))) {
        // A prefab with no script may exist only to be extended.
        if resolved.script.is_some() || spawned.contains(path) {
            check_logic(&Entity { name: format!("the prefab `{}`", path.stem()), ..resolved }, compiler);
        }
    }
}

/// `resolved` is the same entity, with all that it inherits.
pub(super) fn check_fields(own: &Entity, resolved: &Entity, scripts: &Scripts, compiler: &mut Compiler) {
    if let Some((own, resolved)) = own.script.as_ref().zip(resolved.script.as_ref()) {
        let used = ScriptUse { file: resolved.file.clone(), fields: own.fields.clone(), ..Default::default() };
        compiler.in_field("script", |compiler| check_overrides(&used, scripts, compiler));
    }
}

fn check_overrides(used: &ScriptUse, scripts: &Scripts, compiler: &mut Compiler) {
    if compiler.refer_to(&used.file, &[AssetKind::Script]).is_none() {
        return;
    }
    let Some(script) = scripts.get(&used.file) else { return };
    let fields = script.fields();
    for (name, value) in &used.fields {
        match fields.get(name.as_str()) {
            None => {
                let hint = did_you_mean(name, fields.keys().map(|name| &**name))
                    .unwrap_or_else(|| " Remove its value.".to_owned());
                compiler
                    .error(FindingCode::UnknownScriptField, format!("`{}` has no field `{name}`.{hint}", used.file));
            }
            Some(field) if field.overridden_by(value).is_none() => {
                compiler.error(
                    FindingCode::WrongType,
                    format!(
                        "The field `{name}` has an initial value of another type than {}. Change or remove its value.",
                        value.value_type()
                    ),
                );
            }
            Some(_) => {}
        }
    }
}

fn check_calls(entity: &Entity, logic: &[&AssetPath], scripts: &Scripts, compiler: &mut Compiler) {
    let file = entity.script.as_ref().map(|script| &script.file);
    for call in compiler.script_calls.iter().filter(|call| logic.contains(&&call.file)) {
        let problem = match file.map(|file| (file, scripts.get(file))) {
            None => format!("{} has no script. Give it one", entity.name),
            Some((file, Some(script))) if !script.has(&call.name) => {
                let hint = did_you_mean(&call.name, script.functions().into_iter());
                format!(
                    "{}'s script `{file}` has no such function.{}",
                    entity.name,
                    hint.unwrap_or_else(|| " Write it".to_owned())
                )
            }
            Some(_) => continue,
        };
        let end = if problem.ends_with('?') { "" } else { "." };
        compiler.problems.push(call.problem(
            Severity::Error,
            FindingCode::UnknownScriptFunction,
            format!("{} calls `{}`, but {problem}{end}", call.user, call.name),
        ));
    }
}
