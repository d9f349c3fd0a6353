//! Edits to a tree's structure. An edit that returns `None` has failed, and may have left the tree half changed.

use prowl_core::brains::tree::{Node, NodeId, Tree};
use prowl_core::logic::{Call, Declaration, Registry};
use prowl_core::sim::Sim;

use crate::session::NodeIds;

/// Where to insert nodes, relative to another node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InsertPosition {
    Before(NodeId),
    After(NodeId),
    /// As its last children.
    Inside(NodeId),
}

/// Ids are random, so that nodes added on two version control branches do not clash.
fn new_id() -> NodeId {
    NodeId(fastrand::u32(1..))
}

pub fn new_node(call: Call) -> Node {
    Node { id: new_id(), ..Node::new(call, Vec::new()) }
}

/// The same nodes with new ids.
pub fn copies(mut nodes: Vec<Node>) -> Vec<Node> {
    for root in &mut nodes {
        root.for_each_mut(&mut |node| node.id = new_id());
    }
    nodes
}

pub fn ids_of(nodes: &[Node]) -> NodeIds {
    nodes.iter().map(|node| node.id).collect()
}

pub fn find_mut(tree: &mut Tree, id: NodeId) -> Option<&mut Node> {
    let mut pending = Vec::from_iter(&mut tree.root);
    while let Some(node) = pending.pop() {
        if node.id == id {
            return Some(node);
        }
        pending.extend(&mut node.children);
    }
    None
}

/// A node's parent, and the node's index among its children.
pub fn parent_of(tree: &Tree, id: NodeId) -> Option<(&Node, usize)> {
    tree.root
        .as_ref()?
        .descendants()
        .find_map(|node| Some((node, node.children.iter().position(|child| child.id == id)?)))
}

/// The nodes in `ids` that have no ancestor in `ids`, from the top down.
pub fn outermost<'a>(tree: &'a Tree, ids: &NodeIds) -> Vec<&'a Node> {
    let mut found = Vec::new();
    let mut pending = Vec::from_iter(&tree.root);
    while let Some(node) = pending.pop() {
        if ids.contains(&node.id) { found.push(node) } else { pending.extend(node.children.iter().rev()) }
    }
    found
}

/// A copy of a node without its children.
pub fn without_children(node: &Node) -> Node {
    let Node { id, call, note, disabled, quiet, odds, considerations, children: _ } = node;
    let call = call.clone();
    let note = note.clone();
    let considerations = considerations.clone();
    Node { id: *id, call, note, disabled: *disabled, quiet: *quiet, odds: *odds, considerations, children: Vec::new() }
}

pub fn depth(node: &Node) -> usize {
    1 + node.children.iter().map(depth).max().unwrap_or(0)
}

/// How many more children a node can take. An unknown kind has no limit.
pub fn free_child_slots(node: &Node, registry: &Registry<Sim>) -> usize {
    let most = registry.declaration(&node.call.kind).map_or(usize::MAX, |kind| kind.role.max_children());
    most.saturating_sub(node.children.len())
}

/// Returns a single node as it is, and wraps several nodes in a new Sequence.
pub fn into_single_node(mut nodes: Vec<Node>) -> Node {
    if nodes.len() == 1 { nodes.remove(0) } else { Node { children: nodes, ..new_node(Call::new("Sequence")) } }
}

/// Where new nodes go: inside the selected one if it has room, and otherwise after it.
pub fn position_for_new(tree: &Tree, selected: Option<NodeId>, registry: &Registry<Sim>) -> Option<InsertPosition> {
    let anchor = selected.and_then(|id| tree.node(id)).or(tree.root.as_ref())?;
    Some(if free_child_slots(anchor, registry) > 0 {
        InsertPosition::Inside(anchor.id)
    } else {
        InsertPosition::After(anchor.id)
    })
}

