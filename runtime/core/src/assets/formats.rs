//! The file formats of the assets whose types are defined below this module: queries, lists of game nodes and scripts.

use ron::error::SpannedError;

use crate::logic::{AssetFormat, AssetPath, Kinds, Step, read_ron, write_ron};
use crate::places::EnvQuery;

impl AssetFormat for EnvQuery {
    fn from_text(text: &str) -> Result<Self, SpannedError> {
        read_ron(text)
    }

    fn to_text(&self) -> Result<String, ron::Error> {
        write_ron(self)
    }

    fn for_each_reference(&mut self, _: &mut impl FnMut(&mut AssetPath)) {}

    fn is_quiet_at(&self, _: &[Step]) -> bool {
        self.quiet
    }
}

impl AssetFormat for Kinds {
    fn from_text(text: &str) -> Result<Self, SpannedError> {
        read_ron(text)
    }

    fn to_text(&self) -> Result<String, ron::Error> {
        write_ron(self)
    }

    fn for_each_reference(&mut self, _: &mut impl FnMut(&mut AssetPath)) {}

    fn is_quiet_at(&self, _: &[Step]) -> bool {
        false
    }
}

/// A script is its source text.
impl AssetFormat for String {
    const IS_RON: bool = false;

    fn from_text(text: &str) -> Result<Self, SpannedError> {
        Ok(text.replace("\r\n", "\n"))
    }

    fn to_text(&self) -> Result<String, ron::Error> {
        Ok(self.clone())
    }

    /// A path in a script is a part of its code, which a rename does not edit. The checker warns of it.
    fn for_each_reference(&mut self, _: &mut impl FnMut(&mut AssetPath)) {}

    /// A script silences a warning with a comment on its line.
    fn is_quiet_at(&self, _: &[Step]) -> bool {
        false
    }
}
