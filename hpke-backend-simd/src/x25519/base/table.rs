//! The base point's multiples, read from `table.txt` at compile time.
//!
//! Line 8 i + j of that file is (2 j + 1) 256^i times the base point, as the three coordinates of
//! a [`Row`] in hexadecimal. A test derives the whole file from the curve's definition.

use super::Row;

/// Aligned so that no vector load spans two cache lines.
#[repr(align(64))]
pub(super) struct Table(pub(super) [Row; 32]);

pub(super) static TABLE: Table = parse(include_bytes!("table.txt"));

const fn parse(mut text: &[u8]) -> Table {
    let mut rows = [[[[0; 8]; 5]; 3]; 32];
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
            rows[line / 8][coordinate][i][line % 8] = words[i] as u64 & ((1 << 51) - 1);
            i += 1;
        }
        text = rest.trim_ascii_start();
        number += 1;
    }
    Table(rows)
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
        Err(_) => panic!("table.txt holds something other than hexadecimal numbers"),
    }
}
