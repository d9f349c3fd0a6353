//! A map whose values have a place in the world. Copies share their contents, so a change costs little.

use glam::{DVec2, IVec2};
use rpds::RedBlackTreeMapSync;
use smallvec::SmallVec;

/// The width of the smallest squares, in meters. Each further level has squares of twice the width.
const SMALLEST_SQUARE: f64 = 16.0;
const LEVELS: u32 = 32;
/// Up to this many squares are looked up even in a map with few values, because visiting all values allocates.
const FEW_SQUARES: i64 = 36;

/// A box as seen from above.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rectangle {
    pub min: DVec2,
    pub max: DVec2,
}

impl Rectangle {
    pub fn around(points: &[glam::Vec3], margin: f32) -> Self {
        let flat = points.iter().map(|&point| prowl_base::math::ground(point).as_dvec2());
        Self {
            min: flat.clone().fold(DVec2::INFINITY, DVec2::min) - f64::from(margin),
            max: flat.fold(DVec2::NEG_INFINITY, DVec2::max) + f64::from(margin),
        }
    }

    pub fn touches(&self, other: &Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    fn level(&self) -> u32 {
        let size = (self.max - self.min).max_element();
        (0..LEVELS - 1).find(|&level| size <= width_of(level)).unwrap_or(LEVELS - 1)
    }
}

fn width_of(level: u32) -> f64 {
    SMALLEST_SQUARE * (1u64 << level) as f64
}

fn square_at(point: DVec2, level: u32) -> IVec2 {
    (point / width_of(level)).floor().as_ivec2()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Square {
    level: u32,
    at: [i32; 2],
}

impl Square {
    /// A box is listed once: in the square that has its lowest corner, on the first level whose squares are as wide as
    /// the box.
    fn of(place: &Rectangle) -> Self {
        let level = place.level();
        Self { level, at: square_at(place.min, level).into() }
    }
}

#[derive(Clone, Debug)]
struct Entry<V> {
    value: V,
    places: Vec<Rectangle>,
}

#[derive(Clone, Debug)]
pub(crate) struct Placed<K: Ord, V> {
    entries: RedBlackTreeMapSync<K, Entry<V>>,
    squares: RedBlackTreeMapSync<Square, Vec<K>>,
    /// A bit for each level that has ever been used.
    levels: u32,
}

impl<K: Ord, V> Default for Placed<K, V> {
    fn default() -> Self {
        Self { entries: RedBlackTreeMapSync::new_sync(), squares: RedBlackTreeMapSync::new_sync(), levels: 0 }
    }
}

impl<K: Ord + Clone, V: Clone> Placed<K, V> {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        self.entries.get(key).map(|entry| &entry.value)
    }

    pub fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        self.entries.get_mut(key).map(|entry| &mut entry.value)
    }

    /// In the order of the keys.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&K, &V)> {
        self.entries.iter().map(|(key, entry)| (key, &entry.value))
    }

    /// Returns the value that the key had before.
    pub fn insert(&mut self, key: K, value: V, places: Vec<Rectangle>) -> Option<V> {
        let before = self.remove(&key);
        for square in places.iter().map(Square::of) {
            self.levels |= 1 << square.level;
            match self.squares.get_mut(&square) {
                Some(keys) => keys.push(key.clone()),
                None => self.squares.insert_mut(square, vec![key.clone()]),
            }
        }
        self.entries.insert_mut(key, Entry { value, places });
        before
    }

    pub fn remove(&mut self, key: &K) -> Option<V> {
        let Entry { value, places } = self.entries.get(key)?.clone();
        for square in places.iter().map(Square::of) {
            let Some(keys) = self.squares.get_mut(&square) else { continue };
            keys.retain(|other| other != key);
            if keys.is_empty() {
                self.squares.remove_mut(&square);
            }
        }
        self.entries.remove_mut(key);
        Some(value)
    }

    /// The values that have a place that touches a rectangle, in the order of their keys.
    pub fn touching(&self, wanted: Rectangle) -> SmallVec<[(&K, &V); 8]> {
        let mut found = SmallVec::new();
        if self.is_empty() {
            return found;
        }
        let is_touched = |entry: &Entry<V>| entry.places.iter().any(|place| place.touches(&wanted));
        for level in (0..LEVELS).filter(|level| self.levels >> level & 1 == 1) {
            let first = square_at(wanted.min - width_of(level), level);
            let last = square_at(wanted.max, level);
            let size = last.as_i64vec2() - first.as_i64vec2() + 1;
            if size.x.saturating_mul(size.y) > FEW_SQUARES.max(self.entries.size() as i64) {
                let touched = self.entries.iter().filter(|(_, entry)| is_touched(entry));
                return touched.map(|(key, entry)| (key, &entry.value)).collect();
            }
            let squares =
                (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| Square { level, at: [x, z] }));
            for key in squares.filter_map(|square| self.squares.get(&square)).flatten() {
                let entry = &self.entries[key];
                if is_touched(entry) {
                    found.push((key, &entry.value));
                }
            }
        }
        found.sort_unstable_by_key(|&(key, _)| key);
        found.dedup_by_key(|&mut (key, _)| key);
        found
    }
}
