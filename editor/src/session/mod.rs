//! One open project: its documents, their findings, the level that is shown, what is selected, and what is playing.
//! Panels read and change this, and it knows nothing of them.
//!
//! Each part owns its state and its methods. [`Session`] itself does only what needs several parts. Whatever depends on
//! the kind of an asset goes through [`AssetModel`].

mod attachment;
mod breakpoints;
mod checking;
pub mod clipboard;
mod debugging;
mod events;
mod log;
mod model;
pub mod names;
mod navigation;
mod open_level;
mod play;
mod playback;
mod project_files;
mod rename;
mod routes;
mod search;
mod selection;
mod senses;
mod walking;

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::Arc;

use prowl_core::Project;
use prowl_core::logic::{AssetKind, AssetPath, KeyDeclaration, Registry, Severity};
use prowl_core::project::{Asset, Entity, Finding, Level, ProjectError, Storage};
use prowl_core::sim::Sim;

use crate::document::Documents;
use crate::workers::background::Waker;
use crate::workers::bake::BakeGoal;
use crate::workers::scenarios::ScenarioWorker;
use crate::workers::simulation::Pacing;
pub use breakpoints::{Breakpoints, ListedBreakpoint};
use checking::Checker;
pub use events::SessionEvent;
pub use log::Log;
pub use model::{AssetModel, AssetPart, KindInfo, ModelTable, NewCommand, PasteResult, VisitPart};
pub use names::NameKind;
pub use navigation::{Navigation, ShownDoor, bake_mut};
pub use open_level::{Hidden, OpenLevel};
pub use play::Play;
pub use playback::Playback;
pub use project_files::ProjectFiles;
pub use routes::RouteOwner;
pub use search::{Finder, Name, Search, SearchHit, SearchQuery, references};
pub use selection::{ListName, NodeIds, Selection};

pub struct Session {
    pub docs: Documents,
    pub files: ProjectFiles,
    checker: Checker,
    /// The documents, checked and compiled. It may be a frame or two behind them.
    pub project: Project,
    pub open_level: OpenLevel,
    pub selection: Selection,
    /// The nodes that are selected along with that, in the same tree.
    pub other_nodes: NodeIds,
    /// The name of the agent that panels show live. It stays while nodes and states are selected.
    pub agent: Option<String>,
    pub search: Search,
    pub play: Option<Play>,
    pub playback: Playback,
    pub breakpoints: Breakpoints,
    pub scenarios: ScenarioWorker,
    pub log: Log,
    /// What the window has yet to handle, oldest first.
    pub events: VecDeque<SessionEvent>,
    pub models: ModelTable,
    wake: Waker,
}

impl Session {
    pub fn open(storage: Storage, models: ModelTable, pacing: Pacing, wake: Waker) -> Result<Self, ProjectError> {
        let docs = Documents::open(storage)?;
        let (checker, project) = Checker::new(&docs, wake.clone());
        let mut session = Self {
            docs,
            files: ProjectFiles::default(),
            checker,
            project,
            open_level: OpenLevel::new(&wake),
            selection: Selection::Nothing,
            other_nodes: NodeIds::new(),
            agent: None,
            search: Search::default(),
            play: None,
            playback: Playback::new(pacing),
            breakpoints: Breakpoints::default(),
            scenarios: ScenarioWorker::new(wake.clone()),
            log: Log::default(),
            events: VecDeque::new(),
            models,
            wake,
        };
        session.watch_files();
        session.update(false);
        Ok(session)
    }

    /// Starts watching the project's folder, as it must again when that moves.
    pub fn watch_files(&mut self) {
        self.files.watch(&self.docs, self.wake.clone(), &mut self.log);
        self.open_level.mark_changed();
    }

    /// Catches up with edits, the disk and the workers. With `block`, it waits for the workers to finish.
    pub fn update(&mut self, block: bool) {
        let has_disk_changed = self.files.update(&mut self.docs, &mut self.log);
        self.update_project(block);
        if self.level().is_none() {
            let first = self.project.find_level(None).ok().filter(|path| self.docs.assets().level(path).is_some());
            self.show_level(first, true);
        }
        self.forget_stale_selection();
        self.update_bake(has_disk_changed, block);
        self.update_scenarios(block);
        self.update_play(block);
        self.update_overlays(block);
    }

    fn update_project(&mut self, block: bool) {
        self.begin_check();
        let Some(project) = self.checker.answer(block) else { return };
        let old = std::mem::replace(&mut self.project, project);
        // Freeing a large project would cost this frame a millisecond.
        rayon::spawn(move || drop(old));
        if let Some(play) = &mut self.play {
            play.reload(&self.project);
            self.look_for_autopilot();
        }
    }

