//! Selecting nodes, and the edits that the outline and the graph both make to them.

use prowl_core::brains::tree::{Node, NodeId, Tree};
use prowl_core::logic::{AssetPath, Call, MAX_NESTING, Registry};
use prowl_core::project::Asset;
use prowl_core::sim::Sim;

use super::structure::{self, InsertPosition};
use crate::session::{NodeIds, Selection, Session};
use crate::text::count;

/// "node", or "3 nodes".
pub fn nodes_in_words(number: usize) -> String {
    if number == 1 { "node".to_owned() } else { count(number, "node") }
}

/// The node that the inspector shows, if it is in this tree.
pub fn node_in(session: &Session, file: &AssetPath) -> Option<NodeId> {
    if let Selection::Node(path, id) = &session.selection { (path == file).then_some(*id) } else { None }
}

pub fn is_node_selected(session: &Session, file: &AssetPath, id: NodeId) -> bool {
    node_in(session, file).is_some_and(|main| main == id || session.other_nodes.contains(&id))
}

/// Every node that is selected, and their file.
pub fn selected_nodes(session: &Session) -> Option<(AssetPath, NodeIds)> {
    let Selection::Node(path, id) = &session.selection else { return None };
    Some((path.clone(), session.other_nodes.iter().chain([id]).copied().collect()))
}

/// The selected nodes that have no selected ancestor, from the top down.
pub fn selected_branches(session: &Session) -> Vec<&Node> {
    let found = selected_nodes(session).and_then(|(path, ids)| Some((session.docs.assets().tree(&path)?, ids)));
    found.map(|(edited, ids)| structure::outermost(edited, &ids)).unwrap_or_default()
}

/// The inspector shows `main` if it is in `ids`, and otherwise any one of them.
pub fn select_nodes(session: &mut Session, file: &AssetPath, mut ids: NodeIds, main: Option<NodeId>) {
    let main = main.and_then(|main| ids.take(&main)).or_else(|| ids.pop_first());
    session.select(main.map_or(Selection::Asset(file.clone()), |id| Selection::Node(file.clone(), id)));
    session.other_nodes = ids;
}

/// Applies `change` to a copy of the tree. If it succeeds, commits the copy and selects the nodes that it returns.
/// Returns whether the edit was made.
pub fn edit_tree(
    session: &mut Session,
    name: &str,
    file: &AssetPath,
    change: impl FnOnce(&mut Tree, &Registry<Sim>) -> Option<NodeIds>,
) -> bool {
    let Some(mut edited) = session.docs.assets().tree(file).cloned() else { return false };
    let Some(selected) = change(&mut edited, session.registry()) else { return false };
    // A deeper tree could be saved but never opened again.
    if edited.root.as_ref().is_some_and(|root| structure::depth(root) > MAX_NESTING) {
        session.tell(format!("That would nest nodes deeper than {MAX_NESTING}, which is the limit."));
        return false;
    }
    edited.repair_ids();
    session.docs.set(name, file, Asset::Tree(edited));
    select_nodes(session, file, selected, node_in(session, file));
    true
}

/// Like [`edit_tree`], for the selected nodes. The edit gets a name such as "`verb` 3 nodes".
fn edit_nodes(
    session: &mut Session,
    verb: &str,
    change: impl FnOnce(&mut Tree, NodeIds, &Registry<Sim>) -> Option<NodeIds>,
) -> bool {
    let Some((file, ids)) = selected_nodes(session) else { return false };
    edit_tree(session, &format!("{verb} {}", nodes_in_words(ids.len())), &file, |edited, registry| {
        change(edited, ids, registry)
    })
}

/// Adds nodes inside the selected node if it has room, and otherwise after it. Returns whether they were added.
pub fn add_nodes(session: &mut Session, name: &str, file: &AssetPath, nodes: Vec<Node>) -> bool {
    let selected = node_in(session, file);
    let ids = structure::ids_of(&nodes);
    edit_tree(session, name, file, |edited, registry| {
        structure::insert(edited, nodes, structure::position_for_new(edited, selected, registry), registry)
            .map(|()| ids)
    })
}

pub fn add_node(session: &mut Session, file: &AssetPath, call: Call) {
    let title = session.registry().declaration(&call.kind).map(|kind| kind.title()).unwrap_or_default();
    add_nodes(session, &format!("Add {title}"), file, vec![structure::new_node(call)]);
}

