//! Finds the nearest agents around one agent.

use std::cmp::Ordering;

use glam::Vec2;
use smallvec::SmallVec;

use super::Body;
use crate::Crowd;

/// How many of the nearest neighbors are avoided. At most six agents of the same size can touch an agent.
pub(super) const NEIGHBORS: usize = 8;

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

/// The nearest agents within `range` on the same story, nearest first.
#[inline]
pub(super) fn find(crowd: &Crowd, number: u32, range: f32) -> SmallVec<[Neighbor<'_>; NEIGHBORS]> {
    let own = &crowd.bodies[number as usize];
    // Searching the full range is most expensive in a dense crowd, where a small range usually finds enough
    // neighbors.
    let is_dense = crowd.grid.count_at(own.at) > 2;
    let close = if is_dense { range.min(3.0 * (own.radius + crowd.largest_radius)) } else { range };
    let mut nearest = nearest_to(crowd, number, close);
    if nearest[NEIGHBORS - 1] == u64::MAX && range > close {
        nearest = nearest_to(crowd, number, range);
    }
    let neighbors = nearest.into_iter().take_while(|&key| key != u64::MAX).map(|key| {
        let body = &crowd.bodies[key as u32 as usize];
        let distance = own.at.distance(body.at);
        // Agents at the same position separate as if they stood on a tiny circle, so that each gets its own
        // direction.
        let point_on_circle = |number: u32| Vec2::from(libm::sincosf(number as f32));
        let parting = || (point_on_circle(key as u32) - point_on_circle(number)).normalize_or(Vec2::X);
        let direction = if distance > 1e-6 { (body.at - own.at) / distance } else { parting() };
        let order = body.order_with(own).map(|order| order.then((key as u32).cmp(&number)));
        Neighbor {
            body,
            number: key as u32,
            direction,
            distance,
            radii: own.radius + body.radius,
            is_ahead: order == Some(Ordering::Less),
            is_behind: order == Some(Ordering::Greater),
        }
    });
    neighbors.collect()
}

/// The nearest neighbors on the same story, nearest first. Each entry has the gap's bits in its high half and the
/// agent's index in its low half. Unused entries are `u64::MAX`.
#[inline]
fn nearest_to(crowd: &Crowd, number: u32, range: f32) -> [u64; NEIGHBORS] {
    let (own, mut nearest) = (&crowd.bodies[number as usize], [u64::MAX; NEIGHBORS]);
    let mut rank = |candidates: &[u32]| {
        for &other in candidates {
            let body = &crowd.bodies[other as usize];
            let counts = own.is_level_with(body);
            let gap = body.at.distance(own.at) + (crowd.largest_radius - body.radius);
            let mut key = if counts { u64::from(gap.to_bits()) << 32 | u64::from(other) } else { u64::MAX };
            for kept in &mut nearest {
                (*kept, key) = (key.min(*kept), key.max(*kept));
            }
        }
    };
    // Collecting candidates first, without branching on each one, lets the CPU load their bodies in parallel.
    let (mut candidates, mut count) = ([0; 32], 0);
    crowd.grid.visit_near(own.at, range, |near| {
        for &(at, other) in near {
            candidates[count] = other;
            count += usize::from((at.distance_squared(own.at) <= range * range) & (other != number));
            if count == candidates.len() {
                rank(&candidates[..std::mem::take(&mut count)]);
            }
        }
    });
    rank(&candidates[..count]);
    nearest
}
