//! The convex cells of one tile, in the form that coarse queries run on.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, Vec2, Vec3};
use prowl_base::math::ground;

use super::relief::Relief;
use crate::mesh::{Area, Faces, Rectangle, Side, Sill, TileSide, Zone, flat};
use crate::query::nearest_on_segment;

/// The most meters by which simplifying changes a height, in a tile with one story and in a tile with several.
const HEIGHT_TOLERANCE: f32 = 0.75;
const HEIGHT_TOLERANCE_OF_STORIES: f32 = 0.4;

pub(super) fn height_tolerance(has_stories: bool) -> f32 {
    if has_stories { HEIGHT_TOLERANCE_OF_STORIES } else { HEIGHT_TOLERANCE }
}

#[derive(Clone, Default)]
pub(super) struct Shape {
    pub cells: Box<[Cell]>,
    pub corners: Box<[CellCorner]>,
    /// Whether cells may lie above each other.
    pub has_stories: bool,
}

#[derive(Clone)]
pub(super) struct Cell {
    /// Counter-clockwise in (x, z).
    pub corners: Range<u32>,
    pub center: Vec2,
    pub area: Area,
    pub sill: Sill,
    pub relief: Option<Arc<Relief>>,
}

/// A corner, and the side that starts at it.
#[derive(Clone, Copy)]
pub(super) struct CellCorner {
    pub at: Vec3,
    pub next: u32,
    pub cell: u32,
    pub beyond: Beyond,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Beyond {
    Wall,
    Seam(TileSide),
    /// The side of another cell that runs the other way.
    Corner(u32),
}

impl Cell {
    #[inline]
    pub fn zone(&self) -> Zone {
        Zone { area: self.area, sill: self.sill }
    }
}

/// The point of a shape that best stands for another point.
#[derive(Clone, Copy)]
pub(super) struct Nearest {
    pub cell: u32,
    pub position: Vec3,
    /// A distance in which an error of the height does not count.
    pub distance: f32,
}

impl Shape {
    /// `area_of` gives the navmesh's number for an area type of the faces. `height_of` takes a polygon and a corner.
    pub fn new(
        faces: &Faces,
        tile: Rectangle,
        has_stories: bool,
        area_of: impl Fn(Area) -> Area,
        height_of: impl Fn(u32, usize) -> f32,
    ) -> Self {
        let middle = tile.min.midpoint(tile.max);
        let mut cells = Vec::with_capacity(faces.polygons.len());
        let mut corners = Vec::with_capacity(faces.corners.len());
        for (polygon, cell) in faces.polygons.iter().zip(0..) {
            let mut sum = DVec2::ZERO;
            for index in polygon.corners.clone() {
                let corner = faces.corners[index as usize];
                let next = polygon.next(index);
                let along = (faces.corners[next as usize].at - corner.at).abs();
                let beyond = match corner.side {
                    Side::Wall => Beyond::Wall,
                    Side::Inner(twin) => Beyond::Corner(twin),
                    Side::Seam if along.y > along.x && corner.at.x < middle.x => Beyond::Seam(TileSide::LowX),
                    Side::Seam if along.y > along.x => Beyond::Seam(TileSide::HighX),
                    Side::Seam if corner.at.y < middle.y => Beyond::Seam(TileSide::LowZ),
                    Side::Seam => Beyond::Seam(TileSide::HighZ),
                };
                let at = Vec3::new(corner.at.x as f32, height_of(cell, index as usize), corner.at.y as f32);
                corners.push(CellCorner { at, next, cell, beyond });
                sum += corner.at;
            }
            let center = (sum / polygon.corners.len() as f64).as_vec2();
            cells.push(Cell {
                corners: polygon.corners.clone(),
                center,
                area: area_of(polygon.area),
                sill: polygon.sill,
                relief: None,
            });
        }
        Self { cells: cells.into(), corners: corners.into(), has_stories }
    }

