//! Keeps the baker, and the warnings that need a bake, in step with the level.

use std::sync::Arc;

use prowl_core::sim::Stage;

use super::Session;
use crate::text::count;
use crate::workers::bake::{BakeGoal, bake_alike};

impl Session {
    pub(super) fn check_on_stage(&mut self) {
        let wanted = self.baker.staged.ready.clone().map(|stage| (stage, self.checker.answered));
        let key = |(stage, revision): &(Arc<Stage>, u64)| (Arc::as_ptr(stage), *revision);
        if wanted.as_ref().map(key) != self.checked_stage.as_ref().map(key) {
            let found = wanted
                .as_ref()
                .zip(self.level.as_ref())
                .map(|((stage, _), path)| self.docs.assets().check_on_stage(path, stage));
            (self.stage_findings, self.checked_stage) = (found.unwrap_or_default(), wanted);
        }
    }

    pub(super) fn restage(&mut self, disk_changed: bool) {
        let Some((_, level)) = self.level() else { return };
        let has_changed = self.staged_level.as_ref().is_none_or(|staged| !bake_alike(staged, level));
        if has_changed || (disk_changed && self.baker.have_meshes_changed(level, self.docs.storage())) {
            let must_be_fresh = self.rebake_on_edit || self.awaited_play.is_some() || self.play.is_some();
            self.stage(if must_be_fresh { BakeGoal::Ready } else { BakeGoal::Look });
        }
    }

    /// Has the level baked, as soon as it is checked.
    pub fn stage(&mut self, goal: BakeGoal) {
        self.awaited_goal = self.awaited_goal.max(Some(goal));
        self.start_awaited_bake();
    }

    /// Hands the level to the baker, unless its numbers make no sense, which the checker reports.
    pub(super) fn start_awaited_bake(&mut self) {
        let is_checked = !self.has_pending_edits();
        let Some(goal) = self.awaited_goal.take_if(|_| is_checked) else { return };
        let Some((path, level)) = self.level().map(|(path, level)| (path.clone(), level.clone())) else { return };
        if self.project.require_geometry(&path).is_ok() {
            self.baker.start(&path, &level, self.docs.storage(), goal);
        }
        for file in level.mesh_files().filter_map(|mesh| self.docs.storage().disk_path(mesh)) {
            self.watcher.iter_mut().for_each(|watcher| watcher.include(&file));
        }
        self.staged_level = Some(level);
    }

    pub(super) fn log_new_bakes(&mut self) {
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
}
