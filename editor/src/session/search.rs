//! Finding text, and the uses of a name, all over the project.

use std::collections::BTreeSet;

use prowl_core::logic::{AssetKind, AssetPath, Call, Registry};
use prowl_core::project::{Asset, Level};
use prowl_core::sim::Sim;

use super::names::{NameKind, Part, for_each_part};
use super::{Selection, Session};

/// Something that assets refer to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Name {
    Asset(AssetPath),
    /// A key, an event or a squad.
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

/// A place that was found.
#[derive(Clone, Debug, PartialEq)]
pub struct SearchHit {
    pub file: AssetPath,
    /// What selects it, once its file is open.
    pub part: Selection,
    /// Of a script or a file that cannot be read, from 1.
    pub line: Option<usize>,
    pub words: String,
}

fn summary(call: &Call, registry: &Registry<Sim>) -> String {
    registry.declaration(&call.kind).map_or_else(|| call.kind.clone(), |kind| kind.summarize(call))
}

impl Part<'_> {
    fn in_words(&self, file: &AssetPath, registry: &Registry<Sim>) -> String {
        match self {
            Self::Node(node) => summary(&node.call, registry),
            Self::State(state) => format!("State {}", state.name),
            Self::Transition(it) => format!("{} → {} {}", it.from, it.to, it.trigger()),
            Self::Start(state) => format!("Starts in {state}"),
            Self::Entity(entity) if !entity.name.is_empty() => entity.name.clone(),
            Self::Behavior(behavior) => behavior.name_or(file).to_owned(),
            Self::Settings(_) => "Project settings".to_owned(),
            _ => file.name().to_owned(),
        }
    }

    /// All that text is looked for in, beyond its words.
    fn contents(&self, registry: &Registry<Sim>) -> Result<String, ron::Error> {
        match self {
            Self::Node(node) => {
                let title = registry.declaration(&node.call.kind).map(|kind| kind.title());
                ron::to_string(&(title, &node.call, &node.note, &node.considerations))
            }
            Self::State(state) => ron::to_string(state),
            Self::Transition(_) | Self::Start(_) => Ok(String::new()),
            Self::Entity(entity) => ron::to_string(entity),
            Self::Behavior(behavior) => ron::to_string(behavior),
            Self::Query(query) => ron::to_string(query),
            Self::Kinds(kinds) => ron::to_string(kinds),
            Self::Scenario(scenario) => ron::to_string(scenario),
            Self::Settings(settings) => ron::to_string(settings),
        }
    }

    fn refers_to(&self, asset: &AssetPath) -> bool {
        let names = |call: &Call| call.references().any(|other| other == *asset);
        match self {
            Self::Node(node) => names(&node.call),
            Self::Scenario(scenario) => references(&Asset::Scenario((*scenario).clone())).contains(asset),
            Self::State(state) => state.body.as_ref() == Some(asset) || state.tasks.iter().any(names),
            Self::Entity(entity) => {
                let level = Level { entities: vec![(*entity).clone()], ..Default::default() };
                references(&Asset::Level(level)).contains(asset)
            }
            _ => false,
        }
    }
}

fn references(asset: &Asset) -> BTreeSet<AssetPath> {
    let mut found = BTreeSet::new();
    asset.clone().for_each_reference(|reference| _ = found.insert(reference.clone()));
    found
}

impl Session {
    /// A machine, and all the logic that runs under it.
    pub(super) fn logic_under(&self, machine: &AssetPath) -> BTreeSet<AssetPath> {
        let (mut found, mut pending) = (BTreeSet::new(), vec![machine.clone()]);
        while let Some(path) = pending.pop() {
            // Another machine's states are its own.
            let is_own = path == *machine || !matches!(path.kind(), Some(AssetKind::Machine | AssetKind::Prefab));
            if is_own && found.insert(path.clone()) {
                pending.extend(self.docs.assets().get(&path).into_iter().flat_map(|asset| references(asset)));
            }
        }
        found
    }

