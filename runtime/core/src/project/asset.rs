//! One text asset, and its RON form.

use ron::error::SpannedError;
use ron::extensions::Extensions;
use serde::Deserialize;

use super::locate::{items_in, step_into};
use super::{Finding, Level, Prefab, Scenario, Settings};
use crate::brains::state_machine::Machine;
use crate::brains::tree::Tree;
use crate::brains::utility::{Archetype, Behavior};
use crate::logic::{AssetKind, AssetPath, FormatVersion, Kinds, MAX_NESTING, Step, did_you_mean};
use crate::places::EnvQuery;

/// The contents of one of a project's text files.
#[derive(Clone, Debug, PartialEq)]
pub enum Asset {
    /// `prowl.ron`.
    Settings(Settings),
    /// A `.level.ron`.
    Level(Level),
    /// A `.tree.ron`.
    Tree(Tree),
    /// A `.machine.ron`.
    Machine(Machine),
    /// A `.behavior.ron`.
    Behavior(Behavior),
    /// An `.archetype.ron`.
    Archetype(Archetype),
    /// A `.query.ron`.
    Query(EnvQuery),
    /// A `.prefab.ron`.
    Prefab(Box<Prefab>),
    /// The text of a `.rhai`.
    Script(String),
    /// A `.kinds.ron`.
    Kinds(Kinds),
    /// A `.scenario.ron`.
    Scenario(Scenario),
}

pub(super) fn ron_options() -> ron::Options {
    // The parser counts several levels for each node.
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME).with_recursion_limit(6 * MAX_NESTING + 64)
}

impl Asset {
    /// An asset with nothing in it.
    pub fn empty(kind: AssetKind) -> Self {
        match kind {
            AssetKind::Settings => Self::Settings(Settings::default()),
            AssetKind::Level => Self::Level(Level::default()),
            AssetKind::Tree => Self::Tree(Tree::default()),
            AssetKind::Machine => Self::Machine(Machine::default()),
            AssetKind::Behavior => Self::Behavior(Behavior::default()),
            AssetKind::Archetype => Self::Archetype(Archetype::default()),
            AssetKind::Query => Self::Query(EnvQuery::default()),
            AssetKind::Prefab => Self::Prefab(Box::default()),
            AssetKind::Script => Self::Script(String::new()),
            AssetKind::Kinds => Self::Kinds(Kinds::default()),
            AssetKind::Scenario => Self::Scenario(Scenario::default()),
        }
    }

    /// Reads the text of the file at `path`, whose name gives the kind.
    pub fn parse(path: &AssetPath, text: &str) -> Result<Self, Finding> {
        let kind = path.kind().ok_or_else(|| {
            let suffixes = AssetKind::CREATABLE.map(AssetKind::suffix).join(", ");
            Finding::error(path, format!("The name of an asset must end in one of {suffixes}."))
        })?;
        let ron = ron_options();
        let parsed = match kind {
            AssetKind::Settings => ron.from_str(text).map(Self::Settings),
            AssetKind::Level => ron.from_str(text).map(|mut level: Level| {
                if level.entities.iter().any(|entity| entity.prefab.is_some()) {
                    let texts = step_into(text, Step::Field("entities")).map(items_in).unwrap_or_default();
                    let instances = level.entities.iter_mut().zip(texts).filter(|(entity, _)| entity.prefab.is_some());
                    instances.for_each(|(entity, text)| entity.keep_spelled_defaults(text));
                }
                Self::Level(level)
            }),
            AssetKind::Prefab => ron.from_str(text).map(|mut prefab: Box<Prefab>| {
                if let Some(parts) = prefab.extends.as_ref().and_then(|_| step_into(text, Step::Field("parts"))) {
                    prefab.parts.keep_spelled_defaults(parts);
                }
                Self::Prefab(prefab)
            }),
            AssetKind::Query => ron.from_str(text).map(Self::Query),
            AssetKind::Machine => ron.from_str(text).map(Self::Machine),
            AssetKind::Behavior => ron.from_str(text).map(Self::Behavior),
            AssetKind::Archetype => ron.from_str(text).map(Self::Archetype),
            AssetKind::Script => Ok(Self::Script(text.replace("\r\n", "\n"))),
            AssetKind::Kinds => ron.from_str(text).map(Self::Kinds),
            AssetKind::Scenario => ron.from_str(text).map(Self::Scenario),
            AssetKind::Tree => ron.from_str(text).map(|mut tree: Tree| {
                tree.repair_ids();
                Self::Tree(tree)
            }),
        };
        parsed.map_err(|error| explain(path, text, error))
    }

    /// The text to save: defaults left out, a value a line, always in the same order.
    pub fn to_ron(&self) -> Result<String, ron::Error> {
        let (ron, style) = (ron_options(), ron::ser::PrettyConfig::new().new_line("\n"));
        let text = match self {
            Self::Settings(settings) => ron.to_string_pretty(settings, style),
            Self::Level(level) => ron.to_string_pretty(level, style),
            Self::Query(query) => ron.to_string_pretty(query, style),
            Self::Prefab(prefab) => ron.to_string_pretty(prefab, style),
            Self::Tree(tree) => tree.to_ron(),
            Self::Script(text) => return Ok(text.clone()),
            Self::Kinds(kinds) => ron.to_string_pretty(kinds, style),
            // A happening or an expectation reads best on one line.
            Self::Scenario(scenario) => ron.to_string_pretty(scenario, style.depth_limit(2)),
            Self::Machine(machine) => ron.to_string_pretty(machine, style),
            Self::Behavior(behavior) => ron.to_string_pretty(behavior, style),
            Self::Archetype(archetype) => ron.to_string_pretty(archetype, style),
        };
        Ok(text? + "\n")
    }

