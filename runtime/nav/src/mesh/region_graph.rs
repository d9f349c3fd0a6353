//! Which regions border on each other, or are joined by links. Reachability is decided here, without a search over
//! polygons.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use rpds::RedBlackTreeMapSync;

use super::{LinkEdge, MeshTile, NavMesh, PolygonId, RegionId, TilePosition, Zone};
use crate::{LinkId, LinkKind};

/// A way from one region into another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RegionEdge {
    pub from: RegionId,
    pub to: RegionId,
    pub from_zone: Zone,
    pub to_zone: Zone,
    /// `None` for walking.
    pub link: Option<LinkKind>,
    /// The link, if it leads through doors.
    pub through_doors: Option<LinkId>,
}

/// Names an island by one of its regions. Like a region's label, it may only be compared for equality.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct IslandId(RegionId);

#[derive(Clone, Debug, Default)]
pub(crate) struct RegionGraph {
    /// By the region that they start in, each with the number of tiles that it starts in.
    edges: RedBlackTreeMapSync<RegionId, BTreeMap<RegionEdge, u32>>,
    of_tile: RedBlackTreeMapSync<TilePosition, Vec<RegionEdge>>,
    /// The island of each region that has an edge. Any other region is an island by itself.
    islands: Arc<OnceLock<BTreeMap<RegionId, IslandId>>>,
}

impl RegionGraph {
    pub fn edges_from(&self, from: RegionId) -> impl Iterator<Item = &RegionEdge> {
        self.edges.get(&from).into_iter().flat_map(BTreeMap::keys)
    }

    pub fn island_of(&self, region: RegionId) -> IslandId {
        self.islands.get_or_init(|| self.find_islands()).get(&region).copied().unwrap_or(IslandId(region))
    }

    fn find_islands(&self) -> BTreeMap<RegionId, IslandId> {
        let mut islands = BTreeMap::new();
        for &first in self.edges.keys() {
            let mut pending = vec![first];
            while let Some(region) = pending.pop() {
                if let std::collections::btree_map::Entry::Vacant(entry) = islands.entry(region) {
                    entry.insert(IslandId(first));
                    pending.extend(self.edges_from(region).filter(|edge| edge.link.is_none()).map(|edge| edge.to));
                }
            }
        }
        islands
    }

    /// Returns whether the edge is new.
    fn add(&mut self, edge: RegionEdge) -> bool {
        let Some(counts) = self.edges.get_mut(&edge.from) else {
            self.edges.insert_mut(edge.from, BTreeMap::from([(edge, 1)]));
            return true;
        };
        let count = counts.entry(edge).or_default();
        *count += 1;
        *count == 1
    }

    /// Returns whether no tile has the edge any more.
    fn remove(&mut self, edge: RegionEdge) -> bool {
        let Some(counts) = self.edges.get_mut(&edge.from) else { return false };
        if let Some(count @ 2..) = counts.get_mut(&edge) {
            *count -= 1;
            return false;
        }
        counts.remove(&edge);
        if counts.is_empty() {
            self.edges.remove_mut(&edge.from);
        }
        true
    }

    /// Returns whether the graph has gained or lost an edge.
    fn set_edges_of(&mut self, position: TilePosition, edges: Vec<RegionEdge>) -> bool {
        let before = self.of_tile.get(&position).cloned().unwrap_or_default();
        if before == edges {
            return false;
        }
        let mut has_changed = false;
        let mut are_islands_stale = false;
        for &edge in &edges {
            let is_new = self.add(edge);
            has_changed |= is_new;
            are_islands_stale |= is_new && edge.link.is_none();
        }
        for edge in before {
            let is_gone = self.remove(edge);
            has_changed |= is_gone;
            are_islands_stale |= is_gone && edge.link.is_none();
        }
        if edges.is_empty() {
            self.of_tile.remove_mut(&position);
        } else {
            self.of_tile.insert_mut(position, edges);
        }
        if are_islands_stale {
            self.islands = Arc::default();
        }
        has_changed
    }
}

impl NavMesh {
    pub(crate) fn island_of(&self, polygon: PolygonId) -> IslandId {
        self.region_graph.island_of(self.region_of(polygon))
    }

    /// Numbers the islands from 0, in the order of their first polygons. This visits every tile.
    pub(crate) fn number_islands(&self) -> BTreeMap<IslandId, u32> {
        let mut numbers = BTreeMap::new();
        for patch in self.tiles.iter().flat_map(|tile| &tile.patches) {
            let next = numbers.len() as u32;
            numbers.entry(self.region_graph.island_of(patch.region)).or_insert(next);
        }
        numbers
    }

    /// Lists again the ways between regions that start in a tile. Returns whether the graph has changed.
    pub(super) fn update_region_edges(&mut self, position: TilePosition) -> bool {
        let edges = self.tiles.at(position).map(|tile| self.region_edges_in(tile)).unwrap_or_default();
        self.region_graph.set_edges_of(position, edges)
    }

    fn region_edges_in(&self, tile: &MeshTile) -> Vec<RegionEdge> {
        let between = |from: u32, to: PolygonId, link: Option<&LinkEdge>| RegionEdge {
            from: tile.region_of(from),
            to: self.region_of(to),
            from_zone: tile.polygons[from as usize].zone(),
            to_zone: self.polygon(to).zone(),
            link: link.map(|link| link.kind),
            through_doors: link.filter(|link| link.has_doors).map(|link| link.link),
        };
        let borders = tile.edges.iter().filter(|edge| tile.is_zone_border(edge));
        let on_foot = borders.filter_map(|edge| Some(between(edge.polygon, edge.beyond()?, None)));
        let by_link = tile.link_edges.iter().map(|it| between(it.from.polygon.index, it.to.polygon, Some(it)));
        let mut edges: Vec<RegionEdge> = on_foot.chain(by_link).filter(|edge| edge.from != edge.to).collect();
        edges.sort_unstable();
        edges.dedup();
        edges
    }
}
