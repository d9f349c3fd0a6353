//! Runs work on several threads if the `threads` feature is on. Results never depend on the thread count.

#[cfg(feature = "threads")]
use rayon::prelude::*;

/// Maps every item, keeping their order. Each call gets reusable scratch buffers.
pub fn map_with_scratch<T: Sync, S: Default, R: Send>(
    items: &[T],
    work: impl Fn(&mut S, &T) -> R + Sync + Send,
) -> Vec<R> {
    #[cfg(feature = "threads")]
    return items.par_iter().map_init(S::default, work).collect();
    #[cfg(not(feature = "threads"))]
    {
        let mut scratch = S::default();
        items.iter().map(|item| work(&mut scratch, item)).collect()
    }
}

/// The smallest batch of items for one thread. For fewer agents, waking a thread costs more than it saves.
#[cfg(feature = "threads")]
const BATCH: usize = 64;

/// Calls `work` for every item with its entry in a second list. Fills `picked` with the indices for which `work`
/// returned true, in order.
pub fn pick_with<T: Send, U: Send>(
    items: &mut [T],
    entries: &mut [U],
    picked: &mut Vec<u32>,
    work: impl Fn(u32, &mut T, &mut U) -> bool + Sync + Send,
) {
    picked.clear();
    let visit =
        |(place, (item, entry)): (usize, (&mut T, &mut U))| work(place as u32, item, entry).then_some(place as u32);
    #[cfg(feature = "threads")]
    if items.len() >= 2 * BATCH {
        // Small batches let the other threads take over the work of a thread that is delayed.
        let pairs = items.par_iter_mut().zip(entries).enumerate().with_min_len(BATCH).with_max_len(8 * BATCH);
        return picked.par_extend(pairs.filter_map(visit));
    }
    picked.extend(items.iter_mut().zip(entries).enumerate().filter_map(visit));
}

/// Like [`pick_with`], without a second list.
pub fn pick<T: Send>(items: &mut [T], picked: &mut Vec<u32>, work: impl Fn(&mut T) -> bool + Sync + Send) {
    pick_with(items, &mut vec![(); items.len()], picked, |_, item, ()| work(item));
}

/// Runs `work` inside the thread pool, if `count` items are enough to use the pool. That keeps the threads awake
/// between the parallel passes that `work` makes.
pub fn among_threads(count: usize, work: impl FnOnce() + Send) {
    #[cfg(feature = "threads")]
    if count >= 2 * BATCH {
        return rayon::scope(|_| work());
    }
    _ = count;
    work();
}

/// Runs two independent functions in parallel, and returns both results.
pub fn both<A, B: Send>(first: impl FnOnce() -> A, second: impl FnOnce() -> B + Send) -> (A, B) {
    #[cfg(feature = "threads")]
    {
        let mut other = None;
        // The first function stays on the caller's thread, which may have the larger stack.
        let own = rayon::in_place_scope(|scope| {
            scope.spawn(|_| other = Some(second()));
            first()
        });
        (own, other.expect("a scope waits for its work"))
    }
    #[cfg(not(feature = "threads"))]
    (first(), second())
}
