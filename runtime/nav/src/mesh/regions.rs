//! Keeps each patch labeled with its region: the connected floor of one zone that it is part of.
//!
//! After a change, searches spread from the changed tiles in step, and stop as soon as the labels are certain. The
//! two sides of a door usually meet again close by. If they do not, only the smaller side is visited.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::mesh_tile::Exit;
use super::{IdMap, MeshTile, NavMesh, PatchId, PolygonId, TilePosition, TileSide};

/// A label depends on the order of changes, so results may depend only on whether two labels are equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RegionId(u64);

impl RegionId {
    pub(super) const UNKNOWN: Self = Self(0);
}

impl From<u64> for RegionId {
    fn from(bits: u64) -> Self {
        Self(bits)
    }
}

impl From<RegionId> for u64 {
    fn from(region: RegionId) -> Self {
        region.0
    }
}

/// The edge of a search within the patches that had one label before the change.
struct Front {
    group: usize,
    region: RegionId,
    pending: VecDeque<PatchId>,
}

struct Labeling<'a> {
    mesh: &'a NavMesh,
    /// For each patch that was reached, one more than the number of the search that reached it.
    search_of: IdMap<PatchId, u32>,
    reached: Vec<PatchId>,
    /// A union-find forest of the searches. Those that have met are one group.
    parents: Vec<usize>,
    fronts: Vec<Front>,
}

impl RegionId {
    fn advance(&mut self) -> Self {
        self.0 += 1;
        *self
    }
}

impl MeshTile {
    /// The usual case, which needs no search: this tile connects its exits just as the tile that it replaces did. Both
    /// must have the same seams. Returns false, and changes nothing, if it connects them in another way.
    pub(super) fn take_labels_from(&mut self, before: &Self, last_label: &mut RegionId) -> bool {
        let patch_at = |tile: &Self, exit: &Exit| {
            let polygon = &tile.polygons[tile.edges[exit.edge as usize].polygon as usize];
            (polygon.patch as usize, polygon.zone())
        };
        let mut old_of_new = vec![None; self.patches.len()];
        let mut new_of_old = vec![None; before.patches.len()];
        for (own, other) in self.exits.iter().zip(before.exits.iter()) {
            let [(new, new_zone), (old, old_zone)] = [patch_at(self, own), patch_at(before, other)];
            let is_same = *old_of_new[new].get_or_insert(old) == old && *new_of_old[old].get_or_insert(new) == new;
            if !is_same || new_zone != old_zone {
                return false;
            }
        }
        for (patch, old) in self.patches.iter_mut().zip(old_of_new) {
            patch.region = old.map_or_else(|| last_label.advance(), |old| before.patches[old].region);
        }
        true
    }

    pub fn region_of(&self, polygon: u32) -> RegionId {
        self.patches[self.polygons[polygon as usize].patch as usize].region
    }
}

impl NavMesh {
    #[inline]
    pub(crate) fn region_of(&self, polygon: PolygonId) -> RegionId {
        self.tile(polygon.tile).region_of(polygon.index)
    }

    /// Labels the patches again, after the polygons at these positions have changed. Returns the tiles in which a
    /// label has changed.
    pub(super) fn label_regions(&mut self, changed: &BTreeSet<TilePosition>) -> BTreeSet<TilePosition> {
        if changed.is_empty() {
            return BTreeSet::new();
        }
        let mut near = changed.clone();
        near.extend(changed.iter().flat_map(|position| TileSide::ALL.map(|side| position.beside(side))));
        let mut labeling = Labeling {
            mesh: self,
            search_of: IdMap::default(),
            reached: Vec::new(),
            parents: Vec::new(),
            fronts: Vec::new(),
        };
        labeling.start_from(near.into_iter().filter_map(|position| self.tiles.at(position)));
        labeling.run();

        // A group that has found its whole region keeps one of its labels if that is free, or else gets a new one.
        let mut labels: BTreeMap<usize, RegionId> = labeling.fronts.iter().map(|it| (it.group, it.region)).collect();
        let mut taken: BTreeSet<RegionId> = labels.values().copied().collect();
        let mut last_label = self.last_region;
        let mut reached = Vec::new();
        for patch in std::mem::take(&mut labeling.reached) {
            let search = *labeling.search_of.entry(patch) as usize - 1;
            let group = labeling.group_of(search);
            let before = self.tile(patch.tile).patches[patch.index as usize].region;
            if before != RegionId::UNKNOWN && !labels.contains_key(&group) && taken.insert(before) {
                labels.insert(group, before);
            }
            reached.push((patch, group, before));
        }
        let mut relabeled = Vec::new();
        for (patch, group, before) in reached {
            let region = *labels.entry(group).or_insert_with(|| last_label.advance());
            if region != before {
                relabeled.push((patch, region));
            }
        }
        self.last_region = last_label;
        let mut tiles = BTreeSet::new();
        for (patch, region) in relabeled {
            let tile = self.tiles.get_mut(patch.tile);
            tile.patches[patch.index as usize].region = region;
            tiles.insert(tile.position);
        }
        tiles
    }
}

