//! The frames that a recording file and the debug link are made of.

use std::io;

use prowl_core::save::encoding::pack;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

/// Each frame starts with a length and a checksum.
pub const FRAME_HEAD_SIZE: usize = 8;

/// Encodes a value as one frame.
pub fn frame(value: &impl Serialize) -> io::Result<Vec<u8>> {
    let body = pack(value).map_err(io::Error::other)?;
    let length = u32::try_from(body.len()).map_err(|_| io::Error::other("a part of it is over 4 GiB"))?;
    Ok([&length.to_le_bytes()[..], &(xxh3_64(&body) as u32).to_le_bytes(), &body].concat())
}

/// Splits off the first frame's body from the remaining bytes. Returns `None` if the frame is truncated or corrupt.
pub fn split_frame(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (checksum, rest) = rest.split_first_chunk()?;
    let (body, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    (u32::from_le_bytes(*checksum) == xxh3_64(body) as u32).then_some((body, rest))
}
