//! Keeps the world in step with a running game. Pausing holds the picture, and the game runs on.

use std::time::{Duration, Instant};

use prowl_runtime::link::Progress;

use super::Report;
use super::worker::{FRAME, LONGEST_BURST, Worker};

/// Seconds behind the game from which it jumps, rather than runs, to catch up.
const FURTHEST_BEHIND: f32 = 2.0;
/// How long a picture waits for a game that has stopped stepping.
const PATIENCE: Duration = Duration::from_secs(10);

impl Worker {
    fn games_tick(&self) -> u64 {
        *self.debugger.recording().ticks().end()
    }

    pub(super) fn ticks_behind(&self) -> u64 {
        self.games_tick().saturating_sub(self.debugger.world().clock().tick)
    }

    /// Whether there is anything new to show.
    pub(super) fn follow_game(&mut self) -> bool {
        let Some(game) = &self.game else { return false };
        let progress = match game.receive(&mut self.debugger) {
            Ok(progress) => progress,
            Err(why) => {
                (self.game, self.speed) = (None, 0.0);
                self.report(Report::Detached(why.to_string()));
                return true;
            }
        };
        if progress == Progress::Restarted {
            self.recall_lines();
        }
        let behind = if self.speed > 0.0 { self.ticks_behind() } else { 0 };
        if behind > self.debugger.world().clock().ticks_in(FURTHEST_BEHIND) {
            self.seek(self.games_tick());
        }
        let deadline = Instant::now() + LONGEST_BURST;
        while self.speed > 0.0 && Instant::now() < deadline && self.step() {}
        if self.ticks_behind() == 0 {
            let setting = self.game.as_mut().and_then(|game| game.new_setting(&self.debugger));
            setting.into_iter().for_each(|setting| self.report(Report::Setting(Box::new(setting))));
        }
        progress != Progress::None || behind > 0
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
