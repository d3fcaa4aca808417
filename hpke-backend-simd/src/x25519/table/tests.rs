use std::string::String;
use std::{format, vec::Vec};

use num_bigint::BigUint;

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

    let mut expected = Vec::<String>::new();
    for _ in 0..super::ROWS {
        let (mut multiple, step) = (power.clone(), add(&power, &power, &d));
        for _ in 0..8 {
            let [x, y] = &multiple;
            let [plus, minus] = [y + x, y + p() - x].map(|sum| divide(sum, 2u8.into()));
            expected.push(format!(
                "{plus:064x} {minus:064x} {:064x}",
                &d * x * y % p()
            ));
            multiple = add(&multiple, &step, &d);
        }
        for _ in 0..4 {
            power = add(&power, &power, &d);
        }
    }
    assert_eq!(
        include_str!("base.txt").lines().collect::<Vec<_>>(),
        expected
    );
}
