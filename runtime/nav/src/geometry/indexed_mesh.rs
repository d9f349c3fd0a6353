//! The triangles of a mesh in world space, with an index that is built as it is needed.
//!
//! The first search sorts the triangles into regions, which is all that a bake needs. A region gets a BVH of its own
//! when a ray first enters it.

use std::sync::OnceLock;

use glam::{Vec3, Vec4};

use super::Bounds;
use super::bvh::{Bvh, Item, Slabs};

/// A mesh with no more triangles than this, such as a box, has no index.
const MAX_UNINDEXED: usize = 12;
const REGION_SIZE: usize = 128;
const LEAF_SIZE: usize = 4;
/// A leaf's value is the place of its first triangle times this number, plus the count of its triangles.
const LEAF_RADIX: u32 = 8;

#[derive(Default)]
pub(crate) struct IndexedMesh {
    pub vertices: Vec<Vec3>,
    pub indices: Vec<[u32; 3]>,
    regions: OnceLock<Regions>,
}

struct Regions {
    /// Its leaves are indices into `list`.
    tree: Bvh,
    list: Vec<Region>,
}

struct Region {
    triangles: Box<[u32]>,
    /// For each triangle, the least x and z, and the greatest negated. So a search need not read its vertices.
    footprints: OnceLock<Box<[Vec4]>>,
    ray_index: OnceLock<RayIndex>,
}

struct RayIndex {
    tree: Bvh,
    /// In the order of the leaves.
    triangles: Box<[u32]>,
}

impl IndexedMesh {
    #[inline]
    pub fn triangle(&self, index: usize) -> [Vec3; 3] {
        let [a, b, c] = self.indices[index];
        [self.vertices[a as usize], self.vertices[b as usize], self.vertices[c as usize]]
    }

    /// A triangle that is not finite is left out, because nothing can hit it.
    fn items(&self, triangles: impl ExactSizeIterator<Item = u32>) -> Vec<Item> {
        let mut items = Vec::with_capacity(triangles.len());
        for index in triangles {
            let corners = self.triangle(index as usize);
            if corners.iter().all(|corner| corner.is_finite()) {
                items.push(Item { bounds: Bounds::of_triangle(corners), index });
            }
        }
        items
    }

    fn regions(&self) -> &Regions {
        self.regions.get_or_init(|| {
            let mut list = Vec::new();
            let tree = Bvh::new(&mut self.items(0..self.indices.len() as u32), REGION_SIZE, |items| {
                let triangles = items.iter().map(|item| item.index).collect();
                list.push(Region { triangles, footprints: OnceLock::new(), ray_index: OnceLock::new() });
                list.len() as u32 - 1
            });
            list.shrink_to_fit();
            Regions { tree, list }
        })
    }

    fn ray_index<'a>(&self, region: &'a Region) -> &'a RayIndex {
        region.ray_index.get_or_init(|| {
            let mut triangles = Vec::with_capacity(region.triangles.len());
            let tree = Bvh::new(&mut self.items(region.triangles.iter().copied()), LEAF_SIZE, |items| {
                let leaf = triangles.len() as u32 * LEAF_RADIX + items.len() as u32;
                triangles.extend(items.iter().map(|item| item.index));
                leaf
            });
            RayIndex { tree, triangles: triangles.into() }
        })
    }

    /// The triangles that touch a box, and some others near it, in ascending order.
    pub(super) fn near(&self, bounds: &Bounds) -> Vec<u32> {
        if self.indices.len() <= MAX_UNINDEXED {
            return (0..self.indices.len() as u32).collect();
        }
        let regions = self.regions();
        let Bounds { min, max } = Bounds { min: bounds.min.with_y(0.0), max: bounds.max.with_y(0.0) }.padded();
        let limits = Vec4::new(max.x, max.z, -min.x, -min.z);
        let mut found = Vec::new();
        regions.tree.for_each_touching(bounds, &mut |region| {
            let Region { triangles, footprints, .. } = &regions.list[region as usize];
            let footprint = |&index: &u32| {
                let Bounds { min, max } = Bounds::of_triangle(self.triangle(index as usize));
                Vec4::new(min.x, min.z, -max.x, -max.z)
            };
            let footprints = footprints.get_or_init(|| triangles.iter().map(footprint).collect());
            // Without a branch, which would be hard to predict.
            let mut count = found.len();
            found.resize(count + triangles.len(), 0);
            for (&index, footprint) in triangles.iter().zip(footprints) {
                found[count] = index;
                count += usize::from(footprint.cmple(limits).all());
            }
            found.truncate(count);
        });
        sort_distinct(&mut found);
        found
    }

    /// Calls `test` with each triangle that a segment may hit no later than `limit`. `test` returns the new limit.
    pub(super) fn cast(&self, slabs: &Slabs, mut limit: f32, mut test: impl FnMut(usize, [Vec3; 3]) -> f32) {
        if self.indices.len() <= MAX_UNINDEXED {
            for index in 0..self.indices.len() {
                if test(index, self.triangle(index)) < 0.0 {
                    break;
                }
            }
            return;
        }
        let regions = self.regions();
        regions.tree.cast(slabs, limit, &mut |region| {
            let RayIndex { tree, triangles } = self.ray_index(&regions.list[region as usize]);
            tree.cast(slabs, limit, &mut |leaf| {
                for &index in &triangles[(leaf / LEAF_RADIX) as usize..][..(leaf % LEAF_RADIX) as usize] {
                    limit = test(index as usize, self.triangle(index as usize));
                }
                limit
            })
        });
    }
}

/// Sorts numbers that are all different. They are usually close together, and then a set of bits is the fastest way.
fn sort_distinct(numbers: &mut Vec<u32>) {
    let (Some(&least), Some(&most)) = (numbers.iter().min(), numbers.iter().max()) else { return };
    let words = (most - least) as usize / 64 + 1;
    if words > 4 * numbers.len() {
        return numbers.sort();
    }
    let mut bits = vec![0_u64; words];
    for number in numbers.drain(..) {
        bits[(number - least) as usize / 64] |= 1 << ((number - least) % 64);
    }
    for (mut word, index) in bits.into_iter().zip(0..) {
        while word != 0 {
            numbers.push(least + 64 * index + word.trailing_zeros());
            word &= word - 1;
        }
    }
}

/// The index is derived from the triangles, so it does not affect equality.
impl PartialEq for IndexedMesh {
    fn eq(&self, other: &Self) -> bool {
        self.vertices == other.vertices && self.indices == other.indices
    }
}
