//! Rounding and comparing for the bake's inner loops, for numbers that are known to be in range.

use glam::Vec4;

/// Adding this to an `f32` of less than four million leaves the nearest integer in the low bits.
const LANE_SHIFT: f32 = (3 << 22) as f32;

/// Rounds to the nearest integers. On baseline x86-64, `Vec4::round` takes many instructions.
#[inline(always)]
pub(super) fn round_lanes(values: Vec4) -> Vec4 {
    (values + LANE_SHIFT) - LANE_SHIFT
}

/// Converts whole numbers from 0 to 65,535.
#[inline(always)]
pub(super) fn small_integers(values: Vec4) -> [u32; 4] {
    let [a, b, c, d]: [u32; 4] = bytemuck::cast(values + LANE_SHIFT);
    [a & 0xffff, b & 0xffff, c & 0xffff, d & 0xffff]
}

/// Rounds to the nearest integer, which is also returned as a float. The value must fit an `i32`.
///
/// Adding this constant leaves the integer in the low bits. On baseline x86-64, `f64::floor` is a library call and a
/// cast checks its range, and this is the bake's innermost loop.
#[inline]
pub(super) fn round(value: f64) -> (i32, f64) {
    const SHIFT: f64 = (3_u64 << 51) as f64;
    let shifted = value + SHIFT;
    (shifted.to_bits() as i32, shifted - SHIFT)
}

#[inline]
pub(super) fn floor(value: f64) -> i32 {
    let (integer, rounded) = round(value);
    integer.wrapping_sub(i32::from(rounded > value))
}

#[inline]
pub(super) fn ceil(value: f64) -> i32 {
    let (integer, rounded) = round(value);
    integer.wrapping_add(i32::from(rounded < value))
}

/// Compiles to one instruction, where `f32::max` must also handle NaN.
#[inline]
pub(super) fn higher(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline]
pub(super) fn lower(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}
