//! Keeps the world in step with a running game. Pausing holds the picture, and the game runs on.

use std::time::{Duration, Instant};

use prowl_core::Input;
use prowl_debug::Debugger;
use prowl_debug::link::{Attachment, Progress};

use super::SimReport;
use super::worker::{FRAME, LONGEST_BURST, Worker};

/// Seconds behind the game within which a run that plays joins it.
pub const NEARLY_LIVE: f32 = 0.5;
/// Seconds behind the game from which a live run jumps, rather than runs, to catch up.
const FURTHEST_BEHIND: f32 = 2.0;
/// How long a game may send nothing before the user is told.
const SILENCE: Duration = Duration::from_secs(2);
/// How long a picture waits for a game that has stopped stepping.
const PATIENCE: Duration = Duration::from_secs(10);

pub(super) struct AttachedGame {
    link: Attachment,
    /// The game sets the pace. Otherwise its past plays as any recording does.
    pub is_live: bool,
    heard_at: Instant,
    is_silent: bool,
}

impl AttachedGame {
    pub fn new(link: Attachment) -> Self {
        Self { link, is_live: true, heard_at: Instant::now(), is_silent: false }
    }

    /// The error is something to tell the user.
    pub fn send(&self, input: Input, debugger: &Debugger) -> Result<(), String> {
        self.link.send(input, debugger)?;
        self.is_live.then_some(()).ok_or_else(|| "Sent to the game. Go to the end of the timeline to see it.".into())
    }
}

impl Worker {
    fn games_tick(&self) -> u64 {
        *self.debugger.recording().ticks().end()
    }

    pub(super) fn ticks_behind(&self) -> u64 {
        self.games_tick().saturating_sub(self.debugger.world().clock().tick)
    }

    pub(super) fn is_live(&self) -> bool {
        self.game.as_ref().is_some_and(|game| game.is_live)
    }

    pub(super) fn detach(&mut self, why: String) {
        (self.game, self.speed) = (None, 0.0);
        self.report(SimReport::Detached(why));
    }

    /// Whether there is anything new to show.
    pub(super) fn follow_game(&mut self) -> bool {
        let Some(progress) = self.hear_from_game() else { return false };
        let (clock, behind) = (self.debugger.world().clock(), self.ticks_behind());
        let is_joining = self.speed > 0.0 && behind <= clock.ticks_in(NEARLY_LIVE);
        self.game.iter_mut().for_each(|game| game.is_live |= is_joining);
        let must_catch_up = self.is_live() && self.speed > 0.0 && behind > 0;
        if must_catch_up && behind > clock.ticks_in(FURTHEST_BEHIND) {
            self.seek(self.games_tick());
        }
        let deadline = Instant::now() + LONGEST_BURST;
        while must_catch_up && Instant::now() < deadline && self.step() {}
        if self.ticks_behind() == 0 {
            let setting = self.game.as_mut().and_then(|game| game.link.changed_assets(&self.debugger));
            setting.into_iter().for_each(|setting| self.report(SimReport::GameAssets(Box::new(setting))));
        }
        progress || must_catch_up
    }

    /// Whether there was news of any kind. `None` with no game.
    fn hear_from_game(&mut self) -> Option<bool> {
        let game = self.game.as_mut()?;
        match game.link.receive(&mut self.debugger) {
            Err(why) => self.detach(why.to_string()),
            Ok(Progress::None) if game.is_silent || game.heard_at.elapsed() < SILENCE => return Some(false),
            Ok(progress) => {
                let is_silent = progress == Progress::None;
                game.heard_at = Instant::now();
                if std::mem::replace(&mut game.is_silent, is_silent) != is_silent {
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
        let mut owed = self.debugger.world().clock().ticks_in(seconds);
        let mut last_news = Instant::now();
        while owed > 0 && self.game.is_some() && last_news.elapsed() < PATIENCE {
            let before = self.games_tick();
            if self.follow_game() {
                (owed, last_news) = (owed.saturating_sub(self.games_tick().saturating_sub(before)), Instant::now());
            } else {
                std::thread::sleep(FRAME);
            }
        }
    }
}
