//! What importing a file would make of a project.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use prowl_base::text::count;
use prowl_core::Project;
use prowl_core::brains::tree::{Node, Tree};
use prowl_core::logic::{AssetPath, Registry, Severity};
use prowl_core::project::{Asset, Assets, Finding, Storage};

use super::catalog::Catalog;
use super::document::{Document, external_path};
use super::link::{Draft, Linker};
use super::reader::{Reader, callable_by_tag};
use super::renames::rename_keys;
use super::{BUILT_IN_PREFIX, FOLDER, GATE, model};

/// The most that a project will read of a text asset.
const MAX_FILE_BYTES: usize = 64 << 20;

/// What to do when the project has a different tree under an imported tree's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnClash {
    /// The imported one gets a number after its name.
    KeepBoth,
    /// The imported tree replaces the existing tree.
    Replace,
}

/// The result of an import, not yet applied to the project.
pub struct Import {
    /// The assets that are new or changed.
    pub changes: Vec<(AssetPath, Arc<Asset>)>,
    /// The file of each tree, whether or not that changes.
    pub trees: Vec<AssetPath>,
    /// The tree that the file says to run, or else its largest.
    pub main: Option<AssetPath>,
    /// In those trees.
    pub nodes: usize,
    /// The game's kinds that the file declares or uses.
    pub kinds: usize,
    /// Whatever will not run as it did.
    pub warnings: Vec<Finding>,
}

impl Import {
    /// Makes the changes.
    pub fn apply_to(&self, assets: &mut Assets) {
        self.changes.iter().for_each(|(path, asset)| assets.insert(path.clone(), asset.clone()));
    }

    /// What came in, as a sentence.
    pub fn summary(&self) -> String {
        let (trees, nodes) = (count(self.trees.len(), "tree"), count(self.nodes, "node"));
        let kinds = (self.kinds > 0).then(|| format!(", and {} of game node", count(self.kinds, "kind")));
        format!("Imported {trees} with {nodes}{}.", kinds.unwrap_or_default())
    }
}

/// Reads a BehaviorTree.CPP file or a Groot2 project, with its includes, for a project with these assets.
pub fn import(file: &Path, before: &Assets, storage: &Storage, on_clash: OnClash) -> Result<Import, Finding> {
    require_own_folder(storage)?;
    let (mut document, registry) = (Document::read(file)?, Arc::new(Registry::standard()));
    let mut warnings = std::mem::take(&mut document.warnings);
    let (mut models, mut subtree_ports) = (BTreeMap::new(), BTreeMap::new());
    for (id, element) in &document.models {
        models.insert(id.clone(), model::read(id, element, &mut warnings)?);
    }
    for (id, element) in &document.subtree_models {
        subtree_ports.insert(id.clone(), model::read_ports(element, &mut warnings)?);
    }
    let is_built_in =
        |name: &str| registry.declaration(name).is_some() || GATE.strip_prefix(BUILT_IN_PREFIX) == Some(name);
    let mut catalog = Catalog::new(before, models, is_built_in);

    let mut reader = Reader {
        registry: &registry,
        catalog: &mut catalog,
        subtree_ports: &subtree_ports,
        callable: callable_by_tag(&document.trees),
        warnings: &mut warnings,
        said: BTreeSet::new(),
        is_disabled: false,
    };
    let mut drafts = BTreeMap::new();
    for source in &document.trees {
        let ports = subtree_ports.get(&source.id).cloned().unwrap_or_default();
        let mut tree = Tree { root: reader.root(source)?, ports, ..Tree::default() };
        let original = |key: &str| source.renames.keys.get(key).cloned();
        if let Some(root) = &mut tree.root {
            root.for_each_mut(&mut |node| rename_keys(&mut node.call, original, original));
        }
        let restored_keys = source.renames.keys.values().cloned().collect();
        drafts.insert(source.id.as_str(), Draft { tree, element: &source.element, restored_keys });
    }
    let nodes = drafts.values().flat_map(|draft| &draft.tree.root).flat_map(Node::descendants).count();

    let mut after = before.clone();
    let mut linker = Linker::new(drafts, &mut after, on_clash, &mut warnings);
    document.trees.iter().try_for_each(|tree| linker.link(&tree.id, &tree.element, &mut Vec::new()))?;
    let largest = linker.tops.iter().rev().map(|id| &linker.linked[id]).max_by_key(|tree| tree.nodes);
    let main = document.main.as_ref().and_then(|id| linker.linked.get(id)).or(largest).map(|tree| tree.path.clone());
    let (trees, defined) = (linker.files, BTreeSet::from_iter(document.trees.iter().map(|tree| &tree.id)));
    if let Some(id) = document.main.as_ref().filter(|id| !defined.contains(id)) {
        warnings.push(Finding::warning(
            &external_path(file),
            format!("The main tree is to be `{id}`, and there is no such tree."),
        ));
    }
    for (id, model) in document.subtree_models.iter().filter(|(id, _)| !defined.contains(id)) {
        warnings.push(model.warning(format!("The model of `{id}` is left out, for the file has no such tree.")));
    }
    let kinds = catalog.count();
    catalog.finish(&mut after, &mut warnings);

    let changes = after
        .iter()
        .filter(|(path, asset)| before.get(path).is_none_or(|old| !Arc::ptr_eq(old, asset) && old != *asset));
    let changes = Vec::from_iter(changes.map(|(path, asset)| (path.clone(), asset.clone())));
    for (path, asset) in &changes {
        if asset.to_ron().map_err(|error| Finding::error(path, error))?.len() > MAX_FILE_BYTES {
            let message = format!("{path} would be over 64 MiB, which is the limit for a text asset. Split the tree.");
            return Err(Finding::error(&external_path(file), message));
        }
    }
    warnings.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    warnings.extend(errors_in(&changes, &Project::from_assets(after, storage.clone(), registry)));
    warnings.dedup();
    Ok(Import { changes, trees, main, nodes, kinds, warnings })
}

/// What the checker will say of the changed files, as when a node names an asset that this project lacks.
fn errors_in(changes: &[(AssetPath, Arc<Asset>)], project: &Project) -> Vec<Finding> {
    let changed: BTreeSet<_> = changes.iter().map(|(path, _)| path).collect();
    let errors = project.findings().iter().filter(|it| it.severity == Severity::Error && changed.contains(&it.file));
    errors.map(|error| Finding::warning(&error.file, format!("It will not run yet. {}", error.message))).collect()
}

/// A project passes over a linked folder and a project within it, so files there would be replaced unseen.
fn require_own_folder(storage: &Storage) -> Result<(), Finding> {
    match storage.root().map(|root| root.join(FOLDER)) {
        Some(folder) if folder.is_symlink() || Storage::is_project(&folder) => Err(Finding::error(
            &external_path(&folder),
            "Imports go in this folder, but it is a link or a project of its own. Rename it.",
        )),
        _ => Ok(()),
    }
}
