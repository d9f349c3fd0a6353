//! The trait that checks each kind of asset.
#![deny(clippy::wildcard_enum_match_arm)]

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Checked;
use super::scripts::Scripts;
use crate::brains::{Definition, Library, LogicAsset};
use crate::logic::{AssetKind, AssetPath, Compiler, Host, Registry};
use crate::places::{EnvQuery, QueryProgram};
use crate::project::{Asset, Assets};

/// How one kind of asset is checked. Logic gets this trait from its [`LogicAsset`].
pub(crate) trait CheckedAsset {
    /// What the logic compiler makes of the asset. Return [`Definition::Data`] if a node's parameter can refer to it.
    fn definition(&self) -> Definition<'_>;

    /// Reports errors and warnings to `compiler`. All logic and scripts have been compiled by now.
    fn check<H: Host>(&self, path: &AssetPath, cx: &mut CheckContext<H>, compiler: &mut Compiler);

    /// Whether a running world that uses the file at `path` must refuse a reload. Return true if the file is
    /// unreadable or has errors, and agents cannot go on without it.
    fn blocks_reload<H: Host>(path: &AssetPath, assets: &Assets, checked: &Checked<H>) -> bool;
}

/// What the check of one asset can see of the project.
pub(crate) struct CheckContext<'a, H: Host> {
    pub assets: &'a Assets,
    pub registry: &'a Registry<H>,
    pub library: &'a Library<H>,
    pub scripts: &'a Scripts,
    /// The queries that have been compiled without errors so far.
    pub queries: &'a mut BTreeMap<AssetPath, Arc<QueryProgram>>,
}

impl<T: LogicAsset> CheckedAsset for T
where
    for<'a> &'a T: Into<Definition<'a>>,
{
    fn definition(&self) -> Definition<'_> {
        self.into()
    }

    fn check<H: Host>(&self, path: &AssetPath, cx: &mut CheckContext<H>, compiler: &mut Compiler) {
        self.lint(path, cx.library, compiler);
    }

    /// A reload asks the library whether the logic of each agent can run.
    fn blocks_reload<H: Host>(_: &AssetPath, _: &Assets, _: &Checked<H>) -> bool {
        false
    }
}

impl CheckedAsset for EnvQuery {
    fn definition(&self) -> Definition<'_> {
        Definition::Data
    }

    fn check<H: Host>(&self, path: &AssetPath, cx: &mut CheckContext<H>, compiler: &mut Compiler) {
        let errors_before = compiler.error_count();
        let program = QueryProgram::compile(path, self, compiler);
        if compiler.error_count() == errors_before {
            cx.queries.insert(path.clone(), Arc::new(program));
        }
    }

    fn blocks_reload<H: Host>(path: &AssetPath, _: &Assets, checked: &Checked<H>) -> bool {
        !checked.queries.contains_key(path)
    }
}

macro_rules! dispatch_checks {
    ($($(#[$doc:meta])* $kind:ident($type:ty))*) => {
        impl Asset {
            pub(super) fn definition(&self) -> Definition<'_> {
                match self {
                    $(Self::$kind(asset) => <$type as CheckedAsset>::definition(asset),)*
                }
            }

            pub(super) fn check<H: Host>(&self, path: &AssetPath, cx: &mut CheckContext<H>, compiler: &mut Compiler) {
                match self {
                    $(Self::$kind(asset) => <$type as CheckedAsset>::check(asset, path, cx, compiler),)*
                }
            }
        }

        impl<H: Host> Checked<H> {
            /// Whether a running world that uses this file must refuse to reload these assets.
            pub(crate) fn blocks_reload(&self, assets: &Assets, path: &AssetPath) -> bool {
                match path.kind() {
                    $(Some(AssetKind::$kind) => <$type as CheckedAsset>::blocks_reload(path, assets, self),)*
                    None => false,
                }
            }
        }
    };
}
crate::asset_table!(assets => dispatch_checks);
