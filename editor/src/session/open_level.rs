//! The level that is in the viewport, and the workers that bake it and prepare its overlays.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use prowl_core::Project;
use prowl_core::logic::AssetPath;
use prowl_core::project::{Finding, Level, Shape};
use prowl_core::sim::Stage;

use super::routes::RouteLegs;
use super::senses::SensePreview;
use super::{Log, ProjectFiles};
use crate::document::Documents;
use crate::text::count;
use crate::workers::audit::Auditor;
use crate::workers::background::Waker;
use crate::workers::bake::{BakeGoal, Baked, Baker, have_same_bake_inputs};
use crate::workers::overlay::NavMeshOverlayBuilder;
use crate::workers::preview::{LevelPreview, PreviewRequest};

/// A piece of geometry by its name, or one part of its mesh file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hidden {
    pub piece: String,
    pub part: Option<String>,
}

pub struct OpenLevel {
    path: Option<AssetPath>,
    pub baker: Baker,
    pub auditor: Auditor,
    pub overlay_builder: NavMeshOverlayBuilder,
    pub preview: LevelPreview,
    pub(super) route_legs: RouteLegs,
    pub senses: SensePreview,
    pub rebake_on_edit: bool,
    /// The index of the profile whose navmesh is shown, or `None` for the main navmesh.
    pub profile: Option<usize>,
    /// Geometry that is not drawn. It is still baked, and this set is never saved.
    pub hidden: BTreeSet<Hidden>,
    /// The warnings that need a bake, and the bake and the revision that they are for.
    stage_findings: Vec<Finding>,
    checked_stage: Option<(Arc<Stage>, u64)>,
    /// The level as it was last given to the baker.
    staged_level: Option<Level>,
    logged_bakes: Vec<Arc<Baked>>,
    /// A bake that waits until the latest edits are checked.
    awaited_goal: Option<BakeGoal>,
}

impl OpenLevel {
    pub(super) fn new(wake: &Waker) -> Self {
        Self {
            path: None,
            baker: Baker::new(wake.clone()),
            auditor: Auditor::new(wake.clone()),
            overlay_builder: NavMeshOverlayBuilder::new(wake.clone()),
            preview: LevelPreview::new(wake.clone()),
            route_legs: RouteLegs::new(wake.clone()),
            senses: SensePreview::new(wake),
            rebake_on_edit: false,
            profile: None,
            hidden: BTreeSet::new(),
            stage_findings: Vec::new(),
            checked_stage: None,
            staged_level: None,
            logged_bakes: Vec::new(),
            awaited_goal: None,
        }
    }

    pub fn path(&self) -> Option<&AssetPath> {
        self.path.as_ref()
    }

