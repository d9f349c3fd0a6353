//! The link's protocol. Each end sends a signature and a version, in a layout that never changes, and then frames.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use prowl_core::save::encoding::unpack;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::LinkError;
use crate::framing::{FRAME_HEAD_SIZE, frame, split_frame};

const SIGNATURE: [u8; 8] = *b"PROWLDBG";
/// Raise this in each release that changes a message, an input, a chunk or the rules of the simulation.
pub const VERSION: u32 = 2;
/// How long each end waits for the other's handshake.
pub const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(5);

/// The size limits of a message, compressed or not: for a token, for edited assets, and for a level's geometry.
pub const MAX_HANDSHAKE: usize = 4 << 10;
pub const MAX_TO_GAME: usize = 128 << 20;
pub const MAX_TO_EDITOR: usize = 1 << 30;

#[derive(Serialize, Deserialize)]
pub enum Message<T> {
    Body(T),
    /// The last message, with the reason for closing.
    Closed(String),
}

/// Sends this end's version, and returns the other end's.
pub fn exchange_versions(mut socket: &TcpStream) -> Result<u32, LinkError> {
    socket.set_nodelay(true)?;
    socket.set_read_timeout(Some(HANDSHAKE_TIMEOUT))?;
    socket.write_all(&[&SIGNATURE[..], &VERSION.to_le_bytes()].concat())?;
    let (mut signature, mut version) = ([0; 8], [0; 4]);
    socket.read_exact(&mut signature)?;
    if signature != SIGNATURE {
        return Err(LinkError::Foreign);
    }
    socket.read_exact(&mut version)?;
    Ok(u32::from_le_bytes(version))
}

pub fn write<T: Serialize>(mut socket: &TcpStream, message: &Message<T>) -> Result<(), LinkError> {
    let unfit = |error: io::Error| LinkError::Closed(format!("A message could not be made: {error}."));
    Ok(socket.write_all(&frame(message).map_err(unfit)?)?)
}

/// Reads one message. Allocates only as bytes arrive, and at most twice `limit`.
pub fn read<T: DeserializeOwned>(mut socket: impl Read, limit: usize) -> Result<T, LinkError> {
    let size_at = |bytes: &[u8]| {
        let size = bytes.first_chunk().map_or(0, |size| u32::from_le_bytes(*size) as usize);
        if size > limit { Err(LinkError::Oversized(size, limit)) } else { Ok(size) }
    };
    let mut bytes = vec![0; FRAME_HEAD_SIZE];
    socket.read_exact(&mut bytes)?;
    let length = size_at(&bytes)?;
    if socket.take(length as u64).read_to_end(&mut bytes)? < length {
        return Err(LinkError::Gone);
    }
    let malformed = |cause: &str| LinkError::Malformed(cause.to_owned());
    let (body, _) = split_frame(&bytes).ok_or_else(|| malformed("its checksum is wrong."))?;
    size_at(body)?;
    match unpack(body).ok_or_else(|| malformed("its contents cannot be read."))? {
        Message::Body(body) => Ok(body),
        Message::Closed(reason) => Err(LinkError::Closed(reason)),
    }
}
