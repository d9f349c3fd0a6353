//! What a tile of a navmesh is made from, stage by stage. A change starts again from the first stage that it affects.

use std::sync::Arc;

use super::faces::Faces;
use super::seams::Border;
use super::small_islands::Fragments;
use super::{BakeInfo, Grid, NavTile, Tile, TilePosition};

/// A stage that changes nothing shares the faces of the stage before it.
#[derive(Clone, Debug)]
pub(crate) struct TileSource {
    /// `None` for ready polygons.
    pub baked: Option<NavTile>,
    pub(super) fragments: Arc<Fragments>,
    /// For each fragment, whether it is part of an island that is too small.
    pub(super) is_dropped: Vec<bool>,
    /// Without the small islands.
    pub(super) kept: Arc<Faces>,
    /// With the areas that were added at run time.
    pub(super) marked: Arc<Faces>,
    /// With the obstacles cut out.
    pub carved: Arc<Faces>,
    /// The seams of `carved`.
    pub(super) border: Arc<Border>,
    /// A hash of `carved` and its heights.
    pub hash: u64,
}

impl TileSource {
    pub fn of_baked(baked: NavTile, info: &BakeInfo) -> Self {
        let fragments = Fragments::new(Faces::of_tile(&baked.tile, info), baked.position(), info.grid);
        Self::new(Some(baked), fragments)
    }

    pub fn of_polygons(faces: Faces) -> Self {
        Self::new(None, Fragments::whole(faces))
    }

    fn new(baked: Option<NavTile>, fragments: Fragments) -> Self {
        let faces = fragments.faces.clone();
        let mut source = Self {
            baked,
            is_dropped: vec![false; fragments.count()],
            kept: faces.clone(),
            marked: faces.clone(),
            carved: faces,
            border: fragments.border.clone(),
            fragments: Arc::new(fragments),
            hash: 0,
        };
        source.rehash();
        source
    }

    pub fn baked_tile(&self) -> Option<&Tile> {
        self.baked.as_ref().map(|baked| &*baked.tile)
    }

    pub(super) fn set_carved(&mut self, carved: Arc<Faces>, position: TilePosition, grid: Grid) {
        if Arc::ptr_eq(&carved, &self.carved) {
            return;
        }
        self.border = if Arc::ptr_eq(&carved, &self.fragments.faces) {
            self.fragments.border.clone()
        } else {
            Arc::new(Border::of(&carved, position, grid))
        };
        self.carved = carved;
        self.rehash();
    }

    fn rehash(&mut self) {
        self.hash = self.carved.hash(self.baked_tile().map_or(0, |tile| tile.inputs));
    }
}
