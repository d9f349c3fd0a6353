//! All the text assets of a project.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::prefab::ResolvedPrefabs;
use super::{Asset, AssetType, Finding, Level, Prefab, ProjectError, Scenario, Settings, Storage};
use crate::brains::state_machine::Machine;
use crate::brains::tree::Tree;
use crate::brains::utility::{Archetype, Behavior};
use crate::logic::{AssetKind, AssetPath, Declaration, FindingCode, Host, Kinds, Needed, Registry, did_you_mean};
use crate::places::EnvQuery;

/// A project's text assets. Cloning is cheap, because the clones share the contents.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Assets {
    files: BTreeMap<AssetPath, Arc<Asset>>,
    unreadable: BTreeMap<AssetPath, Finding>,
    pub(crate) resolved_prefabs: ResolvedPrefabs,
}

macro_rules! typed_access {
    ($($name:ident: $type:ty),*) => {$(
        #[doc = concat!("The ", stringify!($name), " at this path.")]
        #[doc(hidden)]
        pub fn $name(&self, path: &AssetPath) -> Option<&$type> {
            self.get_as(path)
        }
    )*};
}

impl Assets {
    /// Reads every asset. A file that cannot be read is recorded, and becomes an error when the project is checked.
    #[doc(hidden)]
    pub fn read(storage: &Storage) -> Result<Self, ProjectError> {
        let mut assets = Self::default();
        for path in storage.list()? {
            match storage.read_text(&path).and_then(|text| Asset::parse(&path, &text)) {
                Ok(asset) => assets.insert(path, asset),
                Err(finding) => assets.mark_unreadable(finding),
            }
        }
        Ok(assets)
    }

    /// Adds or replaces an asset.
    #[doc(hidden)]
    pub fn insert(&mut self, path: AssetPath, asset: impl Into<Arc<Asset>>) {
        let asset = asset.into();
        if matches!(*asset, Asset::Prefab(_)) {
            self.resolved_prefabs = ResolvedPrefabs::default();
        }
        self.remove(&path);
        self.files.insert(path, asset);
    }

    /// Records that a file exists but cannot be read, so that references to it are not reported as errors too.
    #[doc(hidden)]
    pub fn mark_unreadable(&mut self, finding: Finding) {
        self.remove(&finding.file);
        self.unreadable.insert(finding.file.clone(), finding);
    }

    /// Removes an asset.
    #[doc(hidden)]
    pub fn remove(&mut self, path: &AssetPath) -> Option<Arc<Asset>> {
        if self.prefab(path).is_some() {
            self.resolved_prefabs = ResolvedPrefabs::default();
        }
        self.unreadable.remove(path);
        self.files.remove(path)
    }

    /// The asset at this path.
    #[doc(hidden)]
    pub fn get(&self, path: &AssetPath) -> Option<&Arc<Asset>> {
        self.files.get(path)
    }

    /// Every asset that could be read, in the order of their paths.
    #[doc(hidden)]
    pub fn iter(&self) -> impl Iterator<Item = (&AssetPath, &Arc<Asset>)> {
        self.files.iter()
    }

    /// The path of every asset, readable or not.
    #[doc(hidden)]
    pub fn paths(&self) -> impl Iterator<Item = &AssetPath> {
        self.files.keys().chain(self.unreadable.keys())
    }

    /// Finds an asset of one kind by its path or its name. The error is a message for the user.
    pub(crate) fn find(&self, kind: AssetKind, name: &str) -> Result<&AssetPath, String> {
        let wanted = AssetPath::new(name);
        let all = || self.paths().filter(move |path| path.kind() == Some(kind));
        let exact = all().find(|path| **path == wanted || path.stem() == name);
        exact.or_else(|| all().find(|path| path.name() == name)).ok_or_else(|| {
            let hint = did_you_mean(name, all().map(AssetPath::stem)).unwrap_or_default();
            format!("The project has no {kind} named `{name}`.{hint}")
        })
    }

    pub(crate) fn unreadable(&self) -> impl Iterator<Item = &Finding> {
        self.unreadable.values()
    }

    /// The contents of the asset at this path, if it is of the kind `T`.
    #[doc(hidden)]
    pub fn get_as<T: AssetType>(&self, path: &AssetPath) -> Option<&T> {
        T::from_asset(self.files.get(path)?)
    }

    // Short forms of `get_as`. A new kind does not need one.
    typed_access!(level: Level, tree: Tree, machine: Machine, behavior: Behavior, archetype: Archetype);
    typed_access!(query: EnvQuery, kinds: Kinds, scenario: Scenario);

