//! The queue and visited set of a breadth-first search. They are reused, so that a search does not allocate.

#[derive(Default)]
pub(super) struct Frontier {
    reached: Vec<u32>,
    marked: Vec<bool>,
    done: usize,
}

impl Frontier {
    /// Starts a new search from `first`, in a graph of `count` nodes.
    pub fn restart(&mut self, count: usize, first: u32) {
        for id in self.reached.drain(..) {
            self.marked[id as usize] = false;
        }
        self.marked.resize(self.marked.len().max(count), false);
        self.done = 0;
        self.add(first);
    }

    #[inline]
    pub fn add(&mut self, id: u32) {
        if !std::mem::replace(&mut self.marked[id as usize], true) {
            self.reached.push(id);
        }
    }

    /// Takes the next node from the queue.
    #[inline]
    pub fn next(&mut self) -> Option<u32> {
        let id = *self.reached.get(self.done)?;
        self.done += 1;
        Some(id)
    }

    #[inline]
    pub fn has(&self, id: u32) -> bool {
        self.marked[id as usize]
    }

    pub fn reached(&self) -> &[u32] {
        &self.reached
    }
}
