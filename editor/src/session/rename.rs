//! Giving something a new name everywhere at once, and telling what a rename or a delete leaves behind.

use prowl_core::logic::{AssetKind, KeyDeclaration};
use prowl_core::project::Asset;

use super::names::{NameKind, for_each_part};
use super::search::{Name, SearchQuery};
use super::{Selection, Session};
use crate::text::count;

fn is_built_in(key: &str) -> bool {
    KeyDeclaration::built_in().any(|built_in| built_in.name == key)
}

impl Session {
    /// Whether the project has a key, an event or a squad of this name, declared or only used.
    pub fn is_taken(&self, kind: NameKind, name: &str) -> bool {
        (kind == NameKind::Key && is_built_in(name)) || self.names_of(kind).contains(name)
    }

    /// What Rename and Find usages are about.
    pub fn selected_name(&self) -> Option<Name> {
        match &self.selection {
            Selection::Asset(path) if path.kind() != Some(AssetKind::Settings) => Some(Name::Asset(path.clone())),
            Selection::State(path, index) => {
                Some(Name::State(path.clone(), self.docs.assets().machine(path)?.states.get(*index)?.name.clone()))
            }
            _ => self.selected_body().map(Name::Asset),
        }
    }

    fn renamed(&self, old: &Name, to: &str) -> Result<Name, String> {
        let (new, is_taken) = match old {
            Name::Asset(path) => {
                return self.docs.new_path_of(path, to).map(Name::Asset);
            }
            _ if to.is_empty() => return Err("Type a name.".to_owned()),
            Name::Global(NameKind::Key, name) if is_built_in(name) => {
                return Err(format!("“{name}” is built in, so it keeps its name."));
            }
            Name::Global(kind, _) => (Name::Global(*kind, to.to_owned()), self.is_taken(*kind, to)),
            Name::State(machine, _) => (
                Name::State(machine.clone(), to.to_owned()),
                self.docs.assets().machine(machine).is_some_and(|it| it.states.iter().any(|state| state.name == to)),
            ),
        };
        if is_taken { Err(format!("There is already {new}.")) } else { Ok(new) }
    }

    /// Updates every use as one undo step, and lists those that it cannot. Gives the new name, or why it will not do.
    pub fn rename(&mut self, old: &Name, to: &str) -> Result<Name, String> {
        if old.text() == to.trim() {
            return Ok(old.clone());
        }
        let new = self.renamed(old, to.trim())?;
        // A name that is typed a letter at a time is still one rename, from what it was at first.
        let earlier =
            self.last_rename.take().filter(|(_, latest)| latest == old && self.docs.history().is_in_gesture());
        let first = earlier.map_or(old.clone(), |(first, _)| first);
        match (old, &new) {
            (Name::Asset(from), Name::Asset(to)) => self.docs.rename(from, to),
            _ => self.replace_name(old, new.text()),
        }
        if first != new {
            self.list_leftovers(&first, "Change those by hand");
        }
        self.last_rename = Some((first, new.clone()));
        Ok(new)
    }

    fn replace_name(&mut self, old: &Name, to: &str) {
        let mut files: Vec<_> = self.docs.assets().paths().cloned().collect();
        if let Name::State(machine, state) = old {
            // Logic that another machine runs too may mean that machine's state of this name.
            let has_state =
                |other| self.docs.assets().machine(other).is_some_and(|it| it.states.iter().any(|s| s.name == *state));
            let rivals = files.iter().filter(|other| *other != machine && has_state(other));
            let shared: std::collections::BTreeSet<_> = rivals.flat_map(|other| self.logic_under(other)).collect();
            files = self.logic_under(machine).difference(&shared).cloned().collect();
            files.extend(self.assets_of(&[AssetKind::Scenario]).into_iter().filter(|_| shared.is_empty()));
        }
        let registry = self.registry().clone();
        self.docs.edit(&format!("Rename {}", old.text()), |assets| {
            for file in files {
                let Some(mut asset) = assets.get(&file).map(|asset| Asset::clone(asset)) else { continue };
                let mut has_changed = false;
                for_each_part(&file, &mut asset, &mut |_, mut part| {
                    part.for_each_name(&registry, &mut |kind, name| {
                        if Some(kind) == old.kind() && name == old.text() {
                            (*name, has_changed) = (to.to_owned(), true);
                        }
                    })
                });
                if has_changed {
                    assets.insert(file, asset);
                }
            }
        });
    }

    /// If a name that is gone is still used, says so and lists where.
    pub fn list_leftovers(&mut self, gone: &Name, advice: &str) {
        let query = SearchQuery::Uses(gone.clone());
        let uses = self.find(&query).len();
        if uses > 0 {
            self.tell(format!("Search lists {} where {gone} is still used. {advice}.", count(uses, "place")));
            self.show_search(query);
        }
    }

    /// Brings the Search panel to the front with this in it.
    pub fn show_search(&mut self, query: SearchQuery) {
        (self.query, self.is_search_new) = (query, true);
    }
}
