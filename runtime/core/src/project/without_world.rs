//! Compiles logic for a game that runs brains without a world.

use std::sync::Arc;

use super::{Asset, Assets, ProjectError, Storage};
use crate::brains::Library;
use crate::brains::tree::{Node, Tree};
use crate::logic::{AssetPath, Host, Registry, Severity};

impl Assets {
    /// Compiles the logic for a game's own host, to be run by [`Brain`](crate::brains::Brain)s with no world.
    #[doc(hidden)]
    pub fn compile<H: Host>(&self, registry: &Registry<H>) -> Result<Library<H>, ProjectError> {
        let checked = super::check::check(self, registry, registry.names.clone());
        ProjectError::unless_empty(checked.findings.iter().filter(|finding| finding.severity == Severity::Error))?;
        Ok(Arc::into_inner(checked.library).expect("no world has been given the library"))
    }
}

impl<H: Host> Library<H> {
    /// Loads and compiles a project's logic for a game's own host. It fails if the project has any error.
    pub fn load(storage: &Storage, registry: &Registry<H>) -> Result<Self, ProjectError> {
        Assets::read(storage)?.compile(registry)
    }

    /// Compiles one tree that was built in Rust.
    pub fn of_tree(root: Node, registry: &Registry<H>) -> Result<Self, ProjectError> {
        let mut tree = Tree { root: Some(root), ..Tree::default() };
        tree.repair_ids();
        Assets::from_iter([(AssetPath::new("main.tree.ron"), Asset::Tree(tree))]).compile(registry)
    }
}
