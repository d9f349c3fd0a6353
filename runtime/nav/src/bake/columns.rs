//! The triangles in each column of a tile. Recast keeps only their voxels, in what it calls a heightfield.
//!
//! Four columns that follow each other along x are a group, and are worked on at once with SIMD.

use std::ops::{Range, RangeInclusive};

use glam::{DVec3, IVec2, Vec4};

use super::sections::Extents;
use super::settings::VoxelConfig;
use crate::mesh::{Area, NONE};

/// The number of columns in a group.
pub(super) const LANES: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Surface {
    Walkable(Area),
    /// It faces up, but is steeper than the max slope.
    Steep,
    Vertical,
    /// It faces down.
    Overhang,
    /// The inside of a collider, which is no triangle.
    Inside,
}

/// The part of a triangle that is in one column. Heights are in meters, and are not rounded.
#[derive(Clone, Copy)]
pub(super) struct Fragment {
    /// An index into [`Columns::triangles`].
    pub triangle: u32,
    pub surface: Surface,
    pub low: f32,
    pub high: f32,
}

/// The fragments that one triangle has in a group of columns.
pub(super) struct GroupFragments {
    /// Empty for a column that the triangle is not in.
    pub heights: Extents,
    pub triangle: u32,
    pub surface: Surface,
    /// The index of its group.
    group: u32,
}

impl GroupFragments {
    #[inline(always)]
    fn in_lane(&self, lane: usize) -> Fragment {
        let [low, high] = [self.heights.low.as_ref()[lane], self.heights.high.as_ref()[lane]];
        Fragment { triangle: self.triangle, surface: self.surface, low, high }
    }
}

/// Each group has two lists of fragments, because many questions are only about floors.
#[derive(Clone, Copy)]
pub(super) enum List {
    /// The walkable surfaces.
    Floors,
    Others,
}

impl List {
    #[inline]
    fn of(surface: Surface) -> Self {
        if matches!(surface, Surface::Walkable(_)) { Self::Floors } else { Self::Others }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Group {
    /// For each list, the top of the highest fragment in each column, or negative infinity.
    highest: [Vec4; 2],
    /// Where each list begins in [`Fragments::lists`], and where the last one ends. While fragments are being added, the
    /// length of each list.
    starts: [u32; 3],
    has_steep: bool,
}

impl Group {
    const EMPTY: Self = Self { highest: [Vec4::NEG_INFINITY; 2], starts: [0; 3], has_steep: false };

    #[inline]
    pub fn highest(&self, list: List) -> Vec4 {
        self.highest[list as usize]
    }

    #[inline]
    pub fn has_floors(&self) -> bool {
        self.starts[0] != self.starts[1]
    }
}

/// The lists of fragments of all groups, row after row.
#[derive(Default)]
pub(super) struct Fragments {
    groups: Vec<Group>,
    groups_per_row: usize,
    pool: Vec<GroupFragments>,
    /// Indices into `pool`. Linked lists would be slower, because each step would wait for the one before it.
    lists: Vec<u32>,
    /// The ranges of x and z outside which all columns are empty.
    pub used: [Range<usize>; 2],
}

impl Fragments {
    pub fn reset(&mut self, width: usize, triangles: usize) {
        let [across, rows] = std::mem::take(&mut self.used);
        self.groups_per_row = width.div_ceil(LANES);
        if self.groups.len() == self.groups_per_row * width {
            for z in rows {
                self.groups[z * self.groups_per_row..][across.start / LANES..across.end.div_ceil(LANES)]
                    .fill(Group::EMPTY);
            }
        } else {
            self.groups = vec![Group::EMPTY; self.groups_per_row * width];
        }
        self.pool.clear();
        self.pool.reserve(2 * self.groups.len() + 4 * triangles);
    }

    pub fn group_count(&self) -> usize {
        self.groups.len()
    }

    /// Returns a function that adds the triangle's fragments to a group.
    #[inline(always)]
    pub fn adder(&mut self, triangle: u32, surface: Surface) -> impl FnMut(usize, Extents) {
        let list = List::of(surface) as usize;
        let is_steep = surface == Surface::Steep;
        let groups = &mut self.groups[..];
        let pool = &mut self.pool;
        #[inline(always)]
        move |index, heights| {
            let group = &mut groups[index];
            group.highest[list] = group.highest[list].max(heights.high);
            group.has_steep |= is_steep;
            group.starts[list] += 1;
            pool.push(GroupFragments { heights, triangle, surface, group: index as u32 });
        }
    }

    /// Makes the lists, with the latest fragments first. `used` has all the columns that are not empty.
    pub fn sort_into_lists(&mut self, used: [Range<usize>; 2]) {
        let [across, rows] = &used;
        let mut end = 0;
        for z in rows.clone() {
            for group in &mut self.groups[z * self.groups_per_row..][across.start / LANES..across.end.div_ceil(LANES)] {
                let floors_end = end + group.starts[0];
                end = floors_end + group.starts[1];
                group.starts = [floors_end, end, end];
            }
        }
        self.lists.resize(self.pool.len(), 0);
        let lists = &mut self.lists[..];
        let groups = &mut self.groups[..];
        for (parts, index) in self.pool.iter().zip(0..) {
            let start = &mut groups[parts.group as usize].starts[List::of(parts.surface) as usize];
            *start -= 1;
            lists[*start as usize] = index;
        }
        self.used = used;
    }
}

/// A voxelized tile with its padding. A column's position counts from the first column of the padding.
pub(super) struct Columns<'a> {
    pub fragments: &'a Fragments,
    /// In cells from the first column's corner, with heights in meters.
    pub triangles: &'a [[DVec3; 3]],
    /// The indices of the walkable triangles.
    pub floor_triangles: &'a [u32],
    /// The first column, in cells from the world's origin.
    pub origin: IVec2,
    pub width: usize,
    /// Whether any triangle has an area type.
    pub has_areas: bool,
    pub config: &'a VoxelConfig,
}

impl Columns<'_> {
    /// The groups of one row.
    #[inline]
    pub fn row(&self, z: usize) -> &[Group] {
        &self.fragments.groups[z * self.fragments.groups_per_row..][..self.fragments.groups_per_row]
    }

