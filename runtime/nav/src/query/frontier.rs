//! The queue and visited set of a breadth-first search. They are reused, so that a search does not allocate.

use crate::mesh::IdMap;

/// Up to this many nodes, a look through the list is faster than a map.
const SHORT_LIST: usize = 12;

#[derive(Default)]
pub(super) struct Frontier<Id> {
    reached: Vec<Id>,
    /// The nodes after the short list.
    marked: IdMap<Id, bool>,
    done: usize,
}

impl<Id: Copy + PartialEq + Into<u64> + From<u64>> Frontier<Id> {
    pub fn restart(&mut self, first: Id) {
        self.reached.clear();
        self.marked.clear();
        self.done = 0;
        self.reached.push(first);
    }

    /// The node must be new.
    #[inline]
    pub fn add(&mut self, id: Id) {
        if self.reached.len() >= SHORT_LIST {
            *self.marked.entry(id) = true;
        }
        self.reached.push(id);
    }

    /// Takes the next node from the queue.
    #[inline]
    pub fn next(&mut self) -> Option<Id> {
        let id = *self.reached.get(self.done)?;
        self.done += 1;
        Some(id)
    }

    #[inline]
    pub fn has(&self, id: Id) -> bool {
        match self.reached.get(..SHORT_LIST) {
            Some(first) => first.contains(&id) || self.marked.get(id) == Some(&true),
            None => self.reached.contains(&id),
        }
    }

    pub fn reached(&self) -> &[Id] {
        &self.reached
    }
}
