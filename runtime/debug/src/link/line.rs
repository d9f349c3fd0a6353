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

/// Messages that may wait in each direction.
pub const BACKLOG: usize = 256;
/// An end that takes nothing for this long is gone.
const PATIENCE: Duration = Duration::from_secs(60);
/// Closing a socket with bytes unread resets it, and the other end might then miss the reason.
const LINGER: Duration = Duration::from_secs(1);
/// Assets are parsed as they arrive, and they nest deeply.
const READER_STACK: usize = 32 << 20;

/// Dropping it closes the connection.
pub struct Line<Out, In> {
    outbox: SyncSender<Message<Out>>,
    pub inbox: Receiver<In>,
    end: Arc<OnceLock<LinkError>>,
    socket: Arc<TcpStream>,
    /// What the other end is told when this is dropped.
    pub farewell: &'static str,
}

impl<Out: Serialize + Send + 'static, In: Send + 'static> Line<Out, In> {
    /// Each message of up to `limit` bytes goes through `digest` on the reading thread.
    pub fn open<Raw: DeserializeOwned>(
        socket: TcpStream,
        limit: usize,
        farewell: &'static str,
        mut digest: impl FnMut(Raw) -> Result<Vec<In>, LinkError> + Send + 'static,
    ) -> Result<Self, LinkError> {
        socket.set_read_timeout(None)?;
        socket.set_write_timeout(Some(PATIENCE))?;
        let ((outbox, to_write), (arrivals, inbox)) = (sync_channel(BACKLOG), sync_channel(BACKLOG));
        let line = Self { outbox, inbox, end: Arc::default(), socket: Arc::new(socket), farewell };

        let (socket, end) = (line.socket.clone(), line.end.clone());
        thread::Builder::new().name("prowl link writer".into()).spawn(move || write_all(&socket, to_write, &end))?;

        let (socket, end, outbox) = (line.socket.clone(), line.end.clone(), line.outbox.clone());
        thread::Builder::new().name("prowl link reader".into()).stack_size(READER_STACK).spawn(move || {
            let mut reader = BufReader::new(&*socket);
            let fault = loop {
                match wire::read(&mut reader, limit).and_then(&mut digest) {
                    // With nobody left to take them, they are dropped until the socket closes.
                    Ok(items) => items.into_iter().for_each(|item| _ = arrivals.send(item)),
                    Err(fault) => break fault,
                }
            };
            let reason = end.get_or_init(|| fault).to_string();
            drop(arrivals);
            _ = outbox.send(Message::Closed(reason));
            _ = io::copy(&mut reader.take(limit as u64), &mut io::sink());
        })?;
        Ok(line)
    }

    /// Gives the message back if too many are waiting.
    pub fn offer(&self, body: Out) -> Option<Out> {
        match self.outbox.try_send(Message::Body(body)) {
            Err(TrySendError::Full(Message::Body(body))) => Some(body),
            _ => None,
        }
    }

    /// Why it has closed, if it has.
    pub fn end(&self) -> Option<&LinkError> {
        self.end.get()
    }
}

fn write_all<Out: Serialize>(socket: &TcpStream, messages: Receiver<Message<Out>>, end: &OnceLock<LinkError>) {
    for message in messages {
        if let Err(fault) = wire::write(socket, &message) {
            // After a failed write the reader may yet find the other end's reason, which says more.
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

/// Tells the other end why, and closes a connection that never became a line. It takes a moment.
pub fn refuse(socket: &TcpStream, why: &LinkError) {
    _ = wire::write(socket, &Message::<()>::Closed(why.to_string()));
    _ = socket.shutdown(Shutdown::Write);
    _ = socket.set_read_timeout(Some(LINGER));
    _ = io::copy(&mut socket.take(wire::MAX_GREETING as u64), &mut io::sink());
}

impl<Out, In> Drop for Line<Out, In> {
    fn drop(&mut self) {
        // The reader may have found a fault and not yet sent it, and only the first reason goes out.
        let reason = self.end.get().map_or_else(|| self.farewell.to_owned(), LinkError::to_string);
        if let Err(TrySendError::Full(_)) = self.outbox.try_send(Message::Closed(reason)) {
            _ = self.socket.shutdown(Shutdown::Both);
        }
    }
}
