//! The kinds of asset, and the trait that reads and writes the file of each.

use std::fmt;

use ron::error::SpannedError;
use ron::extensions::Extensions;
use ron::ser::PrettyConfig;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{AssetPath, MAX_NESTING, Step};

/// When a running level needs the assets of a kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Needed {
    /// They apply to the whole project, so an error in one stops every level.
    Always,
    /// Only if the level, or something in it, refers to the asset.
    WhenUsed,
    /// They are for tools. A game does not ship them.
    Never,
}

macro_rules! define_asset_kind {
    ($($(#[$doc:meta])* $kind:ident { $suffix:literal, $noun:literal, $needed:ident })*) => {
        /// What a file of a project holds. The suffix of the file's name gives the kind.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum AssetKind {
            $($(#[$doc])* $kind,)*
        }

        impl AssetKind {
            /// Every kind.
            pub const ALL: [Self; [$(Self::$kind),*].len()] = [$(Self::$kind),*];

            /// The end of the name of a file of this kind. For the settings it is the whole name.
            pub fn suffix(self) -> &'static str {
                match self {
                    $(Self::$kind => $suffix,)*
                }
            }

            pub(crate) fn needed(self) -> Needed {
                match self {
                    $(Self::$kind => Needed::$needed,)*
                }
            }
        }

        impl fmt::Display for AssetKind {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str(match self {
                    $(Self::$kind => $noun,)*
                })
            }
        }
    };
}
crate::asset_table!(files => define_asset_kind);

macro_rules! define_runnable {
    ($($kind:ident($type:ty): $trait:ident)*) => {
        impl AssetKind {
            /// The kinds of brain: what an agent or a state can run.
            pub const RUNNABLE: [Self; [$(Self::$kind),*].len()] = [$(Self::$kind),*];
        }
    };
}
crate::asset_table!(brains => define_runnable);

impl AssetKind {
    /// The kinds of which a project can have any number: all but the settings, which come last in the table.
    pub const CREATABLE: [Self; Self::ALL.len() - 1] = match Self::ALL {
        [others @ .., Self::Settings] => others,
        _ => panic!("the settings must be the last row of the asset table"),
    };

    /// The kind of a file with this name, in any letter case.
    pub fn of_file(name: &str) -> Option<Self> {
        if name.eq_ignore_ascii_case(Self::Settings.suffix()) {
            return Some(Self::Settings);
        }
        Self::CREATABLE.into_iter().find(|kind| {
            let suffix = kind.suffix().as_bytes();
            name.as_bytes()[name.len().saturating_sub(suffix.len())..].eq_ignore_ascii_case(suffix)
        })
    }
}

/// The file format of one kind of asset. The default value is what a new file holds.
pub(crate) trait AssetFormat: Default {
    /// Whether the file is RON. A save then keeps the comments and the layout of the old file.
    const IS_RON: bool = true;

    /// Parses a file. Most kinds call [`read_ron`].
    fn from_text(text: &str) -> Result<Self, SpannedError>;

    /// The whole text of the file. Most kinds call [`write_ron`].
    fn to_text(&self) -> Result<String, ron::Error>;

    /// Calls `visit` on each path of another file that this asset holds. Renaming a file depends on it.
    fn for_each_reference(&mut self, visit: &mut impl FnMut(&mut AssetPath));

    /// Whether the designer has silenced the checker's warnings about a place in this asset.
    fn is_quiet_at(&self, place: &[Step]) -> bool;
}

pub(crate) fn ron_options() -> ron::Options {
    // The parser counts several levels for each node.
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME).with_recursion_limit(6 * MAX_NESTING + 64)
}

pub(crate) fn ron_style() -> PrettyConfig {
    PrettyConfig::new().new_line("\n")
}

pub(crate) fn read_ron<T: DeserializeOwned>(text: &str) -> Result<T, SpannedError> {
    ron_options().from_str(text)
}

/// Writes one value on each line.
pub(crate) fn write_ron(value: &impl Serialize) -> Result<String, ron::Error> {
    Ok(ron_options().to_string_pretty(value, ron_style())? + "\n")
}
