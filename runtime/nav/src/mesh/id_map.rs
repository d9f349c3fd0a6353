//! A map from the ids of a navmesh to the state of a search. Its size follows the search, and not the navmesh.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// Values are stored in chunks of this many consecutive ids, so that the hash table stays small.
const CHUNK: usize = 16;
const EMPTY: u64 = u64::MAX;

/// Where a value is in an [`IdMap`]. It stays the same until the map is cleared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot(pub u32);

#[derive(Clone, Copy, Debug)]
struct Bucket {
    chunk: u64,
    first_slot: u32,
}

const EMPTY_BUCKET: Bucket = Bucket { chunk: EMPTY, first_slot: 0 };

/// Every id starts with the default value.
#[derive(Clone, Debug)]
pub(crate) struct IdMap<Id, T> {
    /// Open addressing. The length is a power of two.
    buckets: Vec<Bucket>,
    /// The bucket of each chunk of `values`.
    chunks: Vec<u32>,
    values: Vec<T>,
    id: PhantomData<Id>,
}

impl<Id, T> Default for IdMap<Id, T> {
    fn default() -> Self {
        Self { buckets: vec![EMPTY_BUCKET; 64], chunks: Vec::new(), values: Vec::new(), id: PhantomData }
    }
}

impl<Id: Into<u64> + From<u64>, T: Copy + Default> IdMap<Id, T> {
    pub fn clear(&mut self) {
        for bucket in self.chunks.drain(..) {
            self.buckets[bucket as usize] = EMPTY_BUCKET;
        }
        self.values.clear();
    }

    /// The bucket that has a chunk, or the empty one where it belongs.
    #[inline(always)]
    fn bucket_of(&self, chunk: u64) -> usize {
        let mask = self.buckets.len() - 1;
        let mut bucket = ((chunk ^ chunk >> 23).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 38) as usize & mask;
        while self.buckets[bucket].chunk != chunk && self.buckets[bucket].chunk != EMPTY {
            bucket = (bucket + 1) & mask;
        }
        bucket
    }

    /// The slot of an id, which is made if it is new.
    #[inline(always)]
    pub fn slot(&mut self, id: Id) -> Slot {
        let bits: u64 = id.into();
        let chunk = bits / CHUNK as u64;
        let bucket = self.buckets[self.bucket_of(chunk)];
        let first_slot = if bucket.chunk == chunk { bucket.first_slot } else { self.add_chunk(chunk) };
        Slot(first_slot + (bits % CHUNK as u64) as u32)
    }

    #[inline(never)]
    fn add_chunk(&mut self, chunk: u64) -> u32 {
        if 4 * self.chunks.len() >= self.buckets.len() {
            self.grow();
        }
        let first_slot = self.values.len() as u32;
        let bucket = self.bucket_of(chunk);
        self.buckets[bucket] = Bucket { chunk, first_slot };
        self.chunks.push(bucket as u32);
        self.values.extend_from_slice(&[T::default(); CHUNK]);
        first_slot
    }

    fn grow(&mut self) {
        let larger = vec![EMPTY_BUCKET; 2 * self.buckets.len()];
        let before = std::mem::replace(&mut self.buckets, larger);
        for index in 0..self.chunks.len() {
            let entry = before[self.chunks[index] as usize];
            let bucket = self.bucket_of(entry.chunk);
            self.buckets[bucket] = entry;
            self.chunks[index] = bucket as u32;
        }
    }

    /// `None` for most ids that have no slot yet, and the default value for the others.
    #[inline(always)]
    pub fn get(&self, id: Id) -> Option<&T> {
        let bits: u64 = id.into();
        let chunk = bits / CHUNK as u64;
        let bucket = self.buckets[self.bucket_of(chunk)];
        if bucket.chunk != chunk {
            return None;
        }
        self.values.get(bucket.first_slot as usize + bits as usize % CHUNK)
    }

    #[inline(always)]
    pub fn entry(&mut self, id: Id) -> &mut T {
        let slot = self.slot(id);
        &mut self[slot]
    }

    #[inline(always)]
    pub fn id_of(&self, slot: Slot) -> Id {
        let bucket = self.chunks[slot.0 as usize / CHUNK];
        (self.buckets[bucket as usize].chunk * CHUNK as u64 + u64::from(slot.0) % CHUNK as u64).into()
    }
}

impl<Id, T> Index<Slot> for IdMap<Id, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, slot: Slot) -> &T {
        &self.values[slot.0 as usize]
    }
}

impl<Id, T> IndexMut<Slot> for IdMap<Id, T> {
    #[inline(always)]
    fn index_mut(&mut self, slot: Slot) -> &mut T {
        &mut self.values[slot.0 as usize]
    }
}
