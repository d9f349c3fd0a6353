//! Packs the inputs with which a game moves its entities, without loss.
//!
//! An entity mostly goes on as it did, so each number is stored as its difference from that prediction. Recordings hold
//! these bits, so a change here needs a new format version.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Vec3, Vec4};
use prowl_base::math::Pose;
use prowl_core::logic::EntityId;
use prowl_core::world::Input;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::bits::{BitReader, BitWriter, unzigzag, zigzag};

/// A step with fewer moves keeps them as they are.
const FEWEST_TO_PACK: usize = 8;

/// The [`Input::Place`] and [`Input::Drive`] of one step, and where they are among its other inputs.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct PackedMoves {
    /// It does not depend on the moves of earlier steps.
    pub is_first: bool,
    count: u32,
    bits: Arc<ByteBuf>,
}

impl PackedMoves {
    pub fn size(&self) -> usize {
        self.bits.len()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Subject {
    entity: EntityId,
    is_drive: bool,
}

impl Subject {
    fn of(input: &Input) -> Option<(Self, [f32; 4])> {
        match *input {
            Input::Place(entity, pose) => {
                Some((Self { entity, is_drive: false }, pose.position.extend(pose.yaw).into()))
            }
            Input::Drive(entity, velocity) => Some((Self { entity, is_drive: true }, velocity.extend(0.0).into())),
            _ => None,
        }
    }

    fn input(self, numbers: [f32; 4]) -> Input {
        let vector: Vec3 = Vec4::from(numbers).truncate();
        if self.is_drive {
            Input::Drive(self.entity, vector)
        } else {
            Input::Place(self.entity, Pose { position: vector, yaw: numbers[3] })
        }
    }
}

/// The history of one number.
#[derive(Clone, Copy, Default)]
struct Channel {
    last: f32,
    /// `None` before the first value.
    change: Option<f32>,
    /// How many bits the last error of prediction had.
    error_length: u32,
}

/// Maps floats to integers in the same order, so that near floats have near integers. It is its own reverse.
fn in_order(bits: u32) -> u32 {
    bits ^ ((bits as i32 >> 31) as u32 >> 1)
}

impl Channel {
    fn prediction(&self) -> u32 {
        let predicted = self.last + self.change.unwrap_or(0.0);
        // A game may tell the CPU to treat subnormal numbers as zero, and the bits of NaN depend on the CPU.
        let is_portable = predicted.is_finite() && predicted.abs() > 1e-20 && self.last.abs() > 1e-20;
        in_order(if is_portable { predicted } else { self.last }.to_bits())
    }

    fn advance(&mut self, value: f32, error_length: u32) {
        self.change = Some(if self.change.is_some() { value - self.last } else { 0.0 });
        self.last = value;
        self.error_length = error_length;
    }

    fn write(&mut self, value: f32, bits: &mut BitWriter) {
        let error = zigzag(in_order(value.to_bits()).wrapping_sub(self.prediction()) as i32);
        let length = u32::BITS - error.leading_zeros();
        bits.write_small(zigzag(length as i32 - self.error_length as i32));
        // The highest bit is known to be 1.
        bits.write(error, length.saturating_sub(1));
        self.advance(value, length);
    }

    fn read(&mut self, bits: &mut BitReader) -> Option<f32> {
        let length = self.error_length.checked_add_signed(unzigzag(bits.read_small()?))?;
        let error = match length {
            0 => 0,
            1..=u32::BITS => 1 << (length - 1) | bits.read(length - 1)?,
            _ => return None,
        };
        let value = f32::from_bits(in_order(self.prediction().wrapping_add_signed(unzigzag(error))));
        self.advance(value, length);
        Some(value)
    }
}

#[derive(Clone)]
struct Track {
    subject: Subject,
    channels: [Channel; 4],
}

#[derive(Clone, Default)]
pub(crate) struct MovePacker {
    /// In the order in which they first appeared, which is usually their order in every step.
    tracks: Vec<Track>,
    track_of: BTreeMap<Subject, usize>,
}

impl MovePacker {
    /// Splits a step's inputs into the moves and the others.
    pub fn pack<'a>(&mut self, inputs: impl Iterator<Item = &'a Input> + Clone) -> (Option<PackedMoves>, Vec<Input>) {
        if inputs.clone().filter_map(Subject::of).nth(FEWEST_TO_PACK - 1).is_none() {
            return (None, inputs.cloned().collect());
        }
        let is_first = self.tracks.is_empty();
        let mut bits = BitWriter::default();
        let mut others = Vec::new();
        let mut others_noted = 0;
        let mut expected = 0;
        let mut count = 0;
        for input in inputs {
            let Some((subject, numbers)) = Subject::of(input) else {
                others.push(input.clone());
                continue;
            };
            let track = match self.tracks.get(expected) {
                Some(track) if track.subject == subject => expected,
                _ => *self.track_of.entry(subject).or_insert(self.tracks.len()),
            };
            let others_before = (others.len() - others_noted) as u32;
            bits.write_small(zigzag(track as i32 - expected as i32) << 1 | u32::from(others_before > 0));
            if others_before > 0 {
                bits.write_small(others_before - 1);
                others_noted = others.len();
            }
            if track == self.tracks.len() {
                let id = subject.entity.to_bits();
                bits.write(id as u32, 32);
                bits.write((id >> 32) as u32, 32);
                bits.write(subject.is_drive.into(), 1);
                self.tracks.push(Track { subject, channels: Default::default() });
            }
            for (channel, number) in self.tracks[track].channels.iter_mut().zip(numbers) {
                channel.write(number, &mut bits);
            }
            expected = track + 1;
            count += 1;
        }
        let mut bytes = bits.finish();
        bytes.shrink_to_fit();
        others.shrink_to_fit();
        (Some(PackedMoves { is_first, count, bits: Arc::new(ByteBuf::from(bytes)) }), others)
    }
}

#[derive(Default)]
pub(crate) struct MoveUnpacker {
    tracks: Vec<Track>,
    last: Option<PackedMoves>,
}

impl MoveUnpacker {
    /// Whether these are the moves that it unpacked last.
    pub fn is_after(&self, moves: &PackedMoves) -> bool {
        self.last.as_ref().is_some_and(|last| Arc::ptr_eq(&last.bits, &moves.bits))
    }

