//! Query filters: the cost of each area type, and which areas and links are forbidden.

use std::collections::BTreeMap;

use prowl_base::sparse::sparse_struct;
use serde::{Deserialize, Serialize};

use super::DEFAULT_SNAP_RANGE;
use crate::mesh::{Area, AreaSet, Barriers, LinkEdge, MAX_AREAS, PolygonId, Zone};
use crate::{KeyRing, LinkKind, NavMesh};

/// How a [`Filter`] treats one area type.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum AreaRule {
    /// The cost per meter, from 0.01 to 1000. Plain floor costs 1.
    Cost(f32),
    /// Paths never enter the area. An agent that is already inside takes the shortest way out.
    Forbidden,
}

impl AreaRule {
    /// The range of valid costs. Other costs are clamped to it.
    #[doc(hidden)]
    pub const COSTS: std::ops::RangeInclusive<f32> = 0.01..=1000.0;
}

sparse_struct! {
    /// Makes paths prefer or avoid area types and links.
    #[derive(Clone, Debug, PartialEq)]
    #[doc(alias("dtQueryFilter", "area cost"))]
    pub struct Filter {
        /// The rule for each area type, by name. An area type without a rule costs the same as plain floor.
        pub areas: BTreeMap<String, AreaRule> = BTreeMap::new(),
        /// The kinds of off-mesh link that paths never use.
        pub forbidden_links: Vec<LinkKind> = Vec::new(),
    }
}

impl Filter {
    /// Merges this filter with `base`. Where both have a rule for an area type, this filter's rule is used.
    #[doc(hidden)]
    pub fn over(&self, base: &Self) -> Self {
        let areas = base.areas.iter().chain(&self.areas).map(|(name, &rule)| (name.clone(), rule)).collect();
        let is_forbidden = |kind: &LinkKind| self.forbidden_links.contains(kind) || base.forbidden_links.contains(kind);
        Self { areas, forbidden_links: LinkKind::ALL.into_iter().filter(is_forbidden).collect(), ..Default::default() }
    }
}

/// Runs queries on a navmesh with a [`Filter`]. It is cheap to create, with [`NavMesh::query`].
#[derive(Clone, Copy, Debug)]
#[doc(alias = "dtNavMeshQuery")]
pub struct Query<'a> {
    pub(crate) mesh: &'a NavMesh,
    pub(crate) range: f32,
    costs: [f32; MAX_AREAS],
    pub(crate) forbidden: Barriers,
    /// The lowest and highest cost per meter.
    pub(crate) min_cost: f32,
    pub(crate) max_cost: f32,
    /// Indexed by [`LinkKind`].
    allowed_link_kinds: [bool; 4],
}

/// A query without its navmesh.
#[derive(Clone, Copy)]
pub(super) struct Rules {
    range: f32,
    costs: [f32; MAX_AREAS],
    forbidden: Barriers,
    min_cost: f32,
    max_cost: f32,
    allowed_link_kinds: [bool; 4],
}

impl Rules {
    /// The navmesh must number its area types like the one that the rules were made for.
    pub fn on(self, mesh: &NavMesh) -> Query<'_> {
        let Self { range, costs, forbidden, min_cost, max_cost, allowed_link_kinds } = self;
        Query { mesh, range, costs, forbidden, min_cost, max_cost, allowed_link_kinds }
    }
}

impl NavMesh {
    pub(crate) fn forbidden_by(&self, filter: &Filter) -> AreaSet {
        if filter.areas.is_empty() { AreaSet::EMPTY } else { self.query(filter).forbidden.areas }
    }

