//! The audit of near misses: places where a slightly different bake setting would let agents through.
//!
//! The level is baked again with one setting relaxed. Where that bake joins two parts of the navmesh's [`border`] that
//! are far apart on foot, there is a [`passage`]. More [`trial`] bakes, of the tiles around each passage, find the
//! value that opens it. So the audit has no rules of its own about what is walkable, and cannot disagree with the bake.

mod border;
mod cut_off;
mod islands;
mod ledges;
mod measure;
mod near_miss;
mod passage;
mod ranking;
mod trial;

use std::sync::atomic::Ordering::Relaxed;

use glam::Vec3;

use super::{BakeError, BakeProgress, BakeSettings, TileBaker};
use crate::{Filter, Geometry, NavMesh};
use border::Border;
pub use cut_off::{Barrier, CutOff};
use islands::IslandGroups;
use measure::Ruler;
pub use near_miss::{NearMiss, NearMissKind};
use passage::Passage;
use ranking::Finding;

impl NavMesh {
    /// Lists the places that are closed to agents, but that a small change to one bake setting would open. The most
    /// important come first. This navmesh must be the bake of `geometry` with `settings`.
    ///
    /// The audit bakes the level again with other settings, so it takes about ten times as long as the bake.
    #[doc(alias("audit", "narrow door"))]
    pub fn near_misses(&self, geometry: &Geometry, settings: &BakeSettings) -> Result<Vec<NearMiss>, BakeError> {
        self.near_misses_with_progress(geometry, settings, &BakeProgress::default())
    }

    /// Like [`near_misses`](Self::near_misses), but reports its progress and can be canceled.
    pub fn near_misses_with_progress(
        &self,
        geometry: &Geometry,
        settings: &BakeSettings,
        progress: &BakeProgress,
    ) -> Result<Vec<NearMiss>, BakeError> {
        prowl_base::pool::apart_from_steps(|| self.find_near_misses(geometry, settings, progress))
    }

    fn find_near_misses(
        &self,
        geometry: &Geometry,
        settings: &BakeSettings,
        progress: &BakeProgress,
    ) -> Result<Vec<NearMiss>, BakeError> {
        if self.is_from_older_bake() {
            // Trial bakes would differ from this navmesh in more than the one setting.
            let present = Self::bake_with_progress(geometry, settings, progress)?;
            return present.near_misses_with_progress(geometry, settings, progress);
        }
        TileBaker::new(geometry, settings)?.source.check_links()?;
        let audit = Audit {
            mesh: self,
            geometry,
            settings,
            progress,
            groups: IslandGroups::new(self),
            border: Border::new(self, body_width(settings) * 0.625),
            ruler: Ruler::new(geometry, settings),
        };
        progress.done.store(0, Relaxed);
        progress.total.store(NearMissKind::ALL.len(), Relaxed);
        let mut findings = Vec::new();
        for kind in NearMissKind::ALL {
            findings.extend(if kind.is_opened_by_link() {
                audit.find_ledges(kind)
            } else {
                audit.find_passages(kind)?
            });
            if audit.is_canceled() {
                return Err(BakeError::Cancelled);
            }
            progress.done.fetch_add(1, Relaxed);
        }
        Ok(ranking::rank(findings, body_width(settings)))
    }
}

/// The unit of the audit's thresholds, so that they suit a mouse as well as a tank.
fn body_width(settings: &BakeSettings) -> f32 {
    (2.0 * settings.agent_radius).max(2.0 * settings.effective_cell_size())
}

struct Audit<'a> {
    mesh: &'a NavMesh,
    geometry: &'a Geometry,
    settings: &'a BakeSettings,
    progress: &'a BakeProgress,
    groups: IslandGroups,
    border: Border,
    ruler: Ruler<'a>,
}

/// A passage that is worth listing, with the most modest value that is known to open it.
struct Opening {
    passage: Passage,
    gain: Gain,
    value: f32,
    route: Vec<Vec3>,
}

/// What agents would gain from an opening.
#[derive(Clone, Copy)]
enum Gain {
    /// They could reach this many more square meters.
    Area(f32),
    /// They would not have to walk this many more meters.
    Shortcut(f32),
}

