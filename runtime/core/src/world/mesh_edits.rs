//! The obstacles, areas and links that inputs have set. A change reaches the navmeshes by its name alone, so it costs
//! only the tiles that it touches.

use std::collections::{BTreeMap, BTreeSet};

use prowl_nav::{Changes, DEFAULT_SIGHT_LAYER, Link, MAX_AREA_TYPES, NavMesh, Volume};

use crate::logic::ObstacleHandle;
use crate::project::AreaVolume;
use crate::sim::Volumes;

#[derive(Clone, Default)]
pub struct MeshEdits {
    /// By name, each with whether it is enabled.
    obstacles: BTreeMap<String, (Volume, bool)>,
    obstacle_names: BTreeMap<ObstacleHandle, String>,
    /// Only for the obstacles that are not on the default sight layer alone.
    obstacle_layers: BTreeMap<String, Vec<String>>,
    areas: BTreeMap<String, AreaVolume>,
    /// The links that an input has added or replaced, or with `None` removed.
    links: BTreeMap<String, Option<Link>>,
    /// Only the links that an input has enabled or disabled since they were last set.
    link_switches: BTreeMap<String, bool>,
    /// What the navmeshes do not have yet.
    changed: Names,
}

#[derive(Clone, Default)]
struct Names {
    obstacles: BTreeSet<String>,
    areas: BTreeSet<String>,
    links: BTreeSet<String>,
}

/// Sets or removes a value, and notes its name if that is a change.
fn set<T: PartialEq>(values: &mut BTreeMap<String, T>, changed: &mut BTreeSet<String>, name: &str, value: Option<T>) {
    if values.get(name) == value.as_ref() {
        return;
    }
    changed.insert(name.to_owned());
    match value {
        Some(value) => values.insert(name.to_owned(), value),
        None => values.remove(name),
    };
}

/// Replaces all values, and notes the names of those that differ.
fn set_all<T: PartialEq>(values: &mut BTreeMap<String, T>, changed: &mut BTreeSet<String>, new: BTreeMap<String, T>) {
    let names = values.keys().chain(new.keys());
    changed.extend(names.filter(|&name| values.get(name) != new.get(name)).cloned());
    *values = new;
}

impl MeshEdits {
    pub fn obstacles(&self) -> &BTreeMap<String, (Volume, bool)> {
        &self.obstacles
    }

    pub fn obstacle_name(&self, handle: ObstacleHandle) -> Option<&str> {
        self.obstacle_names.get(&handle).map(String::as_str)
    }

    pub fn areas(&self) -> &BTreeMap<String, AreaVolume> {
        &self.areas
    }

    pub fn links(&self) -> &BTreeMap<String, Option<Link>> {
        &self.links
    }

    pub fn link_switches(&self) -> &BTreeMap<String, bool> {
        &self.link_switches
    }

    pub fn set_obstacle(&mut self, name: &str, obstacle: Option<(Volume, bool)>) {
        set(&mut self.obstacles, &mut self.changed.obstacles, name, obstacle);
        if obstacle.is_some() {
            self.obstacle_names.entry(ObstacleHandle::of(name)).or_insert_with(|| name.to_owned());
        } else {
            self.obstacle_names.remove(&ObstacleHandle::of(name));
            self.obstacle_layers.remove(name);
        }
    }

    pub fn obstacle_layers(&self) -> &BTreeMap<String, Vec<String>> {
        &self.obstacle_layers
    }

    pub fn set_obstacle_layers(&mut self, name: &str, layers: Vec<String>) {
        let unusual = if layers == [DEFAULT_SIGHT_LAYER] { None } else { Some(layers) };
        set(&mut self.obstacle_layers, &mut self.changed.obstacles, name, unusual);
    }

    pub fn restore_obstacle_layers(&mut self, layers: BTreeMap<String, Vec<String>>) {
        set_all(&mut self.obstacle_layers, &mut self.changed.obstacles, layers);
    }

    /// Brings the obstacles that block sight and sound up to date. Call it before [`apply_to`](Self::apply_to).
    pub(crate) fn apply_to_blockers(&self, blockers: &mut Volumes<Vec<String>>) {
        for name in &self.changed.obstacles {
            let layers =
                || self.obstacle_layers.get(name).cloned().unwrap_or_else(|| vec![DEFAULT_SIGHT_LAYER.to_owned()]);
            match self.obstacles.get(name) {
                Some(&(volume, true)) => blockers.set(name, Some((volume, layers()))),
                _ => blockers.set(name, None),
            }
        }
    }

