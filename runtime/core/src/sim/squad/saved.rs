//! The saved form of reports and of occupancy maps.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::floor::{Cell, Floor};
use super::{Lead, OccupancyMap, Report, Teamwork};
use crate::logic::EntityId;
use crate::sim::View;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SavedTeamwork {
    reports: Vec<SavedReport>,
    search_maps: Vec<SavedSearchMap>,
    search_users: Vec<EntityId>,
}

#[derive(Serialize, Deserialize)]
struct SavedReport {
    reporter: EntityId,
    target: EntityId,
    report: Report,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct SavedSearchMap {
    squad: Option<u32>,
    searchers: Vec<EntityId>,
    lead: Lead,
    velocity: Vec3,
    speed: f32,
    used_at: u64,
    started_at: u64,
    has_started: bool,
    cells: Vec<Cell>,
}

impl SavedTeamwork {
    pub fn of(view: &View) -> Self {
        let Teamwork { reports, search } = &view.teamwork;
        let reports = reports.iter().map(|(&(reporter, target), &report)| SavedReport { reporter, target, report });
        let maps = search.maps.values().cloned().map(|map| {
            let OccupancyMap { squad, searchers, lead, velocity, speed, used_at, started_at, has_started, floor } = map;
            SavedSearchMap {
                squad,
                searchers,
                lead,
                velocity,
                speed,
                used_at,
                started_at,
                has_started,
                cells: floor.cells.clone(),
            }
        });
        Self {
            reports: reports.collect(),
            search_maps: maps.collect(),
            search_users: search.users.iter().copied().collect(),
        }
    }

    /// Returns false if the saved data is damaged.
    pub fn load_into(self, view: &mut View) -> bool {
        let mut teamwork = Teamwork::default();
        for SavedReport { reporter, target, report } in self.reports {
            if !report.position.is_finite() {
                return false;
            }
            teamwork.reports.insert((reporter, target), report);
        }
        // Only the order of the keys matters.
        for (saved, key) in self.search_maps.into_iter().zip(0..) {
            let SavedSearchMap { squad, searchers, lead, velocity, speed, used_at, started_at, has_started, cells } =
                saved;
            let Some(floor) = Floor::restore(cells).map(Arc::new) else { return false };
            let map = OccupancyMap { squad, searchers, lead, velocity, speed, used_at, started_at, has_started, floor };
            let is_valid = lead.position.is_finite() && speed > 0.0 && (velocity / speed).length().is_finite();
            if !(is_valid && teamwork.search.restore(key, map)) {
                return false;
            }
        }
        teamwork.search.users = self.search_users.into_iter().collect();
        view.teamwork = teamwork;
        true
    }
}
