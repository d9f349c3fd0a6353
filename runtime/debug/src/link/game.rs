//! The game's end of the link.

use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use prowl_core::world::{Input, World};

use super::LinkError;
use super::line::{BACKLOG, Line, refuse};
use super::token::TokenFile;
use super::wire::{self, MAX_GREETING, MAX_TO_GAME, Message, VERSION};
use crate::{Chunk, Cursor, Recording};

/// The history that an editor gets when it attaches. It also limits how far the editor can fall behind.
const HISTORY_BYTES: usize = 32 << 20;
const ACCEPT_INTERVAL: Duration = Duration::from_millis(50);
/// The most connections that can be in their handshake at once.
const MAX_STRANGERS: usize = 8;

/// Lets the editor attach to a running game: listens for the editor, and records the world for it. One editor can be
/// attached at a time, and a new one replaces the old one.
///
/// Dropping it closes the port, and removes the token file.
#[doc(alias("RemoteDebugger", "DebugServer"))]
pub struct DebugLink {
    address: SocketAddr,
    /// `None` if the game gave a token of its own.
    token_file: Option<TokenFile>,
    recording: Option<Recording>,
    door: Arc<Mutex<SharedListenerState>>,
    /// The thread that accepts connections. It ends when the sender is dropped.
    porter: Option<(Sender<()>, JoinHandle<()>)>,
}

/// Other threads lock it only to swap a field.
#[derive(Default)]
struct SharedListenerState {
    editor: Option<Editor>,
    fault: Option<LinkError>,
}

struct Editor {
    line: Line<Vec<Chunk>, Input>,
    cursor: Cursor,
    /// The chunks that did not fit in the send queue in the last step.
    held: Option<Vec<Chunk>>,
}

fn lock(door: &Mutex<SharedListenerState>) -> MutexGuard<'_, SharedListenerState> {
    door.lock().unwrap_or_else(PoisonError::into_inner)
}

impl DebugLink {
    /// Listens on a port that only this machine can reach. With port 0, the system picks one.
    ///
    /// It writes a random token to a file under `~/.prowl/link` that only this user can read. The editor reads the
    /// token from there, so other users of the machine cannot attach.
    pub fn listen(port: u16) -> Result<Self, LinkError> {
        Self::listen_on(&SocketAddr::from((Ipv4Addr::LOCALHOST, port)).to_string(), "")
    }

    /// Listens on an address such as `192.168.1.20:7769`, for an editor that sends this token.
    ///
    /// The token can be empty only on a loopback address. A random one is then used, as in [`listen`](Self::listen).
    /// Nothing is encrypted, so use only a network that you trust.
    pub fn listen_on(address: &str, token: &str) -> Result<Self, LinkError> {
        let unusable = |error: std::io::Error| LinkError::Address(address.to_owned(), error.to_string());
        let places = Vec::from_iter(address.to_socket_addrs().map_err(unusable)?);
        if let Some(open) = places.iter().find(|place| !place.ip().is_loopback() && token.trim().is_empty()) {
            return Err(LinkError::NeedsToken(*open));
        }
        let listener = TcpListener::bind(&places[..]).map_err(unusable)?;
        listener.set_nonblocking(true).map_err(unusable)?;
        let address = listener.local_addr().map_err(unusable)?;
        let door = Arc::default();
        let (stop, stopped) = channel();
        let token_file = if token.is_empty() { Some(TokenFile::create(address)?) } else { None };
        let token = Arc::from(token_file.as_ref().map_or(token, |file| &file.token));
        let own_door = Arc::clone(&door);
        let porter = thread::Builder::new().name("prowl link".into());
        let porter = porter.spawn(move || accept_all(&listener, &stopped, &own_door, &token)).map_err(unusable)?;
        Ok(Self { address, token_file, recording: None, door, porter: Some((stop, porter)) })
    }