    /// Starts a query that uses a filter. On a world's navmesh, a locked door is a wall to it. [`NavAgent::query`](crate::NavAgent::query)
    /// has the agent's keys.
    pub fn query(&self, filter: &Filter) -> Query<'_> {
        let allowed_link_kinds = LinkKind::ALL.map(|kind| !filter.forbidden_links.contains(&kind));
        let (costs, forbidden) = ([1.0; MAX_AREAS], Barriers { areas: AreaSet::EMPTY, keys: KeyRing::EMPTY });
        let mut query = Query {
            mesh: self,
            range: DEFAULT_SNAP_RANGE,
            costs,
            forbidden,
            min_cost: 1.0,
            max_cost: 1.0,
            allowed_link_kinds,
        };
        for (name, &rule) in &filter.areas {
            let Some(area) = self.area_types.number(name) else { continue };
            let cost = match rule {
                AreaRule::Cost(cost) => cost.max(*AreaRule::COSTS.start()).min(*AreaRule::COSTS.end()),
                AreaRule::Forbidden => {
                    query.forbidden.areas |= AreaSet::of(area);
                    *AreaRule::COSTS.end()
                }
            };
            query.costs[usize::from(area.0)] = cost;
            query.min_cost = query.min_cost.min(cost);
            query.max_cost = query.max_cost.max(cost);
        }
        query
    }
}

impl Query<'_> {
    /// Sets how far points may be snapped to the navmesh, in meters. The default is [`DEFAULT_SNAP_RANGE`].
    pub fn snapping_within(self, range: f32) -> Self {
        Self { range, ..self }
    }

    /// Sets which doors the query gets through. By default it opens those that are not locked.
    #[doc(hidden)]
    pub fn with_keys(mut self, keys: KeyRing) -> Self {
        self.forbidden.keys = keys;
        self
    }

    pub(super) fn rules(&self) -> Rules {
        let Self { mesh: _, range, costs, forbidden, min_cost, max_cost, allowed_link_kinds } = *self;
        Rules { range, costs, forbidden, min_cost, max_cost, allowed_link_kinds }
    }

    /// Whether every area costs the same.
    pub(crate) fn has_uniform_areas(&self) -> bool {
        self.min_cost == self.max_cost
    }

    /// Whether all floor costs the same, and none is forbidden.
    pub(crate) fn has_uniform_cost(&self) -> bool {
        self.has_uniform_areas() && !self.mesh.doors.stops_bodies()
    }

    /// The cost per meter in a polygon.
    #[inline]
    pub(super) fn cost_of(&self, polygon: PolygonId) -> f64 {
        self.cost_in(self.mesh.polygon(polygon).zone())
    }

    #[inline]
    pub(crate) fn cost_in(&self, zone: Zone) -> f64 {
        let cost = self.cost_of_area(zone.area);
        zone.sill.door().map_or(cost, |door| cost + self.cost_on_sill(door))
    }

    #[inline]
    pub(super) fn cost_of_area(&self, area: Area) -> f64 {
        self.costs[usize::from(area.0)].into()
    }

    /// A shut door's cost is spread over the way across its sill.
    fn cost_on_sill(&self, door: usize) -> f64 {
        let doors = &self.mesh.doors;
        let highest = *AreaRule::COSTS.end();
        if doors.bars(door, self.forbidden.keys) {
            highest.into()
        } else if doors.status(door).stops_bodies() {
            (doors.leaf(door).door.cost / (2.0 * self.mesh.sill_depth())).min(highest).into()
        } else {
            0.0
        }
    }

    /// Whether floor is in a forbidden area, or under a door that the query does not get through.
    #[inline]
    pub(crate) fn forbids(&self, zone: Zone) -> bool {
        self.forbidden.has(self.mesh, zone)
    }

    #[inline]
    pub(crate) fn allows_step(&self, from: Zone, to: Zone) -> bool {
        self.forbidden.allows_step(self.mesh, from, to)
    }

    pub(crate) fn allows_kind(&self, kind: LinkKind) -> bool {
        self.allowed_link_kinds[kind as usize]
    }

    pub(crate) fn passes_doors(&self, doors: &[usize]) -> bool {
        !doors.iter().any(|&door| self.mesh.doors.bars(door, self.forbidden.keys))
    }

    pub(super) fn allows_link(&self, link_edge: &LinkEdge) -> bool {
        self.allows_kind(link_edge.kind)
            && (!link_edge.has_doors || self.passes_doors(self.mesh.doors_of_link(link_edge.link)))
            && self.allows_step(
                self.mesh.polygon(link_edge.from.polygon).zone(),
                self.mesh.polygon(link_edge.to.polygon).zone(),
            )
    }
}
