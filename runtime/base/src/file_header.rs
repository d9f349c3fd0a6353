//! What every binary file shares: a signature, a format version and a checksum, and compression for its contents.

use std::io;

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

/// The most that LZ4 can shrink anything by.
const BEST_RATIO: usize = 255;

/// One kind of binary file.
pub struct FileHeader {
    pub signature: &'static [u8; 8],
    pub version: u32,
}

/// Why bytes cannot be unsealed.
pub enum HeaderError {
    Foreign,
    Newer(u32),
    Damaged,
}

impl FileHeader {
    pub fn around(&self, body: &[u8]) -> Vec<u8> {
        [&self.signature[..], &self.version.to_le_bytes(), &xxh3_64(body).to_le_bytes(), body].concat()
    }

    /// The bytes that follow the signature and the version.
    pub fn after_version<'a>(&self, bytes: &'a [u8]) -> Result<&'a [u8], HeaderError> {
        let rest = bytes.strip_prefix(self.signature).ok_or(HeaderError::Foreign)?;
        let (version, rest) = rest.split_first_chunk().ok_or(HeaderError::Damaged)?;
        match u32::from_le_bytes(*version) {
            version if version == self.version => Ok(rest),
            version if version > self.version => Err(HeaderError::Newer(version)),
            _ => Err(HeaderError::Damaged),
        }
    }

    pub fn open<'a>(&self, bytes: &'a [u8]) -> Result<&'a [u8], HeaderError> {
        let (checksum, body) = self.after_version(bytes)?.split_first_chunk().ok_or(HeaderError::Damaged)?;
        if u64::from_le_bytes(*checksum) == xxh3_64(body) { Ok(body) } else { Err(HeaderError::Damaged) }
    }
}

/// A length and a checksum come before each part of a stream.
pub const FRAME_HEAD_SIZE: usize = 8;

/// A value as one part of a stream.
pub fn frame(value: &impl Serialize) -> io::Result<Vec<u8>> {
    let body = pack(value).map_err(io::Error::other)?;
    let length = u32::try_from(body.len()).map_err(|_| io::Error::other("a part of it is over 4 GiB"))?;
    Ok([&length.to_le_bytes()[..], &(xxh3_64(&body) as u32).to_le_bytes(), &body].concat())
}

/// The body of the first frame and what follows it, unless it is cut short or corrupt.
pub fn split_frame(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (checksum, rest) = rest.split_first_chunk()?;
    let (body, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    (u32::from_le_bytes(*checksum) == xxh3_64(body) as u32).then_some((body, rest))
}

pub fn pack(value: &impl Serialize) -> Result<Vec<u8>, postcard::Error> {
    Ok(lz4_flex::block::compress_prepend_size(&postcard::to_stdvec(value)?))
}

pub fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let (size, packed) = lz4_flex::block::uncompressed_size(bytes).ok()?;
    let plain = (size / BEST_RATIO <= packed.len()).then(|| lz4_flex::block::decompress(packed, size).ok())??;
    postcard::from_bytes(&plain).ok()
}