    pub fn enable_obstacle(&mut self, name: &str, enabled: bool) {
        if let Some(&(volume, _)) = self.obstacles.get(name) {
            self.set_obstacle(name, Some((volume, enabled)));
        }
    }

    pub fn set_area(&mut self, name: &str, area: Option<AreaVolume>) {
        set(&mut self.areas, &mut self.changed.areas, name, area);
    }

    /// Whether a navmesh could take an area of this type, together with the areas that it does not have yet.
    pub fn has_room_for(&self, area_type: &str, mesh: &NavMesh) -> bool {
        let waiting = self.changed.areas.iter().filter_map(|name| Some(self.areas.get(name)?.area.as_str()));
        let present = mesh.area_names().iter().map(String::as_str);
        let types = BTreeSet::from_iter(present.chain(waiting).chain([area_type]).filter(|name| !name.is_empty()));
        types.len() <= MAX_AREA_TYPES
    }

    /// `is_in_level` tells whether the level itself has a link with this name.
    pub fn set_link(&mut self, name: &str, link: Option<Link>, is_in_level: bool) {
        let edit = if link.is_some() || is_in_level { Some(link) } else { None };
        set(&mut self.links, &mut self.changed.links, name, edit);
        set(&mut self.link_switches, &mut self.changed.links, name, None);
    }

    pub fn enable_link(&mut self, name: &str, enabled: bool) {
        set(&mut self.link_switches, &mut self.changed.links, name, Some(enabled));
    }

    pub fn restore(
        &mut self,
        obstacles: BTreeMap<String, (Volume, bool)>,
        areas: BTreeMap<String, AreaVolume>,
        links: BTreeMap<String, Option<Link>>,
        link_switches: BTreeMap<String, bool>,
    ) {
        self.obstacle_names = obstacles.keys().map(|name| (ObstacleHandle::of(name), name.clone())).collect();
        set_all(&mut self.obstacles, &mut self.changed.obstacles, obstacles);
        set_all(&mut self.areas, &mut self.changed.areas, areas);
        set_all(&mut self.links, &mut self.changed.links, links);
        set_all(&mut self.link_switches, &mut self.changed.links, link_switches);
    }

    /// For navmeshes that have none of the edits.
    pub fn mark_all_changed(&mut self) {
        self.changed = Names {
            obstacles: self.obstacles.keys().cloned().collect(),
            areas: self.areas.keys().cloned().collect(),
            links: self.links.keys().chain(self.link_switches.keys()).cloned().collect(),
        };
    }

    pub fn has_changes(&self) -> bool {
        let Names { obstacles, areas, links } = &self.changed;
        !(obstacles.is_empty() && areas.is_empty() && links.is_empty())
    }

    /// Brings navmeshes up to date. Any number of changes cost one update.
    pub fn apply_to<'a>(&mut self, meshes: impl Iterator<Item = &'a mut NavMesh>) {
        let changed = std::mem::take(&mut self.changed);
        for mesh in meshes {
            mesh.change(|changes| self.apply(&changed, changes));
        }
    }

    /// Inputs are checked before they get here. A level's obstacle that is not valid is reported by the checker, and
    /// is left out.
    fn apply(&self, changed: &Names, changes: &mut Changes) {
        for name in &changed.obstacles {
            changes.remove_obstacle(name);
            if let Some(&(volume, true)) = self.obstacles.get(name) {
                _ = changes.set_obstacle(name, volume);
            }
        }
        // The old areas go first, which frees their types.
        for name in &changed.areas {
            changes.remove_area(name);
        }
        for (name, area) in changed.areas.iter().filter_map(|name| self.areas.get_key_value(name)) {
            _ = changes.set_area(name, &area.area, area.volume);
        }
        for name in &changed.links {
            changes.reset_link(name);
            match self.links.get(name) {
                Some(Some(link)) => _ = changes.set_link(link.clone()),
                Some(None) => _ = changes.remove_link(name),
                None => {}
            }
            if let Some(&enabled) = self.link_switches.get(name) {
                changes.set_link_enabled(name, enabled);
            }
        }
    }
}
