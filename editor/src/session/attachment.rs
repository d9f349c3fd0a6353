//! Watching a running game, and keeping its assets and the documents alike.

use std::collections::VecDeque;
use std::net::SocketAddr;

use prowl_runtime::debug::{Debugger, Recording};
use prowl_runtime::link::{Attachment, Setting};
use prowl_runtime::project::Assets;

use super::Session;

/// A game that has stopped stepping answers none of them.
const MOST_UNANSWERED: usize = 256;

/// The game that a run is a copy of.
pub struct Game {
    pub address: SocketAddr,
    /// What it was last seen to run.
    assets: Assets,
    /// Edits that it has been sent. They come back as changes of its own, and must not undo later ones.
    unanswered: VecDeque<Assets>,
}

impl Game {
    pub(super) fn note_sent(&mut self, assets: Assets) {
        self.unanswered.drain(..self.unanswered.len().saturating_sub(MOST_UNANSWERED));
        self.unanswered.push_back(assets);
    }
}

impl Session {
    /// Whether a game's run belongs in this project: files of the user's with its level, or its very assets.
    pub fn can_show_game(&self, recording: &Recording) -> bool {
        let (assets, games) = (self.docs.assets(), recording.setting().0);
        let is_users = self.docs.storage().root().is_some() && assets.level(recording.level()).is_some();
        is_users || assets.without_scenarios() == games.without_scenarios()
    }

    /// Shows a game in place of any run. `recording` is the beginning of what it sends.
    pub fn attach(&mut self, link: Attachment, recording: Recording) -> Result<(), String> {
        let (level, (assets, stage)) = (recording.level().clone(), recording.setting());
        let (address, assets, stage) = (link.address(), assets.without_scenarios(), stage.clone());
        let debugger = Debugger::open(recording).map_err(|error| error.to_string())?;
        self.stop();
        self.show_level(Some(level.clone()), false);
        self.begin(debugger, Some(link), None, false);
        self.note(format!("Attached to the game at {address}."));
        if let Some(play) = &mut self.play {
            play.game = Some(Game { address, assets: assets.clone(), unanswered: VecDeque::new() });
        }
        self.follow_setting(Setting { level, assets, stage });
        if self.play.as_ref().is_some_and(|play| play.is_of_older_project) {
            self.tell("The game runs other assets than this project's. Your next edit sends it these.".to_owned());
        }
        Ok(())
    }

    pub(super) fn follow_setting(&mut self, Setting { level, assets, stage }: Setting) -> Option<()> {
        let mut play = self.play.take()?;
        if let Some(game) = &mut play.game {
            let before = std::mem::replace(&mut game.assets, assets.clone());
            let is_users = self.docs.storage().root().is_some();
            if let Some(place) = game.unanswered.iter().position(|sent| *sent == assets) {
                game.unanswered.drain(..=place);
            } else if !is_users && before != assets {
                self.docs.edit("Take the game's changes", |own| take_changes(own, &before, &assets));
                self.docs.end_gesture();
                play.assets = self.docs.assets().without_scenarios();
            }
            play.is_of_older_project = is_users && game.unanswered.is_empty() && play.assets != assets;
        }
        if self.docs.assets().level(&level).is_some() {
            self.show_level(Some(level.clone()), false);
        }
        self.play = Some(play);
        self.baker.show_games(stage, assets.level(&level)?);
        Some(())
    }

    /// What was recorded stays, as any recording.
    pub(super) fn note_detached(&mut self, why: &str) {
        if let Some(play) = &mut self.play {
            play.game = None;
            play.pause_at_once();
        }
        let news = format!("No longer attached. {why}");
        self.warn(news.clone());
        self.tell(format!("{news} The timeline keeps what the game has sent."));
    }
}

fn take_changes(own: &mut Assets, before: &Assets, after: &Assets) {
    before.paths().filter(|path| after.get(path).is_none()).for_each(|path| _ = own.remove(path));
    for (path, asset) in after.iter().filter(|(path, asset)| before.get(path) != Some(asset)) {
        own.insert(path.clone(), asset.clone());
    }
}
