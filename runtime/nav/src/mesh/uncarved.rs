//! A small part of a navmesh as it would be without obstacles. Keeping a second navmesh would double the memory.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use super::source::TileSource;
use super::{NavMesh, Rectangle, TileRange};

/// How many parts are remembered.
const CACHE_SIZE: usize = 16;

#[derive(Debug, Default)]
pub(super) struct UncarvedCache(Mutex<VecDeque<(TileRange, Arc<NavMesh>)>>);

impl NavMesh {
    /// The coarse graph, with no tiles, obstacles or added areas.
    pub(crate) fn only_coarse_graph(&self) -> Self {
        Self { info: self.info, area_types: self.area_types.clone(), coarse: self.coarse.clone(), ..Self::default() }
    }

    /// The tiles that touch a rectangle, with no obstacles and no links.
    pub(crate) fn uncarved_around(&self, place: Rectangle) -> Arc<Self> {
        let range = self.tile_range(place);
        let cache = || self.derived.uncarved.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = cache().iter().find(|(known, _)| *known == range) {
            return known.clone();
        }
        let sources = self.tiles.within(range).map(|tile| {
            let mut source = TileSource::clone(&tile.source);
            source.set_carved(source.marked.clone(), tile.position, self.info.grid);
            (tile.position, Some(Arc::new(source)))
        });
        let mut part = Self {
            info: self.info,
            area_types: self.area_types.clone(),
            geometry: self.geometry.clone(),
            ..Self::default()
        };
        for position in part.install(sources.collect()) {
            part.update_region_edges(position);
        }
        let part = Arc::new(part);
        let mut cache = cache();
        cache.truncate(CACHE_SIZE - 1);
        cache.push_front((range, part.clone()));
        part
    }
}