    /// The cells in the form that volumes are cut into. Each has its index in place of a floor, and its pieces keep that.
    pub fn to_faces(&self, area_names: &[String]) -> Faces {
        let mut faces = Faces { area_names: area_names.to_vec(), ..Faces::default() };
        for (cell, index) in self.cells.iter().zip(0..) {
            for corner in self.ring(index) {
                let side = match corner.beyond {
                    Beyond::Wall => Side::Wall,
                    Beyond::Seam(_) => Side::Seam,
                    Beyond::Corner(twin) => Side::Inner(twin),
                };
                faces.corners.push(crate::mesh::FaceCorner { at: flat(corner.at), height: corner.at.y, side });
            }
            faces.close_polygon(index, cell.area);
        }
        faces
    }

    #[inline]
    pub fn ring(&self, cell: u32) -> &[CellCorner] {
        let corners = &self.cells[cell as usize].corners;
        &self.corners[corners.start as usize..corners.end as usize]
    }

    /// The start and the end of a corner's side.
    #[inline]
    pub fn ends(&self, corner: &CellCorner) -> [Vec3; 2] {
        [corner.at, self.corners[corner.next as usize].at]
    }

    /// The point of a cell that is nearest to `point`, as seen from above.
    pub fn clamp_into(&self, cell: u32, point: DVec2) -> DVec2 {
        let mut best = point;
        let mut least = f64::INFINITY;
        for corner in self.ring(cell) {
            let [from, to] = self.ends(corner).map(flat);
            if (to - from).perp_dot(point - from) < 0.0 {
                let nearest = nearest_on_segment(from, to, point);
                if nearest.distance_squared(point) < least {
                    least = nearest.distance_squared(point);
                    best = nearest;
                }
            }
        }
        best
    }

    /// Without a relief, each side counts by how near it is, so that two cells agree along the side between them.
    pub fn with_height(&self, cell: u32, at: DVec2) -> Vec3 {
        let point = at.as_vec2();
        if let Some(relief) = &self.cells[cell as usize].relief {
            return Vec3::new(point.x, relief.height_at(point), point.y);
        }
        let mut sum = 0.0;
        let mut weights = 0.0;
        let base = self.ring(cell)[0].at.y;
        for corner in self.ring(cell) {
            let [from, to] = self.ends(corner);
            let side = ground(to - from);
            let share = (ground(-from) + point).dot(side) / side.length_squared().max(f32::MIN_POSITIVE);
            let nearest = from.lerp(to, share.clamp(0.0, 1.0));
            let weight = 1.0 / (ground(nearest).distance(point) + 1e-4);
            sum += weight * (nearest.y - base);
            weights += weight;
        }
        Vec3::new(point.x, base + sum / weights, point.y)
    }

    /// How far the heights can be from those of the real floor. A bump between the samples adds to the tolerance.
    pub fn height_error(&self) -> f32 {
        2.0 * height_tolerance(self.has_stories)
    }

    /// A floor beneath the point is preferred to one that is as far above it.
    pub fn nearest(&self, point: Vec3, is_wanted: impl Fn(Zone) -> bool) -> Option<Nearest> {
        let mut best: Option<Nearest> = None;
        for (_, cell) in self.cells.iter().zip(0..).filter(|(cell, _)| is_wanted(cell.zone())) {
            let at = self.clamp_into(cell, flat(point));
            let aside = at.distance(flat(point)) as f32;
            if best.is_some_and(|best| best.distance <= aside) {
                continue;
            }
            let position = self.with_height(cell, at);
            let above = point.y - position.y;
            let weight = if above > 0.0 { 0.5 } else { 1.0 };
            let distance = aside + weight * (above.abs() - self.height_error()).max(0.0) + 0.01 * above.abs();
            if best.is_none_or(|best| distance < best.distance) {
                best = Some(Nearest { cell, position, distance });
            }
        }
        best
    }
}
