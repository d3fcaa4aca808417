use std::vec;

use num_bigint::BigUint;

use super::{BASE, ROWS, Row};
use crate::table_file::assert_table;
use crate::x25519::testing::p;

/// Affine (x, y).
type Point = [BigUint; 2];

fn divide(a: BigUint, b: BigUint) -> BigUint {
    a * (b % p()).modinv(&p()).unwrap() % p()
}

fn add([x1, y1]: &Point, [x2, y2]: &Point, d: &BigUint) -> Point {
    let t = d * x1 * x2 * y1 * y2 % p();
    [
        divide(x1 * y2 + y1 * x2, 1u8 + &t),
        divide(y1 * y2 + x1 * x2, p() + 1u8 - t),
    ]
}

#[test]
fn table_holds_the_multiples_of_the_base_point() {
    // Section 4.1 of RFC 7748.
    let d = divide(p() - 121_665u32, 121_666u32.into());
    let x = "15112221349535400772501151409588531511454012693041857206046113283949847762202";
    let mut power = [x.parse().unwrap(), divide(4u8.into(), 5u8.into())];

    let mut rows = vec![Row::ZERO.0; ROWS];
    for row in &mut rows {
        let (mut multiple, step) = (power.clone(), add(&power, &power, &d));
        for entry in 0..8 {
            let [x, y] = &multiple;
            let [plus, minus] = [y + x, y + p() - x].map(|sum| divide(sum, 2u8.into()));
            for (words, value) in row.iter_mut().zip([plus, minus, &d * x * y % p()]) {
                for (i, word) in words.iter_mut().enumerate() {
                    word[entry] = ((&value >> (51 * i)) % (1u64 << 51)).try_into().unwrap();
                }
            }
            multiple = add(&multiple, &step, &d);
        }
        for _ in 0..4 {
            power = add(&power, &power, &d);
        }
    }
    assert_table("x25519/table/base.bin", BASE.map(|row| row.0), &rows);
}
