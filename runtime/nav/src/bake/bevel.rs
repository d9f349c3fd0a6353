//! Replaces the vertices around a corner with one or two, which need not lie on the traced outline.
//!
//! A path search visits every vertex that sticks out into the floor. Vertices on the curve around a right angle would
//! have to be four or five. A bevel that errs to both sides needs two.

use glam::{DVec2, IVec2};
use prowl_base::math::sides_of;
use smallvec::{SmallVec, smallvec};

use super::outline::{EdgeKind, Outline, OutlineVertex};
use super::segment::line_crossing;
use super::settings::VoxelConfig;
use super::simplify::{Tolerance, is_shared, segments_intersect};
use crate::mesh::UNITS_PER_CELL;

/// The most vertices that are replaced at once.
const MAX_MERGED: usize = 8;

#[derive(Clone, Copy)]
struct Corner {
    vertex: OutlineVertex,
    /// The first and the last vertex of the traced outline that this corner stands for.
    traced: [usize; 2],
    is_movable: bool,
}

type Replacement = SmallVec<[IVec2; 2]>;

/// `kept` marks the vertices of each traced outline to start from. The outlines that they form must not cross.
pub(super) fn merge_corners(
    traced: &[Outline],
    kept: &[Vec<bool>],
    tolerance: Tolerance,
    config: &VoxelConfig,
) -> Vec<Outline> {
    let corners_of = |(outline, kept): (&Outline, &Vec<bool>)| {
        let corner = |index: usize| {
            let vertex = outline.vertices[index];
            let is_movable = vertex.edge_kind == EdgeKind::Wall && !is_shared(&outline.vertices, index);
            Corner { vertex, traced: [index; 2], is_movable }
        };
        (0..kept.len()).filter(|&index| kept[index]).map(corner).collect()
    };
    let mut merger = Merger { rings: traced.iter().zip(kept).map(corners_of).collect(), tolerance, config };
    for (ring, outline) in traced.iter().enumerate() {
        merger.merge_ring(ring, &outline.vertices);
    }
    let finish = |(outline, ring): (&Outline, Vec<Corner>)| Outline {
        area: outline.area,
        vertices: ring.into_iter().map(|corner| corner.vertex).collect(),
    };
    traced.iter().zip(merger.rings).map(finish).collect()
}

struct Merger<'a> {
    rings: Vec<Vec<Corner>>,
    tolerance: Tolerance,
    config: &'a VoxelConfig,
}

