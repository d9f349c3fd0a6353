//! The editor's end of the link.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use prowl_core::logic::{AssetPath, Registry};
use prowl_core::project::{Assets, Checked};
use prowl_core::sim::{Sim, Stage};
use prowl_core::world::{Input, World};

use super::line::{BACKLOG, Line};
use super::token::find_token;
use super::wire::{self, GREETING_PATIENCE, MAX_GREETING, MAX_TO_EDITOR, Message, VERSION};
use super::{DEFAULT_PORT, LinkError};
use crate::{Assembler, Chunk, Debugger, Piece, Recording, RecordingError};

const FIRST_STEP_PATIENCE: Duration = Duration::from_secs(20);

/// A connection to a game. Dropping it detaches, and the game runs on.
pub struct Attachment {
    line: Line<Input, Piece>,
    address: SocketAddr,
    /// Of the world that was last looked at: its compiled logic, and its geometry.
    seen: Option<(Arc<Checked<Sim>>, Stage)>,
}

/// What a game's world runs on.
pub struct Setting {
    /// Its level.
    pub level: AssetPath,
    /// Its assets, less the scenarios.
    pub assets: Assets,
    /// Its geometry and navmeshes, before any obstacle.
    pub stage: Stage,
}

/// What a game has sent since it was last asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// Nothing.
    None,
    /// More of its run.
    Grown,
    /// The tick that was shown is no longer there, as after the game has loaded a save or another level.
    Restarted,
}

fn malformed(error: RecordingError) -> LinkError {
    LinkError::Malformed(error.to_string())
}

/// A port alone is on this machine, and a host alone has the usual port.
fn places_of(address: &str) -> std::io::Result<Vec<SocketAddr>> {
    Ok(match (address.parse::<u16>(), address.parse::<IpAddr>()) {
        (Ok(port), _) => vec![(Ipv4Addr::LOCALHOST, port).into()],
        (_, Ok(host)) => vec![(host, DEFAULT_PORT).into()],
        _ if address.contains(':') => address.to_socket_addrs()?.collect(),
        _ => (address, DEFAULT_PORT).to_socket_addrs()?.collect(),
    })
}

impl Attachment {
    /// Waits for the game to answer and to take a step. Gives the beginning of its recording too.
    ///
    /// With an empty token, it sends the one that a game on this machine has left in its file.
    pub fn connect(address: &str, token: &str) -> Result<(Self, Recording), LinkError> {
        let address = Some(address.trim().to_owned()).filter(|it| !it.is_empty()).unwrap_or(DEFAULT_PORT.to_string());
        let unusable = |cause: String| LinkError::Address(address.clone(), cause);
        let places = places_of(&address).map_err(|_| unusable("give a port, a host, or host:port".to_owned()))?;
        let mut tries = places.iter().map(|place| TcpStream::connect_timeout(place, GREETING_PATIENCE));
        let socket = tries.find_map(Result::ok).ok_or_else(|| {
            unusable(
                "no game listens there. Start one that has the feature `link` and calls `DebugLink::listen`".into(),
            )
        })?;
        let game = wire::greet(&socket)?;
        if game != VERSION {
            return Err(LinkError::Version { game, editor: VERSION });
        }
        // By the address that answered, since a host name can lead anywhere.
        let token = if token.is_empty() { find_token(socket.peer_addr()?).unwrap_or_default() } else { token.into() };
        wire::write(&socket, &Message::Body(token))?;
        wire::read::<()>(&socket, MAX_GREETING)?;

        let (address, mut assembler) = (socket.peer_addr()?, Assembler::new(Arc::new(Registry::standard())));
        let line = Line::open(socket, MAX_TO_EDITOR, "The editor has detached.", move |chunks: Vec<Chunk>| {
            chunks.into_iter().filter_map(|chunk| assembler.take(chunk, 0).map_err(malformed).transpose()).collect()
        })?;
        let first = line.inbox.recv_timeout(FIRST_STEP_PATIENCE).map_err(|why| match (why, line.end()) {
            (RecvTimeoutError::Disconnected, Some(end)) => end.clone(),
            _ => LinkError::Closed("The game answers, but does not step its world through the link.".to_owned()),
        })?;
        let recording = Recording::of_piece(first).ok_or_else(|| malformed(RecordingError::Empty))?;
        Ok((Self { line, address, seen: None }, recording))
    }

    /// Where the game is.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Adds what has arrived to a debugger that was opened on that recording. An error ends the link.
    pub fn receive(&self, debugger: &mut Debugger) -> Result<Progress, LinkError> {
        // Read first, so that nothing which came before the end is missed.
        let end = self.line.end().cloned();
        let mut pieces = self.line.inbox.try_iter().take(16 * BACKLOG).peekable();
        if pieces.peek().is_none() {
            return end.map_or(Ok(Progress::None), Err);
        }
        Ok(if debugger.extend(pieces).map_err(malformed)? { Progress::Grown } else { Progress::Restarted })
    }

    /// What the debugger's world runs on, the first time and whenever that may have changed.
    pub fn new_setting(&mut self, debugger: &Debugger) -> Option<Setting> {
        let World { logic, nav_overrides, level, assets, .. } = debugger.world();
        let is_known = |(known, stage): &(_, Stage)| {
            Arc::ptr_eq(known, logic) && stage.revisions().eq(nav_overrides.original.revisions())
        };
        if self.seen.as_ref().is_some_and(is_known) {
            return None;
        }
        self.seen = Some((logic.clone(), nav_overrides.original.clone()));
        Some(Setting {
            level: level.clone(),
            assets: assets.without_scenarios(),
            stage: nav_overrides.original.clone(),
        })
    }

    /// Sends an input for the game's next step, unless the debugger's world refuses it.
    pub fn send(&self, input: Input, debugger: &Debugger) -> Result<(), String> {
        debugger.world().check_input(&input).map_err(|error| error.to_string())?;
        self.line.offer(input).map_or(Ok(()), |_| Err("The game is not taking edits. It may be paused.".to_owned()))
    }
}
