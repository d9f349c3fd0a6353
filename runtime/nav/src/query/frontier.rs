//! The bookkeeping of a breadth-first search, made to be used again and again.

#[derive(Default)]
pub(super) struct Frontier {
    reached: Vec<u32>,
    marked: Vec<bool>,
    done: usize,
}

impl Frontier {
    /// Begins a search among `count` things.
    pub fn restart(&mut self, count: usize, first: u32) {
        self.reached.drain(..).for_each(|id| self.marked[id as usize] = false);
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

    /// The earliest that has not been looked at.
    #[inline]
    pub fn next(&mut self) -> Option<u32> {
        self.reached.get(self.done).copied().inspect(|_| self.done += 1)
    }

    #[inline]
    pub fn has(&self, id: u32) -> bool {
        self.marked[id as usize]
    }

    pub fn reached(&self) -> &[u32] {
        &self.reached
    }
}
