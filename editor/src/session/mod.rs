//! One open project: its documents, their findings, the level that is shown, what is selected, and what is playing.
//! Panels read and change this, and it knows nothing of them.

mod attachment;
mod checking;
mod clipboard;
mod debugging;
mod entities;
mod hiding;
mod names;
mod navigation;
mod play;
mod rename;
mod search;
mod selection;
mod staging;
mod testing;

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use prowl_core::Project;
use prowl_core::logic::{AssetKind, AssetPath, KeyDeclaration, Registry, Severity};
use prowl_core::project::{Asset, Entity, Finding, Level, ProjectError, Storage};
use prowl_core::sim::{Sim, Stage};
use prowl_debug::Breakpoint;

use crate::Waker;
use crate::document::{Documents, Watcher};
use crate::editors::tree::structure::NodeIds;
use crate::workers::bake::{BakeGoal, Baked, Baker};
use crate::workers::overlay::NavMeshOverlayBuilder;
use crate::workers::preview::{LevelPreview, PreviewRequest};
use crate::workers::simulation::Pacing;
use checking::Checker;
pub use hiding::Hidden;

pub use names::NameKind;
pub use navigation::bake_mut;

pub use play::Play;
pub use search::{Name, SearchHit, SearchQuery};
pub use selection::Selection;
use testing::ScenarioWorker;

/// Older lines scroll away.
const MAX_LOG_LINES: usize = 10_000;

/// Something that an agent or the editor did.
pub struct LogLine {
    /// Simulated seconds and the agent's name, for what an agent did.
    pub source: Option<(f64, String)>,
    pub text: String,
    pub is_warning: bool,
}

pub struct Session {
    pub docs: Documents,
    checker: Checker,
    /// The documents, checked and compiled. It may be a frame or two behind them.
    pub project: Project,
    pub baker: Baker,
    pub overlay_builder: NavMeshOverlayBuilder,
    pub preview: LevelPreview,
    pub rebake_on_edit: bool,
    /// The place in the level's profiles of the one that is shown, unless that is the main navmesh.
    pub profile: Option<usize>,
    pub selection: Selection,
    /// The nodes that are selected along with that, in the same tree.
    pub other_nodes: NodeIds,
    pub hidden: BTreeSet<Hidden>,
    /// What the Search panel lists.
    pub query: SearchQuery,
    /// That has changed, and the panel has yet to be brought to the front.
    pub is_search_new: bool,
    /// What the latest rename began with, and what it has got to.
    last_rename: Option<(Name, Name)>,
    /// What the user is to be told in passing.
    pub notice: Option<String>,
    /// The name of the agent that panels show live. It stays while nodes and states are selected.
    pub agent: Option<String>,
    pub play: Option<Play>,
    pub speed: f32,
    /// Each with whether it is switched on.
    pub breakpoints: Vec<(Breakpoint, bool)>,
    /// One was met, and has yet to be shown.
    pub is_hit_new: bool,
    pub scenarios: ScenarioWorker,
    pub log: VecDeque<LogLine>,
    /// Why files were not saved, for as long as they stay unsaved.
    pub save_failures: Vec<Finding>,
    /// Why Play did not start, until the user has been told.
    pub refusal: Option<String>,
    level: Option<AssetPath>,
    /// The warnings that need a bake, and the bake and the revision that they are for.
    stage_findings: Vec<Finding>,
    checked_stage: Option<(Arc<Stage>, u64)>,
    /// The level as it was last handed to the baker.
    staged_level: Option<Level>,
    logged_bakes: Vec<Arc<Baked>>,
    /// Play was asked for, paused or not, and waits for the navmesh.
    awaited_play: Option<bool>,
    /// The level waits for the checker before it goes to the baker, with this goal.
    awaited_goal: Option<BakeGoal>,
    watcher: Option<Watcher>,
    pacing: Pacing,
    wake: Waker,
}

impl Session {
    pub fn open(storage: Storage, pacing: Pacing, wake: Waker) -> Result<Self, ProjectError> {
        let docs = Documents::open(storage)?;
        let (checker, project) = Checker::new(&docs, wake.clone());
        let mut session = Self {
            docs,
            checker,
            project,
            other_nodes: NodeIds::new(),
            hidden: BTreeSet::new(),
            query: SearchQuery::Text(String::new()),
            is_search_new: false,
            last_rename: None,
            notice: None,
            awaited_goal: None,
            stage_findings: Vec::new(),
            checked_stage: None,
            baker: Baker::new(wake.clone()),
            overlay_builder: NavMeshOverlayBuilder::new(wake.clone()),
            preview: LevelPreview::new(wake.clone()),
            rebake_on_edit: false,
            profile: None,
            selection: Selection::Nothing,
            agent: None,
            play: None,
            speed: 1.0,
            breakpoints: Vec::new(),
            is_hit_new: false,
            scenarios: ScenarioWorker::new(wake.clone()),
            log: VecDeque::new(),
            save_failures: Vec::new(),
            refusal: None,
            level: None,
            staged_level: None,
            logged_bakes: Vec::new(),
            awaited_play: None,
            watcher: None,
            pacing,
            wake,
        };
        session.watch_files();
        session.update(false);
        Ok(session)
    }

    /// Starts watching the project's folder, as it must again when that moves.
    pub fn watch_files(&mut self) {
        let watcher = Watcher::new(self.docs.storage().root(), self.wake.clone());
        self.watcher = watcher.map_err(|error| self.warn(format!("Files will not reload by themselves: {error}"))).ok();
        self.watch_linked_assets();
        self.staged_level = None;
    }

    fn watch_linked_assets(&mut self) {
        if let Some(watcher) = &mut self.watcher {
            self.docs.files_on_disk().for_each(|file| watcher.include(&file));
        }
    }

