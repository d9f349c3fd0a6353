//! Builds again the tiles that a batch of changes has touched.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::changes::Pending;
use super::history::Change;
use super::small_islands::IslandJudge;
use super::source::TileSource;
use super::{MeshTile, NavMesh, NavTile, Rectangle, TilePosition, TileSide};

/// With fewer tiles, waking threads costs more than it saves.
const MANY_TILES: usize = 128;

/// The new sources of the tiles that may have changed. `None` for a tile that goes.
pub(super) type Sources = BTreeMap<TilePosition, Option<Arc<TileSource>>>;

pub(super) fn map_tiles<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync + Send) -> Vec<R> {
    if items.len() < MANY_TILES {
        return items.iter().map(work).collect();
    }
    prowl_base::parallel::map_with_scratch(items, |(), item| work(item))
}

impl NavMesh {
    pub(super) fn rebuild(&mut self, mut pending: Pending) {
        // The cached copy would keep the pages shared, and so make the change copy them.
        self.shared.take();
        self.derived = Arc::default();
        let renumbered = self.area_types.renumber();
        let mut sources = self.read_tiles(std::mem::take(&mut pending.tiles));
        self.drop_small_islands(&mut sources);

        let mut to_mark: BTreeSet<TilePosition> = sources.keys().copied().collect();
        to_mark.extend(self.positions_touching(&pending.changed_areas));
        let mut to_carve = to_mark.clone();
        to_carve.extend(self.positions_touching(&pending.changed_obstacles));
        let to_carve = Vec::from_iter(to_carve);
        let carved = map_tiles(&to_carve, |&position| {
            let mut source = TileSource::clone(self.source_at(position, &sources)?);
            if to_mark.contains(&position) {
                source.marked = self.mark_areas(position, &source);
            }
            source.set_carved(self.cut_obstacles(position, &source), position, self.info.grid);
            Some(Arc::new(source))
        });
        let mut sources: Sources = to_carve.into_iter().zip(carved).collect();

        let mut changed = self.keep_unchanged(&mut sources, &renumbered);
        for &position in sources.keys().chain(&changed) {
            pending.links.snap_again.push(self.tile_rectangle(position));
        }
        pending.links.snap_again.append(&mut pending.changed_obstacles);
        changed.extend(self.install(sources));
        changed.extend(self.update_links(pending.links));
        let mut has_changed_region_graph = false;
        for &position in &changed {
            has_changed_region_graph |= self.update_region_edges(position);
        }
        let tiles = Vec::from_iter(changed);
        self.history.add(Change { revision_before: self.revision, tiles, has_changed_region_graph });
        self.revision =
            prowl_base::hash::of(&(self.tiles.totals.polygons_hash, self.area_types.hash(), self.links.hash()));
    }

    pub(super) fn source_at<'a>(&'a self, position: TilePosition, sources: &'a Sources) -> Option<&'a Arc<TileSource>> {
        match sources.get(&position) {
            Some(source) => source.as_ref(),
            None => self.tiles.at(position).map(|tile| &tile.source),
        }
    }

    fn positions_touching<'a>(&'a self, places: &'a [Rectangle]) -> impl Iterator<Item = TilePosition> + 'a {
        places.iter().flat_map(|&place| self.tiles.within(self.tile_range(place))).map(|tile| tile.position)
    }

    fn read_tiles(&self, tiles: BTreeMap<TilePosition, Option<NavTile>>) -> Sources {
        let read = |(position, tile): &(TilePosition, Option<NavTile>)| {
            (*position, tile.clone().map(|tile| Arc::new(TileSource::of_baked(tile, &self.info))))
        };
        map_tiles(&Vec::from_iter(tiles), read).into_iter().collect()
    }

    /// Also adds the neighbors in which an island has become large enough, or too small.
    fn drop_small_islands(&self, sources: &mut Sources) {
        let around = |position: TilePosition| TileSide::ALL.map(|side| position.beside(side));
        let mut to_judge: BTreeSet<TilePosition> = sources.keys().flat_map(|&position| around(position)).collect();
        to_judge.extend(sources.keys());
        let mut judge = IslandJudge::new(self.info, self.coarse.as_deref());
        while let Some(position) = to_judge.pop_first() {
            let is_dropped = judge.judge(position, |position| self.source_at(position, sources).map(Arc::as_ref));
            let Some(source) = self.source_at(position, sources) else { continue };
            if source.is_dropped != is_dropped {
                let kept = source.fragments.without(&is_dropped);
                sources.insert(position, Some(Arc::new(TileSource { is_dropped, kept, ..TileSource::clone(source) })));
                to_judge.extend(around(position));
            }
        }
    }

    /// Takes out of `sources` the tiles whose polygons have stayed the same, and adds those that have a renumbered area
    /// type. Returns the positions that it took out.
    fn keep_unchanged(&mut self, sources: &mut Sources, renumbered: &[String]) -> BTreeSet<TilePosition> {
        let is_renumbered = |source: &TileSource| source.carved.area_names.iter().any(|name| renumbered.contains(name));
        if !renumbered.is_empty() {
            for tile in self.tiles.iter().filter(|tile| is_renumbered(&tile.source)) {
                sources.entry(tile.position).or_insert_with(|| Some(tile.source.clone()));
            }
        }
        let mut kept = BTreeSet::new();
        sources.retain(|&position, source| match (self.tiles.at(position), source) {
            (None, None) => false,
            (Some(tile), Some(source)) if has_same_polygons(tile, source) && !is_renumbered(source) => {
                self.tiles.get_mut(tile.id).source = source.clone();
                kept.insert(position);
                false
            }
            _ => true,
        });
        kept
    }
}

pub(super) fn has_same_bake(a: &TileSource, b: &TileSource) -> bool {
    a.baked_tile().map(std::ptr::from_ref) == b.baked_tile().map(std::ptr::from_ref)
}

fn has_same_polygons(tile: &MeshTile, source: &TileSource) -> bool {
    has_same_bake(&tile.source, source) && tile.source.hash == source.hash
}
