//! Finds the polygons near a point.

use glam::{IVec2, Vec2};
use prowl_base::math::ground;

use super::Polygon;

/// A tile with at most this many polygons has only one square.
const FEW_POLYGONS: usize = 4;

/// A grid over a tile that lists, for each square, the polygons whose boxes touch it.
#[derive(Clone, Debug, Default)]
pub(crate) struct PolygonIndex {
    origin: Vec2,
    squares_per_meter: f32,
    last: IVec2,
    starts: Vec<u32>,
    polygons: Vec<u32>,
}

impl PolygonIndex {
    pub(super) fn new(polygons: &[Polygon]) -> Self {
        let Some(bounds) = crate::Bounds::around(polygons.iter().flat_map(|p| [p.bounds.min, p.bounds.max])) else {
            return Self::default();
        };
        if polygons.len() <= FEW_POLYGONS {
            let count = polygons.len() as u32;
            return Self { starts: vec![0, count], polygons: (0..count).collect(), ..Self::default() };
        }
        let size = ground(bounds.size());
        let count = polygons.len() as f32;
        let mut side =
            (size.element_product() / (4.0 * count)).sqrt().max(size.max_element() / (4.0 * count)).max(1e-3);
        let mut index = Self { origin: ground(bounds.min), ..Self::default() };
        let mut spans = Vec::with_capacity(polygons.len());
        loop {
            index.squares_per_meter = side.recip();
            index.last = (size / side).as_ivec2();
            spans.clear();
            spans.extend(polygons.iter().map(|p| index.span(ground(p.bounds.min), ground(p.bounds.max))));
            // On a fine grid, long thin polygons would need quadratic memory.
            let entries: i64 = spans.iter().map(|&(from, to)| (to - from + 1).as_i64vec2().element_product()).sum();
            if entries <= 24 * polygons.len() as i64 {
                break;
            }
            side *= 2.0;
        }

        let width = index.last.x + 1;
        let rows = |(from, to): (IVec2, IVec2)| {
            (from.y..to.y + 1).map(move |z| (z * width + from.x) as usize..(z * width + to.x + 1) as usize)
        };
        let mut starts = vec![0; (index.last + 1).element_product() as usize + 1];
        for &span in &spans {
            for row in rows(span) {
                starts[row].iter_mut().for_each(|count| *count += 1);
            }
        }
        for square in 1..starts.len() {
            starts[square] += starts[square - 1];
        }
        let mut listed = vec![0; starts[starts.len() - 1] as usize];
        for (id, &span) in spans.iter().enumerate().rev() {
            for row in rows(span) {
                for start in &mut starts[row] {
                    *start -= 1;
                    listed[*start as usize] = id as u32;
                }
            }
        }
        Self { starts, polygons: listed, ..index }
    }

    fn span(&self, min: Vec2, max: Vec2) -> (IVec2, IVec2) {
        let square =
            |point: Vec2| ((point - self.origin) * self.squares_per_meter).as_ivec2().clamp(IVec2::ZERO, self.last);
        (square(min), square(max))
    }

    fn squares(&self, min: Vec2, max: Vec2) -> impl Iterator<Item = usize> + use<> {
        let (from, to) = self.span(min, max);
        let width = self.last.x + 1;
        (from.y..=to.y).flat_map(move |z| (from.x..=to.x).map(move |x| (z * width + x) as usize))
    }

    /// The width of a square, in meters.
    pub fn spacing(&self) -> f32 {
        self.squares_per_meter.recip()
    }

    /// Every polygon that may be above or below a point.
    #[inline]
    pub fn at(&self, point: Vec2) -> &[u32] {
        let (square, _) = self.span(point, point);
        self.listed_in((square.y * (self.last.x + 1) + square.x) as usize)
    }

    /// Every polygon that may be within `radius` of a point. A polygon can appear more than once.
    pub fn near(&self, point: Vec2, radius: f32) -> impl Iterator<Item = u32> + '_ {
        self.squares(point - radius, point + radius).flat_map(|square| self.listed_in(square)).copied()
    }

    #[inline]
    fn listed_in(&self, square: usize) -> &[u32] {
        match self.starts.get(square..square + 2) {
            Some(&[start, end]) => &self.polygons[start as usize..end as usize],
            _ => &[],
        }
    }
}
