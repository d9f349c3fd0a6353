//! Watching a running game, and keeping its assets and the documents alike.

use std::collections::{BTreeSet, VecDeque};
use std::net::SocketAddr;

use prowl_core::Input;
use prowl_core::logic::AssetPath;
use prowl_core::project::Assets;
use prowl_debug::link::{Attachment, GameAssets};
use prowl_debug::{Debugger, Recording};

use super::{Play, Session};
use crate::workers::simulation::{NEARLY_LIVE, SimCommand};

/// A game that has stopped stepping answers none of them.
const MOST_UNANSWERED: usize = 256;

/// The game that a run is a copy of.
pub struct Game {
    pub address: SocketAddr,
    /// It has sent nothing for some seconds.
    pub is_silent: bool,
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

impl Play {
    /// The files that the game has otherwise than the documents do, apart from edits that are on their way.
    pub fn files_unlike_games(&self) -> BTreeSet<&AssetPath> {
        let games = self.game.as_ref().filter(|_| self.is_of_older_project).map(|game| &game.assets);
        let is_unlike = |path: &&AssetPath| games.is_some_and(|games| games.get(path) != self.assets.get(path));
        games.into_iter().flat_map(|games| games.paths().chain(self.assets.paths())).filter(is_unlike).collect()
    }

    /// Whether it shows a game as that is now.
    pub fn is_live(&self) -> bool {
        let behind = self.frame.timeline.end.saturating_sub(self.frame.clock.tick);
        self.game.is_some() && !self.is_paused && behind <= self.frame.clock.ticks_in(NEARLY_LIVE)
    }

    /// Gives the game the documents as they are, in place of its own.
    pub fn send_documents_to_game(&mut self) {
        let Some(game) = &mut self.game else { return };
        game.note_sent(self.assets.clone());
        self.send(Input::Reload(self.assets.clone()));
        self.is_of_older_project = false;
    }

    /// What the game has sent stays, as a recording.
    pub fn detach(&self) {
        self.simulation.send(SimCommand::Detach);
    }

    /// With a game, it plays on from there.
    pub fn go_to_end(&mut self) {
        self.seek(u64::MAX);
        self.is_paused = self.game.is_none();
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
        self.log.note(format!("Attached to the game at {address}."));
        if let Some(play) = &mut self.play {
            play.game = Some(Game { address, is_silent: false, assets: assets.clone(), unanswered: VecDeque::new() });
        }
        self.follow_setting(GameAssets { level, assets, stage });

        Ok(())
    }

    pub(super) fn follow_setting(&mut self, GameAssets { level, assets, stage }: GameAssets) {
        let is_users = self.docs.storage().root().is_some();
        if is_users && self.docs.assets().level(&level).is_none() {
            self.stop();
            self.tell(format!("No longer attached. The game now plays {level}, which this project does not have."));
            return;
        }
        let Some(mut play) = self.play.take() else { return };
        if let Some(game) = &mut play.game {
            let before = std::mem::replace(&mut game.assets, assets.clone());
            if let Some(place) = game.unanswered.iter().position(|sent| *sent == assets) {
                game.unanswered.drain(..=place);
            } else if !is_users && before != assets {
                self.docs.edit("Take the game's changes", |own| {
                    if before.level(&level).is_none() {
                        *own = own.without_scenarios();
                    }
                    take_changes(own, &before, &assets);
                });
                self.docs.end_gesture();
                play.assets = self.docs.assets().without_scenarios();
            }
            play.is_of_older_project = game.unanswered.is_empty() && play.assets != assets;
        }
        if self.docs.assets().level(&level).is_some() {
            self.show_level(Some(level.clone()), false);
        }
        self.play = Some(play);
        if let Some(level) = assets.level(&level) {
            self.open_level.baker.show_games(stage, level);
        }
    }

    /// What was recorded stays, as any recording.
    pub(super) fn note_detached(&mut self, why: &str) {
        if let Some(play) = &mut self.play {
            play.game = None;
            play.pause_at_once();
        }
        let news = format!("No longer attached. {why}");
        self.log.note(news.clone());
        self.tell(format!("{news} The timeline keeps what the game has sent."));
    }
}

fn take_changes(own: &mut Assets, before: &Assets, after: &Assets) {
    before.paths().filter(|path| after.get(path).is_none()).for_each(|path| _ = own.remove(path));
    for (path, asset) in after.iter().filter(|(path, asset)| before.get(path) != Some(asset)) {
        own.insert(path.clone(), asset.clone());
    }
}