impl Merger<'_> {
    /// Goes once around a ring. The corners in question are always the ring's second and those after it.
    fn merge_ring(&mut self, ring: usize, traced: &[OutlineVertex]) {
        // Start after the longest edge, so that no curve is begun in its middle.
        let length = |(a, b): (&Corner, &Corner)| (a.vertex.at - b.vertex.at).as_i64vec2().length_squared();
        let longest = sides_of(&self.rings[ring]).map(length).enumerate().max_by_key(|&(_, length)| length);
        self.rings[ring].rotate_left(longest.map_or(0, |(index, _)| index));
        let mut left = self.rings[ring].len();
        while left > 0 {
            let mut candidates = (2..=self.curve_length(ring)).rev();
            match candidates.find_map(|count| Some((count, self.replacement(ring, count, traced)?))) {
                Some((count, points)) => {
                    let corners = &mut self.rings[ring];
                    let first = corners[1];
                    let traced = [first.traced[0], corners[count].traced[1]];
                    let corner = |&at| Corner { vertex: OutlineVertex { at, ..first.vertex }, traced, ..first };
                    corners.splice(1..=count, points.iter().map(corner));
                    corners.rotate_left(points.len() - 1);
                    left = left.saturating_sub(count - 1);
                }
                None => {
                    self.rings[ring].rotate_left(1);
                    left -= 1;
                }
            }
        }
    }

    /// How many corners in a row are movable and close together.
    fn curve_length(&self, ring: usize) -> usize {
        let corners = &self.rings[ring];
        let longest = (self.config.radius + 2.0) * f64::from(UNITS_PER_CELL);
        let continues = |&index: &usize| {
            let edge = (corners[index].vertex.at - corners[index - 1].vertex.at).as_dvec2();
            corners[index].is_movable && (index == 1 || edge.length_squared() < longest * longest)
        };
        (1..corners.len().saturating_sub(2)).take(MAX_MERGED).take_while(continues).count()
    }

    /// Fewer points that can stand for `count` corners. The edges before and after them keep their directions.
    fn replacement(&self, ring: usize, count: usize, traced: &[OutlineVertex]) -> Option<Replacement> {
        let corners = &self.rings[ring];
        let at = |index: usize| corners[index].vertex.at.as_dvec2();
        let before = [at(0), (at(1) - at(0)).try_normalize()?];
        let after = [at(count + 1), (at(count + 1) - at(count)).try_normalize()?];
        // No bevel is close enough to a curve that turns much more than a right angle.
        if count > 3 && before[1].dot(after[1]) < -0.5 {
            return None;
        }
        let span = |from: usize, to: usize| (to + traced.len() - from) % traced.len();
        let [first, last] = [corners[1].traced[0], corners[count].traced[1]];
        let margin = self.config.radius as usize + 2;
        let lead_in = span(corners[0].traced[0], first).min(margin);
        let lead_out = span(last, corners[count + 1].traced[1]).min(margin);
        let start = (first + traced.len() - lead_in) % traced.len();
        let curve =
            traced[start..].iter().chain(traced.iter().cycle()).take(lead_in + span(first, last) + lead_out + 1);
        let curve: SmallVec<[DVec2; 32]> = curve.map(|vertex| vertex.at.as_dvec2()).collect();

        let accept = |points: &[DVec2]| {
            let points: Replacement = points.iter().map(|point| (*point + 0.5).as_ivec2()).collect();
            let mut chain: SmallVec<[IVec2; 4]> = smallvec![corners[0].vertex.at];
            chain.extend(points.iter().copied().chain([corners[count + 1].vertex.at]));
            let is_forward = (chain[1].as_dvec2() - before[0]).dot(before[1]) > 1.0
                && (after[0] - chain[chain.len() - 2].as_dvec2()).dot(after[1]) > 1.0;
            if is_forward && self.follows(&chain, &curve) && self.is_clear(&chain, ring, count) {
                Some(points)
            } else {
                None
            }
        };
        let single = line_crossing(before, after).and_then(|point| accept(&[point]));
        if single.is_some() || count < 3 || before[1].perp_dot(after[1]) >= 0.0 {
            return single;
        }
        let along = (before[1] + after[1]).try_normalize()?;
        let tip = curve.iter().map(|&point| along.perp_dot(point)).fold(f64::MIN, f64::max);
        let bevel = [along.perp() * (tip - f64::from(self.tolerance.outward) + 1.0), along];
        let ends = [line_crossing(before, bevel)?, line_crossing(bevel, after)?];
        if (ends[1] - ends[0]).dot(along) < 2.0 { None } else { accept(&ends) }
    }

    /// Whether a chain's new points are near a curve, and the curve is near the chain.
    fn follows(&self, chain: &[IVec2], curve: &[DVec2]) -> bool {
        let [outward, inward] = [self.tolerance.outward, self.tolerance.inward].map(f64::from);
        let chain: SmallVec<[DVec2; 4]> = chain.iter().map(|at| at.as_dvec2()).collect();
        let is_within = |points: &[DVec2], line: &[DVec2], on_left: f64, on_right: f64| {
            // Each point is nearly always near the same edge as the point before it, or near the next edge.
            let mut latest = 0;
            points.iter().all(|&point| {
                let is_near = |&edge: &usize| {
                    let [along, offset] = [line[edge + 1] - line[edge], point - line[edge]];
                    let part = offset.dot(along) / (along.length_squared() + 1e-30);
                    let offset = offset - along * part.clamp(0.0, 1.0);
                    let allowed = if along.perp_dot(offset) > 0.0 { on_left } else { on_right };
                    offset.length_squared() <= allowed * allowed
                };
                let Some(edge) = (latest..line.len() - 1).chain(0..latest).find(is_near) else { return false };
                latest = edge;
                true
            })
        };
        is_within(&curve[1..curve.len() - 1], &chain, outward, inward)
            && is_within(&chain[1..chain.len() - 1], curve, inward, outward)
    }

    /// Whether a chain that replaces `count` corners stays in the tile, and crosses no other edge.
    fn is_clear(&self, chain: &[IVec2], own: usize, count: usize) -> bool {
        let size = self.config.grid.tile_size * UNITS_PER_CELL;
        let is_inside = |at: &IVec2| at.min_element() > 0 && at.max_element() < size;
        let low = chain.iter().copied().fold(IVec2::MAX, IVec2::min);
        let high = chain.iter().copied().fold(IVec2::MIN, IVec2::max);
        let crosses = |(a, b): (&Corner, &Corner)| {
            let [a, b] = [a.vertex.at, b.vertex.at];
            !((a.cmplt(low) & b.cmplt(low)) | (a.cmpgt(high) & b.cmpgt(high))).any()
                && chain.windows(2).any(|ends| segments_intersect([ends[0], ends[1]], [a, b]))
        };
        let replaced = |ring: usize| if ring == own { count + 1 } else { 0 };
        chain[1..chain.len() - 1].iter().all(is_inside)
            && !self.rings.iter().enumerate().any(|(ring, corners)| sides_of(corners).skip(replaced(ring)).any(crosses))
    }
}
