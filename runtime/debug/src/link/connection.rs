//! A connection with a thread for each direction, so that its owner never waits for the other end.

use std::io::{self, BufReader, Read};
use std::net::{Shutdown, TcpStream};
use std::sync::mpsc::{Receiver, SyncSender, TrySendError, sync_channel};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::LinkError;
use super::wire::{self, Message};

/// The most messages that can be queued in each direction.
pub const BACKLOG: usize = 256;
/// A peer that reads nothing for this long counts as disconnected.
const WRITE_TIMEOUT: Duration = Duration::from_secs(60);
/// Closing a socket with bytes unread resets it, and the other end might then miss the reason.
const LINGER: Duration = Duration::from_secs(1);
/// Assets are parsed as they arrive, and they nest deeply.
const READER_STACK: usize = 32 << 20;

/// Dropping it closes the connection.
pub struct Connection<Out, In> {
    outbox: SyncSender<Message<Out>>,
    pub inbox: Receiver<In>,
    end: Arc<OnceLock<LinkError>>,
    socket: Arc<TcpStream>,
    /// The reason that is sent to the peer when this is dropped.
    pub close_reason: &'static str,
}

impl<Out: Serialize + Send + 'static, In: Send + 'static> Connection<Out, In> {
    /// The reader thread passes each message, of up to `limit` bytes, through `decode`.
    pub fn open<Raw: DeserializeOwned>(
        socket: TcpStream,
        limit: usize,
        close_reason: &'static str,
        mut decode: impl FnMut(Raw) -> Result<Vec<In>, LinkError> + Send + 'static,
    ) -> Result<Self, LinkError> {
        socket.set_read_timeout(None)?;
        socket.set_write_timeout(Some(WRITE_TIMEOUT))?;
        let (outbox, to_write) = sync_channel(BACKLOG);
        let (arrivals, inbox) = sync_channel(BACKLOG);
        let connection = Self { outbox, inbox, end: Arc::default(), socket: Arc::new(socket), close_reason };

        let (socket, end) = (connection.socket.clone(), connection.end.clone());
        thread::Builder::new().name("prowl link writer".into()).spawn(move || write_all(&socket, to_write, &end))?;

        let (socket, end, outbox) = (connection.socket.clone(), connection.end.clone(), connection.outbox.clone());
        thread::Builder::new().name("prowl link reader".into()).stack_size(READER_STACK).spawn(move || {
            let mut reader = BufReader::new(&*socket);
            let fault = loop {
                match wire::read(&mut reader, limit).and_then(&mut decode) {
                    Ok(items) => {
                        for item in items {
                            // If the receiver is gone, messages are dropped until the socket closes.
                            _ = arrivals.send(item);
                        }
                    }
                    Err(fault) => break fault,
                }
            };
            let reason = end.get_or_init(|| fault).to_string();
            drop(arrivals);
            _ = outbox.send(Message::Closed(reason));
            _ = io::copy(&mut reader.take(limit as u64), &mut io::sink());
        })?;
        Ok(connection)
    }

    /// Queues a message. Returns it if the queue is full.
    pub fn try_send(&self, body: Out) -> Option<Out> {
        match self.outbox.try_send(Message::Body(body)) {
            Err(TrySendError::Full(Message::Body(body))) => Some(body),
            _ => None,
        }
    }

    /// Why the connection closed, if it has closed.
    pub fn end(&self) -> Option<&LinkError> {
        self.end.get()
    }
}

fn write_all<Out: Serialize>(socket: &TcpStream, messages: Receiver<Message<Out>>, end: &OnceLock<LinkError>) {
    for message in messages {
        if end.get().is_some() && matches!(message, Message::Body(_)) {
            continue;
        }
        if let Err(fault) = wire::write(socket, &message) {
            // After a failed write, the reader may still receive the peer's reason, which is more useful.
            if let LinkError::Closed(reason) = &fault {
                _ = wire::write(socket, &Message::<()>::Closed(reason.clone()));
            } else {
                thread::sleep(LINGER);
            }
            _ = end.set(fault);
            break;
        } else if let Message::Closed(_) = message {
            break;
        }
    }
    _ = socket.shutdown(Shutdown::Write);
    thread::sleep(LINGER);
    _ = socket.shutdown(Shutdown::Both);
}

/// Sends the reason to a peer that failed the handshake, and closes the socket. It can block briefly.
pub fn refuse(socket: &TcpStream, why: &LinkError) {
    _ = wire::write(socket, &Message::<()>::Closed(why.to_string()));
    _ = socket.shutdown(Shutdown::Write);
    _ = socket.set_read_timeout(Some(LINGER));
    _ = io::copy(&mut socket.take(wire::MAX_HANDSHAKE as u64), &mut io::sink());
}

impl<Out, In> Drop for Connection<Out, In> {
    fn drop(&mut self) {
        // After an error, the threads send its reason and close the socket themselves, even if the queue is full now.
        if self.end.get().is_some() {
            return;
        }
        if let Err(TrySendError::Full(_)) = self.outbox.try_send(Message::Closed(self.close_reason.to_owned())) {
            _ = self.socket.shutdown(Shutdown::Both);
        }
    }
}
