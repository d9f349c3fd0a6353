//! Finding text, and the uses of a name, all over the project.

use std::collections::BTreeSet;

use prowl_core::logic::{AssetKind, AssetPath, KeyDeclaration, Registry};
use prowl_core::project::Asset;
use prowl_core::sim::Sim;

use super::names::NameKind;
use super::{AssetModel, AssetPart, ModelTable, Selection, VisitPart};
use crate::document::Documents;

/// Something that assets refer to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Name {
    Asset(AssetPath),
    /// A key, an event, a squad, a door or a route.
    Global(NameKind, String),
    /// A machine, and one of its states.
    State(AssetPath, String),
}

impl Name {
    /// As scripts and users write it.
    pub fn text(&self) -> &str {
        match self {
            Self::Asset(path) => path.stem(),
            Self::Global(_, name) | Self::State(_, name) => name,
        }
    }

    pub(super) fn kind(&self) -> Option<NameKind> {
        match self {
            Self::Asset(_) => None,
            Self::Global(kind, _) => Some(*kind),
            Self::State(..) => Some(NameKind::State),
        }
    }
}

impl std::fmt::Display for Name {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.kind() {
            Some(kind) => write!(f, "the {} “{}”", kind.noun(), self.text()),
            None => write!(f, "“{}”", self.text()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SearchQuery {
    /// In any letter case.
    Text(String),
    Uses(Name),
}

impl Default for SearchQuery {
    fn default() -> Self {
        Self::Text(String::new())
    }
}

/// The state of searching and renaming.
#[derive(Default)]
pub struct Search {
    /// What the Search panel lists.
    pub query: SearchQuery,
    /// The name that the latest rename began with, and the name that it has now.
    pub(super) last_rename: Option<(Name, Name)>,
}

/// A place that was found.
#[derive(Clone, Debug, PartialEq)]
pub struct SearchHit {
    pub file: AssetPath,
    /// What selects it, once its file is open.
    pub part: Selection,
    /// The line number, from 1, in a script or an unreadable file.
    pub line: Option<usize>,
    pub words: String,
}

/// The assets that an asset refers to.
pub fn references(asset: &Asset) -> BTreeSet<AssetPath> {
    let mut found = BTreeSet::new();
    asset.clone().for_each_reference(|reference| {
        found.insert(reference.clone());
    });
    found
}

/// Looks through all the documents.
#[derive(Clone, Copy)]
pub struct Finder<'a> {
    pub(super) docs: &'a Documents,
    pub(super) registry: &'a Registry<Sim>,
    pub(super) models: ModelTable,
}

impl Finder<'_> {
    fn model_of(self, file: &AssetPath) -> Option<&'static dyn AssetModel> {
        file.kind().map(self.models)
    }

    /// Visits the parts of a copy of an asset.
    fn for_each_part(self, file: &AssetPath, asset: &Asset, visit: VisitPart) {
        if let Some(model) = self.model_of(file) {
            model.for_each_part(file, &mut asset.clone(), visit);
        }
    }

    pub(super) fn has_state(self, file: &AssetPath, name: &str) -> bool {
        let (Some(model), Some(asset)) = (self.model_of(file), self.docs.assets().get(file)) else { return false };
        model.has_state(asset, name)
    }

    /// A machine, and all the logic that runs under it.
    pub(super) fn logic_under(self, machine: &AssetPath) -> BTreeSet<AssetPath> {
        let mut found = BTreeSet::new();
        let mut pending = vec![machine.clone()];
        while let Some(path) = pending.pop() {
            let is_own = path == *machine || !self.model_of(&path).is_some_and(|model| model.starts_state_scope());
            if is_own && found.insert(path.clone()) {
                pending.extend(self.docs.assets().get(&path).into_iter().flat_map(|asset| references(asset)));
            }
        }
        found
    }

