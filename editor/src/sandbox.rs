//! A world on its own thread. The editor sends it commands and reads its latest frame, and never waits for it.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use prowl_runtime::Input;
use prowl_runtime::debug::{Breakpoint, Debugger, Frame, Hit, Recording, Subject, TraceLine};
use prowl_runtime::logic::EntityId;

use crate::Waker;

/// How often a running world looks at the clock and shows itself.
const FRAME: Duration = Duration::from_millis(8);
/// A world that cannot keep up runs slowly, and still answers commands this often.
const LONGEST_BURST: Duration = Duration::from_millis(50);
/// How much of the log comes back with a jump in time.
const RECALLED_LINES: usize = 1000;

/// What moves a playing world on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pacing {
    /// The clock on the wall.
    #[default]
    RealTime,
    /// Only [`Editor::pump`](crate::Editor::pump), so that a test sees the same thing every time.
    Pumped,
}

/// Why, at a tick, an agent does or does not run something.
pub type Question = (u64, EntityId, Subject);

pub enum Order {
    /// Simulated seconds a second. Zero pauses.
    SetSpeed(f32),
    /// Runs this many ticks, paused or not.
    Step(u64),
    /// Lets this many seconds pass, as the clock does in real time.
    Elapse(f32),
    Seek(u64),
    /// Goes back this many ticks.
    Rewind(u64),
    Send(Input),
    Watch(Option<EntityId>),
    SetBreakpoints(Vec<Breakpoint>),
    SetProfiling(bool),
    KeepWhatIf,
    Ask(Question),
    /// Answers with the recording, and the tick that is shown.
    Copy(Sender<(Recording, u64)>),
    /// Answers once every earlier order shows in the frame.
    Confirm(Sender<()>),
}

pub enum Report {
    Line(TraceLine),
    /// It has jumped in time, and these are the lines up to there.
    Jumped(Vec<TraceLine>),
    /// It has paused itself at this tick.
    Hit(u64, Hit),
    Answer(Question, String),
    Fault(String),
}

/// Dropping it ends the world.
pub struct Sandbox {
    orders: Sender<Order>,
    latest: Arc<Mutex<Arc<Frame>>>,
    /// A queue, where frames replace each other, so that no event is ever dropped.
    reports: Receiver<Report>,
}

impl Sandbox {
    /// Starts paused.
    pub fn start(mut debugger: Debugger, pacing: Pacing, wake: Waker) -> Self {
        let ((orders, inbox), (outbox, reports)) = (channel(), channel());
        let latest = Arc::new(Mutex::new(Arc::new(debugger.frame())));
        let worker = Worker { debugger, speed: 0.0, owed_ticks: 0.0, outbox, latest: latest.clone(), wake };
        worker.recall_lines();
        std::thread::spawn(move || worker.run(&inbox, pacing));
        Self { orders, latest, reports }
    }

    pub fn order(&self, order: Order) {
        // This fails only if the worker has died, and then the last frame simply stays.
        let _ = self.orders.send(order);
    }

    pub fn frame(&self) -> Arc<Frame> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// What has happened since this was last asked.
    pub fn new_reports(&self) -> Vec<Report> {
        self.reports.try_iter().collect()
    }

    /// Blocks until every order so far has been carried out, and gives the answer to one more.
    pub fn wait_for<T>(&self, order: impl FnOnce(Sender<T>) -> Order) -> Option<T> {
        let (done, answer) = channel();
        self.order(order(done));
        answer.recv().ok()
    }
}

struct Worker {
    debugger: Debugger,
    speed: f32,
    owed_ticks: f64,
    outbox: Sender<Report>,
    latest: Arc<Mutex<Arc<Frame>>>,
    wake: Waker,
}

