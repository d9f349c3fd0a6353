//! Asks the CPU to load memory into its cache before it is needed. This never changes a result.

use std::ops::Range;

const CACHE_LINE: usize = 64;

/// Starts to load a whole value.
#[inline(always)]
pub fn prefetch<T: ?Sized>(value: &T) {
    prefetch_part(value, 0..size_of_val(value));
}

/// Starts to load the first cache line of a value.
#[inline(always)]
pub fn prefetch_start<T: ?Sized>(value: &T) {
    load(std::ptr::from_ref(value).addr());
}

/// Starts to load these bytes of a value.
#[inline(always)]
pub fn prefetch_part<T: ?Sized>(value: &T, bytes: Range<usize>) {
    let start = std::ptr::from_ref(value).addr();
    let mut offset = bytes.start;
    while offset < bytes.end {
        load(start + offset);
        offset += CACHE_LINE;
    }
    // The value need not begin on a cache line.
    if !bytes.is_empty() {
        load(start + bytes.end - 1);
    }
}

#[inline(always)]
fn load(address: usize) {
    // The library takes a slice and an index, which may be outside the slice.
    let origin: &[u8] = &[];
    prefetch_index::prefetch_index(origin, address.wrapping_sub(origin.as_ptr().addr()));
}
