//! What a walker thinks of each area type and each kind of link.

use std::collections::BTreeMap;

use prowl_base::sparse::sparse_struct;
use serde::{Deserialize, Serialize};

use super::DEFAULT_SNAP_RANGE;
use crate::mesh::{Area, AreaSet, LinkEdge, MAX_AREAS};
use crate::{LinkKind, NavMesh};

/// What a [`Filter`] says of one area type.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum AreaRule {
    /// A metre of it is worth this many of plain floor, from 0.01 to 1000.
    Cost(f32),
    /// It is never entered. Whoever is in it already takes the shortest way out.
    Forbidden,
}

impl AreaRule {
    /// The costs that can be given. Others are clamped.
    #[doc(hidden)]
    pub const COSTS: std::ops::RangeInclusive<f32> = 0.01..=1000.0;
}

sparse_struct! {
    /// Makes paths prefer or avoid area types and links.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Filter {
        /// By area type. Any other costs the same as plain floor.
        pub areas: BTreeMap<String, AreaRule> = BTreeMap::new(),
        /// Kinds of link that are never taken.
        pub forbidden_links: Vec<LinkKind> = Vec::new(),
    }
}

impl Filter {
    /// This, with the rules of `base` for whatever it does not mention.
    #[doc(hidden)]
    pub fn over(&self, base: &Self) -> Self {
        let areas = base.areas.iter().chain(&self.areas).map(|(name, &rule)| (name.clone(), rule)).collect();
        let is_forbidden = |kind: &LinkKind| self.forbidden_links.contains(kind) || base.forbidden_links.contains(kind);
        Self { areas, forbidden_links: LinkKind::ALL.into_iter().filter(is_forbidden).collect(), ..Default::default() }
    }
}

/// A mesh as seen through a [`Filter`]. It is cheap to make.
#[derive(Clone, Copy, Debug)]
pub struct Query<'a> {
    pub(super) mesh: &'a NavMesh,
    pub(super) range: f32,
    costs: [f32; MAX_AREAS],
    pub(crate) forbidden: AreaSet,
    /// The least and the most that a metre costs.
    pub(super) cheapest: f32,
    pub(super) dearest: f32,
    /// By [`LinkKind`].
    takes_link: [bool; 4],
}

impl NavMesh {
    /// Asks with a filter.
    pub fn query(&self, filter: &Filter) -> Query<'_> {
        let takes_link = LinkKind::ALL.map(|kind| !filter.forbidden_links.contains(&kind));
        let (costs, forbidden) = ([1.0; MAX_AREAS], AreaSet::EMPTY);
        let mut query =
            Query { mesh: self, range: DEFAULT_SNAP_RANGE, costs, forbidden, cheapest: 1.0, dearest: 1.0, takes_link };
        for (name, &rule) in &filter.areas {
            let Ok(place) = self.area_names.binary_search(name) else { continue };
            let cost = match rule {
                AreaRule::Cost(cost) => cost.max(*AreaRule::COSTS.start()).min(*AreaRule::COSTS.end()),
                AreaRule::Forbidden => {
                    query.forbidden |= AreaSet::of(Area(place as u8 + 1));
                    *AreaRule::COSTS.end()
                }
            };
            (query.costs[place + 1], query.cheapest, query.dearest) =
                (cost, query.cheapest.min(cost), query.dearest.max(cost));
        }
        query
    }
}

impl Query<'_> {
    /// Snaps points to the mesh within this many metres, and not within [`DEFAULT_SNAP_RANGE`].
    pub fn snapping_within(self, range: f32) -> Self {
        Self { range, ..self }
    }

    /// Whether every area costs the same.
    pub(crate) fn is_even(&self) -> bool {
        self.cheapest == self.dearest
    }

    /// What a metre of a polygon costs.
    #[inline]
    pub(super) fn cost_of(&self, polygon: u32) -> f64 {
        self.costs[usize::from(self.mesh.polygon(polygon).area.0)].into()
    }

    pub(super) fn takes(&self, hop: &LinkEdge) -> bool {
        self.takes_link[hop.kind as usize]
            && self
                .forbidden
                .lets_step(self.mesh.polygon(hop.from.polygon).area, self.mesh.polygon(hop.to.polygon).area)
    }
}
