//! Keeps long lists from wasting memory.

/// Makes room for one more item. Doubling the capacity, as `push` does, would waste too much of a crowd's memory.
pub fn grow_gently<T>(list: &mut Vec<T>) {
    if list.len() == list.capacity() {
        list.reserve_exact(list.len() / 8 + 8);
    }
}
