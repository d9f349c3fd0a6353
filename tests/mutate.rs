//! Seeded damage to a file's bytes.

use prowl_runtime::math::Random;

const NUMBERS: [&str; 10] =
    ["0", "-1", "1e38", "-1e38", "1e-38", "NaN", "inf", "4294967295", "99999999999999999999", ""];
const FLOATS: [f32; 7] = [f32::NAN, f32::INFINITY, f32::MAX, f32::MIN, -1.0, 0.0, 1e-38];

/// One to three changes, each of which suits text or binary or both.
pub fn mutated(example: &[u8], random: &mut Random) -> Vec<u8> {
    let mut bytes = example.to_vec();
    for _ in 0..=random.below(3) {
        let at = random.below(bytes.len());
        let span = |length: usize| at..(at + length).min(bytes.len());
        let (gone, new) = match random.below(8) {
            0 => (span(1), vec![random.below(256) as u8]),
            1 => (span(1), Vec::from_iter(bytes.get(at).map(|byte| byte ^ 1 << random.below(8)))),
            2 => (span(1 + random.below(24)), Vec::new()),
            3 => (span(0), example.iter().skip(random.below(example.len())).take(random.below(40)).copied().collect()),
            4 => (span(4), FLOATS[random.below(FLOATS.len())].to_le_bytes().into()),
            5 => (span(1), [&vec![0xff; random.below(10)][..], &[1]].concat()),
            _ => {
                let start = at + bytes[at..].iter().take_while(|byte| !byte.is_ascii_digit()).count();
                let digits = bytes[start..].iter().take_while(|byte| b"0123456789.".contains(byte)).count();
                (start..start + digits, NUMBERS[random.below(NUMBERS.len())].into())
            }
        };
        bytes.splice(gone, new);
    }
    if random.below(20) == 0 {
        bytes.truncate(random.below(bytes.len()));
    }
    bytes
}
