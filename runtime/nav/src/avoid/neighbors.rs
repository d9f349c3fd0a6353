//! Finds the nearest agents around one agent.

use std::cmp::Ordering;
use std::num::NonZeroU32;

use glam::{Vec2, Vec4, Vec4Swizzles};
use smallvec::SmallVec;

use super::{Bodies, Body};
use crate::Crowd;

/// How many of the nearest neighbors are avoided. At most six agents of the same size can touch an agent.
pub(super) const NEIGHBORS: usize = 8;

pub(super) type Neighbors<'a> = SmallVec<[Neighbor<'a>; NEIGHBORS]>;

#[derive(Clone, Copy)]
pub(crate) struct Neighbor<'a> {
    pub body: &'a Body,
    pub number: u32,
    /// The unit vector toward the neighbor.
    pub direction: Vec2,
    pub distance: f32,
    /// The distance at which the two touch.
    pub radii: f32,
    /// Where the two are in one queue or have one goal, the one behind does all the avoiding.
    pub is_ahead: bool,
    pub is_behind: bool,
}

/// The nearest agents within `range` on the same story, nearest first. `likely_range` is a distance within which there
/// are probably enough of them.
#[inline]
pub(super) fn find<'a>(crowd: &'a Crowd, number: u32, range: f32, likely_range: f32, neighbors: &mut Neighbors<'a>) {
    let own = &crowd.bodies[number as usize];
    // Searching the full range is most expensive in a dense crowd, where a small range finds enough neighbors.
    let mut nearest = Nearest::new(&crowd.bodies, number);
    let mut searched = if likely_range > 0.0 { likely_range.min(range) } else { range };
    nearest.search(searched);
    while !nearest.is_full() && searched < range {
        searched = (1.5 * searched).max(2.0 * own.radius).max(range / 4.0).min(range);
        nearest.search(searched);
    }
    for row in nearest.rows() {
        let body = &crowd.bodies.rows[row as usize].0;
        let other = body.number;
        let distance = own.at.distance(body.at);
        let direction = if distance > 1e-6 { (body.at - own.at) / distance } else { parting(number, other) };
        let order = body.order_with(own).map(|order| order.then(other.cmp(&number)));
        neighbors.push(Neighbor {
            body,
            number: other,
            direction,
            distance,
            radii: own.radius + body.radius,
            is_ahead: order == Some(Ordering::Less),
            is_behind: order == Some(Ordering::Greater),
        });
    }
}

/// Agents at the same position separate as if they stood on a tiny circle, so that each gets its own direction.
#[cold]
fn parting(own: u32, other: u32) -> Vec2 {
    let point_on_circle = |number: u32| Vec2::from(libm::sincosf(number as f32));
    (point_on_circle(other) - point_on_circle(own)).normalize_or(Vec2::X)
}

/// A power of two.
const CANDIDATES: usize = 32;
const SLOT_BITS: u32 = CANDIDATES as u32 - 1;

/// Selects the nearest agents without a branch for each one, which the CPU could not predict.
struct Nearest<'a> {
    bodies: &'a Bodies,
    own: &'a Body,
    own_row: u32,
    candidates: [u32; CANDIDATES],
    /// In rising order. A key is a gap, with an index into `candidates` in its lowest bits. Unused keys are infinite.
    keys: [Vec4; NEIGHBORS / 4],
}

impl<'a> Nearest<'a> {
    fn new(bodies: &'a Bodies, number: u32) -> Self {
        let own = &bodies[number as usize];
        Self { bodies, own, own_row: bodies.row_of(number), candidates: [0; CANDIDATES], keys: [Vec4::INFINITY; 2] }
    }

    #[inline]
    fn search(&mut self, range: f32) {
        let bodies = self.bodies;
        let own_at = self.own.at;
        let own_row = self.own_row;
        let mut count = 0;
        bodies.grid.visit_near(own_at, range, |near| {
            for &(at, other) in near {
                self.candidates[count % CANDIDATES] = other;
                count += usize::from((at.distance_squared(own_at) <= range * range) & (other != own_row));
                if count == CANDIDATES {
                    count = self.keep_only_nearest();
                }
            }
        });
        self.rank(count);
    }

    /// Makes room for more candidates, and returns how many are left.
    #[cold]
    fn keep_only_nearest(&mut self) -> usize {
        self.rank(CANDIDATES);
        let kept: SmallVec<[u32; NEIGHBORS]> = self.rows().collect();
        self.candidates[..kept.len()].copy_from_slice(&kept);
        kept.len()
    }

    #[inline]
    fn rank(&mut self, count: usize) {
        let own = self.own;
        let [mut low, mut high] = [Vec4::INFINITY; 2];
        for (&other, slot) in self.candidates[..count].iter().zip(0..) {
            let body = &self.bodies.rows[other as usize].0;
            // The offset keeps a key from being subnormal, which some games tell the CPU to treat as zero.
            let gap = body.at.distance(own.at) + (self.bodies.largest_radius - body.radius) + 1.0;
            let is_neighbor = own.is_level_with(body) & (gap < f32::MAX);
            let key = Vec4::splat(f32::from_bits(if is_neighbor {
                gap.to_bits() & !SLOT_BITS | slot
            } else {
                f32::INFINITY.to_bits()
            }));
            // Each place takes the key, the key before it, or keeps its own, whichever is in the middle.
            high = high.min(key.max(high.wxyz().with_x(low.w)));
            low = low.min(key.max(low.wxyz().with_x(0.0)));
        }
        self.keys = [low, high];
    }

    fn is_full(&self) -> bool {
        self.keys[1].w.is_finite()
    }

    fn rows(&self) -> impl Iterator<Item = u32> {
        let keys: [f32; NEIGHBORS] = bytemuck::cast(self.keys);
        keys.into_iter()
            .take_while(|key| key.is_finite())
            .map(|key| self.candidates[(key.to_bits() & SLOT_BITS) as usize])
    }
}

/// A set of indices of neighbors. Few neighbors matter to a rule, and the CPU cannot predict which. So one pass picks them
/// out without branches, and a second does the work.
#[derive(Default)]
pub(super) struct Picked(u32);

impl Picked {
    #[inline]
    pub fn add(&mut self, index: usize, is_picked: bool) {
        self.0 |= u32::from(is_picked) << index;
    }
}

impl Iterator for Picked {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let index = NonZeroU32::new(self.0)?.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(index as usize)
    }
}