    /// Catches up with edits, the disk and the workers. With `block`, it waits for the workers to finish.
    pub fn update(&mut self, block: bool) {
        let changes = self.watcher.as_ref().map(Watcher::take_changes).unwrap_or_default();
        let disk_changed = changes.iter().any(|change| !self.docs.is_own_write(change));
        if disk_changed {
            match self.docs.rescan() {
                Ok(reloaded) => reloaded.iter().for_each(|path| self.note(format!("Reloaded {path}."))),
                Err(error) => self.warn(error.to_string()),
            }
            self.watch_linked_assets();
        }
        self.begin_check();
        if let Some(project) = self.checker.answer(block) {
            let old = std::mem::replace(&mut self.project, project);
            // Freeing a large one would cost this frame a millisecond.
            rayon::spawn(move || drop(old));
            self.reload_playing_world();
        }
        if self.level().is_none() {
            let first = self.project.find_level(None).ok().filter(|path| self.docs.assets().level(path).is_some());
            self.show_level(first, true);
        }
        self.save_failures.retain(|failure| self.docs.is_edited(&failure.file));
        self.forget_stale_selection();
        self.restage(disk_changed);
        self.start_awaited_bake();
        self.baker.poll(block);
        self.log_new_bakes();
        self.check_on_stage();
        self.update_tests(block);
        self.update_play(block);
        self.update_overlay(block);
        self.update_preview(block);
    }

    fn update_preview(&mut self, block: bool) {
        let has_cover = self.level().is_some_and(|(_, level)| level.cover.is_some());
        let stage = self.baker.staged.ready.clone().filter(|_| has_cover || self.preview.query.is_some());
        let request = self.level.clone().zip(stage).map(|(level, stage)| PreviewRequest {
            project: self.project.clone(),
            revision: self.checker.answered,
            level,
            stage,
            agent: self.agent.clone(),
        });
        self.preview.update(request, block);
    }

    /// Whether there are edits that have yet to be checked.
    pub fn has_pending_edits(&self) -> bool {
        self.checker.answered != self.docs.revision()
    }

    /// Hands any new edits to the checker.
    pub fn begin_check(&mut self) {
        self.checker.ask(&self.docs);
    }

    /// The built-in kinds of node, and those that the project declares.
    pub fn registry(&self) -> &Arc<Registry<Sim>> {
        self.project.registry()
    }

    /// Puts a level in the viewport. With `bake`, it gets a navmesh if its settings allow.
    pub fn show_level(&mut self, path: Option<AssetPath>, bake: bool) {
        if self.level != path {
            self.stop();
            (self.level, self.staged_level, self.agent, self.profile) = (path, None, None, None);
            (self.baker, self.awaited_goal) = (Baker::new(self.wake.clone()), None);
            self.hidden.clear();
            if self.selection.is_in_level() {
                self.selection = Selection::Nothing;
            }
            if bake && self.level().is_some_and(|(_, level)| level.bake_on_load) {
                self.stage(BakeGoal::Ready);
            }
        }
    }

    /// The level that is in the viewport.
    pub fn level(&self) -> Option<(&AssetPath, &Level)> {
        self.level.as_ref().and_then(|path| Some((path, self.docs.assets().level(path)?)))
    }

    /// The entities that that level starts with.
    pub fn entities(&self) -> &[Entity] {
        self.level().map_or(&[], |(_, level)| &level.entities)
    }

    /// Makes an undoable change to that level.
    pub fn edit_level<T>(&mut self, name: &str, change: impl FnOnce(&mut Level) -> T) -> Option<T> {
        let (path, mut level) = self.level().map(|(path, level)| (path.clone(), level.clone()))?;
        let result = change(&mut level);
        self.docs.set(name, &path, Asset::Level(level));
        Some(result)
    }

    /// Everything that is wrong, errors first.
    pub fn problems(&self) -> Vec<&Finding> {
        let superseded = self.docs.faults().filter(|fault| self.docs.assets().get(&fault.file).is_some());
        let mut all: Vec<_> = self
            .save_failures
            .iter()
            .chain(superseded)
            .chain(self.project.findings())
            .chain(&self.baker.staged.findings)
            .chain(&self.baker.staged.staleness)
            .chain(&self.stage_findings)
            .collect();
        all.sort_by_key(|finding| finding.severity);
        all
    }

    /// The worst of the problems in a file.
    pub fn worst_in(&self, file: &AssetPath) -> Option<Severity> {
        self.docs
            .faults()
            .chain(self.project.findings())
            .filter(|finding| finding.file == *file)
            .map(|finding| finding.severity)
            .min()
    }

    /// The keys that pickers offer: the project's own, and then the built-in ones.
    pub fn keys(&self) -> Vec<KeyDeclaration> {
        self.docs.assets().settings().keys.iter().cloned().chain(KeyDeclaration::built_in()).collect()
    }

    /// The assets of these kinds.
    pub fn assets_of(&self, kinds: &[AssetKind]) -> Vec<AssetPath> {
        self.docs
            .assets()
            .paths()
            .filter(|path| path.kind().is_some_and(|kind| kinds.contains(&kind)))
            .cloned()
            .collect()
    }

    /// Says something in passing, over the window.
    pub fn tell(&mut self, text: String) {
        self.notice = Some(text);
    }

    pub fn note(&mut self, text: String) {
        self.write_log(LogLine { source: None, text, is_warning: false });
    }

    pub fn warn(&mut self, text: String) {
        self.write_log(LogLine { source: None, text, is_warning: true });
    }

    fn write_log(&mut self, line: LogLine) {
        if self.log.len() == MAX_LOG_LINES {
            self.log.pop_front();
        }
        self.log.push_back(line);
    }
}
