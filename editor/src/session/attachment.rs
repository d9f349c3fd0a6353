//! Debugging a running game, and keeping its assets in sync with the documents.

use std::collections::{BTreeSet, VecDeque};
use std::net::SocketAddr;

use prowl_core::Input;
use prowl_core::logic::AssetPath;
use prowl_core::project::Assets;
use prowl_debug::link::{Attachment, GameAssets};
use prowl_debug::{Debugger, Recording};

use super::{Play, Session};
use crate::workers::simulation::{NEARLY_LIVE, SimCommand};

/// Limits the queue of sent edits, because a game that has stopped stepping confirms none of them.
const MAX_UNCONFIRMED: usize = 256;

/// The game that a run is a copy of.
pub struct Game {
    pub address: SocketAddr,
    /// It has sent nothing for some seconds.
    pub is_silent: bool,
    /// What it was last seen to run.
    assets: Assets,
    /// Edits that were sent to the game. The game reports each back as a change, which must not overwrite later edits.
    unconfirmed: VecDeque<Assets>,
}

impl Game {
    pub(super) fn note_sent(&mut self, assets: Assets) {
        self.unconfirmed.drain(..self.unconfirmed.len().saturating_sub(MAX_UNCONFIRMED));
        self.unconfirmed.push_back(assets);
    }
}

impl Play {
    /// The files that differ between the game and the documents, apart from edits that are still being sent.
    pub fn files_differing_from_game(&self) -> BTreeSet<&AssetPath> {
        match &self.game {
            Some(game) if self.is_of_older_project => {
                let paths = game.assets.paths().chain(self.assets.paths());
                paths.filter(|path| game.assets.get(path) != self.assets.get(path)).collect()
            }
            _ => BTreeSet::new(),
        }
    }

    /// Whether the run shows the current tick of an attached game.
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

    /// Disconnects. What the game has sent stays as a recording.
    pub fn detach(&self) {
        self.simulation.send(SimCommand::Detach);
    }

    /// Jumps to the latest tick. With an attached game, playback continues from there.
    pub fn go_to_end(&mut self) {
        self.seek(u64::MAX);
        self.is_paused = self.game.is_none();
    }
}

impl Session {
    /// Whether this project can show a game's run: it is in a folder and has the game's level, or it has the same
    /// assets.
    pub fn can_show_game(&self, recording: &Recording) -> bool {
        let assets = self.docs.assets();
        let (game_assets, _) = recording.setting();
        let has_folder = self.docs.storage().root().is_some() && assets.level(recording.level()).is_some();
        has_folder || assets.without_scenarios() == game_assets.without_scenarios()
    }

    /// Shows a game in place of any run. `recording` is the beginning of what it sends.
    pub fn attach(&mut self, link: Attachment, recording: Recording) -> Result<(), String> {
        let level = recording.level().clone();
        let address = link.address();
        let (assets, stage) = recording.setting();
        let assets = assets.without_scenarios();
        let stage = stage.clone();
        let debugger = Debugger::open(recording).map_err(|error| error.to_string())?;
        self.stop();
        self.show_level(Some(level.clone()), false);
        self.begin(debugger, Some(link), None, false);
        self.log.note(format!("Attached to the game at {address}."));
        if let Some(play) = &mut self.play {
            play.game = Some(Game { address, is_silent: false, assets: assets.clone(), unconfirmed: VecDeque::new() });
        }
        self.follow_game_assets(GameAssets { level, assets, stage });

        Ok(())
    }

    pub(super) fn follow_game_assets(&mut self, GameAssets { level, assets, stage }: GameAssets) {
        let has_folder = self.docs.storage().root().is_some();
        if has_folder && self.docs.assets().level(&level).is_none() {
            self.stop();
            self.tell(format!("No longer attached. The game now plays {level}, which this project does not have."));
            return;
        }
        let Some(mut play) = self.play.take() else { return };
        if let Some(game) = &mut play.game {
            let before = std::mem::replace(&mut game.assets, assets.clone());
            if let Some(index) = game.unconfirmed.iter().position(|sent| *sent == assets) {
                game.unconfirmed.drain(..=index);
            } else if !has_folder && before != assets {
                self.docs.edit("Take the game's changes", |own| {
                    if before.level(&level).is_none() {
                        *own = own.without_scenarios();
                    }
                    take_changes(own, &before, &assets);
                });
                self.docs.end_gesture();
                play.assets = self.docs.assets().without_scenarios();
            }
            play.is_of_older_project = game.unconfirmed.is_empty() && play.assets != assets;
        }
        if self.docs.assets().level(&level).is_some() {
            self.show_level(Some(level.clone()), false);
        }
        self.play = Some(play);
        if let Some(level) = assets.level(&level) {
            self.open_level.baker.show_game_stage(stage, level);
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
    for path in before.paths().filter(|path| after.get(path).is_none()) {
        own.remove(path);
    }
    for (path, asset) in after.iter().filter(|(path, asset)| before.get(path) != Some(asset)) {
        own.insert(path.clone(), asset.clone());
    }
}
