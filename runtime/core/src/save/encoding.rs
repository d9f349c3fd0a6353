//! The encoding of saved games, recordings and the debug link: MessagePack with field names, compressed with LZ4.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// LZ4 cannot shrink data by more than this factor.
const BEST_RATIO: usize = 255;
/// No saved type nests half as deeply. The limit keeps a damaged file from filling the stack.
const MAX_DEPTH: usize = 48;

/// Encodes and compresses a value.
pub fn pack(value: &impl Serialize) -> Result<Vec<u8>, rmp_serde::encode::Error> {
    Ok(compress(&rmp_serde::to_vec_named(value)?))
}

/// The reverse of [`pack`]. `None` if the bytes are damaged.
pub fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    decode(&decompress(bytes)?)
}

/// Decodes a value that is not compressed. `None` if the bytes are damaged.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let mut reader = rmp_serde::Deserializer::from_read_ref(bytes);
    reader.set_max_depth(MAX_DEPTH);
    T::deserialize(&mut reader).ok()
}

/// Compresses bytes that are already encoded.
pub fn compress(bytes: &[u8]) -> Vec<u8> {
    lz4_flex::block::compress_prepend_size(bytes)
}

/// `None` if the bytes are damaged.
pub fn decompress(bytes: &[u8]) -> Option<Vec<u8>> {
    let (size, compressed) = lz4_flex::block::uncompressed_size(bytes).ok()?;
    // Checked first, because the whole size is allocated at once.
    if size / BEST_RATIO > compressed.len() {
        return None;
    }
    lz4_flex::block::decompress(compressed, size).ok()
}
