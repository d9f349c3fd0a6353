//! Reads the trees and node models of an XML file, and of every file that it includes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use prowl_core::logic::{AssetPath, MAX_NESTING};
use prowl_core::project::{Finding, Storage};

use super::renames::Renames;
use super::{hidden, library, model};
use crate::xml::Element;

/// The XML format's version. Formats 3 and 4 differ in what the attributes of a `<SubTree>` mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Version {
    Three,
    Four,
    /// The file declares no format, and uses no feature of format 4.
    AssumedThree,
}

/// A `<BehaviorTree>`.
pub struct TreeSource {
    /// Unique in the document.
    pub id: String,
    pub element: Element,
    pub version: Version,
    /// The original names that its file records.
    pub renames: Rc<Renames>,
}

#[derive(Default)]
pub struct Document {
    pub trees: Vec<TreeSource>,
    /// By ID.
    pub models: BTreeMap<String, Element>,
    pub subtree_models: BTreeMap<String, Element>,
    /// The ID that `main_tree_to_execute` gives.
    pub main: Option<String>,
    pub warnings: Vec<Finding>,
    visited_files: BTreeSet<PathBuf>,
}

impl Document {
    pub fn read(file: &Path) -> Result<Self, Finding> {
        let mut document = Self::default();
        document.add_file(file, None, &mut Vec::new())?;
        if document.trees.is_empty() && document.models.is_empty() {
            let message = "There is nothing to import: the file has no <BehaviorTree> and no node models.";
            return Err(Finding::error(&external_path(file), message));
        }
        document.rename_duplicate_trees();
        Ok(document)
    }

    /// `include_stack` holds the files that include this one, outermost first.
    fn add_file(
        &mut self,
        file: &Path,
        outer: Option<Version>,
        include_stack: &mut Vec<PathBuf>,
    ) -> Result<(), Finding> {
        let (path, real) = (external_path(file), real_path(file));
        if !self.visited_files.insert(real.clone()) {
            return Ok(());
        }
        let mut root = Element::parse(&path, &Storage::folder("").read_text(&path)?)?;
        if root.tag != "root" {
            return Err(root.error(format!("A BehaviorTree.CPP file starts with <root>, not <{}>.", root.tag)));
        }
        hidden::restore(&mut root)?;
        let renames = Rc::new(Renames::read(&root)?);
        renames.restore_tree_ids(&mut root);
        let version = match root.get("BTCPP_format").map(str::trim) {
            Some("3") => Version::Three,
            Some("4") => Version::Four,
            Some(other) => return Err(root.error(format!("The format is `{other}`, but Prowl reads only 3 and 4."))),
            None if needs_version_4(&root) => Version::Four,
            None => outer.unwrap_or(Version::AssumedThree),
        };
        self.main = self.main.take().or(root.get("main_tree_to_execute").map(str::to_owned));

        include_stack.push(real);
        let (includes, rest): (Vec<_>, Vec<_>) = root.children.into_iter().partition(|child| child.tag == "include");
        includes.iter().try_for_each(|include| self.add_include(include, file, version, include_stack))?;
        include_stack.pop();
        for mut element in rest {
            match element.tag.as_str() {
                "BehaviorTree" => {
                    element.comments.splice(0..0, root.comments.drain(..));
                    let id = element.get("ID").filter(|id| !id.is_empty()).map(str::to_owned);
                    let id = id.unwrap_or_else(|| file.file_stem().unwrap_or_default().to_string_lossy().into_owned());
                    self.trees.push(TreeSource { id, element, version, renames: renames.clone() });
                }
                "TreeNodesModel" => element.children.into_iter().for_each(|model| self.add_model(model)),
                other => self.warnings.push(element.warning(format!("<{other}> is not valid here, and is ignored."))),
            }
        }
        Ok(())
    }

