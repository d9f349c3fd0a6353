//! Matches the items of an edited list to the items of the old list.

use std::collections::{BTreeMap, VecDeque};

use super::syntax::{Item, Value};

/// Past this many comparisons, items that have changed are paired in their order and not by how alike they are.
const MAX_COMPARISONS: usize = 1 << 20;

/// For each item of `after`, its index in `before`. It is `None` for a new item.
pub(super) fn pair_items(before: &[Item], after: &[Item]) -> Vec<Option<usize>> {
    let mut pairing = Pairing { before, after, origins: vec![None; after.len()], is_taken: vec![false; before.len()] };
    // Equal items differ only in their position, so an edit must not shift them.
    let is_same = |&(old, new): &(usize, usize)| before[old].value.hash == after[new].value.hash;
    let in_place = (0..before.len()).zip(0..after.len());
    if before.len() == after.len() {
        for (old, new) in in_place.filter(is_same) {
            pairing.join(old, new);
        }
    } else {
        let from_the_end = (0..before.len()).rev().zip((0..after.len()).rev());
        for (old, new) in in_place.take_while(is_same).chain(from_the_end.take_while(is_same)) {
            pairing.join(old, new);
        }
    }
    pairing.join_by(|value| Some(value.hash));
    pairing.join_by(|value| Some(value.field("name")?.hash));
    pairing.join_similar();
    // What is left was edited in place, unless the list has grown or shrunk.
    if before.len() == after.len() {
        let rest: Vec<_> = pairing.free_before().zip(pairing.free_after()).collect();
        for (old, new) in rest {
            pairing.join(old, new);
        }
    }
    pairing.origins
}

struct Pairing<'a> {
    before: &'a [Item],
    after: &'a [Item],
    origins: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl Pairing<'_> {
    fn join(&mut self, old: usize, new: usize) {
        if !self.is_taken[old] && self.origins[new].is_none() {
            self.is_taken[old] = true;
            self.origins[new] = Some(old);
        }
    }

    fn free_before(&self) -> impl Iterator<Item = usize> {
        (0..self.before.len()).filter(|&old| !self.is_taken[old])
    }

    fn free_after(&self) -> impl Iterator<Item = usize> {
        (0..self.after.len()).filter(|&new| self.origins[new].is_none())
    }

    fn join_by(&mut self, key_of: impl Fn(&Value) -> Option<u64>) {
        let mut waiting: BTreeMap<u64, VecDeque<usize>> = BTreeMap::new();
        for old in self.free_before() {
            if let Some(key) = key_of(&self.before[old].value) {
                waiting.entry(key).or_default().push_back(old);
            }
        }
        for new in Vec::from_iter(self.free_after()) {
            if let Some(old) = key_of(&self.after[new].value).and_then(|key| waiting.get_mut(&key)?.pop_front()) {
                self.join(old, new);
            }
        }
    }

    /// Pairs items that share at least half of the smaller one's fields, the most similar first.
    fn join_similar(&mut self) {
        if self.free_before().count().saturating_mul(self.free_after().count()) > MAX_COMPARISONS {
            return;
        }
        let free_after = Vec::from_iter(self.free_after());
        let mut candidates = Vec::new();
        for old in self.free_before() {
            for &new in &free_after {
                let similarity = similarity(&self.before[old].value, &self.after[new].value);
                if similarity >= 0.5 {
                    candidates.push((similarity, old, new));
                }
            }
        }
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.abs_diff(a.2).cmp(&b.1.abs_diff(b.2))));
        for (_, old, new) in candidates {
            self.join(old, new);
        }
    }
}

/// The share of their fields that two values have in common, from 0 to 1.
fn similarity(a: &Value, b: &Value) -> f32 {
    if a.head != b.head || a.group.is_none() {
        return 0.0;
    }
    let is_shared =
        |item: &&Item| b.items().iter().any(|it| it.name() == item.name() && it.value.hash == item.value.hash);
    let shared = a.items().iter().filter(is_shared).count() + usize::from(!a.head.is_empty());
    shared as f32 / (a.items().len().min(b.items().len()) + usize::from(!a.head.is_empty())).max(1) as f32
}
