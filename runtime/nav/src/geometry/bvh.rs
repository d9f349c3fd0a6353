//! A bounding volume hierarchy (BVH) with four children to a node, whose boxes a ray tests all at once.

use glam::{Vec3, Vec3A};

use super::Bounds;

/// Below this depth, items are split by count and not by position, so that no input makes the tree very deep.
const MAX_SPATIAL_DEPTH: u32 = 20;
/// Marks a child that is a leaf. The other bits are then the leaf's value.
const LEAF: u32 = 1 << 31;

/// What a tree is built from.
#[derive(Clone, Copy)]
pub(super) struct Item {
    pub bounds: Bounds,
    pub index: u32,
}

pub(super) struct Bvh {
    /// The root is the last.
    nodes: Box<[Node]>,
}

struct Node {
    /// The low and the high side of each child's box, by axis. A child that is not used has its sides reversed.
    sides: [[[f32; 4]; 2]; 3],
    children: [u32; 4],
}

/// A segment, prepared for tests against boxes. A time of 0 is its start, and 1 is its end.
pub(super) struct Slabs {
    origin: Vec3,
    /// Finite, so that no product is NaN.
    inverse: Vec3,
    /// For each axis, the side of a box through which the segment enters: 0 for low, 1 for high.
    entry_sides: [usize; 3],
}

/// Makes up for rounding in the times at which a segment leaves a box.
const EXIT_SLACK: f32 = 1.000_01;

