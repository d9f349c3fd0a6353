//! Renaming across the project, and listing the uses that a rename or a delete leaves behind.

use prowl_core::logic::{AssetKind, AssetPath};
use prowl_core::project::Asset;

use super::names::NameKind;
use super::search::{Name, SearchQuery, is_built_in};
use super::{Selection, Session, SessionEvent};
use crate::text::count;

impl Session {
    /// What Rename and Find usages are about.
    pub fn selected_name(&self) -> Option<Name> {
        if let Selection::Asset(path) = &self.selection
            && path.kind() != Some(AssetKind::Settings)
        {
            return Some(Name::Asset(path.clone()));
        }
        let own_name = self.selected_model()?.name_of(self, &self.selection);
        own_name.or_else(|| self.selected_body().map(Name::Asset))
    }

    fn renamed(&self, old: &Name, to: &str) -> Result<Name, String> {
        let (new, is_taken) = match old {
            Name::Asset(path) => {
                return self.docs.new_path_of(path, to).map(Name::Asset);
            }
            _ if to.is_empty() => return Err("Type a name.".to_owned()),
            Name::Global(NameKind::Key, name) if is_built_in(name) => {
                return Err(format!("“{name}” is built in, so it cannot be renamed."));
            }
            Name::Global(kind, _) if let Some(names) = self.level().and_then(|(_, level)| kind.declared_in(level)) => {
                (Name::Global(*kind, to.to_owned()), names.contains(&to))
            }
            Name::Global(kind, _) => (Name::Global(*kind, to.to_owned()), self.finder().is_taken(*kind, to)),
            Name::State(machine, _) => {
                (Name::State(machine.clone(), to.to_owned()), self.finder().has_state(machine, to))
            }
        };
        if is_taken { Err(format!("There is already {new}.")) } else { Ok(new) }
    }

    /// Updates every use as one undo step, and lists the uses that it cannot update. Returns the new name, or why it is
    /// invalid.
    pub fn rename(&mut self, old: &Name, to: &str) -> Result<Name, String> {
        if old.text() == to.trim() {
            return Ok(old.clone());
        }
        let new = self.renamed(old, to.trim())?;
        // A name that is typed a letter at a time is still one rename, from what it was at first.
        let earlier =
            self.search.last_rename.take().filter(|(_, latest)| latest == old && self.docs.history().is_in_gesture());
        let first = earlier.map_or(old.clone(), |(first, _)| first);
        match (old, &new) {
            (Name::Asset(from), Name::Asset(to)) => self.docs.rename(from, to),
            _ => self.replace_name(old, new.text()),
        }
        if first != new {
            self.list_leftovers(&first, "Change those by hand");
        }
        self.search.last_rename = Some((first, new.clone()));
        Ok(new)
    }

    fn replace_name(&mut self, old: &Name, to: &str) {
        let mut files: Vec<_> = self.docs.assets().paths().cloned().collect();
        if let Name::State(machine, state) = old {
            // Skip logic that is shared with another state machine which has a state of the same name.

            let other_machines =
                files.iter().filter(|other| *other != machine && self.finder().has_state(other, state));
            let shared: std::collections::BTreeSet<_> =
                other_machines.flat_map(|other| self.finder().logic_under(other)).collect();
            files = self.finder().logic_under(machine).difference(&shared).cloned().collect();
            if shared.is_empty() {
                files.extend(self.assets_of(&[AssetKind::Scenario]));
            }
        }
        if let Name::Global(kind @ (NameKind::Door | NameKind::Route), name) = old {
            files = self.files_tied_to_level(*kind, name);
        }
        let registry = self.registry().clone();
        let models = self.models;
        self.docs.edit(&format!("Rename {}", old.text()), |assets| {
            for file in files {
                let Some(mut asset) = assets.get(&file).map(|asset| Asset::clone(asset)) else { continue };
                let Some(model) = file.kind().map(models) else { continue };
                let mut has_changed = false;
                model.for_each_part(&file, &mut asset, &mut |_, part| {
                    part.for_each_name(&registry, &mut |kind, name| {
                        if Some(kind) == old.kind() && name == old.text() {
                            *name = to.to_owned();
                            has_changed = true;
                        }
                    })
                });
                if has_changed {
                    assets.insert(file, asset);
                }
            }
        });
    }

    /// The files in which a name means the open level's door or route. Logic and prefabs are left out if another level has
    /// the same name, because they may be meant for that level.
    fn files_tied_to_level(&self, kind: NameKind, name: &str) -> Vec<AssetPath> {
        let assets = self.docs.assets();
        let open = self.open_level.path();
        let mut other_levels = assets.paths().filter(|path| Some(*path) != open).filter_map(|path| assets.level(path));
        let is_ambiguous = other_levels.any(|level| kind.declared_in(level).is_some_and(|names| names.contains(&name)));
        let is_tied = |path: &AssetPath, asset: &Asset| match asset {
            Asset::Level(_) => Some(path) == open,
            Asset::Scenario(scenario) => assets.level_of(scenario).as_ref() == open,
            _ => !is_ambiguous,
        };
        assets.iter().filter(|(path, asset)| is_tied(path, asset)).map(|(path, _)| path.clone()).collect()
    }

    /// If a name that is gone is still used, says so and lists where.
    pub fn list_leftovers(&mut self, gone: &Name, advice: &str) {
        let query = SearchQuery::Uses(gone.clone());
        let uses = self.finder().find(&query).len();
        if uses > 0 {
            self.tell(format!("Search lists {} where {gone} is still used. {advice}.", count(uses, "place")));
            self.show_search(query);
        }
    }

    /// Brings the Search panel to the front with this in it.
    pub fn show_search(&mut self, query: SearchQuery) {
        self.search.query = query;
        self.events.push_back(SessionEvent::SearchStarted);
    }
}