/// Inserts nodes, or makes them the root if there is no position. Where only one node fits, a new Sequence holds them.
pub fn insert(
    tree: &mut Tree,
    nodes: Vec<Node>,
    position: Option<InsertPosition>,
    registry: &Registry<Sim>,
) -> Option<()> {
    let (anchor, offset) = match position {
        None if tree.root.is_some() => return None,
        None => {
            tree.root = Some(into_single_node(nodes));
            return Some(());
        }
        Some(InsertPosition::Before(id)) => (id, 0),
        Some(InsertPosition::After(id)) => (id, 1),
        Some(InsertPosition::Inside(id)) => {
            let parent = find_mut(tree, id)?;
            match free_child_slots(parent, registry) {
                0 => (parent.children.last()?.id, 1),
                room => {
                    parent.children.extend(if room < nodes.len() { vec![into_single_node(nodes)] } else { nodes });
                    return Some(());
                }
            }
        }
    };
    let roomy = parent_of(tree, anchor).filter(|(parent, _)| free_child_slots(parent, registry) >= nodes.len());
    let (parent, place) = match roomy.map(|(parent, place)| (parent.id, place)) {
        Some((parent, place)) => (find_mut(tree, parent)?, place),
        None => {
            let slot = find_mut(tree, anchor)?;
            let sibling = std::mem::replace(slot, new_node(Call::new("Sequence")));
            slot.children.push(sibling);
            (slot, 0)
        }
    };
    parent.children.splice(place + offset..place + offset, nodes);
    Some(())
}

/// Removes nodes with their descendants, and returns them from the top down.
pub fn take(tree: &mut Tree, ids: &NodeIds) -> Vec<Node> {
    fn take_under(node: &mut Node, ids: &NodeIds, taken: &mut Vec<Node>) {
        for mut child in std::mem::take(&mut node.children) {
            if ids.contains(&child.id) {
                taken.push(child);
            } else {
                take_under(&mut child, ids, taken);
                node.children.push(child);
            }
        }
    }
    let mut taken = Vec::from_iter(tree.root.take_if(|root| ids.contains(&root.id)));
    if let Some(root) = &mut tree.root {
        take_under(root, ids, &mut taken);
    }
    taken
}

/// Moves nodes, unless that would put one under itself.
pub fn move_to(tree: &mut Tree, ids: &NodeIds, position: InsertPosition, registry: &Registry<Sim>) -> Option<()> {
    let nodes = take(tree, ids);
    insert(tree, nodes, Some(position), registry)
}

/// Moves each of the nodes one step among its siblings.
pub fn nudge(tree: &mut Tree, ids: &NodeIds, later: bool) {
    let shift = |children: &mut Vec<Node>| {
        for step in 1..children.len() {
            let (from, to) = if later { (children.len() - step - 1, children.len() - step) } else { (step, step - 1) };
            if ids.contains(&children[from].id) && !ids.contains(&children[to].id) {
                children.swap(from, to);
            }
        }
    };
    if let Some(root) = &mut tree.root {
        root.for_each_mut(&mut |node| shift(&mut node.children));
    }
}

/// Removes nodes, passes them to `make`, and puts the result where the first one was.
pub fn replace(tree: &mut Tree, ids: &NodeIds, make: impl FnOnce(Vec<Node>) -> Node) -> Option<NodeId> {
    let first = outermost(tree, ids).first()?.id;
    let marker = new_node(Call::default());
    let place = marker.id;
    let first = std::mem::replace(find_mut(tree, first)?, marker);
    let mut nodes: Vec<Node> = std::iter::once(first).chain(take(tree, ids)).collect();
    // The parent chooses a branch by its odds and considerations, so those move to the branch's new root.
    let odds = nodes[0].odds.take();
    let considerations = std::mem::take(&mut nodes[0].considerations);
    let slot = find_mut(tree, place)?;
    *slot = make(nodes);
    slot.odds = odds;
    slot.considerations = considerations;
    Some(slot.id)
}

/// Keeps the node's id, note and children, and each parameter that the new kind has too.
pub fn change_kind(node: &mut Node, kind: &Declaration, registry: &Registry<Sim>) {
    let old = registry.declaration(&node.call.kind);
    node.call.args.retain(|name, _| {
        let takes =
            |kind: &'_ Declaration| kind.params.iter().find(|param| param.name == *name).map(|p| p.kind.clone());
        takes(kind).is_some_and(|new| old.and_then(takes).is_none_or(|old| old == new))
    });
    node.call.kind.clone_from(&kind.name);
}