#[inline(always)]
fn later(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
fn earlier(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

impl Slabs {
    pub fn new(origin: Vec3, direction: Vec3) -> Self {
        let inverse = direction.recip().clamp(Vec3::splat(-1e30), Vec3::splat(1e30));
        Self { origin, inverse, entry_sides: inverse.to_array().map(|inverse| usize::from(inverse < 0.0)) }
    }

    /// When the segment enters a box. It is infinite if the segment misses the box.
    #[inline]
    pub fn entry(&self, bounds: &Bounds) -> f32 {
        let low = (bounds.min - self.origin) * self.inverse;
        let high = (bounds.max - self.origin) * self.inverse;
        let mut enters = 0.0;
        let mut leaves = 1.0;
        for axis in 0..3 {
            enters = later(enters, earlier(low[axis], high[axis]));
            leaves = earlier(leaves, later(low[axis], high[axis]));
        }
        if enters <= leaves * EXIT_SLACK { enters } else { f32::INFINITY }
    }

    #[inline]
    fn entries(&self, node: &Node) -> [f32; 4] {
        let mut enters = [0.0; 4];
        let mut leaves = [1.0; 4];
        for axis in 0..3 {
            let near = &node.sides[axis][self.entry_sides[axis] & 1];
            let far = &node.sides[axis][!self.entry_sides[axis] & 1];
            for child in 0..4 {
                enters[child] = later(enters[child], (near[child] - self.origin[axis]) * self.inverse[axis]);
                leaves[child] = earlier(leaves[child], (far[child] - self.origin[axis]) * self.inverse[axis]);
            }
        }
        std::array::from_fn(
            |child| if enters[child] <= leaves[child] * EXIT_SLACK { enters[child] } else { f32::INFINITY },
        )
    }
}

impl Bvh {
    /// `make_leaf` gets at most `leaf_size` items at a time, and returns a value of up to 31 bits for them.
    pub fn new(items: &mut [Item], leaf_size: usize, make_leaf: impl FnMut(&[Item]) -> u32) -> Self {
        let mut builder = Builder { nodes: Vec::new(), leaf_size, make_leaf };
        builder.add_node(items, 0);
        Self { nodes: builder.nodes.into() }
    }

    /// Calls `visit` with each leaf whose box touches `bounds`.
    pub fn for_each_touching(&self, bounds: &Bounds, visit: &mut impl FnMut(u32)) {
        self.visit_touching(self.nodes.len() - 1, bounds, visit);
    }

    fn visit_touching(&self, node: usize, bounds: &Bounds, visit: &mut impl FnMut(u32)) {
        let Node { sides, children } = &self.nodes[node];
        for (slot, &child) in children.iter().enumerate() {
            let [min, max] = [0, 1].map(|side| Vec3::from(sides.map(|of_axis| of_axis[side][slot])));
            if min.x > max.x || !bounds.touches(&Bounds { min, max }) {
                continue;
            }
            if child & LEAF == 0 {
                self.visit_touching(child as usize, bounds, visit);
            } else {
                visit(child & !LEAF);
            }
        }
    }

    /// Calls `visit` with the leaves that a segment enters no later than `limit`, roughly from near to far. `visit`
    /// returns the new limit, and so does this function.
    pub fn cast(&self, slabs: &Slabs, limit: f32, visit: &mut impl FnMut(u32) -> f32) -> f32 {
        self.cast_from(self.nodes.len() - 1, slabs, limit, visit)
    }

    fn cast_from(&self, node: usize, slabs: &Slabs, mut limit: f32, visit: &mut impl FnMut(u32) -> f32) -> f32 {
        let node = &self.nodes[node];
        let mut entries = slabs.entries(node);
        loop {
            let first_pair = usize::from(entries[1] < entries[0]);
            let second_pair = 2 + usize::from(entries[3] < entries[2]);
            let nearest = if entries[second_pair] < entries[first_pair] { second_pair } else { first_pair };
            if entries[nearest] > limit {
                return limit;
            }
            entries[nearest] = f32::INFINITY;
            let child = node.children[nearest];
            limit = if child & LEAF == 0 {
                self.cast_from(child as usize, slabs, limit, visit)
            } else {
                visit(child & !LEAF)
            };
        }
    }
}

struct Builder<F> {
    nodes: Vec<Node>,
    leaf_size: usize,
    make_leaf: F,
}

impl<F: FnMut(&[Item]) -> u32> Builder<F> {
    /// Adds the nodes for some items, with their root last. Returns the box around the items.
    fn add_node(&mut self, items: &mut [Item], depth: u32) -> Option<Bounds> {
        let mut groups: [&mut [Item]; 4] = [items, &mut [], &mut [], &mut []];
        for free in 1..4 {
            let largest = (0..free).max_by_key(|&slot| groups[slot].len()).unwrap_or(0);
            if groups[largest].len() > self.leaf_size {
                let group = std::mem::take(&mut groups[largest]);
                let middle = if depth < MAX_SPATIAL_DEPTH { partition(group) } else { group.len() / 2 };
                let (first, second) = group.split_at_mut(middle);
                groups[largest] = first;
                groups[free] = second;
            }
        }

        let mut node = Node { sides: [[[f32::INFINITY; 4], [f32::NEG_INFINITY; 4]]; 3], children: [LEAF; 4] };
        let mut boxes = [None; 4];
        for (slot, group) in groups.into_iter().enumerate().filter(|(_, group)| !group.is_empty()) {
            if group.len() > self.leaf_size {
                boxes[slot] = self.add_node(group, depth + 1);
                node.children[slot] = self.nodes.len() as u32 - 1;
            } else {
                boxes[slot] = Bounds::union(group.iter().map(|item| item.bounds)).map(|bounds| bounds.padded());
                node.children[slot] = LEAF | (self.make_leaf)(group);
            }
            let Some(Bounds { min, max }) = boxes[slot] else { continue };
            for (axis, [low, high]) in node.sides.iter_mut().enumerate() {
                low[slot] = min[axis];
                high[slot] = max[axis];
            }
        }
        self.nodes.push(node);
        Bounds::union(boxes.into_iter().flatten())
    }
}

/// Splits two or more items in the middle of their longest extent. Returns how many are in the first half, which is
/// neither none nor all.
fn partition(items: &mut [Item]) -> usize {
    // These are twice the centers, which saves halving each one.
    let mut least = Vec3A::INFINITY;
    let mut most = Vec3A::NEG_INFINITY;
    for Item { bounds, .. } in items.iter() {
        let center = Vec3A::from(bounds.min) + Vec3A::from(bounds.max);
        least = least.min(center);
        most = most.max(center);
    }
    let axis = (most - least).max_position();
    let middle = least[axis].midpoint(most[axis]);
    let mut count = 0;
    for index in 0..items.len() {
        let Bounds { min, max } = &items[index].bounds;
        let is_first = min.as_ref()[axis] + max.as_ref()[axis] < middle;
        // Swapping every item is faster than a branch that cannot be predicted.
        items.swap(count, index);
        count += usize::from(is_first);
    }
    if count == 0 || count == items.len() { items.len() / 2 } else { count }
}
