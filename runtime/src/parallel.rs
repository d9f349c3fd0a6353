//! Work that is spread over threads where the `threads` feature allows. Results never depend on how.

#[cfg(feature = "threads")]
use rayon::prelude::*;

/// Maps every item, in order, lending each call some reusable buffers.
pub(crate) fn map_with_scratch<T: Sync, S: Default, R: Send>(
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

/// Visits every item. `work` may change only the item it is given.
pub(crate) fn for_each<T: Send>(items: &mut [T], work: impl Fn(&mut T) + Sync + Send) {
    #[cfg(feature = "threads")]
    {
        // Waking a thread costs more than a small batch of agents does.
        const BATCH: usize = 64;
        if items.len() >= 2 * BATCH {
            return items.par_iter_mut().with_min_len(BATCH).for_each(work);
        }
    }
    items.iter_mut().for_each(work);
}

/// Does two things that have nothing to do with each other.
pub(crate) fn both<A, B: Send>(first: impl FnOnce() -> A, second: impl FnOnce() -> B + Send) -> (A, B) {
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
