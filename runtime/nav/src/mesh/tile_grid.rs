//! Finds a navmesh's tiles and polygons by place.

use glam::{DVec2, IVec2, Vec2, Vec3};
use prowl_base::math::ground;

use super::{MeshTile, NavMesh, NavTile, PolygonId, Rectangle, TilePosition, TileRange};

impl NavMesh {
    /// The width of a tile, in meters. A navmesh of ready polygons is one tile, of infinite width.
    pub fn tile_width(&self) -> f32 {
        if self.is_baked() { self.info.grid.tile_width() as f32 } else { f32::INFINITY }
    }

    /// The position of the tile that a point is in, whether or not the navmesh has that tile.
    #[doc(alias = "calcTileLoc")]
    pub fn tile_position(&self, point: Vec3) -> TilePosition {
        self.position_at(ground(point).as_dvec2())
    }

    /// The baked tile at a position, if the navmesh has it.
    #[doc(alias = "getTileAt")]
    pub fn tile_at(&self, position: TilePosition) -> Option<&NavTile> {
        self.tiles.at(position)?.source.baked.as_ref()
    }

    /// The baked tiles that the navmesh has. A tile may have no polygons, if nothing in it is walkable.
    pub fn tiles(&self) -> impl Iterator<Item = &NavTile> {
        self.tiles.iter().filter_map(|tile| tile.source.baked.as_ref())
    }

    #[inline]
    pub(crate) fn position_at(&self, point: DVec2) -> TilePosition {
        if !self.is_baked() {
            return TilePosition::default();
        }
        // Truncation is much faster than `floor` on processors that have no instruction for that.
        let scaled = point / self.info.grid.tile_width();
        let truncated = scaled.as_ivec2();
        truncated.saturating_sub(IVec2::select(truncated.as_dvec2().cmpgt(scaled), IVec2::ONE, IVec2::ZERO)).into()
    }

    #[inline]
    pub(crate) fn tile_range(&self, place: Rectangle) -> TileRange {
        TileRange { first: self.position_at(place.min).into(), last: self.position_at(place.max).into() }
    }

    /// A rectangle that holds every tile.
    pub(crate) fn extent(&self) -> TileRange {
        if self.is_baked() { self.tiles.range() } else { TileRange::of(TilePosition::default()) }
    }

    pub(crate) fn tile_rectangle(&self, position: TilePosition) -> Rectangle {
        if !self.is_baked() {
            return Rectangle { min: DVec2::MIN, max: DVec2::MAX };
        }
        let [min, max] = self.info.grid.tile_corners(position);
        Rectangle { min, max }
    }

    /// The tiles that may be within `radius` of a point.
    #[inline]
    pub(crate) fn tiles_near(&self, point: Vec2, radius: f32) -> impl Iterator<Item = &MeshTile> {
        // A point on a border, or rounded across it, is near both tiles.
        let reach = f64::from(radius) + 2e-7 * f64::from(point.abs().max_element()) + 1e-9;
        let place = Rectangle { min: point.as_dvec2() - reach, max: point.as_dvec2() + reach };
        self.tiles.within(self.tile_range(place))
    }

    /// Every polygon that may be within `radius` of a point. A polygon can appear more than once.
    pub(crate) fn polygons_near(&self, point: Vec2, radius: f32) -> impl Iterator<Item = PolygonId> {
        let in_tile = move |tile| MeshTile::polygons_near(tile, point, radius);
        self.tiles_near(point, radius).flat_map(in_tile)
    }

    /// A hash of the tiles that a line through these points crosses.
    pub(crate) fn version_along(&self, points: impl Iterator<Item = Vec3> + Clone) -> u64 {
        let mut sum = 0u64;
        for (from, to) in points.clone().map(ground).zip(points.skip(1).map(ground)) {
            // Split the line into pieces shorter than a tile. Their bounding boxes cover the line and little else.
            let pieces = (2.0 * from.distance(to) / self.tile_width()) as u32 + 1;
            let position_of =
                |end: u32| IVec2::from(self.position_at(from.lerp(to, end as f32 / pieces as f32).into()));
            let mut a = position_of(0);
            for b in (1..=pieces).map(position_of) {
                for x in a.x.min(b.x)..=a.x.max(b.x) {
                    for z in a.y.min(b.y)..=a.y.max(b.y) {
                        sum = sum.wrapping_add(self.tiles.at(TilePosition { x, z }).map_or(0, |tile| tile.source.hash));
                    }
                }
                a = b;
            }
        }
        sum
    }

    /// The corners of each tile that has polygons, at the height of its lowest floor.
    #[doc(hidden)]
    pub fn tile_outlines(&self) -> impl Iterator<Item = [Vec3; 4]> + '_ {
        self.tiles.iter().filter(|tile| tile.source.baked.is_some()).filter_map(|tile| {
            let height = tile.bounds?.min.y;
            let [min, max] = self.info.grid.tile_corners(tile.position).map(|corner| corner.as_vec2());
            let corners = [min, Vec2::new(max.x, min.y), max, Vec2::new(min.x, max.y)];
            Some(corners.map(|corner| Vec3::new(corner.x, height, corner.y)))
        })
    }
}

impl MeshTile {
    fn polygons_near(&self, point: Vec2, radius: f32) -> impl Iterator<Item = PolygonId> {
        self.index.near(point, radius).map(|index| self.polygon_id(index))
    }
}
