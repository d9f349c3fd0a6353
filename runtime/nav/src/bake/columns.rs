//! The triangles in each column of a tile, for measurements that are finer than a voxel.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use prowl_base::math::sides_of;

use super::clip::ClippedTriangle;
use super::segment::Segment;
use super::settings::VoxelConfig;
use super::spans::{NONE, Span, Spans};
use crate::Geometry;

/// A surface is a tread only if this many meters of it stick out from under the surfaces above. So a stack of crates
/// is not a stair.
const MIN_TREAD_DEPTH: f64 = 0.05;

/// The part of a triangle that is in one column.
#[derive(Clone, Copy)]
pub(super) struct Fragment {
    pub triangle: u32,
    pub low: f32,
    pub high: f32,
    pub is_walkable: bool,
    next: u32,
}

/// A list of fragments for each column.
#[derive(Default)]
pub(super) struct Fragments {
    latest: Vec<u32>,
    pool: Vec<Fragment>,
}

impl Fragments {
    pub fn reset(&mut self, columns: usize) {
        self.latest.clear();
        self.latest.resize(columns, NONE);
        self.pool.clear();
    }

    #[inline]
    pub fn add(&mut self, column: usize, triangle: u32, span: Span) {
        let next = std::mem::replace(&mut self.latest[column], self.pool.len() as u32);
        self.pool.push(Fragment {
            triangle,
            low: span.bottom,
            high: span.top,
            is_walkable: span.floor == span.top,
            next,
        });
    }
}

/// A voxelized tile with its padding. A column's position counts from the first column of the padding.
pub(super) struct Columns<'a> {
    pub spans: &'a Spans,
    pub fragments: &'a Fragments,
    pub geometry: &'a Geometry,
    /// The first column, in cells from the world's origin.
    pub origin: IVec2,
    pub config: &'a VoxelConfig,
}

impl Columns<'_> {
    #[inline]
    pub fn index(&self, at: IVec2) -> usize {
        at.y as usize * self.config.width() + at.x as usize
    }

    #[inline]
    pub fn fragments(&self, at: IVec2) -> impl Iterator<Item = &Fragment> + Clone {
        let Fragments { latest, pool } = self.fragments;
        std::iter::successors(pool.get(latest[self.index(at)] as usize), |fragment| pool.get(fragment.next as usize))
    }

    /// A triangle's corners, in cells from a column's corner. Heights stay in meters.
    #[inline]
    pub fn triangle(&self, triangle: u32, at: IVec2) -> [DVec3; 3] {
        let per_meter = self.config.cells(1.0);
        let corner = (self.origin + at).as_dvec2();
        let scale = DVec3::new(per_meter, 1.0, per_meter);
        self.geometry.triangle(triangle as usize).map(|at| at.as_dvec3() * scale - DVec3::new(corner.x, 0.0, corner.y))
    }

    /// The greatest height that an agent reaches from the height `from` by stepping up the treads in one column.
    pub fn climb(&self, at: IVec2, from: f32) -> f32 {
        let floors =
            self.fragments(at).filter(|fragment| fragment.is_walkable && fragment.low < from + self.config.height);
        let mut reached = from;
        loop {
            let before = reached;
            for tread in floors.clone() {
                if tread.high > reached && tread.low <= reached + self.config.step && self.sticks_out(tread, at) {
                    reached = tread.high;
                }
            }
            if reached == before {
                return reached;
            }
        }
    }

    fn sticks_out(&self, tread: &Fragment, at: IVec2) -> bool {
        let above = tread.high + self.config.grid.cell_height / 2.0..tread.high + self.config.height;
        let covers = self.fragments(at).filter(|cover| cover.is_walkable && above.contains(&cover.low));
        if covers.clone().next().is_none() {
            return true;
        }
        let depth = self.config.cells(MIN_TREAD_DEPTH);
        let is_open = |point: DVec2| {
            covers
                .clone()
                .all(|cover| !is_near(self.triangle(cover.triangle, at).map(|corner| corner.xz()), point, depth))
        };
        // The column may hold only a sliver of a deep tread, so look a little beyond it.
        ClippedTriangle::in_cell(self.triangle(tread.triangle, at), 1.2 * depth).outline().any(is_open)
    }
}

/// Whether a point is within `distance` of a walkable triangle, which is clockwise in (x, z).
fn is_near(triangle: [DVec2; 3], point: DVec2, distance: f64) -> bool {
    sides_of(&triangle).all(|(&a, &b)| (b - a).perp_dot(point - a) <= 0.0)
        || sides_of(&triangle)
            .any(|(&a, &b)| Segment::new(a, b).offset_to(point).length_squared() < distance * distance)
}
