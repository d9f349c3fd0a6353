//! Writes and reads numbers of any length in bits.

#[derive(Default)]
pub(crate) struct BitWriter {
    bytes: Vec<u8>,
    /// The bits that do not yet fill four bytes, lowest first.
    pending: u64,
    pending_count: u32,
}

impl BitWriter {
    /// Writes the lowest `count` bits, which is at most 32.
    #[inline]
    pub fn write(&mut self, bits: u32, count: u32) {
        self.pending |= (u64::from(bits) & ((1 << count) - 1)) << self.pending_count;
        self.pending_count += count;
        if self.pending_count >= 32 {
            self.bytes.extend((self.pending as u32).to_le_bytes());
            self.pending >>= 32;
            self.pending_count -= 32;
        }
    }

    /// Elias's gamma code, for a number below `u32::MAX`. Zero takes one bit, 1 and 2 take three, and so on.
    #[inline]
    pub fn write_small(&mut self, number: u32) {
        let length = (number + 1).ilog2();
        self.write(1 << length, length + 1);
        self.write(number + 1, length);
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.bytes.extend(&self.pending.to_le_bytes()[..self.pending_count.div_ceil(8) as usize]);
        self.bytes
    }
}

/// Each read returns `None` if the bits end too early.
pub(crate) struct BitReader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> BitReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    /// The next 32 bits, with zeros after the end.
    #[inline]
    fn peek(&self) -> u32 {
        let rest = self.bytes.get(self.position / 8..).unwrap_or_default();
        let word = rest.first_chunk().copied().unwrap_or_else(|| std::array::from_fn(|at| *rest.get(at).unwrap_or(&0)));
        (u64::from_le_bytes(word) >> (self.position % 8)) as u32
    }

    #[inline]
    pub fn read(&mut self, count: u32) -> Option<u32> {
        let bits = u64::from(self.peek()) & ((1 << count) - 1);
        self.position += count as usize;
        if self.position <= 8 * self.bytes.len() { Some(bits as u32) } else { None }
    }

    #[inline]
    pub fn read_small(&mut self) -> Option<u32> {
        let length = std::num::NonZeroU32::new(self.peek())?.trailing_zeros();
        self.position += length as usize + 1;
        Some((1 << length | self.read(length)?) - 1)
    }
}

/// Maps 0, -1, 1, -2 and so on to 0, 1, 2, 3.
pub(crate) fn zigzag(number: i32) -> u32 {
    (number << 1 ^ number >> 31) as u32
}

pub(crate) fn unzigzag(number: u32) -> i32 {
    (number >> 1) as i32 ^ -((number & 1) as i32)
}
