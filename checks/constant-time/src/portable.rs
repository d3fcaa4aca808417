//! The curve code of the RustCrypto backend that is the project's own, with its scalar marked.

use hpke_core::primitive::{Dh, Point, Provider};
use hpke_kit::RustCrypto;
use hpke_kit::kem::{X448, X25519};

use crate::memcheck::{assert_secret, mark_secret};

pub(crate) const CHECKS: &[(&str, fn())] = &[
    ("X448's ladder on fiat-crypto", x448),
    ("a prepared X25519 key on curve25519-dalek", prepared_x25519),
];

fn x448() {
    type Ladder = <RustCrypto as Provider<X448>>::Impl;
    let mut scalar = [0x5a; 56];
    mark_secret(&mut scalar);
    let (key, public) = Ladder::private_key(&scalar).unwrap();
    assert_secret(public.bytes());
    // Zero has low order, so the inversion is of zero.
    for u in [[0; 56], [7; 56]] {
        assert_secret(&Ladder::agree(&key, &Point::new(u, ())).unwrap());
    }
}

fn prepared_x25519() {
    type Tables = <RustCrypto as Provider<X25519>>::Impl;
    let (_, peer) = Tables::private_key(&[1; 32]).unwrap();
    let peer = Point::new(*peer.bytes(), Tables::prepared(&peer).unwrap());
    let mut scalar = [0x5a; 32];
    mark_secret(&mut scalar);
    let (key, _) = Tables::private_key(&scalar).unwrap();
    assert_secret(&Tables::agree(&key, &peer).unwrap());
}
