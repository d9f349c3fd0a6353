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
const MIN_BATCH: usize = 64;
/// The largest batch. Small batches let the other threads take over the work of a thread that is delayed.
pub const MAX_BATCH: usize = 256;

/// How many of `count` items go into one batch.
pub fn batch_size(count: usize) -> usize {
    if count < 2 * MIN_BATCH { 2 * MIN_BATCH } else { (count / 16).clamp(MIN_BATCH, MAX_BATCH) }
}

/// Calls `work` for every batch. The numbers that it adds to its list end up in `picked`, in no particular order.
pub fn pick_in_batches<B: Send>(
    batches: impl ExactSizeIterator<Item = B> + Send,
    picked: &mut Vec<u32>,
    work: impl Fn(B, &mut Vec<u32>) + Sync + Send,
) {
    #[cfg(feature = "threads")]
    if batches.len() > 1 {
        let batches = Vec::from_iter(batches).into_par_iter().with_max_len(1);
        let lists = batches.fold(Vec::new, |mut list, batch| {
            work(batch, &mut list);
            list
        });
        return picked.par_extend(lists.flatten_iter());
    }
    for batch in batches {
        work(batch, picked);
    }
}

/// Calls `work` for every item, with its index. It is for work that takes a few nanoseconds an item.
pub fn for_each_in_parallel<T: Send>(items: &mut [T], work: impl Fn(usize, &mut T) + Sync + Send) {
    #[cfg(feature = "threads")]
    if items.len() >= 4 * MAX_BATCH {
        return items
            .par_iter_mut()
            .enumerate()
            .with_min_len(2 * MAX_BATCH)
            .for_each(|(index, item)| work(index, item));
    }
    for (index, item) in items.iter_mut().enumerate() {
        work(index, item);
    }
}

/// Runs `work` inside the thread pool, if `count` items are enough to use the pool. That keeps the threads awake
/// between the parallel passes that `work` makes.
pub fn among_threads(count: usize, work: impl FnOnce() + Send) {
    #[cfg(feature = "threads")]
    if count >= 2 * MIN_BATCH {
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
