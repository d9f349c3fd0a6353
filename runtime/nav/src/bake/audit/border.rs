//! Evenly spaced points along the boundary of a navmesh.

use std::ops::Range;

use crate::mesh::{EdgeId, IdMap};
use crate::{Location, NavMesh};

/// How far the points are moved into the navmesh, as a fraction of their spacing.
const INSET: f64 = 0.02;

pub(super) struct BorderPoint {
    pub location: Location,
    /// The index of the closed outline that the point is on.
    pub ring: usize,
}

pub(super) struct Border {
    /// Ring after ring, each in order.
    pub points: Vec<BorderPoint>,
    /// The meters between points, along the boundary.
    pub spacing: f32,
    rings: Vec<Range<usize>>,
}

impl Border {
    pub fn new(mesh: &NavMesh, spacing: f32) -> Self {
        let mut border = Self { points: Vec::new(), spacing, rings: Vec::new() };
        let spacing = f64::from(spacing);
        let mut is_visited = IdMap::<EdgeId, bool>::default();
        for first in mesh.wall_ids() {
            let first_point = border.points.len();
            let mut wall = first;
            let mut along = 0.0;
            while !std::mem::replace(is_visited.entry(wall), true) {
                let [start, end] = mesh.ends(wall);
                let polygon = mesh.polygon_of(wall);
                let length = start.distance(end);
                let direction = (end - start).normalize_or_zero();
                let center = mesh.center(polygon);
                while along < length {
                    let at = (start + direction * along).move_towards(center, INSET * spacing);
                    let location = mesh.location(polygon, at);
                    border.points.push(BorderPoint { location, ring: border.rings.len() });
                    along += spacing;
                }
                along -= length;
                wall = mesh.vertex_of(mesh.next(wall));
            }
            if border.points.len() > first_point {
                border.rings.push(first_point..border.points.len());
            }
        }
        border
    }

    /// The point that comes `steps` after another on its ring.
    pub fn after(&self, point: usize, steps: usize) -> usize {
        let ring = &self.rings[self.points[point].ring];
        ring.start + (point - ring.start + steps) % ring.len()
    }

    /// About how far it is from one point to another along the boundary. Infinite if they are on different rings.
    pub fn distance_along(&self, from: usize, to: usize) -> f32 {
        let ring = self.points[from].ring;
        if ring != self.points[to].ring {
            return f32::INFINITY;
        }
        let steps = from.abs_diff(to);
        steps.min(self.rings[ring].len() - steps) as f32 * self.spacing
    }
}