    fn level<'a>(&self, docs: &'a Documents) -> Option<&'a Level> {
        docs.assets().level(self.path.as_ref()?)
    }

    /// Forgets all that is known of the present level.
    pub(super) fn switch_to(&mut self, path: Option<AssetPath>, wake: Waker) {
        self.path = path;
        self.baker = Baker::new(wake);
        self.profile = None;
        self.hidden.clear();
        self.staged_level = None;
        self.awaited_goal = None;
    }

    /// Makes the next update give the level to the baker again.
    pub(super) fn mark_changed(&mut self) {
        self.staged_level = None;
    }

    /// Whether the baker's version of the level, or of a mesh file in it, is out of date.
    pub(super) fn has_changed(&self, docs: &Documents, has_disk_changed: bool) -> bool {
        let Some(level) = self.level(docs) else { return false };
        let is_edited = self.staged_level.as_ref().is_none_or(|staged| !have_same_bake_inputs(staged, level));
        is_edited || (has_disk_changed && self.baker.have_meshes_changed(level, docs.storage()))
    }

    pub(super) fn queue_bake(&mut self, goal: BakeGoal) {
        self.awaited_goal = self.awaited_goal.max(Some(goal));
    }

    /// `project` must be up to date. A level whose numbers are invalid is not baked, and the checker reports it.
    pub(super) fn start_queued_bake(&mut self, docs: &Documents, project: &Project, files: &mut ProjectFiles) {
        let Some(goal) = self.awaited_goal.take() else { return };
        let (Some(path), Some(level)) = (&self.path, self.level(docs)) else { return };
        if project.require_geometry(path).is_ok() {
            self.baker.start(path, level, docs.storage(), goal);
        }
        files.also_watch(level.linked_files().filter_map(|mesh| docs.storage().disk_path(mesh)));
        self.staged_level = Some(level.clone());
    }

    pub(super) fn log_new_bakes(&mut self, log: &mut Log) {
        let bakes = &self.baker.staged.bakes;
        for (profile, baked) in bakes {
            if self.logged_bakes.iter().any(|logged| Arc::ptr_eq(logged, baked)) {
                continue;
            }
            let (Some(took), Some(path)) = (baked.took, &self.path) else { continue };
            let polygons = count(baked.mesh.polygon_count(), "polygon");
            let profile = profile.as_ref().map(|profile| format!(" for {profile}")).unwrap_or_default();
            log.note(format!("Baked {}{profile}: {polygons} in {:.0} ms.", path.name(), took.as_secs_f64() * 1e3));
        }
        self.logged_bakes = bakes.values().cloned().collect();
    }

    /// Runs the checks that need a navmesh, if the bake or the checked revision is new.
    pub(super) fn check_on_stage(&mut self, docs: &Documents, revision: u64) {
        let wanted = self.baker.staged.ready.clone().map(|stage| (stage, revision));
        let key = |(stage, revision): &(Arc<Stage>, u64)| (Arc::as_ptr(stage), *revision);
        if wanted.as_ref().map(key) == self.checked_stage.as_ref().map(key) {
            return;
        }
        self.stage_findings = match (&wanted, &self.path) {
            (Some((stage, _)), Some(path)) => docs.assets().check_on_stage(path, stage),
            _ => Vec::new(),
        };
        self.checked_stage = wanted;
    }

    /// The problems that loading and baking the level have found.
    pub(super) fn findings(&self) -> impl Iterator<Item = &Finding> {
        let staged = &self.baker.staged;
        staged.findings.iter().chain(&staged.staleness).chain(&self.stage_findings)
    }

    /// What the preview should show, if the level is baked and has cover or a query to show.
    pub(super) fn preview_request(
        &self,
        docs: &Documents,
        project: &Project,
        revision: u64,
        agent: Option<&String>,
    ) -> Option<PreviewRequest> {
        let has_cover = self.level(docs).is_some_and(|level| level.cover.is_some());
        if !has_cover && self.preview.query.is_none() {
            return None;
        }
        let level = self.path.clone()?;
        let stage = self.baker.staged.ready.clone()?;
        Some(PreviewRequest { project: project.clone(), revision, level, stage, agent: agent.cloned() })
    }

    pub fn switch_hidden(&mut self, what: Hidden) {
        if !self.hidden.remove(&what) {
            self.hidden.insert(what);
        }
    }

    /// The triangles of the level's geometry that are hidden. A door's leaf is, because the door is drawn in its place.
    pub fn hidden_triangles(&self, docs: &Documents) -> Vec<Range<usize>> {
        let staged = &self.baker.staged;
        let (Some(level), Some(stage)) = (self.level(docs), &staged.stage) else { return Vec::new() };
        let mut ranges = Vec::new();
        let leaves = level.door_leaves();
        for (index, piece) in level.geometry.iter().enumerate() {
            let whole = if leaves.is_empty() { None } else { stage.geometry().triangles_of(index) };
            let Some(whole) = whole else { continue };
            if leaves.contains(piece.name.as_str()) {
                ranges.push(whole);
            } else if let Some(mesh) = piece.shape.file().and_then(|file| staged.files.mesh(file)) {
                let within = leaves.iter().flat_map(|leaf| mesh.triangles_of(leaf));
                ranges.extend(within.map(|part| whole.start + part.start..whole.start + part.end));
            }
        }
        for hidden in &self.hidden {
            for (index, piece) in level.geometry.iter().enumerate().filter(|(_, piece)| piece.name == hidden.piece) {
                let Some(whole) = stage.geometry().triangles_of(index) else { continue };
                match (&hidden.part, &piece.shape) {
                    (Some(part), Shape::Mesh(file)) => {
                        let within = staged.files.mesh(file).into_iter().flat_map(|mesh| mesh.triangles_of(part));
                        ranges.extend(within.map(|part| whole.start + part.start..whole.start + part.end));
                    }
                    _ => ranges.push(whole),
                }
            }
        }
        ranges
    }
}
