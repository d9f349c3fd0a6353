//! The open interval on each side of a cell, packed so that all four are narrowed at once.

use glam::IVec2;

use super::compact_heightfield::{SIDE_STARTS, SIDES};
use crate::mesh::UNITS_PER_CELL;

/// The length of a side, in units.
pub(super) const SIDE_LENGTH: u8 = UNITS_PER_CELL as u8;

/// For each set of four bits, a full byte for each bit.
const BYTE_MASKS: [u32; 16] = {
    let mut masks = [0; 16];
    let mut bits = 0;
    while bits < 16 {
        // Multiplying moves each bit to a byte of its own.
        masks[bits as usize] = ((bits * 0x0020_4081) & 0x0101_0101) * 0xff;
        bits += 1;
    }
    masks
};

/// How many units are closed at the start and at the end of each side.
///
/// The low four bytes are for the starts, in the order of `SIDES`. Four bytes above each is the end of the opposite
/// side, so swapping the halves gives what the neighbors see.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Openings(u64);

impl Openings {
    pub const WHOLE: Self = Self(0);
    pub const CLOSED: Self = Self(u64::from_le_bytes([SIDE_LENGTH; 8]));

    /// Closes a length of each side: at its start if its bit in `starts` is set, and at its end if that in `ends` is.
    #[inline(always)]
    pub fn trimmed(lengths: [u8; 4], starts: u32, ends: u32) -> Self {
        let lengths = u32::from_le_bytes(lengths);
        let of = |sides: u32| lengths & BYTE_MASKS[sides as usize % 16];
        Self(u64::from(of(starts)) | u64::from(of(ends).rotate_left(16)) << 32)
    }

    /// The start of the open interval on a side, in units from the cell's corner.
    #[inline(always)]
    pub fn start(self, side: usize) -> IVec2 {
        let side = side % 4;
        SIDE_STARTS[side] * UNITS_PER_CELL + SIDES[(side + 1) % 4] * i32::from((self.0 >> (8 * side)) as u8)
    }

    /// The end of that interval.
    #[inline(always)]
    pub fn end(self, side: usize) -> IVec2 {
        let next = (side + 1) % 4;
        SIDE_STARTS[next] * UNITS_PER_CELL - SIDES[next] * i32::from((self.0 >> (32 + 8 * ((side % 4) ^ 2))) as u8)
    }

    /// Keeps only what is open in both.
    #[inline(always)]
    pub fn narrow(&mut self, other: Self) {
        // No byte has its highest bit set, so subtracting compares all eight without borrows between them.
        const HIGHEST_BITS: u64 = 0x8080_8080_8080_8080;
        let is_greater = ((self.0 | HIGHEST_BITS) - other.0) & HIGHEST_BITS;
        self.0 = other.0 ^ ((self.0 ^ other.0) & (is_greater - (is_greater >> 7)));
    }

    /// The opening on one side, as the cell beyond that side sees it.
    #[inline(always)]
    pub fn seen_from(self, side: usize) -> Self {
        Self((self.0 & (0xff << (8 * side) | 0xff << (32 + 8 * (side ^ 2)))).rotate_left(32))
    }

    /// Whether a side has nothing open.
    #[inline(always)]
    pub fn is_closed(self, side: usize) -> bool {
        let closed = self.0 as u32 + ((self.0 >> 32) as u32).rotate_left(16);
        closed >> (8 * side) & 0xff >= u32::from(SIDE_LENGTH)
    }
}