/// Afterward, selects the nearest remaining sibling, or else the parent.
pub fn delete_nodes(session: &mut Session, verb: &str) {
    edit_nodes(session, verb, |edited, ids, _| {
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

pub fn duplicate_nodes(session: &mut Session) {
    edit_nodes(session, "Duplicate", |edited, ids, registry| {
        let originals = structure::outermost(edited, &ids);
        let last = originals.last()?.id;
        let copies = structure::copies(originals.into_iter().cloned().collect());
        let ids = structure::ids_of(&copies);
        structure::insert(edited, copies, Some(InsertPosition::After(last)), registry).map(|()| ids)
    });
}

pub fn nudge_nodes(session: &mut Session, later: bool) {
    edit_nodes(session, "Move", |edited, ids, _| {
        structure::nudge(edited, &ids, later);
        Some(ids)
    });
}

pub fn move_nodes(session: &mut Session, position: InsertPosition) {
    edit_nodes(session, "Move", |edited, ids, registry| {
        structure::move_to(edited, &ids, position, registry).map(|()| ids)
    });
}

/// Moves the selected nodes into the sibling before them, or out to follow their parent.
pub fn indent_nodes(session: &mut Session, inwards: bool) {
    let moved = edit_nodes(session, "Move", |edited, ids, registry| {
        let (parent, place) = structure::parent_of(edited, structure::outermost(edited, &ids).first()?.id)?;
        let position = if inwards {
            InsertPosition::Inside(parent.children[place.checked_sub(1)?].id)
        } else {
            structure::parent_of(edited, parent.id).map(|_| InsertPosition::After(parent.id))?
        };
        structure::move_to(edited, &ids, position, registry).map(|()| ids)
    });
    if !moved {
        let why =
            if inwards { "it has no previous sibling that takes children" } else { "it is already at the top level" };
        session.tell(format!("The node cannot move that way: {why}."));
    }
}

pub fn wrap_nodes(session: &mut Session, call: Call) {
    edit_nodes(session, "Wrap", |edited, ids, registry| {
        let parent = structure::new_node(call);
        let takes_one = structure::free_child_slots(&parent, registry) == 1;
        let wrap = |nodes| Node {
            children: if takes_one { vec![structure::into_single_node(nodes)] } else { nodes },
            ..parent
        };
        Some(NodeIds::from([structure::replace(edited, &ids, wrap)?]))
    });
}

/// Puts the children of the selected node in its place.
pub fn unwrap_node(session: &mut Session) {
    let Selection::Node(file, id) = session.selection.clone() else { return };
    edit_tree(session, "Unwrap node", &file, |edited, registry| {
        let children = std::mem::take(&mut structure::find_mut(edited, id)?.children);
        let ids = structure::ids_of(&children);
        let own = NodeIds::from([id]);
        let has_room = structure::parent_of(edited, id)
            .is_some_and(|(parent, _)| structure::free_child_slots(parent, registry) > 0);
        if has_room && children.len() > 1 {
            structure::insert(edited, children, Some(InsertPosition::After(id)), registry)?;
            structure::take(edited, &own);
        } else {
            structure::replace(edited, &own, |_| structure::into_single_node(children))?;
        }
        (!ids.is_empty()).then_some(ids)
    });
}

fn change_each_node(session: &mut Session, verb: &str, change: impl Fn(&mut Node, &Registry<Sim>)) {
    edit_nodes(session, verb, |edited, ids, registry| {
        edited.root.as_mut()?.for_each_mut(&mut |node| {
            if ids.contains(&node.id) {
                change(node, registry);
            }
        });
        Some(ids)
    });
}

pub fn change_kind_of_nodes(session: &mut Session, kind: &str) {
    change_each_node(session, "Change the kind of", |node, registry| {
        if let Some(kind) = registry.declaration(kind)
            && node.children.len() <= kind.role.max_children()
        {
            structure::change_kind(node, kind, registry);
        }
    });
}

pub fn are_nodes_disabled(session: &Session) -> bool {
    selected_branches(session).first().is_some_and(|node| node.disabled)
}

pub fn toggle_nodes_disabled(session: &mut Session) {
    let disabled = !are_nodes_disabled(session);
    change_each_node(session, if disabled { "Disable" } else { "Enable" }, |node, _| node.disabled = disabled);
}

/// Moves the selected nodes to a new tree, and runs that in their place.
pub fn extract_nodes(session: &mut Session, to: &AssetPath) {
    let mut root = None;
    let replaced = edit_nodes(session, "Extract", |edited, ids, _| {
        let call = |nodes| {
            root = Some(structure::into_single_node(nodes));
            structure::new_node(Call::new("Subtree").with("tree", to.as_str()))
        };
        Some(NodeIds::from([structure::replace(edited, &ids, call)?]))
    });
    if replaced {
        session.docs.set("Extract", to, Asset::Tree(Tree { root, ..Tree::default() }));
    }
}

pub fn select_all_nodes(session: &mut Session, file: &AssetPath) {
    let Some(root) = session.docs.assets().tree(file).and_then(|tree| tree.root.as_ref()) else { return };
    let ids = root.descendants().map(|node| node.id).collect();
    let main = root.id;
    select_nodes(session, file, ids, Some(main));
}
