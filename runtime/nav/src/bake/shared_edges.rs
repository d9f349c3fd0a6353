//! Finds the edges that two walkable triangles share. The floor never ends at one of those.

use glam::DVec3;

use super::columns::Columns;
use super::key_set::KeySet;

/// In [`SharedEdges::unshared`], for a triangle that has not been looked up yet.
const UNKNOWN: u8 = u8::MAX;

#[derive(Default)]
pub(super) struct SharedEdges {
    /// The fingerprints of all edges. They are added when first needed, since a tile of open ground never needs them.
    edges: KeySet,
    /// For each triangle, the result of [`unshared_sides`](Self::unshared_sides).
    unshared: Vec<u8>,
}

impl SharedEdges {
    /// A bit for each side of a walkable triangle that no other one has.
    #[inline]
    pub fn unshared_sides(&mut self, triangle: usize, columns: &Columns) -> u8 {
        match self.unshared.get(triangle) {
            Some(&sides) if sides != UNKNOWN => sides,
            _ => self.look_up(triangle, columns),
        }
    }

    #[inline(never)]
    fn look_up(&mut self, triangle: usize, columns: &Columns) -> u8 {
        if self.unshared.is_empty() {
            self.add_all(columns);
        }
        let [a, b, c] = hash_corners(&columns.triangles[triangle]);
        let is_unshared = |from: u64, to: u64| u8::from(!self.edges.contains(fingerprint(to, from)));
        let sides = is_unshared(a, b) | is_unshared(b, c) << 1 | is_unshared(c, a) << 2;
        self.unshared[triangle] = sides;
        sides
    }

    fn add_all(&mut self, columns: &Columns) {
        self.unshared = vec![UNKNOWN; columns.triangles.len()];
        self.edges = KeySet::with_room_for(3 * columns.floor_triangles.len());
        for &triangle in columns.floor_triangles {
            let [a, b, c] = hash_corners(&columns.triangles[triangle as usize]);
            for edge in [fingerprint(a, b), fingerprint(b, c), fingerprint(c, a)] {
                self.edges.insert(edge);
            }
        }
    }
}

#[inline]
fn hash_corners(&[a, b, c]: &[DVec3; 3]) -> [u64; 3] {
    // Adding 0 makes the two zeros the same.
    let hash = |corner: DVec3| xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(&(corner + 0.0)));
    [hash(a), hash(b), hash(c)]
}

#[inline]
fn fingerprint(from: u64, to: u64) -> u64 {
    (from ^ to.rotate_left(21)) | 1
}
