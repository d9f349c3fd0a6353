//! Reachability tests. They search over regions of one area type, not over polygons.

use std::cell::RefCell;

use glam::Vec3;

use super::frontier::Frontier;
use super::{GoalPlace, Location, NotFinite, Query, flat, require_finite};
use crate::mesh::{MeshTile, Polygon, RegionEdge, RegionId};

/// How thoroughly [`Query::path_exists`] searches. No test reports a path that does not exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PathTest {
    /// Only a straight line counts as a path.
    Straight,
    /// Gives up after this many search nodes. A node is a connected region of one area type.
    Within(usize),
    /// Finds a path whenever one exists.
    Exact,
}

thread_local! {
    static REGIONS: RefCell<Frontier<RegionId>> = RefCell::default();
}

impl Query<'_> {
    /// Whether `goal` can be reached from `start`.
    pub fn path_exists(&self, start: Vec3, goal: Vec3, test: PathTest) -> Result<bool, NotFinite> {
        require_finite(&[start, goal], self.range)?;
        let has_loaded_ends = !(self.mesh.is_unloaded(start) || self.mesh.is_unloaded(goal));
        Ok((has_loaded_ends && self.has_path_in_tiles(start, goal, test)) || self.coarse_path_exists(start, goal, test))
    }

    /// Whether there is a way within the loaded tiles.
    pub(crate) fn reaches(&self, start: &Location, goal: &Location) -> bool {
        self.explore(start, Some(goal), usize::MAX, |_| ()).is_none()
    }

    fn has_path_in_tiles(&self, start: Vec3, goal: Vec3, test: PathTest) -> bool {
        let goal = self.mesh.place_goal(goal, self.range).location();
        let Some((start, goal)) = self.mesh.snap(start, self.range).zip(goal) else {
            return false;
        };
        match test {
            PathTest::Straight => {
                self.mesh.ends_at(&self.mesh.walk(&start, flat(goal.position), self.forbidden, |_, _| {}), &goal)
            }
            PathTest::Within(budget) => self.explore(&start, Some(&goal), budget, |_| ()).is_none(),
            PathTest::Exact => self.reaches(&start, &goal),
        }
    }

    /// Returns `Ok` with the goal's location if it can be reached, or else `Err` with the closest reachable
    /// location.
    pub(super) fn reachable_end(&self, start: &Location, goal: Vec3, place: GoalPlace) -> Result<Location, Location> {
        let mesh = self.mesh;
        let snapped = place.location();
        let goal = if let GoalPlace::Floor(place) = place { goal.with_y(place.position.y) } else { goal };
        let closest_of = |regions: &Frontier<RegionId>| {
            let may_have = |tile: &MeshTile| tile.patches.iter().any(|patch| regions.has(patch.region));
            let is_wanted =
                |tile: &MeshTile, polygon: &Polygon| regions.has(tile.patches[polygon.patch as usize].region);
            mesh.closest_among(goal, f32::INFINITY, may_have, is_wanted)
        };
        match self.explore(start, snapped.as_ref(), usize::MAX, closest_of) {
            None => snapped.ok_or(*start),
            Some(closest) => Err(closest.unwrap_or(*start)),
        }
    }

    /// Returns `None` if `goal` is reached. Otherwise calls `read` with the regions that were reached, and returns
    /// its result.
    fn explore<T>(
        &self,
        start: &Location,
        goal: Option<&Location>,
        budget: usize,
        read: impl FnOnce(&Frontier<RegionId>) -> T,
    ) -> Option<T> {
        let mesh = self.mesh;
        if goal.is_some_and(|goal| self.forbidden.allow_all(mesh) && mesh.are_connected_in_tiles(start, goal)) {
            return None;
        }
        let wanted = goal.map(|goal| mesh.region_of(goal.polygon));
        REGIONS.with_borrow_mut(|regions| {
            regions.restart(mesh.region_of(start.polygon));
            // The budget is checked after each whole ring of regions, because the order within a ring depends on the
            // navmesh's history.
            let mut done = 0;
            while done < regions.reached().len() && done < budget {
                if wanted.is_some_and(|wanted| regions.has(wanted)) {
                    return None;
                }
                let ring_end = regions.reached().len();
                for index in done..ring_end {
                    for edge in mesh.region_graph.edges_from(regions.reached()[index]) {
                        if self.allows(edge) && !regions.has(edge.to) {
                            regions.add(edge.to);
                        }
                    }
                }
                done = ring_end;
            }
            Some(read(regions))
        })
    }

    fn allows(&self, edge: &RegionEdge) -> bool {
        self.allows_step(edge.from_zone, edge.to_zone)
            && edge.link.is_none_or(|kind| self.allows_kind(kind))
            && edge.through_doors.is_none_or(|link| self.passes_doors(self.mesh.doors_of_link(link)))
    }
}
