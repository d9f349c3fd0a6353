//! Named volumes that can be searched by position: the obstacles that block sight, and shadows.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{IVec2, Vec2, Vec3};
use prowl_base::math::ground;
use prowl_nav::{Volume, VolumeShape};

/// In meters.
const SQUARE: f32 = 8.0;
/// A volume that covers more squares than this is tested by every search.
const MAX_SQUARES: i64 = 64;
/// The key under which those are kept. No valid volume is this far away.
const EVERYWHERE: [i32; 2] = [i32::MIN; 2];

/// A volume with what it stands for.
pub struct Placed<T> {
    pub name: String,
    pub volume: Volume,
    pub value: T,
    /// The volume's own X, as seen from above.
    axis: Vec2,
}

/// Where a line enters a volume.
pub struct Entry {
    /// The fraction of the line that is before it.
    pub time: f32,
    pub normal: Vec3,
}

impl<T> Placed<T> {
    fn to_local(&self, point: Vec3) -> Vec3 {
        let offset = point - self.volume.position;
        Vec3::new(ground(offset).dot(self.axis), offset.y, ground(offset).dot(self.axis.perp()))
    }

    /// Whether the volume has any part of the upright line that rises `height` meters from a point.
    pub fn touches(&self, point: Vec3, height: f32) -> bool {
        let (local, size) = (self.to_local(point), self.volume.size());
        let is_over_base = match self.volume.shape {
            VolumeShape::Cylinder(radius, _) => ground(local).length() <= radius,
            _ => ground(local).abs().cmple(ground(size) / 2.0).all(),
        };
        is_over_base && (-height..=size.y).contains(&local.y)
    }

    /// Where a line passes through the volume. A volume that holds either end does not count, so that an entity in a
    /// crate or a vehicle can see and be seen.
    pub fn entry(&self, from: Vec3, to: Vec3) -> Option<Entry> {
        let (start, size) = (self.to_local(from), self.volume.size());
        let step = self.to_local(to) - start;
        let mut entry = Entry { time: 0.0, normal: Vec3::ZERO };
        let mut leaves = f32::MAX;
        let mut keep_between = |[first, last]: [f32; 2], normal: Vec3| {
            if first > entry.time {
                entry = Entry { time: first, normal };
            }
            leaves = leaves.min(last);
        };
        let (min, max) = ((size * -0.5).with_y(0.0), (size * 0.5).with_y(size.y));
        for axis in 0..3 {
            if step[axis] != 0.0 {
                let [a, b] = [min, max].map(|side| (side[axis] - start[axis]) / step[axis]);
                keep_between([a.min(b), a.max(b)], Vec3::AXES[axis] * -step[axis].signum());
            } else if !(min[axis]..=max[axis]).contains(&start[axis]) {
                return None;
            }
        }
        if let VolumeShape::Cylinder(radius, _) = self.volume.shape {
            let (start, step) = (ground(start), ground(step));
            let nearest = -start.dot(step) / step.length_squared().max(f32::MIN_POSITIVE);
            let room = radius * radius - (start + step * nearest).length_squared();
            if room < 0.0 {
                return None;
            }
            let half = (room / step.length_squared().max(f32::MIN_POSITIVE)).sqrt();
            let side = (start + step * (nearest - half)).normalize_or_zero();
            keep_between([nearest - half, nearest + half], Vec3::new(side.x, 0.0, side.y));
        }
        if entry.time <= 0.0 || leaves < entry.time || leaves >= 1.0 {
            return None;
        }
        let normal = self.axis * entry.normal.x + self.axis.perp() * entry.normal.z;
        Some(Entry { normal: Vec3::new(normal.x, entry.normal.y, normal.y), ..entry })
    }

    fn squares(&self) -> Vec<[i32; 2]> {
        let (center, radius) = (ground(self.volume.position), ground(self.volume.size()).length() / 2.0);
        let squares = Squares::over(center - radius, center + radius);
        if squares.count() > MAX_SQUARES { vec![EVERYWHERE] } else { squares.iter().collect() }
    }
}

#[derive(Clone, Copy)]
struct Squares {
    min: IVec2,
    max: IVec2,
}

impl Squares {
    fn over(a: Vec2, b: Vec2) -> Self {
        let square_of = |point: Vec2| (point / SQUARE).floor().clamp(Vec2::splat(-1e8), Vec2::splat(1e8)).as_ivec2();
        Self { min: square_of(a.min(b)), max: square_of(a.max(b)) }
    }

    fn count(self) -> i64 {
        (self.max - self.min + 1).as_i64vec2().element_product()
    }

    fn iter(self) -> impl Iterator<Item = [i32; 2]> {
        (self.min.x..=self.max.x).flat_map(move |x| (self.min.y..=self.max.y).map(move |y| [x, y]))
    }
}

struct Contents<T> {
    by_name: BTreeMap<String, Arc<Placed<T>>>,
    by_square: BTreeMap<[i32; 2], Vec<Arc<Placed<T>>>>,
}

impl<T> Clone for Contents<T> {
    fn clone(&self) -> Self {
        Self { by_name: self.by_name.clone(), by_square: self.by_square.clone() }
    }
}

/// Cloning is cheap.
#[derive(Clone)]
pub struct Volumes<T>(Arc<Contents<T>>);

impl<T> Default for Volumes<T> {
    fn default() -> Self {
        Self(Arc::new(Contents { by_name: BTreeMap::new(), by_square: BTreeMap::new() }))
    }
}

impl<T> Volumes<T> {
    /// Adds or replaces the volume with this name. `None`, or a volume that is not valid, removes it.
    pub fn set(&mut self, name: &str, new: Option<(Volume, T)>) {
        let contents = Arc::make_mut(&mut self.0);
        if let Some(old) = contents.by_name.remove(name) {
            for square in old.squares() {
                let list = contents.by_square.entry(square).or_default();
                list.retain(|other| !Arc::ptr_eq(other, &old));
                if list.is_empty() {
                    contents.by_square.remove(&square);
                }
            }
        }
        let Some((volume, value)) = new.filter(|(volume, _)| volume.is_valid()) else { return };
        let (sin, cos) = libm::sincosf(volume.yaw.to_radians());
        let placed = Arc::new(Placed { name: name.to_owned(), volume, value, axis: Vec2::new(cos, -sin) });
        for square in placed.squares() {
            let list = contents.by_square.entry(square).or_default();
            list.insert(list.partition_point(|other| *other.name < *name), placed.clone());
        }
        contents.by_name.insert(name.to_owned(), placed);
    }

    /// Visits the volumes that may touch a line. One may come several times.
    #[inline]
    pub fn for_each_near<'a>(&'a self, from: Vec3, to: Vec3, mut visit: impl FnMut(&'a Placed<T>)) {
        if self.0.by_name.is_empty() {
            return;
        }
        let squares = Squares::over(ground(from), ground(to));
        if squares.count() >= self.0.by_name.len() as i64 {
            return self.0.by_name.values().for_each(|placed| visit(placed));
        }
        let lists = squares.iter().chain([EVERYWHERE]).filter_map(|square| self.0.by_square.get(&square));
        lists.flatten().for_each(|placed| visit(placed));
    }
}
