//! Tells whether a change to the navmesh matters to a path.

use glam::{Vec2, Vec3};
use prowl_base::math::ground;
use serde::{Deserialize, Serialize};

use crate::mesh::{Rectangle, TileRange};
use crate::{Crossing, DEFAULT_SNAP_RANGE, Filter, KeyRing, NavMesh, Path, PathStatus};

/// Meters around a goal in which a change can move the goal's place on the floor.
const GOAL_MARGIN: f32 = 4.0 * DEFAULT_SNAP_RANGE;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum PathCondition {
    #[default]
    Good,
    /// Its floor is the same, but one of its links has changed, or it is partial and could now end elsewhere.
    Outdated,
    FloorChanged,
}

/// Why a path is partial.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Shortfall {
    goal: Vec3,
    /// The closest point to the goal that could be reached, and the filter that it was found with.
    closest: Vec3,
    filter_hash: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct RouteWatch {
    /// A hash of the tiles that the path crosses.
    version: u64,
    /// The end of the path as it was planned. The path's own end can move with the goal.
    end: Vec3,
    /// A rectangle around the path. For a partial path, it also holds every point that is closer to the goal.
    min: Vec2,
    max: Vec2,
    shortfall: Option<Box<Shortfall>>,
    /// It never gets better again.
    condition: PathCondition,
}

impl RouteWatch {
    pub fn new(mesh: &NavMesh, path: &Path) -> Self {
        // With nothing known of why a path is partial, any change may lengthen it.
        let is_partial = path.status() != PathStatus::Complete && !path.has_coarse_part();
        Self {
            version: mesh.version_along(path.exact_corners()),
            end: path.exact_corners().last().unwrap_or_default(),
            min: path.exact_corners().map(ground).fold(Vec2::MAX, Vec2::min) - DEFAULT_SNAP_RANGE,
            max: path.exact_corners().map(ground).fold(Vec2::MIN, Vec2::max) + DEFAULT_SNAP_RANGE,
            shortfall: None,
            condition: if is_partial { PathCondition::Outdated } else { PathCondition::Good },
        }
    }

    /// Takes the path for good as long as `closest` is the closest point to the goal that can be reached.
    pub fn expect_shortfall(&mut self, goal: Vec3, closest: Vec3, filter: &Filter) {
        let reach = goal.distance(closest) + GOAL_MARGIN;
        self.min = self.min.min(ground(goal) - reach).max(Vec2::MIN);
        self.max = self.max.max(ground(goal) + reach).min(Vec2::MAX);
        self.shortfall = Some(Box::new(Shortfall { goal, closest, filter_hash: prowl_base::hash::of(filter) }));
        self.condition = PathCondition::Good;
    }

    /// `revision` is that of the last check, or of the navmesh that the path was planned on.
    pub fn check(
        &mut self,
        mesh: &NavMesh,
        revision: u64,
        filter: &Filter,
        keys: KeyRing,
        path: &Path,
    ) -> PathCondition {
        let Some(start) = path.points.first() else { return PathCondition::Good };
        let mut is_outdated = !path.exact_crossings().all(|(_, crossing)| crossing.is_open_on(mesh))
            || self.shortfall.as_ref().is_some_and(|it| it.filter_hash != prowl_base::hash::of(filter));
        if self.may_be_affected(mesh, revision) {
            let corners = path.exact_corners().take(path.exact_corners().count().saturating_sub(1)).chain([self.end]);
            if mesh.version_along(corners) != self.version {
                self.condition = PathCondition::FloorChanged;
            } else if let Some(shortfall) = &self.shortfall {
                is_outdated = is_outdated || !mesh.is_valid(start) || {
                    let trip = mesh.query(filter).with_keys(keys).trip(*start, shortfall.goal);
                    trip.reaches_goal || trip.end.position != shortfall.closest
                };
            }
        }
        if is_outdated {
            self.condition = self.condition.max(PathCondition::Outdated);
        }
        self.condition
    }

    fn may_be_affected(&self, mesh: &NavMesh, revision: u64) -> bool {
        let Some(changes) = mesh.changes_since(revision) else { return true };
        let range = mesh.tile_range(Rectangle { min: self.min.into(), max: self.max.into() });
        changes.iter().any(|change| {
            (change.has_changed_region_graph && self.shortfall.is_some())
                || change.tiles.iter().any(|&position| range.contains(TileRange::of(position)))
        })
    }
}

impl Crossing {
    pub(super) fn is_open_on(&self, mesh: &NavMesh) -> bool {
        let mut edges = mesh.edges_of_link(self.link);
        edges.any(|it| it.kind == self.kind && [it.from.position, it.to.position] == [self.from, self.to])
    }
}

impl Path {
    /// The corners before the coarse part of the path. That part is watched in another way.
    fn exact_corners(&self) -> impl Iterator<Item = Vec3> + Clone + '_ {
        self.points.iter().take_while(|corner| !corner.is_coarse()).map(|corner| corner.position)
    }

    pub(super) fn exact_crossings(&self) -> impl Iterator<Item = &(usize, Crossing)> {
        self.crossings().iter().take_while(|(corner, _)| !self.is_coarse_at(corner + 1))
    }
}
