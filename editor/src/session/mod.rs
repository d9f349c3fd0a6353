//! One open project: its documents, their findings, the level that is shown, what is selected, and what is playing.
//! Panels read and change this, and it knows nothing of them.

mod entities;
mod level_edit;
mod navigation;
mod play;
mod selection;

use std::collections::VecDeque;
use std::sync::Arc;

use prowl_runtime::Project;
use prowl_runtime::logic::{AssetKind, AssetPath, KeyDeclaration, Registry, Severity};
use prowl_runtime::project::{Asset, Entity, Finding, Level, ProjectError, Storage};
use prowl_runtime::sim::{Sim, Stage};

use crate::Waker;
use crate::baker::{Baked, Baker, Goal, bake_alike};
use crate::document::{Documents, Watcher};
use crate::sandbox::Pacing;
use crate::scout::{Errand, Scout};
use crate::survey::Surveyor;
use crate::text::count;
pub use level_edit::{Placeable, tidy};
pub use navigation::bake_mut;
pub use play::Play;
pub use selection::Selection;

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
    built_in: Arc<Registry<Sim>>,
    /// The documents, checked and compiled.
    pub project: Project,
    pub baker: Baker,
    pub surveyor: Surveyor,
    pub scout: Scout,
    pub rebake_on_edit: bool,
    /// The place in the level's profiles of the one that is shown, unless that is the main navmesh.
    pub profile: Option<usize>,
    pub selection: Selection,
    /// The name of the agent that panels show live. It stays while nodes and states are selected.
    pub agent: Option<String>,
    pub play: Option<Play>,
    pub speed: f32,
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
    compiled_revision: u64,
    watcher: Option<Watcher>,
    pacing: Pacing,
    wake: Waker,
}

impl Session {
    pub fn open(storage: Storage, pacing: Pacing, wake: Waker) -> Result<Self, ProjectError> {
        let (docs, registry) = (Documents::open(storage)?, Arc::new(Registry::standard()));
        let mut session = Self {
            project: Project::from_assets(docs.for_checking(), docs.storage().clone(), registry.clone()),
            compiled_revision: docs.revision(),
            docs,
            built_in: registry,
            stage_findings: Vec::new(),
            checked_stage: None,
            baker: Baker::new(wake.clone()),
            surveyor: Surveyor::new(wake.clone()),
            scout: Scout::new(wake.clone()),
            rebake_on_edit: false,
            profile: None,
            selection: Selection::Nothing,
            agent: None,
            play: None,
            speed: 1.0,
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
        self.staged_level = None;
    }

    /// Catches up with edits, the disk and the workers. With `block`, it waits for the workers to finish.
    pub fn update(&mut self, block: bool) {
        let disk_changed = self.watcher.as_ref().is_some_and(Watcher::take_change);
        if disk_changed {
            match self.docs.rescan() {
                Ok(reloaded) => reloaded.iter().for_each(|path| self.note(format!("Reloaded {path}."))),
                Err(error) => self.warn(error.to_string()),
            }
        }
        self.check_pending_edits();
        if self.level().is_none() {
            let first = self.project.find_level(None).ok().filter(|path| self.docs.assets().level(path).is_some());
            self.show_level(first, true);
        }
        self.save_failures.retain(|failure| self.docs.is_edited(&failure.file));
        self.forget_stale_selection();
        self.restage(disk_changed);
        self.baker.poll(block);
        self.log_new_bakes();
        self.check_on_stage();
        self.update_play(block);
        self.update_survey(block);
        self.update_scout(block);
    }

    fn update_scout(&mut self, block: bool) {
        let errand = self.level.clone().zip(self.baker.staged.ready.clone()).map(|(level, stage)| Errand {
            project: self.project.clone(),
            revision: self.compiled_revision,
            level,
            stage,
            agent: self.agent.clone(),
        });
        let has_cover = self.level().is_some_and(|(_, level)| level.cover.is_some());
        self.scout.update(errand.filter(|_| has_cover || self.scout.query.is_some()), block);
    }

    /// Whether there are edits that [`update`](Self::update) has yet to check.
    pub fn has_pending_edits(&self) -> bool {
        self.compiled_revision != self.docs.revision()
    }

    fn check_pending_edits(&mut self) {
        if self.has_pending_edits() {
            self.compiled_revision = self.docs.revision();
            self.project =
                Project::from_assets(self.docs.for_checking(), self.docs.storage().clone(), self.built_in.clone());
            self.reload_playing_world();
        }
    }

    fn check_on_stage(&mut self) {
        let wanted = self.baker.staged.ready.clone().map(|stage| (stage, self.compiled_revision));
        let key = |(stage, revision): &(Arc<Stage>, u64)| (Arc::as_ptr(stage), *revision);
        if wanted.as_ref().map(key) != self.checked_stage.as_ref().map(key) {
            let found = wanted
                .as_ref()
                .zip(self.level.as_ref())
                .map(|((stage, _), path)| self.docs.assets().check_on_stage(path, stage));
            (self.stage_findings, self.checked_stage) = (found.unwrap_or_default(), wanted);
        }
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
            self.baker = Baker::new(self.wake.clone());
            if self.selection.is_in_level() {
                self.selection = Selection::Nothing;
            }
            if bake && self.level().is_some_and(|(_, level)| level.bake_on_load) {
                self.stage(Goal::Ready);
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

    fn restage(&mut self, disk_changed: bool) {
        let Some((_, level)) = self.level() else { return };
        let has_changed = self.staged_level.as_ref().is_none_or(|staged| !bake_alike(staged, level));
        if has_changed || (disk_changed && level.mesh_files().next().is_some()) {
            let must_be_fresh = self.rebake_on_edit || self.awaited_play.is_some() || self.play.is_some();
            self.stage(if must_be_fresh { Goal::Ready } else { Goal::Look });
        }
    }

    /// Hands the level to the baker, unless its numbers make no sense, which the checker reports.
    pub fn stage(&mut self, goal: Goal) {
        let Some((path, level)) = self.level().map(|(path, level)| (path.clone(), level.clone())) else { return };
        self.check_pending_edits();
        if self.project.require_geometry(&path).is_ok() {
            self.baker.start(&path, &level, self.docs.storage(), goal);
        }
        for file in level.mesh_files().filter_map(|mesh| self.docs.storage().disk_path(mesh)) {
            self.watcher.iter_mut().for_each(|watcher| watcher.include(&file));
        }
        self.staged_level = Some(level);
    }

    fn log_new_bakes(&mut self) {
        let bakes = self.baker.staged.bakes.clone();
        let logged = std::mem::replace(&mut self.logged_bakes, bakes.values().cloned().collect());
        for (profile, baked) in bakes.iter().filter(|(_, baked)| !logged.iter().any(|known| Arc::ptr_eq(known, baked)))
        {
            let Some((took, (path, _))) = baked.took.zip(self.level()) else { continue };
            let (name, polygons) = (path.name(), count(baked.mesh.polygon_count(), "polygon"));
            let profile = profile.as_ref().map(|profile| format!(" for {profile}")).unwrap_or_default();
            self.note(format!("Baked {name}{profile}: {polygons} in {:.0} ms.", took.as_secs_f64() * 1e3));
        }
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