    /// The prefab at this path.
    #[doc(hidden)]
    pub fn prefab(&self, path: &AssetPath) -> Option<&Prefab> {
        self.get_as::<Box<Prefab>>(path).map(|prefab| &**prefab)
    }

    /// The game's own kinds of node, from all `.kinds.ron` files.
    #[doc(hidden)]
    pub fn declared_kinds(&self) -> impl Iterator<Item = &Declaration> {
        self.files.keys().filter_map(|path| self.kinds(path)).flat_map(|list| &list.kinds)
    }

    /// The assets that a world needs, which are all but the scenarios.
    #[doc(hidden)]
    pub fn without_scenarios(&self) -> Self {
        let mut rest = self.clone();
        for path in self.paths() {
            if path.kind().is_some_and(|kind| kind.needed() == Needed::Never) {
                rest.remove(path);
            }
        }
        rest
    }

    /// The path of the settings, in whatever letter case their file has.
    #[doc(hidden)]
    pub fn settings_path(&self) -> AssetPath {
        let usual = Settings::path();
        if self.files.contains_key(&usual) {
            return usual;
        }
        self.paths().find(|path| path.kind() == Some(AssetKind::Settings)).cloned().unwrap_or(usual)
    }

    /// The project's settings, or the defaults.
    #[doc(hidden)]
    pub fn settings(&self) -> Cow<'_, Settings> {
        match self.get(&self.settings_path()).map(|asset| &**asset) {
            Some(Asset::Settings(settings)) => Cow::Borrowed(settings),
            _ => Cow::Owned(Settings::default()),
        }
    }

    /// The archetype at this path, with all that it inherits.
    #[doc(hidden)]
    pub fn resolve_archetype(&self, path: &AssetPath) -> Option<Archetype> {
        Some(self.archetype(path)?.with_inherited(|parent| self.archetype(parent)))
    }
}

impl<H: Host> Registry<H> {
    /// Writes the game's own kinds of node to a `.kinds.ron` file in a project, so that the editor can offer them. The
    /// file keeps its comments, its stand-ins, and the kinds that the game has not registered. It is not written if it
    /// is up to date or cannot be read.
    pub fn export_to(&self, file: impl AsRef<std::path::Path>) -> Result<(), ProjectError> {
        let file = file.as_ref();
        let path = AssetPath::new(&file.to_string_lossy());
        let old_text = if file.exists() { Some(Storage::folder("").read_text(&path)?) } else { None };
        let before = match &old_text {
            Some(text) => Asset::parse(&path, text)?,
            None => Asset::empty(AssetKind::Kinds),
        };
        let (Asset::Kinds(mut list), Some(AssetKind::Kinds)) = (before.clone(), path.kind()) else {
            return Err(Finding::error(&path, "The name of a list of game nodes must end in .kinds.ron.")
                .with_code(FindingCode::InvalidFileName)
                .into());
        };
        self.export(&mut list);
        let after = Asset::Kinds(list);
        let text = match &old_text {
            Some(_) if after.to_ron() == before.to_ron() => return Ok(()),
            Some(old_text) => after.to_ron_over(&path, old_text),
            None => after.to_ron(),
        };
        let text = text.map_err(|error| Finding::error(&path, error).with_code(FindingCode::FileUnwritable))?;
        prowl_base::files::write_file(file, text.as_bytes()).map_err(|error| {
            Finding::error(&path, format!("Cannot write the file: {}.", error.kind()))
                .with_code(FindingCode::FileUnwritable)
                .into()
        })
    }
}

impl FromIterator<(AssetPath, Asset)> for Assets {
    fn from_iter<I: IntoIterator<Item = (AssetPath, Asset)>>(assets: I) -> Self {
        Self { files: assets.into_iter().map(|(path, asset)| (path, Arc::new(asset))).collect(), ..Self::default() }
    }
}

/// In any format, each asset travels as the text of its file.
impl Serialize for Assets {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let texts = self.iter().map(|(path, asset)| Ok((path, asset.to_ron()?)));
        texts.collect::<Result<BTreeMap<_, _>, ron::Error>>().map_err(ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Assets {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let texts = BTreeMap::<AssetPath, String>::deserialize(deserializer)?;
        texts
            .into_iter()
            .map(|(path, text)| Asset::parse(&path, &text).map(|asset| (path, asset)).map_err(de::Error::custom))
            .collect()
    }
}
