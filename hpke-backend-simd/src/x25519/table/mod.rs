//! Tables of a point's multiples: the base point's, and those of prepared keys.

mod build;
#[cfg(test)]
mod tests;

pub(super) use build::Build;

/// One for each hexadecimal digit of a scalar.
pub(super) const ROWS: usize = 64;

/// Entry j of row i is (2 j + 1) 16^i times the point.
pub(super) type Table = [Row; ROWS];

/// Eight entries, indexed by coordinate, word and entry. No vector load spans two cache lines.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Row(pub(super) [[[u64; 8]; 5]; 3]);

impl Row {
    pub(super) const ZERO: Self = Self([[[0; 8]; 5]; 3]);
}

/// `base.txt` has a line per entry, in hexadecimal. A test derives it from the curve's definition.
pub(super) static BASE: Table = parse(include_bytes!("base.txt"));

const fn parse(mut text: &[u8]) -> Table {
    let mut rows = [Row::ZERO; ROWS];
    let mut number = 0;
    while !text.is_empty() {
        let (high, rest) = text.split_at(32);
        let (low, rest) = rest.split_at(32);
        let (high, low) = (hex(high), hex(low));
        let words = [
            low,
            low >> 51,
            low >> 102 | high << 26,
            high >> 25,
            high >> 76,
        ];
        let (line, coordinate) = (number / 3, number % 3);
        let mut i = 0;
        while i < 5 {
            rows[line / 8].0[coordinate][i][line % 8] = words[i] as u64 & ((1 << 51) - 1);
            i += 1;
        }
        text = rest.trim_ascii_start();
        number += 1;
    }
    rows
}

const fn hex(digits: &[u8]) -> u128 {
    match u128::from_str_radix(
        match str::from_utf8(digits) {
            Ok(text) => text,
            Err(_) => "",
        },
        16,
    ) {
        Ok(value) => value,
        Err(_) => panic!("base.txt holds something other than hexadecimal numbers"),
    }
}
