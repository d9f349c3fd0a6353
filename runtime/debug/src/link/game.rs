//! The game's end of the link.

use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use prowl_core::world::{Input, World};

use super::LinkError;
use super::connection::{BACKLOG, Connection, refuse};
use super::token::TokenFile;
use super::wire::{self, MAX_HANDSHAKE, MAX_TO_GAME, Message, VERSION};
use crate::{Chunk, Cursor, Recording};

/// The history that an editor gets when it attaches. It also limits how far the editor can fall behind.
const HISTORY_BYTES: usize = 32 << 20;
const ACCEPT_INTERVAL: Duration = Duration::from_millis(50);
/// The most connections that can be in their handshake at once.
const MAX_HANDSHAKES: usize = 8;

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
    shared: Arc<Mutex<SharedListenerState>>,
    /// The thread that accepts connections. It ends when the sender is dropped.
    accept_thread: Option<(Sender<()>, JoinHandle<()>)>,
}

/// Other threads lock it only to swap a field.
#[derive(Default)]
struct SharedListenerState {
    editor: Option<Editor>,
    fault: Option<LinkError>,
}

struct Editor {
    connection: Connection<Vec<Chunk>, Input>,
    cursor: Cursor,
    /// The chunks that did not fit in the send queue in the last step.
    unsent: Option<Vec<Chunk>>,
}

fn lock(shared: &Mutex<SharedListenerState>) -> MutexGuard<'_, SharedListenerState> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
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
        let addresses = Vec::from_iter(address.to_socket_addrs().map_err(unusable)?);
        if let Some(open) = addresses.iter().find(|candidate| !candidate.ip().is_loopback() && token.trim().is_empty())
        {
            return Err(LinkError::NeedsToken(*open));
        }
        let listener = TcpListener::bind(&addresses[..]).map_err(unusable)?;
        listener.set_nonblocking(true).map_err(unusable)?;
        let address = listener.local_addr().map_err(unusable)?;
        let shared = Arc::default();
        let (stop, stopped) = channel();
        let token_file = if token.is_empty() { Some(TokenFile::create(address)?) } else { None };
        let token = Arc::from(token_file.as_ref().map_or(token, |file| &file.token));
        let thread_shared = Arc::clone(&shared);
        let accept_thread = thread::Builder::new().name("prowl link".into());
        let accept_thread =
            accept_thread.spawn(move || accept_all(&listener, &stopped, &thread_shared, &token)).map_err(unusable)?;
        Ok(Self { address, token_file, recording: None, shared, accept_thread: Some((stop, accept_thread)) })
    }

    /// The address that the link listens on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Applies the editor's inputs, steps the world, and sends the step to the editor. Call this instead of
    /// [`World::step`]. It never waits for the editor.
    pub fn step(&mut self, world: &mut World) {
        self.step_with(world, &());
    }

    /// Like [`step`](Self::step), in place of [`World::step_with`].
    pub fn step_with(&mut self, world: &mut World, data: &(dyn std::any::Any + Sync)) {
        let mut shared = lock(&self.shared);
        let inputs = shared.editor.iter().flat_map(|editor| editor.connection.inbox.try_iter().take(BACKLOG));
        for input in inputs {
            // The editor has already checked each input against its copy of the world, and shown any error.
            _ = world.send(input);
        }
        if let Some(gone) = shared.editor.take_if(|editor| editor.connection.end().is_some()) {
            shared.fault = gone.connection.end().cloned();
        }
        drop(shared);

        let recording = self.recording.get_or_insert_with(|| Recording::new(world));
        recording.limit = HISTORY_BYTES;
        recording.step_with(world, data);

        if let Some(Editor { connection, cursor, unsent }) = &mut lock(&self.shared).editor {
            for _ in 0..BACKLOG {
                let Some(chunks) = unsent.take().or_else(|| cursor.next(recording)) else { break };
                *unsent = connection.try_send(chunks);
                if unsent.is_some() {
                    break;
                }
            }
        }
    }

    /// Whether an editor is attached.
    pub fn is_attached(&self) -> bool {
        lock(&self.shared).editor.as_ref().is_some_and(|editor| editor.connection.end().is_none())
    }

    /// Returns why the last editor disconnected or was refused, for the game's log. Each reason is returned once.
    pub fn take_closure(&mut self) -> Option<LinkError> {
        lock(&self.shared).fault.take()
    }
}

impl Drop for DebugLink {
    fn drop(&mut self) {
        // Remove the file before the port is free, so that it cannot be the next game's file.
        self.token_file = None;
        if let Some((stop, accept_thread)) = self.accept_thread.take() {
            drop(stop);
            _ = accept_thread.join();
        }
    }
}

fn accept_all(
    listener: &TcpListener,
    stopped: &Receiver<()>,
    shared: &Arc<Mutex<SharedListenerState>>,
    token: &Arc<str>,
) {
    let mut handshakes = Vec::<JoinHandle<()>>::new();
    while stopped.recv_timeout(ACCEPT_INTERVAL) == Err(RecvTimeoutError::Timeout) {
        handshakes.retain(|handshake| !handshake.is_finished());
        for socket in listener.incoming().map_while(Result::ok).take(MAX_HANDSHAKES - handshakes.len()) {
            let (shared, token) = (Arc::downgrade(shared), token.clone());
            let handshake = thread::Builder::new().spawn(move || {
                match authenticate(&socket, &token).and_then(|()| open_connection(&socket)) {
                    Ok(connection) => {
                        let Some(shared) = shared.upgrade() else { return };
                        let editor = Editor { connection, cursor: Cursor::default(), unsent: None };
                        let replaced = lock(&shared).editor.replace(editor);
                        if let Some(mut replaced) = replaced {
                            replaced.connection.close_reason = "Another editor has attached to the game.";
                        }
                    }
                    Err(why) => {
                        if let Some(shared) = shared.upgrade() {
                            lock(&shared).fault = Some(why.clone());
                        }
                        refuse(&socket, &why);
                    }
                }
            });
            handshakes.extend(handshake);
        }
    }
}

fn authenticate(socket: &TcpStream, token: &str) -> Result<(), LinkError> {
    // On some systems, a socket inherits non-blocking mode from its listener.
    socket.set_nonblocking(false)?;
    let editor = wire::exchange_versions(socket)?;
    if editor != VERSION {
        return Err(LinkError::Version { game: VERSION, editor });
    }
    let received: String = wire::read(socket, MAX_HANDSHAKE)?;
    // Compare every byte, so that the time taken reveals nothing about the token.
    let differences = received.bytes().zip(token.bytes()).fold(0, |all, (a, b)| all | (a ^ b));
    if differences != 0 || received.len() != token.len() {
        return Err(LinkError::WrongToken);
    }
    wire::write(socket, &Message::Body(()))
}

fn open_connection(socket: &TcpStream) -> Result<Connection<Vec<Chunk>, Input>, LinkError> {
    Connection::open(socket.try_clone()?, MAX_TO_GAME, "The game has closed the link.", |input| Ok(vec![input]))
}
