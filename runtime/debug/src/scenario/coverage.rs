//! Which nodes, transitions and behaviours have run.

use std::collections::BTreeSet;

use prowl_core::logic::AssetPath;
use prowl_core::project::Assets;
use prowl_core::world::World;

use crate::brains::{Subject, SubjectChange, has_subjects};

/// The nodes that were entered, the transitions that fired and the behaviours that started.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Coverage(BTreeSet<Subject>);

fn coverable(assets: &Assets) -> impl Iterator<Item = Subject> + '_ {
    assets.iter().flat_map(|(file, asset)| Subject::all_in(file, asset)).filter(Subject::counts_for_coverage)
}

impl Coverage {
    pub(super) fn after_step(&mut self, world: &World) {
        let met = world.sightings.traced.iter().filter_map(|(_, entry)| SubjectChange::from_trace(entry, world));
        self.0.extend(met.filter(|change| change.ending.is_none()).map(|change| change.subject));
    }

    /// Adds what another run covered.
    pub fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// Whether something has run.
    pub fn covers(&self, subject: &Subject) -> bool {
        self.0.contains(subject)
    }

    /// All of a project's that has not, in the order of its files.
    pub fn uncovered(&self, assets: &Assets) -> Vec<Subject> {
        coverable(assets).filter(|subject| !self.covers(subject)).collect()
    }

    /// The share of a project's that has, from 0 to 1. With no logic it is 1. `None` while any logic cannot be read,
    /// since the total is then unknown.
    pub fn share(&self, assets: &Assets) -> Option<f64> {
        if Self::unreadable_logic(assets).next().is_some() {
            return None;
        }
        let all = coverable(assets).count();
        Some(if all == 0 { 1.0 } else { (all - self.uncovered(assets).len()) as f64 / all as f64 })
    }

    /// The trees, state machines and behaviors that cannot be read.
    pub fn unreadable_logic(assets: &Assets) -> impl Iterator<Item = &AssetPath> {
        assets.paths().filter(move |path| path.kind().is_some_and(has_subjects) && assets.get(path).is_none())
    }
}
