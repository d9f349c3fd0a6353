//! A world on its own thread. The editor sends it commands and reads its latest frame, and never waits for it.

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use prowl_runtime::debug::{Frame, Observer, TraceLine};
use prowl_runtime::logic::EntityId;
use prowl_runtime::{Input, World};

use crate::Waker;

/// How often a running world looks at the clock and shows itself.
const FRAME: Duration = Duration::from_millis(8);
/// A world that cannot keep up runs slowly, and still answers commands this often.
const LONGEST_BURST: Duration = Duration::from_millis(50);

/// What moves a playing world on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pacing {
    /// The clock on the wall.
    #[default]
    RealTime,
    /// Only [`Editor::pump`](crate::Editor::pump), so that a test sees the same thing every time.
    Pumped,
}

pub enum Order {
    /// Simulated seconds a second. Zero pauses.
    SetSpeed(f32),
    /// Runs this many ticks, paused or not.
    Step(u64),
    /// Lets this many seconds pass, as the clock does in real time.
    Elapse(f32),
    Send(Input),
    Watch(Option<EntityId>),
    /// Answers once every earlier order shows in the frame.
    Confirm(Sender<()>),
}

/// Dropping it ends the world.
pub struct Sandbox {
    orders: Sender<Order>,
    latest: Arc<Mutex<Arc<Frame>>>,
    /// A queue, where frames replace each other, so that no event is ever dropped.
    trace: Receiver<TraceLine>,
}

impl Sandbox {
    /// Starts paused.
    pub fn start(world: World, pacing: Pacing, wake: Waker) -> Self {
        let ((orders, inbox), (trace_sender, trace)) = (channel(), channel());
        let observer = Observer::default();
        let latest = Arc::new(Mutex::new(Arc::new(observer.frame(&world))));
        let worker =
            Worker { world, observer, speed: 0.0, owed_ticks: 0.0, trace: trace_sender, latest: latest.clone(), wake };
        std::thread::spawn(move || worker.run(&inbox, pacing));
        Self { orders, latest, trace }
    }

    pub fn order(&self, order: Order) {
        // This fails only if the worker has died, and then the last frame simply stays.
        let _ = self.orders.send(order);
    }

    pub fn frame(&self) -> Arc<Frame> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// What has happened since this was last asked.
    pub fn new_trace(&self) -> impl Iterator<Item = TraceLine> + '_ {
        self.trace.try_iter()
    }

    /// Blocks until every order so far has been carried out.
    pub fn wait(&self) {
        let (done, wait) = channel();
        self.order(Order::Confirm(done));
        let _ = wait.recv();
    }
}

struct Worker {
    world: World,
    observer: Observer,
    speed: f32,
    owed_ticks: f64,
    trace: Sender<TraceLine>,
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
                Ok(order) => self.carry_out(order),
                Err(RecvTimeoutError::Timeout) if has_stepped => self.publish(),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    fn carry_out(&mut self, order: Order) {
        match order {
            Order::SetSpeed(speed) => self.speed = speed,
            Order::Step(ticks) => (0..ticks).for_each(|_| self.step()),
            Order::Elapse(seconds) => _ = self.elapse(seconds, None),
            // The editor sends only finite numbers, for the present tick, and those are never refused.
            Order::Send(input) => _ = self.world.send(input),
            Order::Watch(agent) => self.observer.watch(&mut self.world, agent),
            Order::Confirm(done) => return done.send(()).unwrap_or_default(),
        }
        self.publish();
    }

    /// Whether any tick was due. What is still owed at the deadline is forgiven.
    fn elapse(&mut self, seconds: f32, deadline: Option<Instant>) -> bool {
        self.owed_ticks += f64::from(seconds * self.speed) * f64::from(self.world.clock().rate);
        let due = self.owed_ticks as u64;
        self.owed_ticks = self.owed_ticks.fract();
        (0..due).take_while(|_| deadline.is_none_or(|deadline| Instant::now() < deadline)).for_each(|_| self.step());
        due > 0
    }

    fn step(&mut self) {
        self.world.step();
        self.observer.after_step(&self.world);
        self.world.trace().for_each(|line| _ = self.trace.send(line));
    }

    fn publish(&self) {
        let frame = Arc::new(self.observer.frame(&self.world));
        *self.latest.lock().unwrap_or_else(PoisonError::into_inner) = frame;
        (self.wake)();
    }
}
