//! A file with all that it includes: its trees, and the models of its nodes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use prowl_core::logic::{AssetPath, MAX_NESTING};
use prowl_core::project::{Finding, Storage};

use super::renames::Renames;
use super::{hidden, library, model};
use crate::xml::Element;

/// The two differ in what the attributes of a `<SubTree>` mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Version {
    Three,
    Four,
    /// The file names none, and uses nothing that only 4 has.
    TakenAsThree,
}

/// A `<BehaviorTree>`.
pub struct TreeSource {
    /// No other tree of the document has it.
    pub id: String,
    pub element: Element,
    pub version: Version,
    /// Those of its file.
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
    read: BTreeSet<PathBuf>,
}

impl Document {
    pub fn read(file: &Path) -> Result<Self, Finding> {
        let mut document = Self::default();
        document.add_file(file, None, &mut Vec::new())?;
        if document.trees.is_empty() && document.models.is_empty() {
            let message = "There is nothing to import: the file has no <BehaviorTree> and no node models.";
            return Err(Finding::error(&external_path(file), message));
        }
        document.part_namesakes();
        Ok(document)
    }

    /// `trail` has the files that led here.
    fn add_file(&mut self, file: &Path, outer: Option<Version>, trail: &mut Vec<PathBuf>) -> Result<(), Finding> {
        let (path, real) = (external_path(file), real_path(file));
        if !self.read.insert(real.clone()) {
            return Ok(());
        }
        let mut root = Element::parse(&path, &Storage::folder("").read_text(&path)?)?;
        if root.tag != "root" {
            return Err(root.error(format!("A BehaviorTree.CPP file starts with <root>, and this has <{}>.", root.tag)));
        }
        hidden::restore(&mut root)?;
        let renames = Rc::new(Renames::read(&root)?);
        renames.restore_tree_ids(&mut root);
        let version = match root.get("BTCPP_format").map(str::trim) {
            Some("3") => Version::Three,
            Some("4") => Version::Four,
            Some(other) => return Err(root.error(format!("The format is `{other}`, and Prowl reads 3 and 4."))),
            None if needs_version_4(&root) => Version::Four,
            None => outer.unwrap_or(Version::TakenAsThree),
        };
        self.main = self.main.take().or(root.get("main_tree_to_execute").map(str::to_owned));

        trail.push(real);
        let (includes, rest): (Vec<_>, Vec<_>) = root.children.into_iter().partition(|child| child.tag == "include");
        includes.iter().try_for_each(|include| self.add_include(include, file, version, trail))?;
        trail.pop();
        for mut element in rest {
            match element.tag.as_str() {
                "BehaviorTree" => {
                    element.comments.splice(0..0, root.comments.drain(..));
                    let id = element.get("ID").filter(|id| !id.is_empty()).map(str::to_owned);
                    let id = id.unwrap_or_else(|| file.file_stem().unwrap_or_default().to_string_lossy().into_owned());
                    self.trees.push(TreeSource { id, element, version, renames: renames.clone() });
                }
                "TreeNodesModel" => element.children.into_iter().for_each(|model| self.add_model(model)),
                other => self.warnings.push(element.warning(format!("<{other}> means nothing here, and is left out."))),
            }
        }
        Ok(())
    }

    fn add_include(
        &mut self,
        include: &Element,
        includer: &Path,
        version: Version,
        trail: &mut Vec<PathBuf>,
    ) -> Result<(), Finding> {
        let path =
            include.get("path").ok_or_else(|| include.error("This <include> has no `path`."))?.replace('\\', "/");
        let file = match include.get("ros_pkg").filter(|_| Path::new(&path).is_relative()) {
            None => includer.with_file_name("").join(&path),
            Some(package) => match find_in_package(includer, package, &path) {
                Some(file) => file,
                None => {
                    self.warnings.push(include.warning(format!(
                        "`{path}` is left out, for no folder above this file holds the ROS package `{package}`. Import that file too."
                    )));
                    return Ok(());
                }
            },
        };
        let real = real_path(&file);
        if !file.is_file() {
            return Err(include.error(format!("There is no file {} to include. Correct the path.", file.display())));
        } else if let Some(start) = trail.iter().position(|earlier| *earlier == real) {
            let ring =
                trail[start..].iter().chain([&real]).filter_map(|file| Some(file.file_name()?.to_string_lossy()));
            let ring = Vec::from_iter(ring).join(" → ");
            return Err(include.error(format!("These files include each other in a cycle: {ring}. Break it.")));
        } else if trail.len() == MAX_NESTING {
            return Err(include.error(format!("Includes are nested deeper than {MAX_NESTING}, which is the limit.")));
        }
        self.add_file(&file, Some(version), trail)
    }

    /// Groot2 repeats a model in each file that uses it, so those of one ID are joined.
    fn add_model(&mut self, model: Element) {
        let is_subtree = library::is_subtree_tag(&model.tag);
        let id = model.get("ID").filter(|id| !id.is_empty() && (is_subtree || model::role_of(&model.tag).is_some()));
        let Some(id) = id.map(str::to_owned) else {
            let message = format!(
                "<{}> is left out. A model is an Action, Condition, Control, Decorator or SubTree with an ID.",
                model.tag
            );
            return self.warnings.push(model.warning(message));
        };
        let models = if is_subtree { &mut self.subtree_models } else { &mut self.models };
        match models.get_mut(&id) {
            Some(known) => known.children.extend(model.children),
            None => _ = models.insert(id, model),
        }
    }

    /// Of several trees with one ID, the last is the one that is called.
    fn part_namesakes(&mut self) {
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
            let message =
                format!("A later tree is `{id}` too, and calls go to that. This one is kept as `{}`.", tree.id);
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

/// With no ROS to ask, a package is looked for where a workspace has it: around the file, or beside its own package.
fn find_in_package(includer: &Path, package: &str, path: &str) -> Option<PathBuf> {
    real_path(includer).ancestors().skip(1).map(|folder| folder.join(package).join(path)).find(|file| file.is_file())
}

fn needs_version_4(element: &Element) -> bool {
    matches!(element.tag.as_str(), "SequenceWithMemory" | "Script" | "ScriptCondition" | "Precondition")
        || element.attributes.iter().any(|(name, _)| name == "_autoremap" || library::is_condition(name))
        || element.children.iter().any(needs_version_4)
}
