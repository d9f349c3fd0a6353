//! Notices what has come in the way of a route since it was planned. Tiles that come and go do not count.

use glam::Vec3;

use super::shape::height_tolerance;
use crate::mesh::Rectangle;
use crate::{Crossing, DEFAULT_SNAP_RANGE, Location, NavMesh, Path, Query};

/// The volumes are looked up for this many legs at a time.
const LEGS_AT_ONCE: usize = 16;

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
