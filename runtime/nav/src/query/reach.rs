//! Reachability tests. They search over regions of one area type, not over polygons.

use std::cell::RefCell;

use glam::Vec3;

use super::frontier::Frontier;
use super::{GoalPlace, Location, NotFinite, Query, flat, require_finite};
use crate::mesh::AreaSet;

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
    static REGIONS: RefCell<Frontier> = RefCell::default();
}

impl Query<'_> {
    /// Whether `goal` can be reached from `start`.
    pub fn path_exists(&self, start: Vec3, goal: Vec3, test: PathTest) -> Result<bool, NotFinite> {
        require_finite(&[start, goal], self.range)?;
        let goal = self.mesh.place_goal(goal, self.range).location();
        let Some((start, goal)) = self.mesh.snap(start, self.range).zip(goal) else {
            return Ok(false);
        };
        Ok(match test {
            PathTest::Straight => {
                self.mesh.ends_at(&self.mesh.walk(&start, flat(goal.position), self.forbidden, |_, _| {}), &goal)
            }
            PathTest::Within(budget) => self.explore(&start, Some(&goal), budget, |_| ()).is_none(),
            PathTest::Exact => self.explore(&start, Some(&goal), usize::MAX, |_| ()).is_none(),
        })
    }

    /// Returns `Ok` with the goal's location if it can be reached, or else `Err` with the closest reachable
    /// location.
    pub(super) fn reachable_end(&self, start: &Location, goal: Vec3, place: GoalPlace) -> Result<Location, Location> {
        let mesh = self.mesh;
        let snapped = place.location();
        let goal = if let GoalPlace::Floor(place) = place { goal.with_y(place.position.y) } else { goal };
        let closest_of = |regions: &Frontier| {
            let polygons = regions.reached().iter().map(|&region| mesh.regions[region as usize].polygons.clone());
            mesh.closest_among(goal, f32::INFINITY, polygons, |polygon| regions.has(polygon.region))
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
        read: impl FnOnce(&Frontier) -> T,
    ) -> Option<T> {
        let mesh = self.mesh;
        if goal.is_some_and(|goal| self.forbidden == AreaSet::EMPTY && mesh.are_connected(start, goal)) {
            return None;
        }
        let region_of = |location: &Location| mesh.polygon(location.polygon).region;
        REGIONS.with_borrow_mut(|regions| {
            regions.restart(mesh.regions.len(), region_of(start));
            for _ in 0..budget {
                let Some(id) = regions.next() else { break };
                if Some(id) == goal.map(region_of) {
                    return None;
                }
                let region = &mesh.regions[id as usize];
                let is_open = |beyond: &&u32| !self.forbidden.has(mesh.regions[**beyond as usize].area);
                for &beyond in region.neighbors.iter().filter(is_open) {
                    regions.add(beyond);
                }
                let link_edges = mesh.link_edges[mesh.link_edges_from(region.polygons.clone())].iter();
                for link_edge in link_edges.filter(|link_edge| self.allows_link(link_edge)) {
                    regions.add(region_of(&link_edge.to));
                }
            }
            Some(read(regions))
        })
    }
}
