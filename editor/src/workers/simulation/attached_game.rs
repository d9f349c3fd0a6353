//! Keeps the world in sync with a running game. Pausing freezes only the editor's view.

use std::time::{Duration, Instant};

use prowl_core::Input;
use prowl_debug::Debugger;
use prowl_debug::link::{Attachment, Progress};

use super::SimReport;
use super::worker::{FRAME, LONGEST_BURST, Worker};

/// A playing run goes live when it is within this many seconds of the game.
pub const NEARLY_LIVE: f32 = 0.5;
/// A live run that is more than this many seconds behind the game seeks, instead of stepping, to catch up.
const MAX_LAG: f32 = 2.0;
/// How long a game may send nothing before the user is told.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(2);
/// How long a screenshot waits for a game that has stopped stepping.
const WAIT_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct AttachedGame {
    link: Attachment,
    /// The game sets the pace. Otherwise its past plays as any recording does.
    pub is_live: bool,
    last_received: Instant,
    is_silent: bool,
}

impl AttachedGame {
    pub fn new(link: Attachment) -> Self {
        Self { link, is_live: true, last_received: Instant::now(), is_silent: false }
    }

    /// The error is something to tell the user.
    pub fn send(&self, input: Input, debugger: &Debugger) -> Result<(), String> {
        self.link.send(input, debugger)?;
        if self.is_live { Ok(()) } else { Err("Sent to the game. Go to the end of the timeline to see it.".into()) }
    }
}

impl Worker {
    fn game_tick(&self) -> u64 {
        *self.debugger.recording().ticks().end()
    }

    pub(super) fn ticks_behind(&self) -> u64 {
        self.game_tick().saturating_sub(self.debugger.world().clock().tick)
    }

    pub(super) fn is_live(&self) -> bool {
        self.game.as_ref().is_some_and(|game| game.is_live)
    }

    pub(super) fn detach(&mut self, why: String) {
        self.game = None;
        self.speed = 0.0;
        self.report(SimReport::Detached(why));
    }

    /// Whether there is anything new to show.
    pub(super) fn follow_game(&mut self) -> bool {
        let Some(progress) = self.receive_from_game() else { return false };
        let clock = self.debugger.world().clock();
        let behind = self.ticks_behind();
        let is_joining = self.speed > 0.0 && behind <= clock.ticks_in(NEARLY_LIVE);
        if is_joining && let Some(game) = &mut self.game {
            game.is_live = true;
        }
        let must_catch_up = self.is_live() && self.speed > 0.0 && behind > 0;
        if must_catch_up && behind > clock.ticks_in(MAX_LAG) {
            self.seek(self.game_tick());
        }
        let deadline = Instant::now() + LONGEST_BURST;
        while must_catch_up && Instant::now() < deadline && self.step() {}
        if self.ticks_behind() == 0 {
            let assets = self.game.as_mut().and_then(|game| game.link.changed_assets(&self.debugger));
            if let Some(assets) = assets {
                self.report(SimReport::GameAssets(Box::new(assets)));
            }
        }
        progress || must_catch_up
    }

    /// Returns whether anything changed, or `None` with no game.
    fn receive_from_game(&mut self) -> Option<bool> {
        let game = self.game.as_mut()?;
        match game.link.receive(&mut self.debugger) {
            Err(why) => self.detach(why.to_string()),
            Ok(Progress::None) if game.is_silent || game.last_received.elapsed() < SILENCE_TIMEOUT => {
                return Some(false);
            }
            Ok(progress) => {
                let is_silent = progress == Progress::None;
                game.last_received = Instant::now();
                if game.is_silent != is_silent {
                    game.is_silent = is_silent;
                    self.report(SimReport::Silence(is_silent));
                }
                if progress == Progress::Restarted {
                    self.recall_lines();
                }
            }
        }
        Some(true)
    }

    pub(super) fn wait_for_game(&mut self, seconds: f32) {
        self.follow_game();
        let mut ticks_left = self.debugger.world().clock().ticks_in(seconds);
        let mut last_progress = Instant::now();
        while ticks_left > 0 && self.game.is_some() && last_progress.elapsed() < WAIT_TIMEOUT {
            let before = self.game_tick();
            if self.follow_game() {
                ticks_left = ticks_left.saturating_sub(self.game_tick().saturating_sub(before));
                last_progress = Instant::now();
            } else {
                std::thread::sleep(FRAME);
            }
        }
    }
}
