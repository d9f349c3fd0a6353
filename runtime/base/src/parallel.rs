//! Work that is spread over threads where the `threads` feature allows. Results never depend on how.

#[cfg(feature = "threads")]
use rayon::prelude::*;

/// Maps every item, in order, lending each call some reusable buffers.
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

/// Waking a thread costs more than a small batch of agents does.
#[cfg(feature = "threads")]
const BATCH: usize = 64;

/// Visits every item with its entry in a second list, and lists in order the places of those for which `work` is true.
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
        // Small pieces, so that a thread which is held up leaves its share to the others.
        let pairs = items.par_iter_mut().zip(entries).enumerate().with_min_len(BATCH).with_max_len(8 * BATCH);
        return picked.par_extend(pairs.filter_map(visit));
    }
    picked.extend(items.iter_mut().zip(entries).enumerate().filter_map(visit));
}

/// The same with no second list.
pub fn pick<T: Send>(items: &mut [T], picked: &mut Vec<u32>, work: impl Fn(&mut T) -> bool + Sync + Send) {
    pick_with(items, &mut vec![(); items.len()], picked, |_, item, ()| work(item));
}

/// Does work that will visit `count` items several times, from one of the threads, so that they stay awake between.
pub fn among_threads(count: usize, work: impl FnOnce() + Send) {
    #[cfg(feature = "threads")]
    if count >= 2 * BATCH {
        return rayon::scope(|_| work());
    }
    _ = count;
    work();
}

/// Does two things that have nothing to do with each other.
pub fn both<A, B: Send>(first: impl FnOnce() -> A, second: impl FnOnce() -> B + Send) -> (A, B) {
    #[cfg(feature = "threads")]
    {
        let mut other = None;
        // The first stays on the caller's thread, whose stack may be the deeper.
        let own = rayon::in_place_scope(|scope| {
            scope.spawn(|_| other = Some(second()));
            first()
        });
        (own, other.expect("a scope waits for its work"))
    }
    #[cfg(not(feature = "threads"))]
    (first(), second())
}
