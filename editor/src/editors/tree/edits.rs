//! Selecting nodes, and the edits that the outline and the graph both make to them.

use prowl_core::brains::tree::{Node, NodeId, Tree};
use prowl_core::logic::{AssetPath, Call, MAX_NESTING, Registry};
use prowl_core::project::Asset;
use prowl_core::sim::Sim;

use super::structure::{self, InsertPosition, NodeIds};
use crate::session::{Selection, Session};
use crate::text::count;

/// "node", or "3 nodes".
pub fn nodes_in_words(number: usize) -> String {
    if number == 1 { "node".to_owned() } else { count(number, "node") }
}

impl Session {
    /// The node that the inspector shows, if it is in this tree.
    pub fn node_in(&self, file: &AssetPath) -> Option<NodeId> {
        if let Selection::Node(path, id) = &self.selection { (path == file).then_some(*id) } else { None }
    }

    pub fn is_node_selected(&self, file: &AssetPath, id: NodeId) -> bool {
        self.node_in(file).is_some_and(|main| main == id || self.other_nodes.contains(&id))
    }

    /// Every node that is selected, and their file.
    pub fn selected_nodes(&self) -> Option<(AssetPath, NodeIds)> {
        let Selection::Node(path, id) = &self.selection else { return None };
        Some((path.clone(), self.other_nodes.iter().chain([id]).copied().collect()))
    }

    /// Those of them that are under none of the others, from the top down.
    pub fn selected_branches(&self) -> Vec<&Node> {
        let found = self.selected_nodes().and_then(|(path, ids)| Some((self.docs.assets().tree(&path)?, ids)));
        found.map(|(edited, ids)| structure::outermost(edited, &ids)).unwrap_or_default()
    }

    /// The inspector shows `main`, or if that is not among them any one.
    pub fn select_nodes(&mut self, file: &AssetPath, mut ids: NodeIds, main: Option<NodeId>) {
        let main = main.and_then(|main| ids.take(&main)).or_else(|| ids.pop_first());
        self.select(main.map_or(Selection::Asset(file.clone()), |id| Selection::Node(file.clone(), id)));
        self.other_nodes = ids;
    }

    /// Makes an edit if it can be made whole, and selects the nodes that it returns.
    pub fn edit_tree(
        &mut self,
        name: &str,
        file: &AssetPath,
        change: impl FnOnce(&mut Tree, &Registry<Sim>) -> Option<NodeIds>,
    ) -> Option<()> {
        let mut edited = self.docs.assets().tree(file)?.clone();
        let selected = change(&mut edited, self.registry())?;
        // A deeper tree could be saved but never opened again.
        if edited.root.as_ref().is_some_and(|root| structure::depth(root) > MAX_NESTING) {
            self.tell(format!("That would nest nodes deeper than {MAX_NESTING}, which is the limit."));
            return None;
        }
        edited.repair_ids();
        self.docs.set(name, file, Asset::Tree(edited));
        self.select_nodes(file, selected, self.node_in(file));
        Some(())
    }

    /// The same for the selected nodes. The edit is named "`verb` 3 nodes".
    fn edit_nodes(
        &mut self,
        verb: &str,
        change: impl FnOnce(&mut Tree, NodeIds, &Registry<Sim>) -> Option<NodeIds>,
    ) -> Option<()> {
        let (file, ids) = self.selected_nodes()?;
        self.edit_tree(&format!("{verb} {}", nodes_in_words(ids.len())), &file, |edited, registry| {
            change(edited, ids, registry)
        })
    }

    /// They go inside the selected one if it has room, and otherwise after it.
    pub fn add_nodes(&mut self, name: &str, file: &AssetPath, nodes: Vec<Node>) -> Option<()> {
        let (selected, ids) = (self.node_in(file), structure::ids_of(&nodes));
        self.edit_tree(name, file, |edited, registry| {
            structure::insert(edited, nodes, structure::position_for_new(edited, selected, registry), registry)
                .map(|()| ids)
        })
    }

    pub fn add_node(&mut self, file: &AssetPath, call: Call) {
        let title = self.registry().declaration(&call.kind).map(|kind| kind.title()).unwrap_or_default();
        self.add_nodes(&format!("Add {title}"), file, vec![structure::new_node(call)]);
    }

    /// Selects the neighbour that the eye falls on next.
    pub fn delete_nodes(&mut self, verb: &str) {
        self.edit_nodes(verb, |edited, ids, _| {
            let first = structure::outermost(edited, &ids).first()?.id;
            let next_selected = structure::parent_of(edited, first).map(|(parent, place)| {
                let (before, after) = parent.children.split_at(place);
                let stays = after.iter().chain(before.iter().rev()).find(|sibling| !ids.contains(&sibling.id));
                stays.unwrap_or(parent).id
            });
            structure::take(edited, &ids);
            Some(NodeIds::from_iter(next_selected))
        });
    }

