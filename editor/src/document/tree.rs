//! Edits to a tree's shape. Each either leaves a sound tree or does nothing.

use prowl_runtime::logic::{Call, MAX_NESTING, Registry};
use prowl_runtime::sim::Sim;
use prowl_runtime::tree::{Node, NodeId, Tree};

/// Where a node goes, relative to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spot {
    Before(NodeId),
    After(NodeId),
    /// As its last child.
    Inside(NodeId),
}

/// A node with a random id, so that two branches of a repository do not clash.
pub fn new_node(call: Call) -> Node {
    Node { id: NodeId(fastrand::u32(1..)), ..Node::new(call, Vec::new()) }
}

pub fn find(tree: &Tree, id: NodeId) -> Option<&Node> {
    tree.root.as_ref()?.descendants().find(|node| node.id == id)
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

/// A node's parent, and its place among the children.
pub fn parent_of(tree: &Tree, id: NodeId) -> Option<(&Node, usize)> {
    tree.root
        .as_ref()?
        .descendants()
        .find_map(|node| Some((node, node.children.iter().position(|child| child.id == id)?)))
}

/// Whether a node can take another child. A kind that is unknown is given the benefit of the doubt.
pub fn has_room(node: &Node, registry: &Registry<Sim>) -> bool {
    registry.declaration(&node.call.kind).is_none_or(|kind| node.children.len() < kind.role.max_children())
}

fn depth(node: &Node) -> usize {
    1 + node.children.iter().map(depth).max().unwrap_or(0)
}

/// Where the add menu puts a node: inside the selected one if it has room, and otherwise after it.
pub fn spot_for_new(tree: &Tree, selected: Option<NodeId>, registry: &Registry<Sim>) -> Option<Spot> {
    let anchor = selected.and_then(|id| find(tree, id)).or(tree.root.as_ref())?;
    Some(if has_room(anchor, registry) { Spot::Inside(anchor.id) } else { Spot::After(anchor.id) })
}

/// Adds a node. Where there is room for only one, the two are put in a new Sequence. False if it cannot be done.
pub fn insert(tree: &mut Tree, node: Node, spot: Option<Spot>, registry: &Registry<Sim>) -> bool {
    let mut edited = tree.clone();
    let placed = match spot {
        None => edited.root.replace(node).is_none(),
        Some(Spot::Inside(id)) => find_mut(&mut edited, id)
            .filter(|parent| has_room(parent, registry))
            .map(|parent| parent.children.push(node))
            .is_some(),
        Some(Spot::Before(id)) => insert_beside(&mut edited, node, id, 0, registry).is_some(),
        Some(Spot::After(id)) => insert_beside(&mut edited, node, id, 1, registry).is_some(),
    };
    // A deeper tree could be saved but never opened again.
    let fits = placed && edited.root.as_ref().is_none_or(|root| depth(root) <= MAX_NESTING);
    if fits {
        *tree = edited;
        tree.repair_ids();
    }
    fits
}

fn insert_beside(tree: &mut Tree, node: Node, id: NodeId, offset: usize, registry: &Registry<Sim>) -> Option<()> {
    let roomy =
        parent_of(tree, id).filter(|(parent, _)| has_room(parent, registry)).map(|(parent, place)| (parent.id, place));
    let (parent, place) = match roomy {
        Some((parent, place)) => (find_mut(tree, parent)?, place),
        None => {
            let slot = find_mut(tree, id)?;
            let sibling = std::mem::replace(slot, new_node(Call::new("Sequence")));
            slot.children.push(sibling);
            (slot, 0)
        }
    };
    parent.children.insert(place + offset, node);
    Some(())
}

/// Takes out a node with everything under it.
pub fn remove(tree: &mut Tree, id: NodeId) -> Option<Node> {
    match parent_of(tree, id).map(|(parent, place)| (parent.id, place)) {
        Some((parent, place)) => Some(find_mut(tree, parent)?.children.remove(place)),
        None => tree.root.take_if(|root| root.id == id),
    }
}

/// Moves a node, unless that would put it under itself.
pub fn move_to(tree: &mut Tree, id: NodeId, spot: Spot, registry: &Registry<Sim>) {
    let mut edited = tree.clone();
    if remove(&mut edited, id).is_some_and(|node| insert(&mut edited, node, Some(spot), registry)) {
        *tree = edited;
    }
}

/// The spot one place earlier or later among a node's siblings.
pub fn neighbouring_spot(tree: &Tree, id: NodeId, later: bool) -> Option<Spot> {
    let (parent, place) = parent_of(tree, id)?;
    Some(if later {
        Spot::After(parent.children.get(place + 1)?.id)
    } else {
        Spot::Before(parent.children[place.checked_sub(1)?].id)
    })
}

/// Puts a copy after a node, and returns the copy's id.
pub fn duplicate(tree: &mut Tree, id: NodeId, registry: &Registry<Sim>) -> Option<NodeId> {
    let mut copy = find(tree, id)?.clone();
    copy.for_each_mut(&mut |node| node.id = new_node(Call::default()).id);
    let copy_id = copy.id;
    insert(tree, copy, Some(Spot::After(id)), registry).then_some(copy_id)
}

/// Puts a node under a new parent. False if the tree would be too deep.
pub fn wrap(tree: &mut Tree, id: NodeId, parent: Node) -> bool {
    let mut edited = tree.clone();
    let Some(slot) = find_mut(&mut edited, id) else { return false };
    let child = std::mem::replace(slot, parent);
    slot.children.push(child);
    let fits = edited.root.as_ref().is_some_and(|root| depth(root) <= MAX_NESTING);
    if fits {
        *tree = edited;
    }
    fits
}
