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

/// How much of the past an editor finds when it attaches, and how far behind it may fall.
const HISTORY_BYTES: usize = 32 << 20;
const ACCEPT_INTERVAL: Duration = Duration::from_millis(50);
/// Connections that have yet to say who they are.
const MAX_STRANGERS: usize = 8;

/// Listens for the editor, and records a world for it. One editor is attached at a time: a new one takes over.
///
/// Dropping it closes the port, and removes the file of its token.
pub struct DebugLink {
    address: SocketAddr,
    /// `None` if the game gave a token of its own.
    token_file: Option<TokenFile>,
    recording: Option<Recording>,
    door: Arc<Mutex<SharedListenerState>>,
    /// The thread that accepts connections, which ends when the sender is dropped.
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
    /// What there was no room for in the last step.
    held: Option<Vec<Chunk>>,
}

fn lock(door: &Mutex<SharedListenerState>) -> MutexGuard<'_, SharedListenerState> {
    door.lock().unwrap_or_else(PoisonError::into_inner)
}

impl DebugLink {
    /// Listens on a port that only this machine can reach. With 0 the system picks one.
    ///
    /// It makes a random token, and leaves it under `~/.prowl/link` in a file that only this user can read. The editor
    /// finds it there, and other users of the machine are refused.
    pub fn listen(port: u16) -> Result<Self, LinkError> {
        Self::listen_on(&SocketAddr::from((Ipv4Addr::LOCALHOST, port)).to_string(), "")
    }

    /// Listens on an address such as `192.168.1.20:7769`, for an editor that gives this token. It may be empty only on
    /// a loopback address, and then a random one is made, as in [`listen`](Self::listen). Nothing is encrypted, so keep
    /// to a network that you trust.
    pub fn listen_on(address: &str, token: &str) -> Result<Self, LinkError> {
        let unusable = |error: std::io::Error| LinkError::Address(address.to_owned(), error.to_string());
        let places = Vec::from_iter(address.to_socket_addrs().map_err(unusable)?);
        if let Some(open) = places.iter().find(|place| !place.ip().is_loopback() && token.trim().is_empty()) {
            return Err(LinkError::NeedsToken(*open));
        }
        let listener = TcpListener::bind(&places[..]).map_err(unusable)?;
        listener.set_nonblocking(true).map_err(unusable)?;
        let (address, door, (stop, stopped)) = (listener.local_addr().map_err(unusable)?, Arc::default(), channel());
        let token_file = if token.is_empty() { Some(TokenFile::create(address)?) } else { None };
        let token = Arc::from(token_file.as_ref().map_or(token, |file| &file.token));
        let own_door = Arc::clone(&door);
        let porter = thread::Builder::new().name("prowl link".into());
        let porter = porter.spawn(move || accept_all(&listener, &stopped, &own_door, &token)).map_err(unusable)?;
        Ok(Self { address, token_file, recording: None, door, porter: Some((stop, porter)) })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Steps a world in place of [`World::step`], with what the editor has sent. It never waits for the editor.
    pub fn step(&mut self, world: &mut World) {
        let mut door = lock(&self.door);
        let inputs = door.editor.iter().flat_map(|editor| editor.line.inbox.try_iter().take(BACKLOG));
        // The editor has checked each against its copy of the world, and told its user.
        inputs.for_each(|input| _ = world.send(input));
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

    /// Why the last editor left or was turned away, once, for the game's log.
    pub fn take_closure(&mut self) -> Option<LinkError> {
        lock(&self.door).fault.take()
    }
}

impl Drop for DebugLink {
    fn drop(&mut self) {
        // Before the port is free, so that the file cannot be the next game's.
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
            let greeter = thread::Builder::new().spawn(move || {
                let admitted = check(&socket, &token);
                let tell = |change: &mut dyn FnMut(&mut SharedListenerState)| {
                    _ = door.upgrade().inspect(|door| change(&mut lock(door)))
                };
                match admitted.and_then(|()| open_line(&socket)) {
                    Ok(line) => {
                        let mut new = Some(Editor { line, cursor: Cursor::default(), held: None });
                        tell(&mut |door| std::mem::swap(&mut door.editor, &mut new));
                        new.iter_mut().for_each(|old| old.line.farewell = "Another editor has attached to the game.");
                    }
                    Err(why) => {
                        tell(&mut |door| door.fault = Some(why.clone()));
                        refuse(&socket, &why);
                    }
                }
            });
            strangers.extend(greeter);
        }
    }
}

fn check(socket: &TcpStream, token: &str) -> Result<(), LinkError> {
    // On some systems it takes after its listener.
    socket.set_nonblocking(false)?;
    let editor = wire::greet(socket)?;
    if editor != VERSION {
        return Err(LinkError::Version { game: VERSION, editor });
    }
    let given: String = wire::read(socket, MAX_GREETING)?;
    // Every byte is compared, so that the time taken tells nothing of the token.
    let differences = given.bytes().zip(token.bytes()).fold(0, |all, (a, b)| all | (a ^ b));
    if differences != 0 || given.len() != token.len() {
        return Err(LinkError::WrongToken);
    }
    wire::write(socket, &Message::Body(()))
}

fn open_line(socket: &TcpStream) -> Result<Line<Vec<Chunk>, Input>, LinkError> {
    Line::open(socket.try_clone()?, MAX_TO_GAME, "The game has closed the link.", |input| Ok(vec![input]))
}
