//! The field that picks an asset.

use prowl_core::logic::AssetPath;

use crate::editors::asset_icon;
use crate::widgets::{Form, Item};

/// Picks one of `assets`, or no asset.
pub fn asset_field(
    form: &mut Form,
    label: &str,
    tip: &str,
    value: &mut Option<AssetPath>,
    assets: Vec<AssetPath>,
    none: &str,
) {
    let missing = value.as_ref().map_or_else(String::new, |path| format!("{path} (missing)"));
    let item = |path: AssetPath| Item {
        icon: asset_icon(path.kind()),
        detail: path.kind().map(|kind| kind.to_string()).unwrap_or_default(),
        ..Item::new(Some(path.clone()), path.stem())
    };
    form.pick(
        label,
        tip,
        value,
        std::iter::once(Item::new(None, none)).chain(assets.into_iter().map(item)).collect(),
        &missing,
    );
}
