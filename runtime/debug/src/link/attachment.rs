//! The editor's end of the link.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use prowl_core::logic::{AssetPath, Registry};
use prowl_core::project::{Assets, Checked};
use prowl_core::sim::{Sim, Stage};
use prowl_core::world::{Input, World};

use super::connection::{BACKLOG, Connection};
use super::token::find_token;
use super::wire::{self, HANDSHAKE_TIMEOUT, MAX_HANDSHAKE, MAX_TO_EDITOR, Message, VERSION};
use super::{DEFAULT_PORT, LinkError};
use crate::{Assembler, Chunk, Debugger, Recording, RecordingError, RecordingUpdate};

const FIRST_STEP_TIMEOUT: Duration = Duration::from_secs(20);

/// A connection to a game. Dropping it detaches, and the game runs on.
pub struct Attachment {
    connection: Connection<Input, RecordingUpdate>,
    address: SocketAddr,
    /// The compiled logic and the geometry that were last reported.
    seen: Option<(Arc<Checked<Sim>>, Stage)>,
}

/// The level and the assets that a game's world is running.
pub struct GameAssets {
    /// The path of the level.
    pub level: AssetPath,
    /// The assets, without scenarios.
    pub assets: Assets,
    /// The geometry and the navmeshes, without obstacles.
    pub stage: Stage,
}

/// What a game has sent since the last call of [`Attachment::receive`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// Nothing.
    None,
    /// New ticks.
    Grown,
    /// The displayed tick no longer exists, such as after the game loaded a save or another level.
    Restarted,
}

fn malformed(error: RecordingError) -> LinkError {
    LinkError::Malformed(error.to_string())
}

/// A port alone means this machine. A host alone means the default port.
fn resolve_address(address: &str) -> std::io::Result<Vec<SocketAddr>> {
    Ok(match (address.parse::<u16>(), address.parse::<IpAddr>()) {
        (Ok(port), _) => vec![(Ipv4Addr::LOCALHOST, port).into()],
        (_, Ok(host)) => vec![(host, DEFAULT_PORT).into()],
        _ if address.contains(':') => address.to_socket_addrs()?.collect(),
        _ => (address, DEFAULT_PORT).to_socket_addrs()?.collect(),
    })
}

impl Attachment {
    /// Connects, and waits for the game to take a step. Also returns the start of the game's recording.
    ///
    /// If `token` is empty, uses the token that a game on this machine wrote to its token file.
    pub fn connect(address: &str, token: &str) -> Result<(Self, Recording), LinkError> {
        let address = Some(address.trim().to_owned()).filter(|it| !it.is_empty()).unwrap_or(DEFAULT_PORT.to_string());
        let unusable = |cause: String| LinkError::Address(address.clone(), cause);
        let addresses =
            resolve_address(&address).map_err(|_| unusable("give a port, a host, or host:port".to_owned()))?;
        let mut tries = addresses.iter().map(|candidate| TcpStream::connect_timeout(candidate, HANDSHAKE_TIMEOUT));
        let socket = tries.find_map(Result::ok).ok_or_else(|| {
            unusable(
                "no game listens there. Start one that has the feature `link` and calls `DebugLink::listen`".into(),
            )
        })?;
        let game = wire::exchange_versions(&socket)?;
        if game != VERSION {
            return Err(LinkError::Version { game, editor: VERSION });
        }
        // Look up the token by the address that answered, because a host name can resolve to any machine.
        let token = if token.is_empty() { find_token(socket.peer_addr()?).unwrap_or_default() } else { token.into() };
        wire::write(&socket, &Message::Body(token))?;
        wire::read::<()>(&socket, MAX_HANDSHAKE)?;

        let (address, mut assembler) = (socket.peer_addr()?, Assembler::new(Arc::new(Registry::standard())));
        let connection =
            Connection::open(socket, MAX_TO_EDITOR, "The editor has detached.", move |chunks: Vec<Chunk>| {
                chunks.into_iter().filter_map(|chunk| assembler.take(chunk, 0).map_err(malformed).transpose()).collect()
            })?;
        let first = connection.inbox.recv_timeout(FIRST_STEP_TIMEOUT).map_err(|why| match (why, connection.end()) {
            (RecvTimeoutError::Disconnected, Some(end)) => end.clone(),
            _ => LinkError::Closed("The game answers, but does not step its world through the link.".to_owned()),
        })?;
        let recording = Recording::from_first_update(first).ok_or_else(|| malformed(RecordingError::Empty))?;
        Ok((Self { connection, address, seen: None }, recording))
    }

    /// The game's address.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Adds the received ticks to a debugger that was opened on this link's recording. An error ends the link.
    pub fn receive(&self, debugger: &mut Debugger) -> Result<Progress, LinkError> {
        // Read this first, so that no message that arrived before the link closed is missed.
        let end = self.connection.end().cloned();
        let mut updates = self.connection.inbox.try_iter().take(16 * BACKLOG).peekable();
        if updates.peek().is_none() {
            return end.map_or(Ok(Progress::None), Err);
        }
        Ok(if debugger.extend(updates).map_err(malformed)? { Progress::Grown } else { Progress::Restarted })
    }

    /// The level and assets of the debugger's world, on the first call and whenever they may have changed.
    pub fn changed_assets(&mut self, debugger: &Debugger) -> Option<GameAssets> {
        let World { logic, nav_overrides, level, assets, .. } = debugger.world();
        let is_known = |(known, stage): &(_, Stage)| {
            Arc::ptr_eq(known, logic) && stage.revisions().eq(nav_overrides.original.revisions())
        };
        if self.seen.as_ref().is_some_and(is_known) {
            return None;
        }
        self.seen = Some((logic.clone(), nav_overrides.original.clone()));
        Some(GameAssets {
            level: level.clone(),
            assets: assets.without_scenarios(),
            stage: nav_overrides.original.clone(),
        })
    }

    /// Sends an input for the game's next step, unless the debugger's world refuses it.
    pub fn send(&self, input: Input, debugger: &Debugger) -> Result<(), String> {
        debugger.world().check_input(&input).map_err(|error| error.to_string())?;
        if self.connection.try_send(input).is_some() {
            return Err("The game is not taking edits. It may be paused.".to_owned());
        }
        Ok(())
    }
}