impl Labeling<'_> {
    fn start_from<'a>(&mut self, tiles: impl Iterator<Item = &'a MeshTile>) {
        for tile in tiles {
            for index in 0..tile.patches.len() as u32 {
                let patch = PatchId { tile: tile.id, index };
                self.parents.push(self.reached.len());
                self.reached.push(patch);
                *self.search_of.entry(patch) = self.reached.len() as u32;
            }
        }
        let mut found = VecDeque::new();
        for group in 0..self.parents.len() {
            self.expand(group, self.reached[group], &mut found);
            for patch in found.drain(..) {
                let region = self.mesh.tile(patch.tile).patches[patch.index as usize].region;
                self.fronts.push(Front { group, region, pending: VecDeque::from([patch]) });
            }
        }
    }

    /// Ends with at most one front for each group and for each label.
    fn run(&mut self) {
        let mut steps = 1;
        loop {
            self.merge_fronts();
            let mut per_group: BTreeMap<usize, u32> = BTreeMap::new();
            let mut per_region: BTreeMap<RegionId, u32> = BTreeMap::new();
            for front in &self.fronts {
                *per_group.entry(front.group).or_default() += 1;
                *per_region.entry(front.region).or_default() += 1;
            }
            if per_group.len() == self.fronts.len() && per_region.len() == self.fronts.len() {
                return;
            }
            let mut fronts = std::mem::take(&mut self.fronts);
            for front in fronts.iter_mut().filter(|it| per_group[&it.group] > 1 || per_region[&it.region] > 1) {
                for _ in 0..steps {
                    let Some(patch) = front.pending.pop_front() else { break };
                    self.expand(front.group, patch, &mut front.pending);
                }
            }
            self.fronts = fronts;
            steps += steps / 2 + 1;
        }
    }

    fn merge_fronts(&mut self) {
        let mut fronts = std::mem::take(&mut self.fronts);
        fronts.retain(|front| !front.pending.is_empty());
        for front in &mut fronts {
            front.group = self.group_of(front.group);
        }
        fronts.sort_by_key(|front| (front.group, front.region));
        fronts.dedup_by(|later, earlier| {
            let is_same = later.group == earlier.group && later.region == earlier.region;
            if is_same {
                earlier.pending.append(&mut later.pending);
            }
            is_same
        });
        self.fronts = fronts;
    }

    fn expand(&mut self, search: usize, patch: PatchId, pending: &mut VecDeque<PatchId>) {
        let mesh = self.mesh;
        let tile = mesh.tile(patch.tile);
        for edge in tile.exits.iter().map(|exit| &tile.edges[exit.edge as usize]) {
            let is_own = tile.polygons[edge.polygon as usize].patch == patch.index;
            let Some(beyond) = edge.beyond() else { continue };
            if !is_own || tile.is_zone_border(edge) {
                continue;
            }
            let neighbor = PatchId { tile: beyond.tile, index: mesh.polygon(beyond).patch };
            let entry = self.search_of.entry(neighbor);
            match (*entry as usize).checked_sub(1) {
                Some(other) => {
                    let [a, b] = [search, other].map(|search| self.group_of(search));
                    self.parents[a.max(b)] = a.min(b);
                }
                None => {
                    *entry = search as u32 + 1;
                    self.reached.push(neighbor);
                    pending.push_back(neighbor);
                }
            }
        }
    }

    fn group_of(&mut self, mut search: usize) -> usize {
        while self.parents[search] != search {
            self.parents[search] = self.parents[self.parents[search]];
            search = self.parents[search];
        }
        search
    }
}
