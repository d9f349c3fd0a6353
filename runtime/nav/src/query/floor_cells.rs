//! Divides the floor into cells, one cell at a time, for maps that spread over it.
//!
//! A cell is a connected part of the navmesh within one square of a grid. So a square has a cell for each story, and for
//! each side of a wall, and no passage is too narrow to have cells. A cell is named by one point in it.

use glam::{DVec2, Vec3};
use prowl_base::math::sides_of;

use super::Query;
use crate::mesh::{PolygonId, flat};

/// Meters by which a portal may miss a square, and still touch it.
const TOLERANCE: f64 = 1e-6;
/// A polygon with fewer square meters than this in a square only touches it.
const MIN_AREA: f64 = 1e-6;
const NEIGHBORS: [[f64; 2]; 8] =
    [[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [0.0, -1.0], [1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]];

#[derive(Clone, Copy)]
struct Square {
    center: DVec2,
    size: f64,
}

impl Square {
    fn around(point: Vec3, size: f32) -> Self {
        let size = f64::from(size);
        Self { center: ((flat(point) / size).floor() + 0.5) * size, size }
    }

    fn touches(self, from: DVec2, to: DVec2) -> bool {
        let half = DVec2::splat(self.size / 2.0 + TOLERANCE);
        let (from, to) = (from - self.center, to - self.center);
        from.min(to).cmple(half).all()
            && from.max(to).cmpge(-half).all()
            && from.perp_dot(to).abs() <= (to - from).abs().dot(half)
    }

    /// The area and the centroid of the part of a convex polygon that is in the square.
    fn overlap(self, corners: impl Iterator<Item = DVec2>) -> Option<(f64, DVec2)> {
        let mut ring = Vec::from_iter(corners.map(|corner| corner - self.center));
        let mut clipped = Vec::with_capacity(ring.len() + 4);
        for outward in [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y] {
            clipped.clear();
            for (&from, &to) in sides_of(&ring) {
                let [from_beyond, to_beyond] = [from, to].map(|point| point.dot(outward) - self.size / 2.0);
                if from_beyond <= 0.0 {
                    clipped.push(from);
                }
                if (from_beyond <= 0.0) != (to_beyond <= 0.0) {
                    clipped.push(from.lerp(to, from_beyond / (from_beyond - to_beyond)));
                }
            }
            std::mem::swap(&mut ring, &mut clipped);
        }
        let mut area = 0.0;
        let mut moment = DVec2::ZERO;
        for (&from, &to) in sides_of(&ring) {
            let triangle = from.perp_dot(to) / 2.0;
            area += triangle;
            moment += (from + to) * (triangle / 3.0);
        }
        if area > MIN_AREA { Some((area, self.center + moment / area)) } else { None }
    }
}

impl Query<'_> {
    /// The cell that a point is in, on a grid of squares of `size` meters. `None` if no loaded floor is near.
    #[doc(hidden)]
    pub fn floor_cell(&self, point: Vec3, size: f32) -> Option<Vec3> {
        let start = self.closest_point(point).ok().flatten().filter(|start| !start.is_coarse())?;
        Some(self.cell_at(start.polygon, start.position, size))
    }

    /// Visits the cells that can be reached from a cell in one step or by one link, with the cost in meters.
    #[doc(hidden)]
    pub fn visit_next_cells(&self, cell: Vec3, size: f32, visit: &mut dyn FnMut(Vec3, f32)) {
        // A cell that an obstacle has covered since it was found must not lead to the obstacle's far side.
        let start = self.snapping_within(size / 10.0).closest_point(cell).ok().flatten();
        let Some(start) = start.filter(|start| !start.is_coarse()) else { return };
        let square = Square::around(cell, size);
        let own = self.polygons_of_cell(start.polygon, square);
        for offset in NEIGHBORS {
            let beside = Square { center: square.center + DVec2::from(offset) * square.size, ..square };
            let mut done = Vec::new();
            for &polygon in &own {
                if done.contains(&polygon) || self.overlap(polygon, beside).is_none() {
                    continue;
                }
                let polygons = self.polygons_of_cell(polygon, beside);
                if let Some(next) = self.point_of_cell(&polygons, beside) {
                    visit(next, cell.distance(next));
                }
                done.extend(polygons);
            }
        }
        for (_, link) in own.iter().flat_map(|&polygon| self.mesh.link_edges_from(polygon)) {
            if self.allows_link(link) && square.touches(flat(link.from.position), flat(link.from.position)) {
                visit(self.cell_at(link.to.polygon, link.to.position, size), link.cost as f32);
            }
        }
    }

    fn cell_at(&self, polygon: PolygonId, point: Vec3, size: f32) -> Vec3 {
        let square = Square::around(point, size);
        self.point_of_cell(&self.polygons_of_cell(polygon, square), square).unwrap_or(point)
    }

    fn overlap(&self, polygon: PolygonId, square: Square) -> Option<(f64, DVec2)> {
        square.overlap(self.mesh.ring(polygon).iter().map(|edge| edge.at))
    }

    /// The polygons that can be reached from one without leaving a square, in the order of their ids.
    fn polygons_of_cell(&self, start: PolygonId, square: Square) -> Vec<PolygonId> {
        let mut polygons = vec![start];
        let mut done = 0;
        while let Some(&polygon) = polygons.get(done) {
            done += 1;
            for (from, to, edge) in self.mesh.sides(polygon) {
                if let Some(beyond) = edge.open_beyond(self.mesh, self.forbidden)
                    && square.touches(from, to)
                    && !polygons.contains(&beyond)
                {
                    polygons.push(beyond);
                }
            }
        }
        polygons.sort_unstable();
        polygons
    }

    /// The middle of the square if the cell has it, or else the middle of the cell's largest piece.
    fn point_of_cell(&self, polygons: &[PolygonId], square: Square) -> Option<Vec3> {
        if let Some(&polygon) = polygons.iter().find(|&&polygon| self.mesh.contains(polygon, square.center)) {
            return Some(self.mesh.with_height(polygon, square.center));
        }
        let pieces = polygons.iter().filter_map(|&polygon| Some((polygon, self.overlap(polygon, square)?)));
        let (polygon, (_, centroid)) = pieces.max_by(|(_, (a, _)), (_, (b, _))| a.total_cmp(b))?;
        Some(self.mesh.with_height(polygon, centroid))
    }
}
