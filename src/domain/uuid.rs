//! The ids of messages, contexts and tasks.

use super::compose::written_as_ascii;

/// The version 4 UUID of these random bytes.
#[derive(Clone, Copy, Debug)]
pub struct Uuid(pub [u8; 16]);

impl Uuid {
    fn ascii(self) -> [u8; 36] {
        let bits = u128::from_be_bytes(self.0);
        let version_4 = bits & !(0xf << 76 | 0x3 << 62) | 0x4 << 76 | 0x2 << 62;
        let [a, b, c, d] =
            [96, 64, 32, 0].map(|shift| eight_hex_digits((version_4 >> shift) as u32));
        let mut text = [b'-'; 36];
        text[..8].copy_from_slice(&a);
        text[9..13].copy_from_slice(&b[..4]);
        text[14..18].copy_from_slice(&b[4..]);
        text[19..23].copy_from_slice(&c[..4]);
        text[24..28].copy_from_slice(&c[4..]);
        text[28..].copy_from_slice(&d);
        text
    }
}

written_as_ascii!(Uuid);

/// Each four bits are spread to a byte, and all eight are made digits at once.
fn eight_hex_digits(number: u32) -> [u8; 8] {
    const ONES: u64 = u64::MAX / 0xff;
    let halves = (u64::from(number) << 16 | u64::from(number)) & 0x0000_ffff_0000_ffff;
    let bytes = (halves << 8 | halves) & 0x00ff_00ff_00ff_00ff;
    let nibbles = (bytes << 4 | bytes) & (ONES * 0x0f);
    let letters = (nibbles + ONES * 6) >> 4 & ONES;
    (nibbles + ONES * u64::from(b'0') + letters * u64::from(b'a' - b'9' - 1)).to_be_bytes()
}