    #[inline]
    fn group(&self, at: IVec2) -> &Group {
        &self.fragments.groups[at.y as usize * self.fragments.groups_per_row + at.x as usize / LANES]
    }

    #[inline]
    pub fn list(&self, group: &Group, list: List) -> impl Iterator<Item = &GroupFragments> + Clone + use<'_> {
        let pool = &self.fragments.pool[..];
        let [start, end] = [group.starts[list as usize], group.starts[list as usize + 1]];
        self.fragments.lists[start as usize..end as usize].iter().map(move |&index| &pool[index as usize])
    }

    /// The fragments in a column that reach into a range of heights. Its ends must be finite.
    #[inline]
    pub fn within(
        &self,
        at: IVec2,
        list: List,
        heights: RangeInclusive<f32>,
    ) -> impl Iterator<Item = Fragment> + Clone {
        let lane = at.x as usize % LANES;
        let (bottom, top) = heights.into_inner();
        self.list(self.group(at), list)
            .map(move |parts| parts.in_lane(lane))
            .filter(move |part| (part.high >= bottom) & (part.low <= top))
    }

    /// Whether any fragment of a list reaches into a range of heights.
    #[inline]
    pub fn has(&self, at: IVec2, list: List, heights: RangeInclusive<f32>) -> bool {
        let highest = self.group(at).highest(list).as_ref()[at.x as usize % LANES];
        highest >= *heights.start() && (highest <= *heights.end() || self.within(at, list, heights).next().is_some())
    }

    /// Whether a surface that is too steep reaches into a range of heights.
    #[inline]
    pub fn has_steep(&self, at: IVec2, heights: RangeInclusive<f32>) -> bool {
        self.group(at).has_steep && self.within(at, List::Others, heights).any(|part| part.surface == Surface::Steep)
    }

    /// Like [`within`](Self::within), but only for triangles, and without a branch on each, which would be hard to predict.
    #[inline]
    pub fn collect(&self, at: IVec2, list: List, heights: RangeInclusive<f32>, found: &mut Vec<Fragment>) {
        let lane = at.x as usize % LANES;
        let (bottom, top) = heights.into_inner();
        for parts in self.list(self.group(at), list) {
            let part = parts.in_lane(lane);
            let before = found.len();
            found.push(part);
            found.truncate(before + usize::from((part.high >= bottom) & (part.low <= top) & (part.triangle != NONE)));
        }
    }

    /// The top of the highest fragment in a column, or negative infinity.
    #[inline]
    pub fn highest(&self, at: IVec2) -> f32 {
        let [floors, others] = self.group(at).highest;
        floors.max(others).as_ref()[at.x as usize % LANES]
    }

    /// The height of the highest walkable surface in a column, or negative infinity.
    #[inline]
    pub fn highest_floor(&self, at: IVec2) -> f32 {
        self.group(at).highest[List::Floors as usize].as_ref()[at.x as usize % LANES]
    }

    /// A triangle's corners, in cells from a column's corner. Heights stay in meters.
    #[inline]
    pub fn triangle(&self, triangle: u32, at: IVec2) -> [DVec3; 3] {
        let [a, b, c] = self.triangles[triangle as usize];
        let corner = DVec3::new(at.x.into(), 0.0, at.y.into());
        [a - corner, b - corner, c - corner]
    }
}
