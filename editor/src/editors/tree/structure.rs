//! Edits to a tree's shape. One that gives `None` could not be made, and may have left the tree half changed.

use prowl_core::brains::tree::{Node, NodeId, Tree};
use prowl_core::logic::{Call, Declaration, Registry};
use prowl_core::sim::Sim;

use crate::session::NodeIds;

/// Where nodes go, relative to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InsertPosition {
    Before(NodeId),
    After(NodeId),
    /// As its last children.
    Inside(NodeId),
}

/// Random, so that two branches of a repository do not clash.
fn new_id() -> NodeId {
    NodeId(fastrand::u32(1..))
}

pub fn new_node(call: Call) -> Node {
    Node { id: new_id(), ..Node::new(call, Vec::new()) }
}

/// The same nodes with new ids.
pub fn copies(mut nodes: Vec<Node>) -> Vec<Node> {
    nodes.iter_mut().for_each(|node| node.for_each_mut(&mut |node| node.id = new_id()));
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

/// A node's parent, and its place among the children.
pub fn parent_of(tree: &Tree, id: NodeId) -> Option<(&Node, usize)> {
    tree.root
        .as_ref()?
        .descendants()
        .find_map(|node| Some((node, node.children.iter().position(|child| child.id == id)?)))
}

/// Those of some nodes that are under none of the others, from the top down.
pub fn outermost<'a>(tree: &'a Tree, ids: &NodeIds) -> Vec<&'a Node> {
    let (mut found, mut pending) = (Vec::new(), Vec::from_iter(&tree.root));
    while let Some(node) = pending.pop() {
        if ids.contains(&node.id) { found.push(node) } else { pending.extend(node.children.iter().rev()) }
    }
    found
}

/// A node without what is under it.
pub fn alone(node: &Node) -> Node {
    let Node { id, call, note, disabled, quiet, odds, considerations, children: _ } = node;
    let (call, note, considerations) = (call.clone(), note.clone(), considerations.clone());
    Node { id: *id, call, note, disabled: *disabled, quiet: *quiet, odds: *odds, considerations, children: Vec::new() }
}

pub fn depth(node: &Node) -> usize {
    1 + node.children.iter().map(depth).max().unwrap_or(0)
}

/// How many more children a node can take. A kind that is unknown is given the benefit of the doubt.
pub fn room(node: &Node, registry: &Registry<Sim>) -> usize {
    let most = registry.declaration(&node.call.kind).map_or(usize::MAX, |kind| kind.role.max_children());
    most.saturating_sub(node.children.len())
}

/// Several nodes go in a new Sequence.
pub fn as_one(mut nodes: Vec<Node>) -> Node {
    if nodes.len() == 1 { nodes.remove(0) } else { Node { children: nodes, ..new_node(Call::new("Sequence")) } }
}

/// Where new nodes go: inside the selected one if it has room, and otherwise after it.
pub fn position_for_new(tree: &Tree, selected: Option<NodeId>, registry: &Registry<Sim>) -> Option<InsertPosition> {
    let anchor = selected.and_then(|id| tree.node(id)).or(tree.root.as_ref())?;
    Some(if room(anchor, registry) > 0 { InsertPosition::Inside(anchor.id) } else { InsertPosition::After(anchor.id) })
}

/// Adds nodes, or with no spot makes them the root. Where there is room for only one, they share a new Sequence.
pub fn insert(
    tree: &mut Tree,
    nodes: Vec<Node>,
    position: Option<InsertPosition>,
    registry: &Registry<Sim>,
) -> Option<()> {
    let (anchor, offset) = match position {
        None => return tree.root.replace(as_one(nodes)).is_none().then_some(()),
        Some(InsertPosition::Before(id)) => (id, 0),
        Some(InsertPosition::After(id)) => (id, 1),
        Some(InsertPosition::Inside(id)) => {
            let parent = find_mut(tree, id)?;
            match room(parent, registry) {
                0 => (parent.children.last()?.id, 1),
                room => {
                    parent.children.extend(if room < nodes.len() { vec![as_one(nodes)] } else { nodes });
                    return Some(());
                }
            }
        }
    };
    let roomy = parent_of(tree, anchor).filter(|(parent, _)| room(parent, registry) >= nodes.len());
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

/// Takes out nodes with everything under them, from the top down.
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
    tree.root.iter_mut().for_each(|root| take_under(root, ids, &mut taken));
    taken
}

/// Moves nodes, unless that would put one under itself.
pub fn move_to(tree: &mut Tree, ids: &NodeIds, position: InsertPosition, registry: &Registry<Sim>) -> Option<()> {
    let nodes = take(tree, ids);
    insert(tree, nodes, Some(position), registry)
}

/// Moves each of some nodes one place among its siblings.
pub fn nudge(tree: &mut Tree, ids: &NodeIds, later: bool) {
    let shift = |children: &mut Vec<Node>| {
        for step in 1..children.len() {
            let (from, to) = if later { (children.len() - step - 1, children.len() - step) } else { (step, step - 1) };
            if ids.contains(&children[from].id) && !ids.contains(&children[to].id) {
                children.swap(from, to);
            }
        }
    };
    tree.root.iter_mut().for_each(|root| root.for_each_mut(&mut |node| shift(&mut node.children)));
}

/// Takes out nodes, and puts what `make` makes of them where the first was.
pub fn replace(tree: &mut Tree, ids: &NodeIds, make: impl FnOnce(Vec<Node>) -> Node) -> Option<NodeId> {
    let (first, marker) = (outermost(tree, ids).first()?.id, new_node(Call::default()));
    let place = marker.id;
    let first = std::mem::replace(find_mut(tree, first)?, marker);
    let mut nodes: Vec<Node> = std::iter::once(first).chain(take(tree, ids)).collect();
    // What its parent chooses a branch by belongs to whatever is now that branch.
    let choice = (nodes[0].odds.take(), std::mem::take(&mut nodes[0].considerations));
    let slot = find_mut(tree, place)?;
    *slot = make(nodes);
    (slot.odds, slot.considerations) = choice;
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