    fn update_bake(&mut self, has_disk_changed: bool, block: bool) {
        if self.open_level.has_changed(&self.docs, has_disk_changed) {
            let must_be_fresh =
                self.open_level.rebake_on_edit || self.playback.is_about_to_play() || self.play.is_some();
            self.open_level.queue_bake(if must_be_fresh { BakeGoal::Ready } else { BakeGoal::LoadOnly });
        }
        self.start_queued_bake();
        self.open_level.baker.poll(block);
        self.open_level.log_new_bakes(&mut self.log);
        self.open_level.check_on_stage(&self.docs, self.checker.answered);
    }

    /// Bakes the level as soon as the latest edits are checked.
    pub fn request_bake(&mut self, goal: BakeGoal) {
        self.open_level.queue_bake(goal);
        self.start_queued_bake();
    }

    fn start_queued_bake(&mut self) {
        if !self.has_pending_edits() {
            self.open_level.start_queued_bake(&self.docs, &self.project, &mut self.files);
        }
    }

    fn update_scenarios(&mut self, block: bool) {
        let project = if self.has_pending_edits() { None } else { Some(&self.project) };
        let Some(recording) = self.scenarios.update(self.docs.revision(), self.docs.assets(), project, block) else {
            return;
        };
        if let Err(why) = recording.and_then(|recording| self.open_recording(recording)) {
            self.events.push_back(SessionEvent::PlayRefused(why));
        }
    }

    fn update_overlays(&mut self, block: bool) {
        if self.navigation().shown_bake().is_none() {
            self.open_level.profile = None;
        }
        let audited = self.navigation().audit_input();
        self.open_level.auditor.update(audited, block);
        let input = self.navigation().overlay_input();
        self.open_level.overlay_builder.update(input, block);
        let request =
            self.open_level.preview_request(&self.docs, &self.project, self.checker.answered, self.agent.as_ref());
        self.open_level.preview.update(request, block);
        self.update_route_legs(block);
        self.update_sense_preview(block);
    }

    pub fn navigation(&self) -> Navigation<'_> {
        Navigation {
            level: self.level().map(|(_, level)| level),
            open_level: &self.open_level,
            play: self.play.as_ref(),
        }
    }

    pub fn finder(&self) -> Finder<'_> {
        Finder { docs: &self.docs, registry: self.registry(), models: self.models }
    }

    /// The model for this kind of file, if it is an asset.
    pub fn model_of(&self, file: &AssetPath) -> Option<&'static dyn AssetModel> {
        file.kind().map(self.models)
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
        if self.open_level.path() == path.as_ref() {
            return;
        }
        self.stop();
        self.open_level.switch_to(path, self.wake.clone());
        self.agent = None;
        if self.selection.is_in_level() {
            self.selection = Selection::Nothing;
        }
        if bake && self.level().is_some_and(|(_, level)| level.bake_on_load) {
            self.request_bake(BakeGoal::Ready);
        }
    }

    /// The level that is in the viewport.
    pub fn level(&self) -> Option<(&AssetPath, &Level)> {
        self.open_level.path().and_then(|path| Some((path, self.docs.assets().level(path)?)))
    }

    /// The entities that that level starts with.
    pub fn entities(&self) -> &[Entity] {
        self.level().map_or(&[], |(_, level)| &level.entities)
    }

    /// The entities that the level starts with, each with all that its prefab and its archetype give it.
    pub fn resolved_entities(&self) -> impl Iterator<Item = Cow<'_, Entity>> {
        self.entities().iter().map(|entity| self.docs.assets().resolve_with_archetype(entity))
    }

    /// The first entity with a brain, and its logic. The player is chosen only if no other entity has a brain.
    pub fn first_agent_with_brain(&self) -> Option<(usize, AssetPath)> {
        let with_brains = self
            .resolved_entities()
            .enumerate()
            .filter_map(|(index, it)| Some((it.player, index, it.logic()?.clone())));
        with_brains.min().map(|(_, index, logic)| (index, logic))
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
            .files
            .save_failures()
            .iter()
            .chain(superseded)
            .chain(self.project.findings())
            .chain(self.open_level.findings())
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
        self.docs
            .assets()
            .settings()
            .keys
            .iter()
            .cloned()
            .chain(KeyDeclaration::built_in())
            .chain(self.undeclared_sense_keys())
            .collect()
    }

    fn undeclared_sense_keys(&self) -> impl Iterator<Item = KeyDeclaration> {
        let settings = self.docs.assets().settings();
        KeyDeclaration::of_senses().filter(move |key| settings.keys.iter().all(|own| own.name != key.name))
    }

    /// Adds a key to the project as part of the current edit, unless a key with that name exists.
    pub fn declare_key(&mut self, key: KeyDeclaration) {
        let path = self.docs.assets().settings_path();
        let mut settings = self.docs.assets().settings().into_owned();
        if self.keys().iter().all(|known| known.name != key.name) {
            // Keep the keys sorted, to reduce merge conflicts.
            settings.keys.insert(settings.keys.partition_point(|other| other.name < key.name), key);
            self.docs.set("Add key", &path, Asset::Settings(settings));
        }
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

    /// Shows a short notice over the window.
    pub fn tell(&mut self, text: String) {
        self.events.push_back(SessionEvent::Notice(text));
    }
}
