//! What is selected, and the edits that apply to whatever that is.

use prowl_core::brains::tree::NodeId;
use prowl_core::logic::{AssetPath, Step};
use prowl_core::project::{Asset, Finding};
use prowl_debug::Part;

use super::{Name, Session};
use crate::document::scenario_references;
use crate::editors::state_machine::structure as states;
use crate::editors::tree::structure;
use crate::text::{count, unused_name};

/// What the inspector shows. Parts of a level are those of the one in the viewport.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Selection {
    Nothing,
    Asset(AssetPath),
    /// An archetype, and one of the behaviours that it lists.
    Listed(AssetPath, AssetPath),
    Node(AssetPath, NodeId),
    State(AssetPath, usize),
    Transition(AssetPath, usize),
    Piece(usize),
    Area(usize),
    Link(usize),
    Obstacle(usize),
    Entity(usize),
    /// An entity, and a point of its route.
    Waypoint(usize, usize),
}

impl Selection {
    pub fn is_in_level(&self) -> bool {
        self.is_part() && !matches!(self, Self::Node(..) | Self::State(..) | Self::Transition(..))
    }

    /// Whether it is a part of an asset, which can be deleted, copied and reordered.
    pub fn is_part(&self) -> bool {
        !matches!(self, Self::Nothing | Self::Asset(_) | Self::Listed(..))
    }

    /// The entity that is selected, or whose waypoint is.
    pub fn entity(&self) -> Option<usize> {
        if let Self::Entity(index) | Self::Waypoint(index, _) = self { Some(*index) } else { None }
    }

    /// The same kind of thing, at another place in its list.
    pub fn at(&self, place: usize) -> Self {
        let mut other = self.clone();
        if let Self::State(_, index)
        | Self::Transition(_, index)
        | Self::Piece(index)
        | Self::Area(index)
        | Self::Link(index)
        | Self::Obstacle(index)
        | Self::Entity(index)
        | Self::Waypoint(_, index) = &mut other
        {
            *index = place;
        }
        other
    }
}

/// Moves an item of a list to another place, and returns that place.
fn shift<T>(list: &mut Vec<T>, from: usize, to: usize) -> usize {
    let item = list.remove(from);
    list.insert(to.min(list.len()), item);
    to.min(list.len() - 1)
}

fn copy_after<T: Clone>(list: &mut Vec<T>, index: usize) -> &mut T {
    list.insert(index + 1, list[index].clone());
    &mut list[index + 1]
}

/// Puts a copy after an item, and gives it a name of its own.
fn copy_and_rename<T: Clone>(list: &mut Vec<T>, index: usize, name_of: fn(&mut T) -> &mut String) -> &mut T {
    let taken: Vec<String> = list.iter_mut().map(|item| name_of(item).clone()).collect();
    let copy = copy_after(list, index);
    *name_of(copy) = unused_name(&taken[index], |name| taken.iter().any(|other| other == name));
    copy
}

impl Session {
    /// Selects something. An agent also becomes the one that panels show live.
    pub fn select(&mut self, selection: Selection) {
        let entity = selection.entity().and_then(|index| self.entities().get(index));
        let agent = entity.filter(|entity| Part::of(&self.docs.assets().equipped(entity)).is_none());
        self.agent = agent.map(|entity| entity.name.clone()).or(self.agent.take());
        (self.selection, self.other_nodes) = (selection, structure::NodeIds::new());
    }

    /// The asset that the selected node, state or agent runs.
    pub fn selected_body(&self) -> Option<AssetPath> {
        let assets = self.docs.assets();
        match &self.selection {
            Selection::Listed(_, behavior) => Some(behavior.clone()),
            Selection::Node(path, id) => assets.tree(path)?.node(*id)?.call.references().next(),
            Selection::State(path, index) => assets.machine(path)?.states.get(*index)?.body.clone(),
            Selection::Entity(index) => assets.resolve_entity(self.entities().get(*index)?).logic().cloned(),
            _ => None,
        }
    }

