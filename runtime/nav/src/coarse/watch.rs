//! Notices what has come in the way of a route since it was planned. Tiles that come and go do not count.

use glam::Vec3;

use super::shape::height_tolerance;
use super::view::View;
use crate::mesh::Rectangle;
use crate::{Crossing, DEFAULT_SNAP_RANGE, Filter, Location, NavMesh, Path, Query, TilePosition};

/// The volumes are looked up for this many legs at a time.
const LEGS_AT_ONCE: usize = 16;
/// The meters between the points of a leg at which a floor is looked for.
const FLOOR_SPACING: f32 = 0.5;

/// The legs of a path that are not links, from the corner `first` on.
fn walked_legs(path: &Path, first: usize) -> impl Iterator<Item = [Vec3; 2]> {
    let legs = path.points.windows(2).enumerate().skip(first);
    legs.filter(|&(corner, _)| !path.has_link_at(corner)).map(|(_, leg)| [leg[0].position, leg[1].position])
}

impl NavMesh {
    /// The sorted hashes of the obstacles and areas that a line through these points crosses.
    pub(crate) fn volumes_along(&self, points: &[Location]) -> Vec<u64> {
        // The floor may rise or sink between the ends of a leg.
        let height_error = |leg: &[Vec3]| height_tolerance(false) + leg[0].distance(leg[1]) / 4.0;
        let mut hashes = Vec::new();
        let mut corners = Vec::new();
        for first in (0..points.len()).step_by(LEGS_AT_ONCE) {
            corners.clear();
            corners.extend(points[first..].iter().take(LEGS_AT_ONCE + 1).map(|point| point.position));
            for volume in self.volumes_touching(Rectangle::around(&corners, 0.0)) {
                if corners.windows(2).any(|leg| volume.cutter.crosses(leg[0], leg[1], height_error(leg))) {
                    hashes.push(volume.hash());
                }
            }
        }
        hashes.sort_unstable();
        hashes.dedup();
        hashes
    }

    /// The loaded tiles under the legs of a path that are walked. They are sorted.
    pub(crate) fn loaded_tiles_along(&self, path: &Path) -> Vec<TilePosition> {
        let mut positions = Vec::new();
        for leg in walked_legs(path, 0) {
            let near = self.tiles.within(self.tile_range(Rectangle::around(&leg, 0.0)));
            positions.extend(near.map(|tile| tile.position));
        }
        positions.sort_unstable();
        positions.dedup();
        positions
    }

    /// Whether the coarse graph has a floor under a path in one tile, from the corner `next` on. A path that was planned
    /// while the tile was loaded may use geometry that was added at run time, and has gone again.
    pub(crate) fn has_coarse_floor_under(&self, path: &Path, next: usize, position: TilePosition) -> bool {
        let uncarved = self.only_coarse_graph();
        let query = uncarved.query(&Filter::default());
        let Some(mut view) = View::new(&query) else { return true };
        let tile = self.tile_rectangle(position);
        // The graph's walls are off by less than this, and the middle of any gap is farther from a floor.
        let aside = self.agent_dimensions().radius.max(FLOOR_SPACING / 2.0);
        let mut has_floor = |point: Vec3, height_error: f32| {
            view.locate(point, aside, |_| true).is_some_and(|spot| (spot.position.y - point.y).abs() <= height_error)
        };
        let mut legs =
            walked_legs(path, next.saturating_sub(1)).filter(|leg| Rectangle::around(leg, 0.0).touches(&tile));
        legs.all(|[from, to]| {
            let steps = (from.distance(to) / FLOOR_SPACING).ceil().max(1.0);
            let points = (0..=steps as u32).map(|step| from.lerp(to, step as f32 / steps));
            let mut in_tile = points.filter(|&point| self.tile_position(point) == position);
            // The floor may rise or sink between the ends of a leg.
            in_tile.all(|point| {
                has_floor(point, 2.0 * height_tolerance(false) + point.distance(from).min(point.distance(to)) / 2.0)
            })
        })
    }

    /// Whether a link of a coarse route is still enabled, and still where it was.
    pub(crate) fn has_coarse_link(&self, crossing: &Crossing) -> bool {
        let is_near = |end: Vec3, point: Vec3| end.distance(point) <= 2.0 * DEFAULT_SNAP_RANGE;
        self.links_of_level(Rectangle::around(&[crossing.from], 0.0)).any(|it| {
            let leads = |from: Vec3, to: Vec3| is_near(from, crossing.from) && is_near(to, crossing.to);
            it.id == crossing.link
                && it.link.kind == crossing.kind
                && (leads(it.link.start, it.link.end) || (it.link.two_way && leads(it.link.end, it.link.start)))
        })
    }

    /// Whether the leg of a path that ends at a corner needs a tile that is not loaded.
    pub(crate) fn is_leg_unloaded(&self, path: &Path, corner: usize) -> bool {
        let Some([from, to]) = path.points.get(corner.wrapping_sub(1)..=corner) else { return false };
        let is_at_unloaded_end = || self.is_unloaded(from.position) || self.is_unloaded(to.position);
        if path.has_link_at(corner - 1) {
            is_at_unloaded_end()
        } else {
            self.is_unloaded(from.position.midpoint(to.position))
        }
    }
}

impl Query<'_> {
    /// Whether the tiles that are loaded now have a way for each part of a path that runs through them, from the
    /// corner `next` on. Geometry that was added at run time is only in such tiles.
    pub(crate) fn agrees_with_tiles(&self, path: &Path, next: usize) -> bool {
        let mesh = self.mesh;
        let mut entry = None;
        for corner in next.max(1)..=path.points.len() {
            let before = path.points[corner - 1].position;
            if path.is_coarse_at(corner) && !path.has_link_at(corner - 1) && !mesh.is_leg_unloaded(path, corner) {
                entry.get_or_insert(before);
            } else if let Some(entry) = entry.take()
                && let [Some(from), Some(to)] = [entry, before].map(|point| mesh.closest(point, DEFAULT_SNAP_RANGE))
                && !self.reaches(&from, &to)
            {
                return false;
            }
        }
        true
    }
}
