//! Which nodes, transitions and behaviors have run.

use std::collections::BTreeSet;

use prowl_core::logic::AssetPath;
use prowl_core::project::Assets;
use prowl_core::world::World;

use crate::brains::{Subject, SubjectChange, has_subjects};

/// The nodes that were entered, the transitions that fired and the behaviors that started.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Coverage(BTreeSet<Subject>);

fn coverable(assets: &Assets) -> impl Iterator<Item = Subject> + '_ {
    assets.iter().flat_map(|(file, asset)| Subject::all_in(file, asset)).filter(Subject::counts_for_coverage)
}

impl Coverage {
    pub(super) fn after_step(&mut self, world: &World) {
        let met = world.step_trace.traced.iter().filter_map(|(_, entry)| SubjectChange::from_trace(entry, world));
        self.0.extend(met.filter(|change| change.ending.is_none()).map(|change| change.subject));
    }

    /// Adds the coverage of another run.
    pub fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// Whether a subject has run.
    pub fn covers(&self, subject: &Subject) -> bool {
        self.0.contains(subject)
    }

    /// The subjects of a project that have not run, in the order of its files.
    pub fn uncovered(&self, assets: &Assets) -> Vec<Subject> {
        coverable(assets).filter(|subject| !self.covers(subject)).collect()
    }

    /// The share of a project's subjects that have run, from 0 to 1. It is 1 for a project with no logic. It is `None`
    /// while any logic cannot be read, because the total is then unknown.
    pub fn share(&self, assets: &Assets) -> Option<f64> {
        if Self::unreadable_logic(assets).next().is_some() {
            return None;
        }
        let all = coverable(assets).count();
        Some(if all == 0 { 1.0 } else { (all - self.uncovered(assets).len()) as f64 / all as f64 })
    }

    /// The logic assets that have subjects and cannot be read.
    pub fn unreadable_logic(assets: &Assets) -> impl Iterator<Item = &AssetPath> {
        assets.paths().filter(move |path| path.kind().is_some_and(has_subjects) && assets.get(path).is_none())
    }
}
