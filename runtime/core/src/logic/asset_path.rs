//! The path by which one asset refers to another.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{AssetKind, Needed};

/// A file's path, relative to the project's folder, with forward slashes.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct AssetPath(Arc<str>);

impl AssetPath {
    /// Accepts either kind of slash, and drops a leading `./`.
    pub fn new(path: &str) -> Self {
        Self(path.replace('\\', "/").trim_start_matches("./").into())
    }

    /// The path as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The kind of asset that the file's suffix stands for, if any.
    #[doc(hidden)]
    pub fn kind(&self) -> Option<AssetKind> {
        AssetKind::of_file(&self.0)
    }

    /// Whether this is a text asset that a game needs at run time. A scenario is not: only tests use it.
    pub fn is_for_play(&self) -> bool {
        self.kind().is_some_and(|kind| kind.needed() != Needed::Never)
    }

    /// Whether every level depends on this asset, as it does on the settings.
    pub(crate) fn is_project_wide(&self) -> bool {
        self.kind().is_some_and(|kind| kind.needed() == Needed::Always)
    }

    /// The path without the suffix of its kind: `guard/chase` for `guard/chase.tree.ron`.
    #[doc(hidden)]
    pub fn stem(&self) -> &str {
        let suffix = self.kind().filter(|&kind| kind != AssetKind::Settings).map_or("", AssetKind::suffix);
        &self.0[..self.0.len() - suffix.len()]
    }

    /// The file's name without its folders and its suffix: `chase` for `guard/chase.tree.ron`.
    pub fn name(&self) -> &str {
        self.stem().rsplit('/').next().unwrap_or_default()
    }
}

impl From<String> for AssetPath {
    fn from(path: String) -> Self {
        Self::new(&path)
    }
}

impl From<AssetPath> for String {
    fn from(path: AssetPath) -> Self {
        path.0.to_string()
    }
}

impl fmt::Display for AssetPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}