impl Audit<'_> {
    fn is_canceled(&self) -> bool {
        self.progress.canceled.load(Relaxed)
    }

    fn find_passages(&self, kind: NearMissKind) -> Result<Vec<Finding>, BakeError> {
        let values = kind.values_to_try(self.settings);
        let Some((&boldest, milder)) = values.split_last() else { return Ok(Vec::new()) };
        let mut closed = self.find_openings(kind, boldest)?;

        let mut opened = Vec::new();
        for &value in milder {
            let points = closed.iter().flat_map(|opening| points_along(&opening.route, self.border.spacing));
            let Some(trial) = self.bake_around(kind, value, points, body_width(self.settings))? else { continue };
            for opening in std::mem::take(&mut closed) {
                let longest = 1.25 * length_of(&opening.route) + 2.0 * body_width(self.settings);
                match trial.route(opening.passage.ends) {
                    Some(route) if length_of(&route) <= longest => opened.push(Opening { value, route, ..opening }),
                    _ => closed.push(opening),
                }
            }
        }
        opened.extend(closed);
        Ok(prowl_base::parallel::map_with_scratch(&opened, |(), opening| self.describe(kind, opening)))
    }

    /// The passages that `value` opens, and that would be of use.
    fn find_openings(&self, kind: NearMissKind, value: f32) -> Result<Vec<Opening>, BakeError> {
        let body = body_width(self.settings);
        let longest = passage::MAX_LENGTH_IN_BODIES * body;
        let points = self.border.points.iter().map(|point| point.location.position);
        let Some(trial) = self.bake_around(kind, value, points, longest / 2.0)? else { return Ok(Vec::new()) };
        let min_detour = kind.min_detour_in_bodies() * body;
        let passages = passage::find(self.mesh, &self.border, &trial, longest, min_detour);

        let joins: Vec<_> = passages.iter().map(|passage| self.groups.of_ends(passage.ends)).collect();
        let areas = self.groups.areas_opened_by(&joins);
        let useful = passages.into_iter().zip(areas).filter_map(|(passage, area)| {
            if self.is_canceled() || area.is_some_and(|area| area < kind.min_area_in_bodies() * body * body) {
                return None;
            }
            let route = trial.route(passage.ends)?;
            let gain = match area {
                Some(area) => Gain::Area(area),
                None => {
                    let [start, end] = passage.ends.map(|end| end.position);
                    let around = self.mesh.query(&Filter::default()).path_length(start, end).ok()??;
                    let detour = around - length_of(&route);
                    if detour < min_detour.max(2.0 * length_of(&route)) {
                        return None;
                    }
                    Gain::Shortcut(detour)
                }
            };
            Some(Opening { passage, gain, value, route })
        });
        Ok(useful.collect())
    }

    fn describe(&self, kind: NearMissKind, opening: &Opening) -> Finding {
        let measured = self.ruler.measure(kind, opening.value, &opening.route);
        let (cut_off_area, detour) = match opening.gain {
            Gain::Area(area) => (Some(area), None),
            Gain::Shortcut(detour) => (None, Some(detour)),
        };
        Finding {
            miss: NearMiss {
                kind,
                position: measured.position,
                size: measured.size,
                value: opening.value,
                ends: opening.passage.ends.map(|end| end.position),
                cut_off_area,
                detour,
            },
            groups: self.groups.of_ends(opening.passage.ends),
            is_exact: measured.is_exact,
        }
    }
}

/// Points along a route, from its start to its end, at most `spacing` apart.
fn points_along(route: &[Vec3], spacing: f32) -> impl Iterator<Item = Vec3> + '_ {
    let legs = route.windows(2).flat_map(move |leg| {
        let count = (leg[0].distance(leg[1]) / spacing).ceil();
        (0..count as u32).map(move |index| leg[0].lerp(leg[1], index as f32 / count))
    });
    legs.chain(route.last().copied())
}

fn length_of(route: &[Vec3]) -> f32 {
    route.windows(2).map(|leg| leg[0].distance(leg[1])).sum()
}
