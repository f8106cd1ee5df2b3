//! Decimals in plain notation. `Decimal`'s own `Display` does a 96-bit division for each digit.

use core::{fmt, ops::Range};

use rust_decimal::Decimal;
use serde::{Serialize, Serializer};

use super::digit_count;
use crate::domain::compose::Piece;

/// A non-negative decimal written in plain notation without trailing zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(with = "String", inline))]
pub struct Plain(pub Decimal);

/// A non-negative decimal written in plain notation with its trailing zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(with = "String", inline))]
pub struct Padded(pub Decimal);

macro_rules! written_as_text {
    ($name:ident, keep_zeros: $keep_zeros:literal) => {
        impl Piece for $name {
            fn add_to(&self, text: &mut Vec<u8>) {
                spell(self.0, $keep_zeros, text);
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str(&spelled(self.0, $keep_zeros))
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(&spelled(self.0, $keep_zeros))
            }
        }
    };
}
written_as_text!(Plain, keep_zeros: false);
written_as_text!(Padded, keep_zeros: true);

/// More than the digits of any decimal.
const WIDTH: usize = 32;

fn spelled(value: Decimal, keep_zeros: bool) -> String {
    let mut text = Vec::with_capacity(2 * WIDTH);
    spell(value, keep_zeros, &mut text);
    String::from_utf8(text).unwrap_or_default()
}

fn spell(value: Decimal, keep_zeros: bool, text: &mut Vec<u8>) {
    let (mantissa, places) = (value.mantissa().unsigned_abs(), value.scale() as usize);
    // The digits end at `WIDTH`, so that any run of them can be copied at that one length.
    let mut digits = [b'0'; 2 * WIDTH];
    write_digits(mantissa, &mut digits[..WIDTH]);
    let copy = |text: &mut Vec<u8>, run: Range<usize>| {
        let end = text.len() + run.len();
        if let Some(padded) = digits.get(run.start..).and_then(<[u8]>::first_chunk::<WIDTH>) {
            padded.add_to(text);
        }
        text.truncate(end);
    };
    let (point, mut end) = (WIDTH - places, WIDTH);
    copy(text, WIDTH - (digit_count(mantissa) as usize).max(places + 1)..point);
    while !keep_zeros && end > point && digits.get(end - 1) == Some(&b'0') {
        end -= 1;
    }
    if end > point {
        text.push(b'.');
        copy(text, point..end);
    }
}

/// Writes a 96-bit number at the end of `buffer`, by long division in 64 bits.
fn write_digits(number: u128, buffer: &mut [u8]) {
    const GROUP: u64 = 100_000_000;
    let (mut high, mut low) = ((number >> 32) as u64, u64::from(number as u32));
    for group in buffer.as_chunks_mut().0.iter_mut().rev() {
        let carried = (high % GROUP) << 32 | low;
        *group = eight_digits((carried % GROUP) as u32);
        (high, low) = (high / GROUP, carried / GROUP);
        if high | low == 0 {
            break;
        }
    }
}

/// A number below 10^8 in ASCII, with leading zeros. The lanes of one word are halved three times.
pub fn eight_digits(number: u32) -> [u8; 8] {
    let fours = u64::from(number / 10_000) | u64::from(number % 10_000) << 32;
    // In lanes this small, × 10486 ÷ 2^20 is ÷ 100, and × 103 ÷ 2^10 is ÷ 10.
    let hundreds = ((fours * 10_486) >> 20) & 0x0000_007f_0000_007f;
    let twos = hundreds | (fours - hundreds * 100) << 16;
    let tens = ((twos * 103) >> 10) & 0x000f_000f_000f_000f;
    (tens | (twos - tens * 10) << 8 | u64::from_le_bytes([b'0'; 8])).to_le_bytes()
}