    pub fn duplicate_nodes(&mut self) {
        self.edit_nodes("Duplicate", |edited, ids, registry| {
            let originals = structure::outermost(edited, &ids);
            let (last, copies) = (originals.last()?.id, structure::copies(originals.into_iter().cloned().collect()));
            let ids = structure::ids_of(&copies);
            structure::insert(edited, copies, Some(InsertPosition::After(last)), registry).map(|()| ids)
        });
    }

    pub fn nudge_nodes(&mut self, later: bool) {
        self.edit_nodes("Move", |edited, ids, _| {
            structure::nudge(edited, &ids, later);
            Some(ids)
        });
    }

    pub fn move_nodes(&mut self, position: InsertPosition) {
        self.edit_nodes("Move", |edited, ids, registry| {
            structure::move_to(edited, &ids, position, registry).map(|()| ids)
        });
    }

    /// Moves the selected nodes into the sibling before them, or out to follow their parent.
    pub fn indent_nodes(&mut self, inwards: bool) {
        let moved = self.edit_nodes("Move", |edited, ids, registry| {
            let (parent, place) = structure::parent_of(edited, structure::outermost(edited, &ids).first()?.id)?;
            let position = if inwards {
                InsertPosition::Inside(parent.children[place.checked_sub(1)?].id)
            } else {
                structure::parent_of(edited, parent.id).map(|_| InsertPosition::After(parent.id))?
            };
            structure::move_to(edited, &ids, position, registry).map(|()| ids)
        });
        if moved.is_none() {
            let why =
                if inwards { "no node that takes children is just before it" } else { "it is as far out as can be" };
            self.tell(format!("It cannot move that way: {why}."));
        }
    }

    pub fn wrap_nodes(&mut self, call: Call) {
        self.edit_nodes("Wrap", |edited, ids, registry| {
            let parent = structure::new_node(call);
            let takes_one = structure::room(&parent, registry) == 1;
            let wrap =
                |nodes| Node { children: if takes_one { vec![structure::as_one(nodes)] } else { nodes }, ..parent };
            Some(NodeIds::from([structure::replace(edited, &ids, wrap)?]))
        });
    }

    /// Puts the children of the selected node in its place.
    pub fn unwrap_node(&mut self) {
        let Selection::Node(file, id) = self.selection.clone() else { return };
        self.edit_tree("Unwrap node", &file, |edited, registry| {
            let children = std::mem::take(&mut structure::find_mut(edited, id)?.children);
            let (ids, own) = (structure::ids_of(&children), NodeIds::from([id]));
            let has_room =
                structure::parent_of(edited, id).is_some_and(|(parent, _)| structure::room(parent, registry) > 0);
            if has_room && children.len() > 1 {
                structure::insert(edited, children, Some(InsertPosition::After(id)), registry)?;
                structure::take(edited, &own);
            } else {
                structure::replace(edited, &own, |_| structure::as_one(children))?;
            }
            (!ids.is_empty()).then_some(ids)
        });
    }

    fn change_each_node(&mut self, verb: &str, change: impl Fn(&mut Node, &Registry<Sim>)) {
        self.edit_nodes(verb, |edited, ids, registry| {
            edited.root.as_mut()?.for_each_mut(&mut |node| {
                if ids.contains(&node.id) {
                    change(node, registry);
                }
            });
            Some(ids)
        });
    }

    pub fn change_kind_of_nodes(&mut self, kind: &str) {
        self.change_each_node("Change the kind of", |node, registry| {
            let fitting = registry.declaration(kind).filter(|kind| node.children.len() <= kind.role.max_children());
            fitting.into_iter().for_each(|kind| structure::change_kind(node, kind, registry));
        });
    }

    pub fn are_nodes_disabled(&self) -> bool {
        self.selected_branches().first().is_some_and(|node| node.disabled)
    }

    pub fn switch_nodes(&mut self) {
        let disabled = !self.are_nodes_disabled();
        self.change_each_node(if disabled { "Disable" } else { "Enable" }, |node, _| node.disabled = disabled);
    }

    /// Moves the selected nodes to a new tree, and runs that in their place.
    pub fn extract_nodes(&mut self, to: &AssetPath) {
        let mut root = None;
        let replaced = self.edit_nodes("Extract", |edited, ids, _| {
            let call = |nodes| {
                root = Some(structure::as_one(nodes));
                structure::new_node(Call::new("Subtree").with("tree", to.as_str()))
            };
            Some(NodeIds::from([structure::replace(edited, &ids, call)?]))
        });
        if replaced.is_some() {
            self.docs.set("Extract", to, Asset::Tree(Tree { root, ..Tree::default() }));
        }
    }
}