    /// The address that the link listens on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Applies the editor's inputs, steps the world, and sends the step to the editor. Call this instead of
    /// [`World::step`]. It never waits for the editor.
    pub fn step(&mut self, world: &mut World) {
        let mut door = lock(&self.door);
        let inputs = door.editor.iter().flat_map(|editor| editor.line.inbox.try_iter().take(BACKLOG));
        for input in inputs {
            // The editor has already checked each input against its copy of the world, and shown any error.
            _ = world.send(input);
        }
        if let Some(gone) = door.editor.take_if(|editor| editor.line.end().is_some()) {
            door.fault = gone.line.end().cloned();
        }
        drop(door);

        let recording = self.recording.get_or_insert_with(|| Recording::new(world));
        recording.limit = HISTORY_BYTES;
        recording.step(world);

        if let Some(Editor { line, cursor, held }) = &mut lock(&self.door).editor {
            for _ in 0..BACKLOG {
                let Some(chunks) = held.take().or_else(|| cursor.next(recording)) else { break };
                *held = line.offer(chunks);
                if held.is_some() {
                    break;
                }
            }
        }
    }

    /// Whether an editor is attached.
    pub fn is_attached(&self) -> bool {
        lock(&self.door).editor.as_ref().is_some_and(|editor| editor.line.end().is_none())
    }

    /// Returns why the last editor disconnected or was refused, for the game's log. Each reason is returned once.
    pub fn take_closure(&mut self) -> Option<LinkError> {
        lock(&self.door).fault.take()
    }
}

impl Drop for DebugLink {
    fn drop(&mut self) {
        // Remove the file before the port is free, so that it cannot be the next game's file.
        self.token_file = None;
        if let Some((stop, porter)) = self.porter.take() {
            drop(stop);
            _ = porter.join();
        }
    }
}

fn accept_all(
    listener: &TcpListener,
    stopped: &Receiver<()>,
    door: &Arc<Mutex<SharedListenerState>>,
    token: &Arc<str>,
) {
    let mut strangers = Vec::<JoinHandle<()>>::new();
    while stopped.recv_timeout(ACCEPT_INTERVAL) == Err(RecvTimeoutError::Timeout) {
        strangers.retain(|stranger| !stranger.is_finished());
        for socket in listener.incoming().map_while(Result::ok).take(MAX_STRANGERS - strangers.len()) {
            let (door, token) = (Arc::downgrade(door), token.clone());
            let greeter =
                thread::Builder::new().spawn(move || match check(&socket, &token).and_then(|()| open_line(&socket)) {
                    Ok(line) => {
                        let Some(door) = door.upgrade() else { return };
                        let editor = Editor { line, cursor: Cursor::default(), held: None };
                        let replaced = lock(&door).editor.replace(editor);
                        if let Some(mut replaced) = replaced {
                            replaced.line.farewell = "Another editor has attached to the game.";
                        }
                    }
                    Err(why) => {
                        if let Some(door) = door.upgrade() {
                            lock(&door).fault = Some(why.clone());
                        }
                        refuse(&socket, &why);
                    }
                });
            strangers.extend(greeter);
        }
    }
}

fn check(socket: &TcpStream, token: &str) -> Result<(), LinkError> {
    // On some systems, a socket inherits non-blocking mode from its listener.
    socket.set_nonblocking(false)?;
    let editor = wire::greet(socket)?;
    if editor != VERSION {
        return Err(LinkError::Version { game: VERSION, editor });
    }
    let given: String = wire::read(socket, MAX_GREETING)?;
    // Compare every byte, so that the time taken reveals nothing about the token.
    let differences = given.bytes().zip(token.bytes()).fold(0, |all, (a, b)| all | (a ^ b));
    if differences != 0 || given.len() != token.len() {
        return Err(LinkError::WrongToken);
    }
    wire::write(socket, &Message::Body(()))
}

fn open_line(socket: &TcpStream) -> Result<Line<Vec<Chunk>, Input>, LinkError> {
    Line::open(socket.try_clone()?, MAX_TO_GAME, "The game has closed the link.", |input| Ok(vec![input]))
}
