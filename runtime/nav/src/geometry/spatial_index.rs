//! Finds pieces and area volumes by position.
//!
//! A [`Trie`] whose keys are positions on a Z-order curve is a bounding volume hierarchy that can be changed cheaply.

use std::sync::Arc;

use super::Bounds;
use super::trie::{Content, Key, Node, Summary, Trie};

/// Something that has a place in the level.
pub(super) trait Placed {
    /// A number that no other value in the index has.
    fn id(&self) -> u64;
    /// A box around all of it, with a margin for rounding.
    fn extent(&self) -> Bounds;
}

impl<T: Placed> Summary<Arc<T>> for Bounds {
    fn of(value: &Arc<T>) -> Self {
        value.extent()
    }

    fn combine(first: Self, second: Self) -> Self {
        first.merged_with(second)
    }
}

pub(super) type SpatialIndex<T> = Trie<Arc<T>, Bounds>;

/// Values that are wider than these many meters get subtrees of their own. Otherwise a floor would enlarge the boxes
/// of the small things beside it in the tree.
const SIZE_CLASSES: [f32; 2] = [32.0, 256.0];
const CURVE_BITS: u32 = 20;
const CURVE_STEPS_PER_METER: f32 = 2.0;

pub(super) fn key_of(value: &impl Placed) -> Key {
    let extent = value.extent();
    let size_class = SIZE_CLASSES.iter().filter(|&&size| extent.size().max_element() > size).count();
    // Most floors are near a height of zero. With the origin a third of the way along the curve, they do not lie on
    // the plane that splits the root.
    let origin = ((1 << CURVE_BITS) / 3) as f32;
    let steps =
        (extent.center() * CURVE_STEPS_PER_METER + origin).as_uvec3().min(glam::UVec3::MAX >> (32 - CURVE_BITS));
    let mut group = size_class as u64;
    for bit in (0..CURVE_BITS).rev() {
        for step in [steps.x, steps.z, steps.y] {
            group = group << 1 | u64::from(step >> bit & 1);
        }
    }
    Key { group, id: value.id() }
}

impl<T: Placed> SpatialIndex<T> {
    /// The values whose extents touch a box, in the order of their ids.
    pub fn touching(&self, bounds: &Bounds) -> Vec<&T> {
        let mut found = Vec::new();
        if let Some(root) = &self.root {
            collect_touching(root, bounds, &mut found);
        }
        found.sort_unstable_by_key(|value| value.id());
        found
    }
}

fn collect_touching<'a, T>(node: &'a Node<Arc<T>, Bounds>, bounds: &Bounds, found: &mut Vec<&'a T>) {
    if !node.summary.touches(bounds) {
        return;
    }
    match &node.content {
        Content::Leaf(_, value) => found.push(value),
        Content::Branch(branch) => branch.children.iter().for_each(|child| collect_touching(child, bounds, found)),
    }
}
