//! Holds a navmesh's tiles by position.
//!
//! The tiles are in square pages. Copies of a navmesh share pages and tiles, so a change copies only the page that it
//! is in, and only while an older copy is alive.

use std::sync::Arc;

use glam::IVec2;

use super::{MeshTile, TileId, TilePosition};

/// A page has 2 to this power tiles on each side.
const PAGE_BITS: u32 = 4;
const PAGE_SIDE: i32 = 1 << PAGE_BITS;
/// A [`TileId`] tells this many pages apart in each direction.
const PAGES_PER_ID: u32 = 1 << (16 - PAGE_BITS);

/// The most tiles that a navmesh spans in either direction, and in the whole rectangle around it.
pub(crate) const MAX_SPAN: i64 = 60_000;
pub(crate) const MAX_RECTANGLE: i64 = 50_000_000;

/// A rectangle of tile positions, with both ends included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TileRange {
    pub first: IVec2,
    pub last: IVec2,
}

impl TileRange {
    pub fn of(position: TilePosition) -> Self {
        Self { first: position.into(), last: position.into() }
    }

    pub fn union(self, other: Self) -> Self {
        Self { first: self.first.min(other.first), last: self.last.max(other.last) }
    }

    pub fn contains(self, other: Self) -> bool {
        self.union(other) == self
    }

    pub fn is_within_limits(self) -> bool {
        let size = self.last.as_i64vec2() - self.first.as_i64vec2() + 1;
        size.max_element() <= MAX_SPAN && size.element_product() <= MAX_RECTANGLE
    }
}

/// Sums over tiles. They are integers, so that they do not depend on the order of changes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Totals {
    pub tiles: usize,
    pub polygons: usize,
    /// In [`Totals::AREA_UNIT`]s.
    area: u128,
    /// Of the tiles' inputs to the bake.
    pub inputs_hash: u64,
    /// Of the tiles' polygons.
    pub polygons_hash: u64,
}

impl Totals {
    /// In square meters.
    const AREA_UNIT: f64 = 1.0 / (1u64 << 40) as f64;

    fn of(tile: &MeshTile) -> Self {
        Self {
            tiles: 1,
            polygons: tile.polygons.len(),
            area: (tile.area() / Self::AREA_UNIT) as u128,
            inputs_hash: tile.source.baked.as_ref().map_or(0, |baked| baked.tile.inputs),
            polygons_hash: tile.source.hash,
        }
    }

    fn replace(&mut self, old: Self, new: Self) {
        self.tiles = self.tiles - old.tiles + new.tiles;
        self.polygons = self.polygons - old.polygons + new.polygons;
        self.area = self.area - old.area + new.area;
        self.inputs_hash = self.inputs_hash.wrapping_sub(old.inputs_hash).wrapping_add(new.inputs_hash);
        self.polygons_hash = self.polygons_hash.wrapping_sub(old.polygons_hash).wrapping_add(new.polygons_hash);
    }

    /// In square meters.
    pub fn area(&self) -> f64 {
        self.area as f64 * Self::AREA_UNIT
    }
}

#[derive(Clone)]
struct Page {
    /// Row after row.
    tiles: [Option<Arc<MeshTile>>; 1 << (2 * PAGE_BITS)],
    totals: Totals,
}

#[derive(Clone, Default)]
pub(crate) struct TileStore {
    /// Row after row. A page without tiles is `None`.
    pages: Arc<[Option<Arc<Page>>]>,
    /// The position of the first page, and the number of pages in each direction.
    origin: IVec2,
    size: IVec2,
    pub totals: Totals,
}

impl std::fmt::Debug for TileStore {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.totals.fmt(f)
    }
}

impl TileStore {
    /// The index of a tile's page, and of the tile in that page.
    #[inline(always)]
    fn place_of(&self, TileId(id): TileId) -> Option<(usize, usize)> {
        let column = (id >> PAGE_BITS).wrapping_sub(self.origin.x as u32) % PAGES_PER_ID;
        let row = (id >> (16 + PAGE_BITS)).wrapping_sub(self.origin.y as u32) % PAGES_PER_ID;
        if column >= self.size.x as u32 {
            return None;
        }
        let side = PAGE_SIDE as u32;
        Some(((row * self.size.x as u32 + column) as usize, ((id >> 16) % side * side + id % side) as usize))
    }

    #[inline(always)]
    pub fn get(&self, id: TileId) -> Option<&MeshTile> {
        let (page, slot) = self.place_of(id)?;
        self.pages.get(page)?.as_ref()?.tiles[slot].as_deref()
    }

    #[inline(always)]
    pub fn at(&self, position: TilePosition) -> Option<&MeshTile> {
        self.get(position.into()).filter(|tile| tile.position == position)
    }

