//! The pieces of a level, indexed by order, by name and by position. A copy is cheap, and so is each change.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::spatial_index::{self, SpatialIndex};
use super::trie::{Content, Key, Summary, Trie};
use super::{Bounds, Piece, PieceShape};

/// Sums over some pieces.
#[derive(Clone, Copy, Default)]
pub(crate) struct Totals {
    pub pieces: usize,
    pub triangles: usize,
    /// The triangles that take memory, which those of heightmaps do not.
    pub stored_triangles: usize,
    pub bounds: Option<Bounds>,
    /// The most triangles that a heightmap has on a square meter.
    pub terrain_density: f32,
}

impl Summary<Arc<Piece>> for Totals {
    fn of(piece: &Arc<Piece>) -> Self {
        let totals = Self { pieces: 1, triangles: piece.triangle_count(), bounds: piece.bounds, ..Self::default() };
        match &piece.shape {
            PieceShape::Mesh(_) => Self { stored_triangles: totals.triangles, ..totals },
            PieceShape::Terrain(terrain) => Self { terrain_density: terrain.density(), ..totals },
        }
    }

    fn combine(first: Self, second: Self) -> Self {
        Self {
            pieces: first.pieces + second.pieces,
            triangles: first.triangles + second.triangles,
            stored_triangles: first.stored_triangles + second.stored_triangles,
            bounds: Bounds::union(first.bounds.into_iter().chain(second.bounds)),
            terrain_density: first.terrain_density.max(second.terrain_density),
        }
    }
}

/// A piece, and where it is in the order of all pieces.
pub(super) struct Numbered<'a> {
    pub piece: &'a Piece,
    pub index: usize,
    pub first_triangle: usize,
}

#[derive(Clone, Default)]
pub(crate) struct Pieces {
    next_id: u64,
    in_order: Trie<Arc<Piece>, Totals>,
    by_name: Trie<Arc<Piece>, ()>,
    /// Only those that have triangles.
    pub(super) by_position: SpatialIndex<Piece>,
    /// How many parts have each area type.
    area_uses: Arc<BTreeMap<String, usize>>,
}

fn order_key(piece: &Piece) -> Key {
    Key { group: 0, id: piece.id }
}

fn name_group(name: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(name.as_bytes())
}

impl Pieces {
    pub(super) fn add(&mut self, mut piece: Piece) {
        piece.id = self.next_id;
        self.next_id += 1;
        for area in piece.parts.iter().filter_map(|part| part.traits.area.as_ref()) {
            *Arc::make_mut(&mut self.area_uses).entry(area.clone()).or_default() += 1;
        }
        let piece = Arc::new(piece);
        if piece.bounds.is_some() {
            self.by_position.insert(spatial_index::key_of(&*piece), piece.clone());
        }
        self.by_name.insert(Key { group: name_group(&piece.name), id: piece.id }, piece.clone());
        self.in_order.insert(order_key(&piece), piece);
    }

    /// Removes every piece with this name. Returns false if there is none.
    pub(super) fn remove(&mut self, name: &str) -> bool {
        let removed: Vec<Arc<Piece>> = self.named(name).cloned().collect();
        for piece in &removed {
            for area in piece.parts.iter().filter_map(|part| part.traits.area.as_ref()) {
                let area_uses = Arc::make_mut(&mut self.area_uses);
                match area_uses.get_mut(area) {
                    Some(uses @ 2..) => *uses -= 1,
                    _ => _ = area_uses.remove(area),
                }
            }
            if piece.bounds.is_some() {
                self.by_position.remove(spatial_index::key_of(&**piece));
            }
            self.by_name.remove(Key { group: name_group(name), id: piece.id });
            self.in_order.remove(order_key(piece));
        }
        !removed.is_empty()
    }

    /// In the order in which they were added.
    pub fn iter(&self) -> impl Iterator<Item = &Piece> {
        self.in_order.values().map(|piece| &**piece)
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = &Arc<Piece>> {
        self.by_name.group(name_group(name)).filter(move |piece| piece.name == name)
    }

    /// The pieces that may touch a box, in the order in which they were added.
    pub fn near(&self, bounds: &Bounds) -> Vec<&Piece> {
        self.by_position.touching(bounds)
    }

    /// A box around all pieces. Unlike that of the totals, it is huge if any vertex is not finite.
    pub fn extent(&self) -> Option<Bounds> {
        self.by_position.summary()
    }

    pub fn totals(&self) -> Totals {
        self.in_order.summary().unwrap_or_default()
    }

    /// The area types of all parts, whether a bake uses them or not.
    pub fn area_types(&self) -> impl ExactSizeIterator<Item = &String> {
        self.area_uses.keys()
    }

    pub(super) fn at_index(&self, index: usize) -> Option<Numbered<'_>> {
        self.descend(|before, _| index >= before.pieces).filter(|found| found.index == index)
    }

    /// The piece that has this triangle, or the last piece if none has.
    pub(super) fn with_triangle(&self, triangle: usize) -> Option<Numbered<'_>> {
        self.descend(|before, _| triangle >= before.triangles)
    }

    /// The index of a piece's first triangle among the triangles of all pieces.
    pub(super) fn first_triangle_of(&self, piece: &Piece) -> usize {
        let found = self.descend(|_, branch| branch.side_of(order_key(piece)) == 1);
        found.map_or(0, |found| found.first_triangle)
    }

    /// Walks down to one piece. At each branch, `is_in_second` gets the counts of all that is before the second child.
    fn descend(
        &self,
        is_in_second: impl Fn(Counts, &super::trie::Branch<Arc<Piece>, Totals>) -> bool,
    ) -> Option<Numbered<'_>> {
        let mut node = self.in_order.root.as_ref()?;
        let mut before = Counts { pieces: 0, triangles: 0 };
        loop {
            let branch = match &node.content {
                Content::Branch(branch) => branch,
                Content::Leaf(_, piece) => {
                    return Some(Numbered { piece, index: before.pieces, first_triangle: before.triangles });
                }
            };
            let [first, second] = &branch.children;
            let before_second = Counts {
                pieces: before.pieces + first.summary.pieces,
                triangles: before.triangles + first.summary.triangles,
            };
            if is_in_second(before_second, branch) {
                before = before_second;
                node = second;
            } else {
                node = first;
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Counts {
    pieces: usize,
    triangles: usize,
}