impl Worker {
    fn run(mut self, inbox: &Receiver<Order>, pacing: Pacing) {
        let mut last_look = Instant::now();
        loop {
            let follows_clock = pacing == Pacing::RealTime && self.speed > 0.0;
            let next =
                if follows_clock { inbox.recv_timeout(FRAME) } else { inbox.recv().map_err(RecvTimeoutError::from) };
            let now = Instant::now();
            let passed = now - std::mem::replace(&mut last_look, now);
            let has_stepped = follows_clock && self.elapse(passed.as_secs_f32(), Some(now + LONGEST_BURST));
            match next {
                Ok(order) => self.carry_out_all([order].into_iter().chain(inbox.try_iter()).collect()),
                Err(RecvTimeoutError::Timeout) if has_stepped => self.publish(),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    /// A drag along the timeline sends more than can be done, and only its latest matters.
    fn carry_out_all(&mut self, mut orders: VecDeque<Order>) {
        while let Some(order) = orders.pop_front() {
            match (&order, orders.front()) {
                (Order::Seek(_), Some(Order::Seek(_))) => {}
                (Order::Ask(_), _) if orders.iter().any(|later| matches!(later, Order::Ask(_))) => {}
                _ => self.carry_out(order),
            }
        }
    }

    fn carry_out(&mut self, order: Order) {
        let debugger = &mut self.debugger;
        let now = debugger.world().clock().tick;
        match order {
            Order::SetSpeed(speed) => self.speed = speed,
            Order::Step(ticks) => _ = (0..ticks).all(|_| self.step()),
            Order::Elapse(seconds) => _ = self.elapse(seconds, None),
            Order::Seek(tick) => self.seek(tick),
            Order::Rewind(ticks) => self.seek(now.saturating_sub(ticks)),
            Order::Send(input) => {
                debugger.send(input).unwrap_or_else(|error| self.report(Report::Fault(error.to_string())))
            }
            Order::Watch(agent) => debugger.watch(agent),
            Order::SetBreakpoints(breakpoints) => debugger.set_breakpoints(breakpoints),
            Order::SetProfiling(on) => debugger.set_profiling(on),
            Order::KeepWhatIf => debugger.keep_what_if(),
            Order::Ask(question) => {
                let answer = debugger.recording().why(question.0, question.1, &question.2);
                self.report(Report::Answer(question, answer.unwrap_or_else(|error| error.to_string())));
            }
            Order::Copy(done) => return done.send((debugger.recording().clone(), now)).unwrap_or_default(),
            Order::Confirm(done) => return done.send(()).unwrap_or_default(),
        }
        self.publish();
    }

    fn report(&self, report: Report) {
        let _ = self.outbox.send(report);
    }

    fn seek(&mut self, tick: u64) {
        self.debugger.seek(tick).unwrap_or_else(|error| self.report(Report::Fault(error.to_string())));
        self.recall_lines();
    }

    fn recall_lines(&self) {
        let lines = self.debugger.recording().lines_before(self.debugger.world().clock().tick);
        self.report(Report::Jumped(Vec::from_iter(lines.take(RECALLED_LINES)).into_iter().rev().collect()));
    }

    /// Whether any tick was due. What is still owed at the deadline is forgiven.
    fn elapse(&mut self, seconds: f32, deadline: Option<Instant>) -> bool {
        self.owed_ticks += f64::from(seconds * self.speed) * f64::from(self.debugger.world().clock().rate);
        let due = self.owed_ticks as u64;
        self.owed_ticks = self.owed_ticks.fract();
        (0..due).take_while(|_| deadline.is_none_or(|deadline| Instant::now() < deadline)).all(|_| self.step());
        due > 0
    }

    /// False if it met a breakpoint.
    fn step(&mut self) -> bool {
        let hit = self.debugger.step();
        self.debugger
            .world()
            .trace()
            .filter(|line| !line.is_routine())
            .for_each(|line| self.report(Report::Line(line)));
        let Some(hit) = hit else { return true };
        self.speed = 0.0;
        self.report(Report::Hit(self.debugger.world().clock().tick, hit));
        false
    }

    fn publish(&mut self) {
        let frame = Arc::new(self.debugger.frame());
        *self.latest.lock().unwrap_or_else(PoisonError::into_inner) = frame;
        (self.wake)();
    }
}