    /// A rectangle that holds every tile. It may be larger than it has to be.
    pub fn range(&self) -> TileRange {
        TileRange { first: self.origin * PAGE_SIDE, last: (self.origin + self.size) * PAGE_SIDE - 1 }
    }

    /// The smallest rectangle that holds every tile. This visits all tiles.
    pub fn exact_range(&self) -> Option<TileRange> {
        self.iter().map(|tile| TileRange::of(tile.position)).reduce(TileRange::union)
    }

    /// Every tile, in an order that depends only on the positions.
    pub fn iter(&self) -> impl Iterator<Item = &MeshTile> + Clone {
        self.pages.iter().flatten().flat_map(|page| page.tiles.iter().flatten()).map(|tile| &**tile)
    }

    /// The tiles in a rectangle, in the same order.
    pub fn within(&self, range: TileRange) -> impl Iterator<Item = &MeshTile> {
        let first_page = (range.first >> PAGE_BITS).max(self.origin);
        let last_page = (range.last >> PAGE_BITS).min(self.origin + self.size - 1);
        let places = (first_page.y..last_page.y + 1)
            .flat_map(move |z| (first_page.x..last_page.x + 1).map(move |x| IVec2::new(x, z)));
        let pages = places.filter_map(|at| {
            let local = at - self.origin;
            Some((at * PAGE_SIDE, self.pages[(local.y * self.size.x + local.x) as usize].as_deref()?))
        });
        pages.flat_map(move |(corner, page)| {
            let first = range.first.max(corner) - corner;
            let last = range.last.min(corner + (PAGE_SIDE - 1)) - corner;
            let row = move |z: i32| &page.tiles[(z * PAGE_SIDE + first.x) as usize..=(z * PAGE_SIDE + last.x) as usize];
            (first.y..last.y + 1).flat_map(row).flatten().map(|tile| &**tile)
        })
    }

    /// The tile in which the sum of areas passes `area`, and how much of `area` is left at its start.
    pub fn tile_at_area(&self, mut area: f64) -> Option<(&MeshTile, f64)> {
        for page in self.pages.iter().flatten() {
            if area >= page.totals.area() {
                area -= page.totals.area();
                continue;
            }
            for tile in page.tiles.iter().flatten() {
                if area < tile.area() {
                    return Some((tile, area));
                }
                area -= tile.area();
            }
        }
        None
    }

    /// Makes room for tiles in a rectangle. Together with the present tiles, it must be within the limits.
    pub(super) fn reserve(&mut self, range: TileRange) {
        if self.range().contains(range) {
            return;
        }
        let place_of = |index: usize| self.origin + IVec2::new(index as i32 % self.size.x, index as i32 / self.size.x);
        let present = self.pages.iter().enumerate().filter_map(|(index, page)| Some((place_of(index), page.as_ref()?)));
        let first = present.clone().fold(range.first >> PAGE_BITS, |first, (at, _)| first.min(at));
        let last = present.clone().fold(range.last >> PAGE_BITS, |last, (at, _)| last.max(at));
        let size = last - first + 1;
        let mut pages = vec![None; size.element_product() as usize];
        for (at, page) in present {
            pages[((at.y - first.y) * size.x + at.x - first.x) as usize] = Some(page.clone());
        }
        self.pages = pages.into();
        self.origin = first;
        self.size = size;
    }

    /// Adds a tile, for which there must be room, or replaces the one at its position.
    pub(super) fn insert(&mut self, tile: MeshTile) {
        self.change_slot(tile.id, |slot| *slot = Some(Arc::new(tile)));
    }

    pub(super) fn remove(&mut self, id: TileId) {
        self.change_slot(id, |slot| *slot = None);
    }

    /// The tile must be present. A change must not affect its [`Totals`].
    pub(super) fn get_mut(&mut self, id: TileId) -> &mut MeshTile {
        let (page, slot) = self.place_of(id).expect("the id is of a present tile");
        let page = Arc::make_mut(&mut self.pages)[page].as_mut().map(Arc::make_mut);
        Arc::make_mut(page.and_then(|page| page.tiles[slot].as_mut()).expect("the id is of a present tile"))
    }

    fn change_slot(&mut self, id: TileId, change: impl FnOnce(&mut Option<Arc<MeshTile>>)) {
        let (index, slot) = self.place_of(id).expect("room was reserved");
        let place = &mut Arc::make_mut(&mut self.pages)[index];
        let empty = || Arc::new(Page { tiles: [const { None }; _], totals: Totals::default() });
        let page = Arc::make_mut(place.get_or_insert_with(empty));
        let old = page.tiles[slot].as_deref().map(Totals::of).unwrap_or_default();
        change(&mut page.tiles[slot]);
        let new = page.tiles[slot].as_deref().map(Totals::of).unwrap_or_default();
        page.totals.replace(old, new);
        self.totals.replace(old, new);
        if page.totals.tiles == 0 {
            *place = None;
        }
    }
}