    /// The selection that shows what a finding is about, given that its level is the one in the viewport.
    pub fn subject_of(&self, finding: &Finding) -> Selection {
        let file = finding.file.clone();
        if let Some(node) = self.docs.assets().tree(&file).and_then(|found| found.node_at(&finding.place)) {
            return Selection::Node(file, node.id);
        }
        let is_shown = self.level.as_ref() == Some(&file);
        match finding.place[..] {
            [Step::Field("states"), Step::Item(index), ..] => Selection::State(file, index),
            [Step::Field("transitions"), Step::Item(index), ..] => Selection::Transition(file, index),
            [Step::Field("geometry"), Step::Item(index), ..] if is_shown => Selection::Piece(index),
            [Step::Field("entities"), Step::Item(index), ..] if is_shown => Selection::Entity(index),
            [Step::Field("areas"), Step::Item(index), ..] if is_shown => Selection::Area(index),
            [Step::Field("links"), Step::Item(index), ..] if is_shown => Selection::Link(index),
            [Step::Field("obstacles"), Step::Item(index), ..] if is_shown => Selection::Obstacle(index),
            _ => Selection::Asset(file),
        }
    }

    /// The file that holds what is selected, if that still exists.
    pub fn selected_file(&self) -> Option<&AssetPath> {
        let assets = self.docs.assets();
        match &self.selection {
            Selection::Nothing => None,
            Selection::Asset(path) => assets.get(path).map(|_| path),
            Selection::Listed(path, behavior) => assets.get(path).and(assets.behavior(behavior)).map(|_| path),
            Selection::Node(path, id) => assets.tree(path)?.node(*id).map(|_| path),
            Selection::State(path, index) => assets.machine(path)?.states.get(*index).map(|_| path),
            Selection::Transition(path, index) => assets.machine(path)?.transitions.get(*index).map(|_| path),
            _ => self.selected_position().and(self.level.as_ref()),
        }
    }

    pub(super) fn forget_stale_selection(&mut self) {
        if self.selected_file().is_none() {
            let file = match &self.selection {
                Selection::Node(path, _) | Selection::State(path, _) | Selection::Transition(path, _) => Some(path),
                _ => None,
            };
            let file = file.filter(|path| self.docs.assets().get(path).is_some()).cloned();
            self.select(file.map_or(Selection::Nothing, Selection::Asset));
        }
    }

    /// Changes the asset that holds the selection, and selects what `change` returns.
    fn edit_selected(&mut self, verb: &str, change: impl FnOnce(&mut Asset, &Selection) -> Option<Selection>) {
        let Some(path) = self.selected_file().cloned() else { return };
        let Some(mut asset) = self.docs.assets().get(&path).map(|asset| Asset::clone(asset)) else { return };
        let noun = match self.selection {
            Selection::Nothing | Selection::Asset(_) | Selection::Listed(..) | Selection::Node(..) => return,
            Selection::State(..) => "state",
            Selection::Transition(..) => "transition",
            Selection::Piece(_) => "geometry",
            Selection::Area(_) => "area",
            Selection::Link(_) => "link",
            Selection::Obstacle(_) => "obstacle",
            Selection::Entity(_) => "entity",
            Selection::Waypoint(..) => "waypoint",
        };
        if let Some(next) = change(&mut asset, &self.selection) {
            self.docs.set(&format!("{verb} {noun}"), &path, asset);
            self.select(next);
        }
    }

    /// `verb` names the edit.
    pub fn remove_selected(&mut self, verb: &str) {
        if let Selection::Node(..) = self.selection {
            return self.delete_nodes(verb);
        }
        let (name, before, mut lost) = (self.selected_name(), self.docs.assets().clone(), Vec::new());
        self.edit_selected(verb, |asset, selection| {
            match (asset, selection) {
                (Asset::Machine(edited), Selection::State(_, index)) => lost = states::remove_state(edited, *index),
                (Asset::Machine(edited), Selection::Transition(_, index)) => drop(edited.transitions.remove(*index)),
                (Asset::Level(level), Selection::Piece(index)) => drop(level.geometry.remove(*index)),
                (Asset::Level(level), Selection::Area(index)) => drop(level.areas.remove(*index)),
                (Asset::Level(level), Selection::Link(index)) => drop(level.links.remove(*index)),
                (Asset::Level(level), Selection::Obstacle(index)) => drop(level.obstacles.remove(*index)),
                (Asset::Level(level), Selection::Entity(index)) => drop(level.entities.remove(*index)),
                (Asset::Level(level), Selection::Waypoint(entity, index)) => {
                    level.entities[*entity].route.remove(*index);
                    return Some(Selection::Entity(*entity));
                }
                _ => return None,
            }
            Some(match selection {
                Selection::State(path, _) | Selection::Transition(path, _) => Selection::Asset(path.clone()),
                _ => Selection::Nothing,
            })
        });
        if !lost.is_empty() {
            let lost: Vec<_> =
                lost.iter().map(|transition| format!("{} → {}", transition.from, transition.to)).collect();
            self.tell(format!("The transitions that used the state went with it: {}.", lost.join(", ")));
        }
        let scenarios = scenario_references::left_behind(&before, self.docs.assets());
        if !scenarios.is_empty() {
            let names = Vec::from_iter(scenarios.iter().map(|path| format!("“{}”", path.name())));
            self.tell(format!(
                "It is still used in {}: {}. Change that, or undo.",
                count(names.len(), "scenario"),
                names.join(", ")
            ));
        }
        if let Some(state @ Name::State(..)) = name {
            self.list_leftovers(&state, "Change those, or undo");
        }
    }