    /// All the inputs of a step. The moves must be the first, or follow those that it unpacked last. If they are damaged,
    /// some are left out.
    pub fn unpack(&mut self, moves: &PackedMoves, others: &[Input]) -> Vec<Input> {
        if moves.is_first {
            self.tracks.clear();
        }
        self.last = Some(moves.clone());
        let mut inputs = Vec::new();
        let mut others = others.iter().cloned();
        self.read(moves, &mut others, &mut inputs);
        inputs.extend(others);
        inputs
    }

    fn read(
        &mut self,
        moves: &PackedMoves,
        others: &mut impl Iterator<Item = Input>,
        inputs: &mut Vec<Input>,
    ) -> Option<()> {
        let mut bits = BitReader::new(&moves.bits);
        let mut expected: usize = 0;
        for _ in 0..moves.count {
            let head = bits.read_small()?;
            let index = expected.checked_add_signed(unzigzag(head >> 1) as isize)?;
            if head & 1 == 1 {
                inputs.extend(others.take(bits.read_small()? as usize + 1));
            }
            if index == self.tracks.len() {
                let id = u64::from(bits.read(32)?) | u64::from(bits.read(32)?) << 32;
                let subject =
                    Subject { entity: EntityId::from_bits(id).unwrap_or(EntityId::NONE), is_drive: bits.read(1)? == 1 };
                self.tracks.push(Track { subject, channels: Default::default() });
            }
            let track = self.tracks.get_mut(index)?;
            let mut numbers = [0.0; 4];
            for (channel, number) in track.channels.iter_mut().zip(&mut numbers) {
                *number = channel.read(&mut bits)?;
            }
            inputs.push(track.subject.input(numbers));
            expected = index + 1;
        }
        Some(())
    }
}
