//! Finds the floors where an agent has headroom, in a group of four columns at a time.

use glam::{Vec4, Vec4Swizzles};

use super::columns::{Columns, Group, LANES, List};
use super::settings::VoxelConfig;
use super::voxels::VOXEL_EPSILON;

/// One floor in each column of a group. The heights are those of a [`Cell`](super::compact_heightfield::Cell).
#[derive(Clone, Copy)]
pub(super) struct Story {
    /// Infinity for a column where an agent cannot stand.
    pub top: Vec4,
    pub floor: Vec4,
    pub ceiling: Vec4,
}

impl Story {
    /// Whether an agent can step from every column of this story to the same column of another.
    #[inline(always)]
    pub fn leads_to(&self, other: &Self, config: &VoxelConfig) -> bool {
        let headroom = self.ceiling.min(other.ceiling) - self.top.max(other.top);
        (headroom.cmpge(Vec4::splat(config.height)) & (self.top - other.top).abs().cmple(Vec4::splat(config.step)))
            .all()
    }

    /// The western neighbor of each column, if `before` is this story in the group to the west.
    #[inline(always)]
    pub fn western(&self, before: &Self) -> Self {
        let shifted = |own: Vec4, before: Vec4| own.xxyz().with_x(before.w);
        Self {
            top: shifted(self.top, before.top),
            floor: shifted(self.floor, before.floor),
            ceiling: shifted(self.ceiling, before.ceiling),
        }
    }
}

/// The part of a padded tile that is inside the bake's bounds.
pub(super) struct Limits {
    /// The least and the greatest x.
    across: [Vec4; 2],
    /// The top of a floor must be above the first, and not above the second.
    heights: [Vec4; 2],
}

impl Limits {
    pub fn new(columns: &Columns) -> Self {
        let config = columns.config;
        let x = |x: i32| Vec4::splat((i64::from(x) - i64::from(columns.origin.x)) as f32);
        let height = |voxels: f64| Vec4::splat(((voxels + VOXEL_EPSILON) / config.voxels_per_meter) as f32);
        Self {
            across: [x(config.min[0]), x(config.max[0])],
            heights: [height(f64::from(config.min[1]) - 1.0), height(config.max[1].into())],
        }
    }
}

/// Adds the stories of the group that is `index` groups into its row, from the highest down.
#[inline(always)]
pub(super) fn add_stories(
    group: &Group,
    index: usize,
    columns: &Columns,
    config: &VoxelConfig,
    limits: &Limits,
    stories: &mut Vec<Story>,
) {
    let x = Vec4::new(0.0, 1.0, 2.0, 3.0) + (index * LANES) as i32 as f32;
    let is_baked = x.cmpge(limits.across[0]) & x.cmple(limits.across[1]);
    let mut floor = group.highest(List::Floors);
    let mut is_highest = true;
    while floor.cmpgt(Vec4::NEG_INFINITY).any() {
        // A curb or a low pipe counts as floor if a walkable surface lies within one step below it.
        let knees = floor + config.step;
        let story_below = floor - config.height;
        let mut top = floor;
        let mut ceiling = Vec4::INFINITY;
        let mut next_floor = Vec4::NEG_INFINITY;
        let mut include = |low: Vec4, high: Vec4| {
            let is_underfoot = low.cmple(knees);
            top = top.max(Vec4::select(is_underfoot, high, Vec4::NEG_INFINITY));
            ceiling = ceiling.min(Vec4::select(is_underfoot, Vec4::INFINITY, low));
        };
        for parts in columns.list(group, List::Floors) {
            let high = parts.heights.high;
            next_floor = next_floor.max(Vec4::select(high.cmplt(story_below), high, Vec4::NEG_INFINITY));
            if !is_highest {
                include(parts.heights.low, high);
            }
        }
        if group.highest(List::Others).cmpgt(floor).any() {
            for parts in columns.list(group, List::Others) {
                include(parts.heights.low, parts.heights.high);
            }
        }
        let has_room = top.cmple(knees) & (ceiling - top).cmpge(Vec4::splat(config.height));
        let can_stand = has_room & is_baked & top.cmpgt(limits.heights[0]) & top.cmple(limits.heights[1]);
        if can_stand.any() {
            stories.push(Story { top: Vec4::select(can_stand, top, Vec4::INFINITY), floor, ceiling });
        }
        floor = next_floor;
        is_highest = false;
    }
}
