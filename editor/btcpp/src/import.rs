//! Works out the changes that importing a file makes to a project.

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
use super::link::{Linker, UnlinkedTree};
use super::reader::{Reader, trees_callable_by_tag};
use super::renames::rename_keys;
use super::{BUILT_IN_PREFIX, FOLDER, GATE, model};

/// The size limit for a text asset.
const MAX_FILE_BYTES: usize = 64 << 20;

/// What to do when the project already has a different tree with an imported tree's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnClash {
    /// The imported tree gets a number after its name.
    KeepBoth,
    /// The imported tree replaces the existing tree.
    Replace,
}

/// The result of an import, not yet applied to the project.
pub struct Import {
    /// The assets that are new or changed.
    pub changes: Vec<(AssetPath, Arc<Asset>)>,
    /// The path of each imported tree, even if it is unchanged. Subtrees come before their callers.
    pub trees: Vec<AssetPath>,
    /// The file's `main_tree_to_execute`, or else its largest tree.
    pub main: Option<AssetPath>,
    /// The number of imported nodes.
    pub nodes: usize,
    /// The number of the game's node kinds that the file declares or uses.
    pub kinds: usize,
    /// Everything that will run differently in Prowl.
    pub warnings: Vec<Finding>,
}

impl Import {
    /// Adds or replaces the changed assets.
    pub fn apply_to(&self, assets: &mut Assets) {
        self.changes.iter().for_each(|(path, asset)| assets.insert(path.clone(), asset.clone()));
    }

    /// A sentence for the user, such as "Imported 2 trees with 12 nodes."
    pub fn summary(&self) -> String {
        let (trees, nodes) = (count(self.trees.len(), "tree"), count(self.nodes, "node"));
        if self.kinds == 0 {
            return format!("Imported {trees} with {nodes}.");
        }
        format!("Imported {trees} with {nodes}, and {}.", count(self.kinds, "custom node kind"))
    }
}

/// Reads a BehaviorTree.CPP file or a Groot2 project, with its includes. `before` and `storage` are the assets and the
/// storage of the project to import into. Neither is changed.
pub fn import(file: &Path, before: &Assets, storage: &Storage, on_clash: OnClash) -> Result<Import, Finding> {
    check_import_folder(storage)?;
    let mut document = Document::read(file)?;
    let registry = Arc::new(Registry::standard());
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
        callable: trees_callable_by_tag(&document.trees),
        warnings: &mut warnings,
        reported: BTreeSet::new(),
        is_disabled: false,
    };
    let mut unlinked_trees = BTreeMap::new();
    for source in &document.trees {
        let ports = subtree_ports.get(&source.id).cloned().unwrap_or_default();
        let mut tree = Tree { root: reader.root(source)?, ports, ..Tree::default() };
        let original = |key: &str| source.renames.keys.get(key).cloned();
        if let Some(root) = &mut tree.root {
            root.for_each_mut(&mut |node| rename_keys(&mut node.call, original, original));
        }
        let restored_keys = source.renames.keys.values().cloned().collect();
        unlinked_trees.insert(source.id.as_str(), UnlinkedTree { tree, element: &source.element, restored_keys });
    }
    let nodes = unlinked_trees.values().flat_map(|unlinked| &unlinked.tree.root).flat_map(Node::descendants).count();

    let mut after = before.clone();
    let mut linker = Linker::new(unlinked_trees, &mut after, on_clash, &mut warnings);
    document.trees.iter().try_for_each(|tree| linker.link(&tree.id, &tree.element, &mut Vec::new()))?;
    let largest = linker.top_trees.iter().rev().map(|id| &linker.linked[id]).max_by_key(|tree| tree.nodes);
    let main = document.main.as_ref().and_then(|id| linker.linked.get(id)).or(largest).map(|tree| tree.path.clone());
    let trees = linker.files;
    let defined = BTreeSet::from_iter(document.trees.iter().map(|tree| &tree.id));
    if let Some(id) = document.main.as_ref().filter(|id| !defined.contains(id)) {
        warnings.push(Finding::warning(
            &external_path(file),
            format!("`main_tree_to_execute` is `{id}`, but the file has no such tree."),
        ));
    }
    for (id, model) in document.subtree_models.iter().filter(|(id, _)| !defined.contains(id)) {
        warnings.push(model.warning(format!("The model of `{id}` is ignored, because the file has no such tree.")));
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

/// The checker's errors in the changed files, as warnings. For example, a node may refer to an asset that is missing.
fn errors_in(changes: &[(AssetPath, Arc<Asset>)], project: &Project) -> Vec<Finding> {
    let changed: BTreeSet<_> = changes.iter().map(|(path, _)| path).collect();
    let errors = project.findings().iter().filter(|it| it.severity == Severity::Error && changed.contains(&it.file));
    errors.map(|error| Finding::warning(&error.file, format!("This asset has an error. {}", error.message))).collect()
}

/// A project does not load a symlinked folder or a nested project. An import would overwrite the files there without
/// noticing them.
fn check_import_folder(storage: &Storage) -> Result<(), Finding> {
    match storage.root().map(|root| root.join(FOLDER)) {
        Some(folder) if folder.is_symlink() || Storage::is_project(&folder) => Err(Finding::error(
            &external_path(&folder),
            "Imports are saved in this folder, but it is a link or a separate project. Rename it.",
        )),
        _ => Ok(()),
    }
}
