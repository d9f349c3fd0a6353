//! The thread that the world lives on.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use prowl_debug::{Debugger, Frame};

use super::attached_game::AttachedGame;
use super::{Pacing, SimCommand, SimReport};
use crate::workers::background::Waker;

/// How often a running world checks the clock and publishes a frame.
pub(super) const FRAME: Duration = Duration::from_millis(8);
/// A world that cannot keep up runs slowly, and still answers commands this often.
pub(super) const LONGEST_BURST: Duration = Duration::from_millis(50);
/// How many log lines are restored after a seek.
const RECALLED_LINES: usize = 1000;

pub(super) struct Worker {
    pub debugger: Debugger,
    pub game: Option<AttachedGame>,
    pub speed: f32,
    pub owed_ticks: f64,
    pub outbox: Sender<SimReport>,
    pub latest: Arc<Mutex<Arc<Frame>>>,
    pub wake: Waker,
}

impl Worker {
    pub fn run(mut self, inbox: &Receiver<SimCommand>, pacing: Pacing) {
        let mut last_time = Instant::now();
        loop {
            let follows_clock = pacing == Pacing::RealTime && (self.speed > 0.0 || self.game.is_some());
            let next =
                if follows_clock { inbox.recv_timeout(FRAME) } else { inbox.recv().map_err(RecvTimeoutError::from) };
            let now = Instant::now();
            let passed = now - std::mem::replace(&mut last_time, now);
            let mut has_stepped = false;
            if follows_clock {
                has_stepped |= self.follow_game();
                has_stepped |= self.elapse(passed.as_secs_f32(), Some(now + LONGEST_BURST));
            }
            match next {
                Ok(command) => self.execute_all([command].into_iter().chain(inbox.try_iter()).collect()),
                Err(RecvTimeoutError::Timeout) if has_stepped => self.publish(),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    /// Dragging the timeline sends seeks and questions faster than they can run, so outdated ones are skipped.
    fn execute_all(&mut self, mut commands: VecDeque<SimCommand>) {
        while let Some(command) = commands.pop_front() {
            match (&command, commands.front()) {
                (SimCommand::Seek(_), Some(SimCommand::Seek(_))) => {}
                (SimCommand::Ask(_), _) if commands.iter().any(|later| matches!(later, SimCommand::Ask(_))) => {}
                _ => self.execute(command),
            }
        }
    }

    fn execute(&mut self, command: SimCommand) {
        let is_live = self.is_live();
        let debugger = &mut self.debugger;
        let now = debugger.world().clock().tick;
        match command {
            SimCommand::SetSpeed(speed) => {
                self.speed = speed;
                if let Some(game) = &mut self.game {
                    game.is_live &= speed > 0.0;
                }
            }
            SimCommand::Detach => self.detach("The game keeps running.".to_owned()),
            SimCommand::Step(ticks) => {
                for _ in 0..ticks {
                    if !self.step() {
                        break;
                    }
                }
            }
            SimCommand::Elapse(seconds) if is_live => self.wait_for_game(seconds),
            SimCommand::Elapse(seconds) => {
                self.follow_game();
                self.elapse(seconds, None);
            }
            SimCommand::Seek(tick) => self.seek(tick),
            SimCommand::Rewind(ticks) => self.seek(now.saturating_sub(ticks)),
            SimCommand::Send(input) => {
                let sent = match &self.game {
                    Some(game) => game.send(input, debugger),
                    None => debugger.send(input).map_err(|error| error.to_string()),
                };
                if let Err(why) = sent {
                    self.report(SimReport::Notice(why));
                }
            }
            SimCommand::Act(player, action) => match action.input(player, debugger.world()) {
                Ok(input) => return self.execute(SimCommand::Send(input)),
                Err(why) => self.report(SimReport::Notice(why)),
            },
            SimCommand::Watch(agent) => debugger.watch(agent),
            SimCommand::SetBreakpoints(breakpoints) => debugger.set_breakpoints(breakpoints),
            SimCommand::SetProfiling(on) => debugger.set_profiling(on),
            SimCommand::KeepWhatIf => debugger.keep_what_if(),
            SimCommand::Ask(question) => {
                let (tick, agent, subject) = &question;
                let answer = match subject {
                    Some(subject) => debugger.recording().why(*tick, *agent, subject),
                    None => debugger.recording().why_not_moving(*tick, *agent),
                };
                self.report(SimReport::Answer(question, answer.unwrap_or_else(|error| error.to_string())));
            }
            SimCommand::Copy(done) => {
                let _ = done.send((debugger.recording().clone(), now));
                return;
            }
            SimCommand::Confirm(done) => {
                let _ = done.send(());
                return;
            }
        }
        self.publish();
    }

    pub fn report(&self, report: SimReport) {
        let _ = self.outbox.send(report);
    }

    pub fn seek(&mut self, tick: u64) {
        if let Err(error) = self.debugger.seek(tick) {
            self.report(SimReport::Notice(error.to_string()));
        }
        self.recall_lines();
    }

    pub fn recall_lines(&self) {
        let lines = self.debugger.recording().lines_before(self.debugger.world().clock().tick);
        self.report(SimReport::Jumped(Vec::from_iter(lines.take(RECALLED_LINES)).into_iter().rev().collect()));
    }

    /// Runs the ticks that are due, and drops any that are left at the deadline. Returns whether any were due.
    fn elapse(&mut self, seconds: f32, deadline: Option<Instant>) -> bool {
        if self.is_live() {
            return false;
        }
        self.owed_ticks += f64::from(seconds * self.speed) * f64::from(self.debugger.world().clock().rate);
        let due = self.owed_ticks as u64;
        self.owed_ticks = self.owed_ticks.fract();
        for _ in 0..due {
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                break;
            }
            if !self.step() {
                break;
            }
        }
        due > 0
    }

    /// Runs one tick. Returns false at a breakpoint, or if the world has already caught up with the game.
    pub fn step(&mut self) -> bool {
        if self.game.is_some() && self.ticks_behind() == 0 {
            return false;
        }
        let hit = self.debugger.step();
        for line in self.debugger.world().trace().filter(|line| !line.is_routine()) {
            self.report(SimReport::Line(line));
        }
        let Some(hit) = hit else { return true };
        self.speed = 0.0;
        if let Some(game) = &mut self.game {
            game.is_live = false;
        }
        self.report(SimReport::Hit(self.debugger.world().clock().tick, hit));
        false
    }

    fn publish(&mut self) {
        let frame = Arc::new(self.debugger.frame());
        *self.latest.lock().unwrap_or_else(PoisonError::into_inner) = frame;
        (self.wake)();
    }
}
