//! Puts changed tiles into a navmesh, and joins them to the rest.

use std::collections::BTreeSet;

use super::layout::lay_out;
use super::rebuild::{Sources, has_same_bake, map_tiles};
use super::source::TileSource;
use super::{NavMesh, TilePosition, TileRange, TileSide};

impl NavMesh {
    /// Lays out the tiles, joins them to their neighbors and labels their regions. Returns the tiles whose ways
    /// between regions may have changed.
    pub(super) fn install(&mut self, sources: Sources) -> BTreeSet<TilePosition> {
        let with_new_seams = self.tiles_with_new_seams(&sources);
        let mut to_lay_out = Vec::from_iter(sources.keys().chain(&with_new_seams).copied());
        to_lay_out.sort_unstable();
        to_lay_out.dedup();
        let tiles = map_tiles(&to_lay_out, |&position| {
            let neighbors = TileSide::ALL.map(|side| self.source_at(position.beside(side), &sources));
            Some(lay_out(position, self.source_at(position, &sources)?, neighbors, &self.info, &self.area_types))
        });

        let stale_edges = self.edges_at_corners_of(&to_lay_out);
        for (&position, source) in &sources {
            if source.is_none() && self.tiles.at(position).is_some() {
                self.tiles.remove(position.into());
            }
        }
        if let Some(range) = tiles.iter().flatten().map(|tile| TileRange::of(tile.position)).reduce(TileRange::union) {
            self.tiles.reserve(range);
        }
        let mut unlabeled: BTreeSet<TilePosition> = sources.keys().copied().collect();
        for mut tile in tiles.into_iter().flatten() {
            match self.tiles.at(tile.position) {
                // A neighbor has only had its edges split again.
                Some(before) if !sources.contains_key(&tile.position) => {
                    tile.patches = before.patches.clone();
                    tile.link_edges = before.link_edges.clone();
                    tile.arriving_link_edges = before.arriving_link_edges.clone();
                }
                Some(before) if !with_new_seams.contains(&tile.position) => {
                    let is_labeled = tile.take_labels_from(before, &mut self.last_region);
                    if is_labeled {
                        unlabeled.remove(&tile.position);
                    }
                }
                _ => {}
            }
            self.tiles.insert(tile);
        }

        self.join_portals(&to_lay_out);
        let mut with_new_edges = self.join_corners(&to_lay_out, stale_edges);
        with_new_edges.extend(to_lay_out);
        self.forget_around(&with_new_edges);

        let mut changed = self.label_regions(&unlabeled);
        changed.extend(sources.into_keys());
        let mut affected = changed.clone();
        for position in changed {
            affected.extend(TileSide::ALL.map(|side| position.beside(side)));
            affected.extend(self.links.tiles_linked_with(self.tile_rectangle(position)));
        }
        affected
    }

    /// The positions on both sides of each seam that has changed.
    fn tiles_with_new_seams(&self, sources: &Sources) -> BTreeSet<TilePosition> {
        let mut positions = BTreeSet::new();
        for (&position, source) in sources {
            let before = self.tiles.at(position).map(|tile| &*tile.source);
            for side in TileSide::ALL.into_iter().filter(|&side| !has_same_seams(before, source.as_deref(), side)) {
                positions.extend([position, position.beside(side)]);
            }
        }
        positions
    }
}

fn has_same_seams(before: Option<&TileSource>, after: Option<&TileSource>, side: TileSide) -> bool {
    let [old, new] = [before, after].map(|source| source.map_or(&[][..], |source| source.border.on(side)));
    if old.is_empty() && new.is_empty() {
        return true;
    }
    before.zip(after).is_some_and(|(before, after)| has_same_bake(before, after))
        && old.len() == new.len()
        && old.iter().zip(new).all(|(old, new)| old.is_same_line_as(new))
}