    /// Every key, event or squad that the project declares or uses.
    pub fn names_of(self, wanted: NameKind) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        for (path, asset) in self.docs.assets().iter() {
            self.for_each_part(path, asset, &mut |_, part| {
                part.for_each_name(self.registry, &mut |kind, name| {
                    if kind == wanted && !name.is_empty() {
                        names.insert(name.clone());
                    }
                });
            });
        }
        names
    }

    /// Whether the project has a key, an event or a squad of this name, declared or only used.
    pub fn is_taken(self, kind: NameKind, name: &str) -> bool {
        (kind == NameKind::Key && is_built_in(name)) || self.names_of(kind).contains(name)
    }

    /// File by file.
    pub fn find(self, query: &SearchQuery) -> Vec<SearchHit> {
        let mut hits = Vec::new();
        if matches!(query, SearchQuery::Text(text) if text.trim().is_empty()) {
            return hits;
        }
        let scope = match query {
            SearchQuery::Uses(Name::State(machine, _)) => Some(self.logic_under(machine)),
            _ => None,
        };
        for (file, asset) in self.docs.assets().iter() {
            let hits_before = hits.len();
            let is_in_scope =
                scope.as_ref().is_none_or(|scope| scope.contains(file) || file.kind() == Some(AssetKind::Scenario));
            if let Some(text) = self.model_of(file).and_then(|model| model.plain_text(asset)) {
                hits.extend(lines_with(query, file, text));
            } else if is_in_scope {
                self.for_each_part(file, asset, &mut |selection, part| {
                    if self.part_matches(query, file, part) {
                        let words = part.summary(file, self.registry);
                        hits.push(SearchHit { file: file.clone(), part: selection, line: None, words });
                    }
                });
            }
            if hits.len() == hits_before && file_matches(query, file, asset) {
                let part = Selection::Asset(file.clone());
                hits.push(SearchHit { file: file.clone(), part, line: None, words: file.name().to_owned() });
            }
        }
        // An unreadable file is searched line by line, like a script.
        for file in self.docs.faults().map(|fault| &fault.file).filter(|file| self.docs.assets().get(file).is_none()) {
            hits.extend(lines_with(query, file, self.docs.saved_text(file).unwrap_or_default()));
        }
        hits
    }

    fn part_matches(self, query: &SearchQuery, file: &AssetPath, part: &mut dyn AssetPart) -> bool {
        match query {
            SearchQuery::Text(wanted) => {
                contains_text(&part.summary(file, self.registry), wanted)
                    || part.search_text(self.registry).is_ok_and(|text| contains_text(&text, wanted))
            }
            SearchQuery::Uses(Name::Asset(path)) => part.refers_to(path),
            SearchQuery::Uses(name) => {
                let mut is_used = false;
                part.for_each_name(self.registry, &mut |kind, text| {
                    is_used |= Some(kind) == name.kind() && text == name.text();
                });
                is_used
            }
        }
    }
}

pub(super) fn is_built_in(key: &str) -> bool {
    KeyDeclaration::built_in().any(|built_in| built_in.name == key)
}

fn contains_text(text: &str, wanted: &str) -> bool {
    text.to_lowercase().contains(&wanted.trim().to_lowercase())
}

/// Whether a file matches by its own name, or by an asset that it refers to.
fn file_matches(query: &SearchQuery, file: &AssetPath, asset: &Asset) -> bool {
    match query {
        SearchQuery::Text(wanted) => {
            contains_text(file.stem(), wanted)
                || references(asset).iter().any(|used| contains_text(used.stem(), wanted))
        }
        SearchQuery::Uses(Name::Asset(path)) => references(asset).contains(path),
        SearchQuery::Uses(_) => false,
    }
}

fn lines_with(query: &SearchQuery, file: &AssetPath, text: &str) -> Vec<SearchHit> {
    let matches = |line: &str| match query {
        SearchQuery::Text(text) => contains_text(line, text),
        SearchQuery::Uses(name) => has_quoted_name(line, name),
    };
    let hit = |(line, number): (&str, _)| SearchHit {
        file: file.clone(),
        part: Selection::Asset(file.clone()),
        line: Some(number),
        words: line.trim().to_owned(),
    };
    text.lines().zip(1..).filter(|(line, _)| matches(line)).map(hit).collect()
}

/// Whether a line has the name as a string.
fn has_quoted_name(line: &str, name: &Name) -> bool {
    let is_it = |text: &str| match name {
        Name::Asset(path) => [path.as_str(), path.stem(), path.name()].contains(&text),
        _ => text == name.text(),
    };
    line.split(['"', '`']).skip(1).step_by(2).any(is_it)
}
