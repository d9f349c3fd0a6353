//! A thread for work of which only the latest request matters.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;

/// Asks the window to draw again, from any thread.
pub type Waker = std::sync::Arc<dyn Fn() + Send + Sync>;

/// With the number of its job, and whether it is that job's last.
struct Reply<R> {
    job: u64,
    result: R,
    /// False for an early result, while the job is still running.
    is_last: bool,
}

pub struct Background<J, R> {
    jobs: Sender<(u64, J)>,
    replies: Receiver<Reply<R>>,
    thread: Option<JoinHandle<()>>,
    latest_job: u64,
    /// The job that the newest result is from.
    answered_job: u64,
    is_busy: bool,
}

impl<J: Send + 'static, R: Send + 'static> Background<J, R> {
    /// `work` returns its final result, and can report early results through its second argument.
    pub fn new(wake: Waker, mut work: impl FnMut(J, &dyn Fn(R)) -> R + Send + 'static) -> Self {
        let (jobs, inbox) = channel();
        let (outbox, replies) = channel();
        let thread = std::thread::spawn(move || {
            while let Ok(job) = inbox.recv() {
                let (number, job) = inbox.try_iter().last().unwrap_or(job);
                let reply = |result, is_last| {
                    let _ = outbox.send(Reply { job: number, result, is_last });
                    wake();
                };
                reply(work(job, &|early| reply(early, false)), true);
            }
        });
        Self { jobs, replies, thread: Some(thread), latest_job: 0, answered_job: 0, is_busy: false }
    }

    /// Replaces any job that has not begun.
    pub fn start(&mut self, job: J) {
        self.latest_job += 1;
        self.is_busy = true;
        let _ = self.jobs.send((self.latest_job, job));
    }

    pub fn is_busy(&self) -> bool {
        self.is_busy
    }

    /// Whether `poll` has given a result of the latest job, if only an early one.
    pub fn has_answered(&self) -> bool {
        self.answered_job == self.latest_job
    }

    /// The newest result that has come in. With `block`, it waits for the last.
    pub fn poll(&mut self, block: bool) -> Option<R> {
        let mut newest = None;
        while self.is_busy {
            let reply = if block { self.replies.recv().ok() } else { self.replies.try_recv().ok() };
            let Some(Reply { job, result, is_last }) = reply else { break };
            self.answered_job = job;
            self.is_busy = !is_last || job != self.latest_job;
            newest = Some(result);
        }
        newest
    }

    /// Waits for the latest job, and for the thread to end and drop what `work` holds. No later job is run.
    pub fn join(&mut self) {
        // The thread ends once its channel is closed and empty.
        self.jobs = channel().0;
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}
