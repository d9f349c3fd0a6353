//! One text asset of any kind. The enum is generated from the asset table, and calls each kind's `AssetFormat`.

use ron::error::SpannedError;
use serde::Deserialize;

use super::Finding;
use crate::logic::{
    AssetFormat, AssetKind, AssetPath, FindingCode, FormatVersion, MAX_NESTING, Step, did_you_mean, ron_options,
};

/// The type that one variant of [`Asset`] holds.
pub trait AssetType {
    /// The contents of the asset, if it is of this kind.
    fn from_asset(asset: &Asset) -> Option<&Self>;
}

macro_rules! define_asset {
    ($($(#[$doc:meta])* $kind:ident($type:ty))*) => {
        /// The contents of one of a project's text files.
        #[derive(Clone, Debug, PartialEq)]
        pub enum Asset {
            $($(#[$doc])* $kind($type),)*
        }

        $(impl AssetType for $type {
            fn from_asset(asset: &Asset) -> Option<&Self> {
                if let Asset::$kind(contents) = asset { Some(contents) } else { None }
            }
        })*

        impl Asset {
            /// What a new file of this kind holds.
            pub fn empty(kind: AssetKind) -> Self {
                match kind {
                    $(AssetKind::$kind => Self::$kind(Default::default()),)*
                }
            }

            fn from_text(kind: AssetKind, text: &str) -> Result<Self, SpannedError> {
                match kind {
                    $(AssetKind::$kind => AssetFormat::from_text(text).map(Self::$kind),)*
                }
            }

            /// The text to save. Default values are left out, and the other fields are always in the same order.
            pub fn to_ron(&self) -> Result<String, ron::Error> {
                match self {
                    $(Self::$kind(asset) => asset.to_text(),)*
                }
            }

            pub(crate) fn is_ron(&self) -> bool {
                match self {
                    $(Self::$kind(_) => <$type>::IS_RON,)*
                }
            }

            /// Whether the designer has silenced the warnings about a place.
            pub(crate) fn is_quiet_at(&self, place: &[Step]) -> bool {
                match self {
                    $(Self::$kind(asset) => asset.is_quiet_at(place),)*
                }
            }

            /// Calls `visit` on each path of another asset or a mesh that this asset holds.
            pub fn for_each_reference(&mut self, mut visit: impl FnMut(&mut AssetPath)) {
                match self {
                    $(Self::$kind(asset) => asset.for_each_reference(&mut visit),)*
                }
            }
        }
    };
}
crate::asset_table!(assets => define_asset);

impl Asset {
    /// Parses the text of the file at `path`. The suffix of the path gives the kind.
    pub fn parse(path: &AssetPath, text: &str) -> Result<Self, Finding> {
        let Some(kind) = path.kind() else {
            let suffixes = AssetKind::CREATABLE.map(AssetKind::suffix).join(", ");
            return Err(Finding::error(path, format!("The name of an asset must end in one of {suffixes}."))
                .with_code(FindingCode::InvalidFileName));
        };
        Self::from_text(kind, text).map_err(|error| explain(path, text, error))
    }
}

/// Turns the parser's error into one that says what to do.
fn explain(path: &AssetPath, text: &str, error: SpannedError) -> Finding {
    let at = |line, column, message: String| Finding {
        line: Some(line),
        column,
        ..Finding::error(path, message).with_code(FindingCode::InvalidSyntax)
    };
    if let Some(line) = text.lines().position(|line| line.starts_with("<<<<<<<")) {
        return at(
            line + 1,
            None,
            "The file has merge conflict markers. Resolve the conflict in a text editor.".to_owned(),
        );
    }
    if text.trim().is_empty() {
        return Finding::error(path, "The file is empty. An asset must hold at least `(version: 1)`.")
            .with_code(FindingCode::InvalidSyntax);
    }

    // A file from a newer version may fail to parse before its `version` field. That version is the better error.
    #[derive(Deserialize)]
    struct Header {
        #[serde(default, rename = "version")]
        _version: FormatVersion,
    }
    let newer =
        ron_options().from_str::<Header>(text).err().filter(|error| matches!(error.code, ron::Error::Message(_)));
    let finding_code = if newer.is_some() { FindingCode::UnsupportedVersion } else { FindingCode::InvalidSyntax };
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
    at(span.start.line, Some(span.start.col), message).with_code(finding_code)
}
