//! Hashes of serialised values.

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

/// A value in the compact binary form that files and hashes share.
pub(crate) fn bytes_of(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("every list has a known length, and writing to memory cannot fail")
}

/// A hash of a value that is the same in every build.
pub(crate) fn of(value: &impl Serialize) -> u64 {
    // Most are a few ids, and the compiler hashes several for each node.
    match postcard::to_slice(value, &mut [0; 96]) {
        Ok(bytes) => xxh3_64(bytes),
        Err(_) => xxh3_64(&bytes_of(value)),
    }
}
