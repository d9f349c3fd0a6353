//! Lets the editor attach to a running game. It needs the feature `link`.

mod attachment;
mod game;
mod line;
mod token;
mod wire;

use std::io;
use std::net::SocketAddr;

pub use attachment::{Attachment, Progress, Setting};
pub use game::DebugLink;
pub use token::token_path;

/// Where `prowl attach` looks for a game, unless it is told otherwise.
pub const DEFAULT_PORT: u16 = 7769;

/// Why a link cannot be made, or why it closed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LinkError {
    /// The address is not a loopback one, and no token was given.
    #[error("Other machines can reach {0}, so a debug link there needs a token.")]
    NeedsToken(SocketAddr),
    /// The random token cannot be made or saved, for this cause.
    #[error("Cannot save the debug link's token ({0}). Give `DebugLink::listen_on` a token of your own.")]
    TokenFile(String),
    /// The address cannot be used, for this cause.
    #[error("Cannot use the address {0}: {1}.")]
    Address(String, String),
    /// What is at the other end is something else.
    #[error("The other end does not speak Prowl's debug link.")]
    Foreign,
    /// The two ends are of releases that cannot talk.
    #[error(
        "The game speaks version {game} of the debug link, and the editor version {editor}. Use the editor of the release that the game is built with."
    )]
    Version {
        /// The game's version of the link.
        game: u32,
        /// The editor's.
        editor: u32,
    },
    /// The editor's token is not the game's.
    #[error("The token is wrong or missing. Attach as the user who runs the game, or give the game's token.")]
    WrongToken,
    /// A message makes no sense, for this cause.
    #[error("A message was malformed: {0}")]
    Malformed(String),
    /// A message has the first number of bytes, and the limit is the second.
    #[error("A message of {0} bytes is over the limit of {1}.")]
    Oversized(usize, usize),
    /// One end closed it, for this reason.
    #[error("{0}")]
    Closed(String),
    /// The other end has gone, with no farewell.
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
            // Some systems report a timeout so.
            io::ErrorKind::WouldBlock => Self::Lost(io::ErrorKind::TimedOut),
            kind => Self::Lost(kind),
        }
    }
}