    /// Every key, event or squad that the project declares or uses.
    pub fn names_of(&self, wanted: NameKind) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        for (path, asset) in self.docs.assets().iter() {
            for_each_part(path, &mut Asset::clone(asset), &mut |_, mut part| {
                part.for_each_name(self.registry(), &mut |kind, name| {
                    names.extend((kind == wanted && !name.is_empty()).then(|| name.clone()))
                })
            });
        }
        names
    }

    /// File by file.
    pub fn find(&self, query: &SearchQuery) -> Vec<SearchHit> {
        let (registry, mut hits) = (&**self.registry(), Vec::new());
        let scope =
            if let SearchQuery::Uses(Name::State(machine, _)) = query { Some(self.logic_under(machine)) } else { None };
        let needle = match query {
            SearchQuery::Text(text) if text.trim().is_empty() => return hits,
            SearchQuery::Text(text) => text.trim().to_lowercase(),
            SearchQuery::Uses(_) => String::new(),
        };
        let holds = |text: &str| text.to_lowercase().contains(&needle);
        for (file, asset) in self.docs.assets().iter() {
            let before = hits.len();
            let hit = |part, line, words| SearchHit { file: file.clone(), part, line, words };
            if let Asset::Script(text) = &**asset {
                hits.extend(lines_with(query, file, text));
            } else if scope
                .as_ref()
                .is_none_or(|scope| scope.contains(file) || file.kind() == Some(AssetKind::Scenario))
            {
                for_each_part(file, &mut Asset::clone(asset), &mut |selection, mut part| {
                    let mut is_hit = false;
                    match query {
                        SearchQuery::Text(_) => {
                            is_hit = holds(&part.in_words(file, registry))
                                || part.contents(registry).is_ok_and(|text| holds(&text))
                        }
                        SearchQuery::Uses(Name::Asset(path)) => is_hit = part.refers_to(path),
                        SearchQuery::Uses(name) => part.for_each_name(registry, &mut |kind, text| {
                            is_hit |= Some(kind) == name.kind() && text == name.text()
                        }),
                    }
                    hits.extend(is_hit.then(|| hit(selection, None, part.in_words(file, registry))));
                });
            }
            if let (Asset::Level(level), SearchQuery::Text(_)) = (&**asset, query) {
                let pieces = level.geometry.iter().enumerate().map(|(at, it)| (Selection::Piece(at), &it.name));
                let links = level.links.iter().enumerate().map(|(at, it)| (Selection::Link(at), &it.name));
                let obstacles = level.obstacles.iter().enumerate().map(|(at, it)| (Selection::Obstacle(at), &it.name));
                let areas = level.areas.iter().enumerate().map(|(at, it)| (Selection::Area(at), &it.area));
                let named = pieces.chain(links).chain(obstacles).chain(areas).filter(|(_, name)| holds(name));
                hits.extend(named.map(|(part, name)| hit(part, None, name.clone())));
            }
            let is_hit_as_a_whole = || match query {
                SearchQuery::Text(_) => holds(file.stem()) || references(asset).iter().any(|it| holds(it.stem())),
                SearchQuery::Uses(Name::Asset(path)) => references(asset).contains(path),
                SearchQuery::Uses(_) => false,
            };
            if hits.len() == before && is_hit_as_a_whole() {
                hits.push(hit(Selection::Asset(file.clone()), None, file.name().to_owned()));
            }
        }
        // A file that cannot be read is left to the user too, as a script is.
        for file in self.docs.faults().map(|fault| &fault.file).filter(|file| self.docs.assets().get(file).is_none()) {
            hits.extend(lines_with(query, file, self.docs.saved_text(file).unwrap_or_default()));
        }
        hits
    }
}

fn lines_with(query: &SearchQuery, file: &AssetPath, text: &str) -> Vec<SearchHit> {
    let matches = |line: &str| match query {
        SearchQuery::Text(text) => line.to_lowercase().contains(&text.trim().to_lowercase()),
        SearchQuery::Uses(name) => quotes(line, name),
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
fn quotes(line: &str, name: &Name) -> bool {
    let is_it = |text: &str| match name {
        Name::Asset(path) => [path.as_str(), path.stem(), path.name()].contains(&text),
        _ => text == name.text(),
    };
    line.split(['"', '`']).skip(1).step_by(2).any(is_it)
}