    fn add_include(
        &mut self,
        include: &Element,
        includer: &Path,
        version: Version,
        include_stack: &mut Vec<PathBuf>,
    ) -> Result<(), Finding> {
        let path =
            include.get("path").ok_or_else(|| include.error("This <include> has no `path`."))?.replace('\\', "/");
        let package = if Path::new(&path).is_relative() { include.get("ros_pkg") } else { None };
        let file = match package {
            None => includer.with_file_name("").join(&path),
            Some(package) => match find_in_package(includer, package, &path) {
                Some(file) => file,
                None => {
                    self.warnings.push(include.warning(format!(
                        "`{path}` is not imported, because the ROS package `{package}` was not found in any folder above this file. Import it separately."
                    )));
                    return Ok(());
                }
            },
        };
        let real = real_path(&file);
        if !file.is_file() {
            return Err(include.error(format!("There is no file {} to include. Correct the path.", file.display())));
        } else if let Some(start) = include_stack.iter().position(|earlier| *earlier == real) {
            let cycle = include_stack[start..]
                .iter()
                .chain([&real])
                .filter_map(|file| Some(file.file_name()?.to_string_lossy()));
            let cycle = Vec::from_iter(cycle).join(" → ");
            return Err(
                include.error(format!("These files include each other in a cycle: {cycle}. Remove one <include>."))
            );
        } else if include_stack.len() == MAX_NESTING {
            return Err(include.error(format!("Includes are nested deeper than {MAX_NESTING}, which is the limit.")));
        }
        self.add_file(&file, Some(version), include_stack)
    }

    /// Groot2 repeats a model in each file that uses it, so models with the same ID are merged.
    fn add_model(&mut self, model: Element) {
        let is_subtree = library::is_subtree_tag(&model.tag);
        let id = model.get("ID").filter(|id| !id.is_empty() && (is_subtree || model::role_of(&model.tag).is_some()));
        let Some(id) = id.map(str::to_owned) else {
            let message = format!(
                "<{}> is ignored. A model must be an Action, Condition, Control, Decorator or SubTree with an ID.",
                model.tag
            );
            self.warnings.push(model.warning(message));
            return;
        };
        let models = if is_subtree { &mut self.subtree_models } else { &mut self.models };
        match models.get_mut(&id) {
            Some(known) => known.children.extend(model.children),
            None => {
                models.insert(id, model);
            }
        }
    }

    /// When several trees have the same ID, the library calls the last. The earlier ones get a number.
    fn rename_duplicate_trees(&mut self) {
        let mut taken: BTreeSet<String> = self.trees.iter().map(|tree| tree.id.clone()).collect();
        let mut numbers = BTreeMap::new();
        for tree in self.trees.iter_mut().rev() {
            let Some(number) = numbers.get_mut(&tree.id) else {
                numbers.insert(tree.id.clone(), 1_usize);
                continue;
            };
            let id = tree.id.clone();
            while !taken.insert(tree.id.clone()) {
                *number += 1;
                tree.id = format!("{id} {number}");
            }
            let message = format!(
                "A later tree also has the ID `{id}`, and subtree calls use that one. This tree is renamed to `{}`.",
                tree.id
            );
            self.warnings.push(tree.element.warning(message));
        }
    }
}

/// A file outside the project, in the form that findings and storage take.
pub fn external_path(file: &Path) -> AssetPath {
    AssetPath::new(&file.to_string_lossy())
}

fn real_path(file: &Path) -> PathBuf {
    file.canonicalize().unwrap_or_else(|_| file.to_owned())
}

/// ROS may not be installed, so this looks for the package in each folder above the including file.
fn find_in_package(includer: &Path, package: &str, path: &str) -> Option<PathBuf> {
    real_path(includer).ancestors().skip(1).map(|folder| folder.join(package).join(path)).find(|file| file.is_file())
}

fn needs_version_4(element: &Element) -> bool {
    matches!(element.tag.as_str(), "SequenceWithMemory" | "Script" | "ScriptCondition" | "Precondition")
        || element.attributes.iter().any(|(name, _)| name == "_autoremap" || library::is_condition(name))
        || element.children.iter().any(needs_version_4)
}
