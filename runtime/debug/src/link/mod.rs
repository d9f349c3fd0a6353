//! Lets the editor attach to a running game. It needs the feature `link`.

mod attachment;
mod connection;
mod game;
mod token;
mod wire;

use std::io;
use std::net::SocketAddr;

pub use attachment::{Attachment, GameAssets, Progress};
pub use game::DebugLink;
pub use token::token_path;

/// The port that `prowl attach` uses by default.
pub const DEFAULT_PORT: u16 = 7769;

/// Why a link cannot be made, or why it closed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LinkError {
    /// The address is not a loopback one, and no token was given.
    #[error("Other machines can reach {0}, so a debug link there needs a token.")]
    NeedsToken(SocketAddr),
    /// The random token cannot be created or saved. Holds the cause.
    #[error("Cannot save the debug link's token ({0}). Give `DebugLink::listen_on` a token of your own.")]
    TokenFile(String),
    /// The address cannot be used. Holds the address and the cause.
    #[error("Cannot use the address {0}: {1}.")]
    Address(String, String),
    /// The other end is not a Prowl debug link.
    #[error("The other end does not speak Prowl's debug link.")]
    Foreign,
    /// The game and the editor use different versions of the link protocol.
    #[error(
        "The game speaks version {game} of the debug link, and the editor version {editor}. Use the editor of the release that the game is built with."
    )]
    Version {
        /// The game's version of the link.
        game: u32,
        /// The editor's version of the link.
        editor: u32,
    },
    /// The editor's token does not match the game's.
    #[error("The token is wrong or missing. Attach as the user who runs the game, or give the game's token.")]
    WrongToken,
    /// A message cannot be decoded. Holds the cause.
    #[error("A message was malformed: {0}")]
    Malformed(String),
    /// A message is too large. Holds its size and the limit, in bytes.
    #[error("A message of {0} bytes is over the limit of {1}.")]
    Oversized(usize, usize),
    /// One end closed the link. Holds the reason.
    #[error("{0}")]
    Closed(String),
    /// The other end disconnected without giving a reason.
    #[error("The connection was lost: the program at its other end has ended.")]
    Gone,
    /// The connection broke.
    #[error("The connection was lost: {0}.")]
    Lost(io::ErrorKind),
}

impl From<io::Error> for LinkError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof | io::ErrorKind::ConnectionReset | io::ErrorKind::BrokenPipe => Self::Gone,
            // Some systems report a timeout this way.
            io::ErrorKind::WouldBlock => Self::Lost(io::ErrorKind::TimedOut),
            kind => Self::Lost(kind),
        }
    }
}