    pub fn duplicate_selected(&mut self) {
        if let Selection::Node(..) = self.selection {
            return self.duplicate_nodes();
        }
        self.edit_selected("Duplicate", |asset, selection| {
            let copy = match (asset, selection) {
                (Asset::Machine(edited), &Selection::State(_, index)) => {
                    states::add_state(edited, edited.states[index].clone())
                }
                (Asset::Machine(edited), &Selection::Transition(_, index)) => {
                    copy_after(&mut edited.transitions, index);
                    index + 1
                }
                (Asset::Level(level), &Selection::Piece(index)) => {
                    copy_and_rename(&mut level.geometry, index, |piece| &mut piece.name).position.x += 1.0;
                    index + 1
                }
                (Asset::Level(level), &Selection::Area(index)) => {
                    copy_after(&mut level.areas, index).volume.position.x += 1.0;
                    index + 1
                }
                (Asset::Level(level), &Selection::Link(index)) => {
                    let copy = copy_and_rename(&mut level.links, index, |link| &mut link.name);
                    (copy.start.x, copy.end.x) = (copy.start.x + 1.0, copy.end.x + 1.0);
                    index + 1
                }
                (Asset::Level(level), &Selection::Obstacle(index)) => {
                    copy_and_rename(&mut level.obstacles, index, |obstacle| &mut obstacle.name).volume.position.x +=
                        1.0;
                    index + 1
                }
                (Asset::Level(level), &Selection::Entity(index)) => {
                    copy_and_rename(&mut level.entities, index, |entity| &mut entity.name).position.x += 1.0;
                    index + 1
                }
                (Asset::Level(level), &Selection::Waypoint(entity, index)) => {
                    copy_after(&mut level.entities[entity].route, index).position.x += 1.0;
                    index + 1
                }
                _ => return None,
            };
            Some(selection.at(copy))
        });
    }

    /// Moves the selection one place among its siblings.
    pub fn nudge_selected(&mut self, later: bool) {
        if let Selection::Node(..) = self.selection {
            return self.nudge_nodes(later);
        }
        self.reorder_selected(|place| if later { place + 1 } else { place.saturating_sub(1) });
    }

    /// Moves the selection to another place in its list.
    pub fn reorder_selected(&mut self, to: impl FnOnce(usize) -> usize) {
        self.edit_selected("Move", |asset, selection| {
            Some(selection.at(match (asset, selection) {
                (Asset::Machine(edited), &Selection::State(_, index)) => {
                    // With no start named, the first state is the start, and reordering must not change that.
                    edited.start = Some(edited.states[states::start_index(edited)].name.clone());
                    shift(&mut edited.states, index, to(index))
                }
                (Asset::Machine(edited), &Selection::Transition(_, index)) => {
                    shift(&mut edited.transitions, index, to(index))
                }
                (Asset::Level(level), &Selection::Piece(index)) => shift(&mut level.geometry, index, to(index)),
                (Asset::Level(level), &Selection::Area(index)) => shift(&mut level.areas, index, to(index)),
                (Asset::Level(level), &Selection::Link(index)) => shift(&mut level.links, index, to(index)),
                (Asset::Level(level), &Selection::Obstacle(index)) => shift(&mut level.obstacles, index, to(index)),
                (Asset::Level(level), &Selection::Entity(index)) => shift(&mut level.entities, index, to(index)),
                (Asset::Level(level), &Selection::Waypoint(entity, index)) => {
                    shift(&mut level.entities[entity].route, index, to(index))
                }
                _ => return None,
            }))
        });
    }
}
