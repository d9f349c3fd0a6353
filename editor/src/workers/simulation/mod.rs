//! A world on its own thread. The editor sends it commands and reads its latest frame, and never waits for it.

mod attached_game;
mod player_action;
mod worker;

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};

use prowl_core::Input;
use prowl_core::logic::EntityId;
use prowl_core::trace::TraceLine;
use prowl_debug::link::{Attachment, GameAssets};
use prowl_debug::{Breakpoint, Debugger, Frame, Hit, Recording, Subject};

use super::background::Waker;
pub use attached_game::NEARLY_LIVE;
pub use player_action::PlayerAction;
use worker::Worker;

/// What advances a playing world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pacing {
    /// Real time.
    #[default]
    RealTime,
    /// Only [`Editor::pump`](crate::Editor::pump), so that a test sees the same thing every time.
    Pumped,
}

/// Why, at a tick, an agent does or does not run something. With no subject, why it does or does not move.
pub type WhyQuestion = (u64, EntityId, Option<Subject>);

pub enum SimCommand {
    /// Simulated seconds a second. Zero pauses.
    SetSpeed(f32),
    /// Runs this many ticks, paused or not.
    Step(u64),
    /// Lets this many seconds pass, as the clock does in real time. With a game, it waits for them to pass there.
    Elapse(f32),
    Seek(u64),
    /// Goes back this many ticks.
    Rewind(u64),
    Send(Input),
    /// Makes this player do something.
    Act(EntityId, PlayerAction),
    Watch(Option<EntityId>),
    SetBreakpoints(Vec<Breakpoint>),
    SetProfiling(bool),
    KeepWhatIf,
    /// Closes the link to the game, and keeps what that has sent.
    Detach,
    Ask(WhyQuestion),
    /// Answers with the recording, and the tick that is shown.
    Copy(Sender<(Recording, u64)>),
    /// Replies once the frame reflects every earlier command.
    Confirm(Sender<()>),
}

pub enum SimReport {
    Line(TraceLine),
    /// It has jumped in time, and these are the lines up to there.
    Jumped(Vec<TraceLine>),
    /// It has paused itself at this tick.
    Hit(u64, Hit),
    Answer(WhyQuestion, String),
    /// A short notice for the user.
    Notice(String),
    /// Whether the game has sent nothing for some seconds.
    Silence(bool),
    /// The game has taken on another level, other assets or other geometry.
    GameAssets(Box<GameAssets>),
    /// The link to the game has closed for this reason, and the run has paused.
    Detached(String),
}

/// Dropping it ends the world.
pub struct SimulationThread {
    commands: Sender<SimCommand>,
    latest: Arc<Mutex<Arc<Frame>>>,
    /// Unlike frames, which replace each other, reports are queued so that none is lost.
    reports: Receiver<SimReport>,
}

impl SimulationThread {
    /// Starts paused. With a `game`, the debugger's world is a copy of that one's.
    pub fn start(mut debugger: Debugger, game: Option<Attachment>, pacing: Pacing, wake: Waker) -> Self {
        let (commands, inbox) = channel();
        let (outbox, reports) = channel();
        let latest = Arc::new(Mutex::new(Arc::new(debugger.frame())));
        let game = game.map(attached_game::AttachedGame::new);
        let worker = Worker { debugger, game, speed: 0.0, owed_ticks: 0.0, outbox, latest: latest.clone(), wake };
        worker.recall_lines();
        std::thread::spawn(move || worker.run(&inbox, pacing));
        Self { commands, latest, reports }
    }

    pub fn send(&self, command: SimCommand) {
        // This fails only if the worker has died, and then the last frame simply stays.
        let _ = self.commands.send(command);
    }

    pub fn frame(&self) -> Arc<Frame> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// What has happened since this was last asked.
    pub fn new_reports(&self) -> Vec<SimReport> {
        self.reports.try_iter().collect()
    }

    /// Sends a command, and blocks until it and all earlier commands have run. Returns its reply.
    pub fn wait_for<T>(&self, command: impl FnOnce(Sender<T>) -> SimCommand) -> Option<T> {
        let (done, answer) = channel();
        self.send(command(done));
        answer.recv().ok()
    }
}