    /// Whether warnings about a place have been silenced there.
    pub(super) fn is_quiet_at(&self, place: &[Step]) -> bool {
        let quiet = match (self, place) {
            (Self::Tree(tree), _) => tree.node_at(place).map(|node| node.quiet),
            (Self::Behavior(behavior), _) => Some(behavior.quiet),
            (Self::Prefab(prefab), _) => Some(prefab.parts.quiet),
            (Self::Machine(machine), &[Step::Field("states"), Step::Item(index), ..]) => {
                machine.states.get(index).map(|state| state.quiet)
            }
            (Self::Machine(machine), &[_, Step::Item(index), ..]) => {
                machine.transitions.get(index).map(|transition| transition.quiet)
            }
            (Self::Archetype(archetype), &[_, Step::Item(index), ..]) => {
                archetype.behaviors.get(index).map(|listed| listed.quiet)
            }
            (Self::Level(level), &[Step::Field("entities"), Step::Item(index), ..]) => {
                level.entities.get(index).map(|entity| entity.quiet)
            }
            (
                Self::Level(Level { quiet, .. })
                | Self::Scenario(Scenario { quiet, .. })
                | Self::Query(EnvQuery { quiet, .. }),
                _,
            ) => Some(*quiet),
            _ => None,
        };
        quiet == Some(true)
    }

    /// Calls `visit` on each path of another asset or a mesh that this one holds.
    pub fn for_each_reference(&mut self, mut visit: impl FnMut(&mut AssetPath)) {
        match self {
            Self::Settings(settings) => settings.start_level.iter_mut().for_each(visit),
            Self::Script(_) | Self::Kinds(_) | Self::Query(_) => {}
            Self::Scenario(scenario) => scenario.for_each_reference(&mut visit),
            Self::Prefab(prefab) => {
                prefab.parts.for_each_reference(&mut visit);
                prefab.extends.iter_mut().for_each(visit);
            }
            Self::Tree(tree) => tree
                .root
                .iter_mut()
                .for_each(|root| root.for_each_mut(&mut |node| node.call.for_each_reference(&mut visit))),
            Self::Machine(machine) => {
                for state in &mut machine.states {
                    state.body.iter_mut().for_each(&mut visit);
                    state.tasks.iter_mut().for_each(|task| task.for_each_reference(&mut visit));
                }
            }
            Self::Behavior(behavior) => {
                behavior.task.iter_mut().for_each(|task| task.for_each_reference(&mut visit));
                behavior.logic.iter_mut().for_each(visit);
            }
            Self::Archetype(archetype) => {
                archetype
                    .behaviors
                    .iter_mut()
                    .map(|listed| &mut listed.behavior)
                    .chain(&mut archetype.extends)
                    .for_each(visit);
            }
            Self::Level(level) => {
                level.entities.iter_mut().for_each(|entity| entity.for_each_reference(&mut visit));
                for piece in &mut level.geometry {
                    if let super::Shape::Mesh(mesh) = &mut piece.shape {
                        visit(mesh);
                    }
                }
            }
        }
    }
}

fn explain(path: &AssetPath, text: &str, error: SpannedError) -> Finding {
    let at = |line, column, message: String| Finding { line: Some(line), column, ..Finding::error(path, message) };
    if let Some(line) = text.lines().position(|line| line.starts_with("<<<<<<<")) {
        return at(
            line + 1,
            None,
            "The file has merge conflict markers. Resolve the conflict in a text editor.".to_owned(),
        );
    }
    if text.trim().is_empty() {
        return Finding::error(path, "The file is empty. The least that an asset can hold is `(version: 1)`.");
    }

    // A newer file may have broken the parse before its version was reached.
    #[derive(Deserialize)]
    struct Header {
        #[serde(default, rename = "version")]
        _version: FormatVersion,
    }
    let newer =
        ron_options().from_str::<Header>(text).err().filter(|error| matches!(error.code, ron::Error::Message(_)));
    let SpannedError { code, span } = newer.unwrap_or(error);

    let hint = match &code {
        ron::Error::NoSuchStructField { expected, found, .. }
        | ron::Error::NoSuchEnumVariant { expected, found, .. } => did_you_mean(found, expected.iter().copied()),
        _ => None,
    };
    let message = match (code, hint) {
        (ron::Error::NoSuchStructField { found, .. }, Some(hint)) => format!("There is no field `{found}` here.{hint}"),
        (ron::Error::NoSuchEnumVariant { found, .. }, Some(hint)) => {
            format!("There is no choice `{found}` here.{hint}")
        }
        (ron::Error::ExceededRecursionLimit, _) => {
            format!("Nesting goes deeper than {MAX_NESTING}, which is the limit.")
        }
        (ron::Error::ExpectedStructLike, _) => {
            "Expected an opening `(`. A node or an input always has brackets.".to_owned()
        }
        (code, _) => format!("{code}."),
    };
    at(span.start.line, Some(span.start.col), message)
}
