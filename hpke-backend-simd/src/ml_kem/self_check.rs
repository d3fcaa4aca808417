//! The choice of an engine, which must first give the known answers for the parameter set.

use hex_literal::hex;

use super::engine::Engine;
use super::keys::{PrivateKey, PublicKey};
use super::scheme::Parameters;
use crate::arch::SelfCheck;
use crate::path::{Selection, allowed};

/// The widest engine that `S` allows and that passes its check.
#[inline]
pub(super) fn select<S: Selection>(parameters: &'static Parameters) -> Option<Engine> {
    let is_sound = |&engine: &Engine| is_sound(engine, parameters);
    let widest = allowed::<S, _>().map(Engine::Avx512).filter(is_sound);
    widest.or_else(|| allowed::<S, _>().map(Engine::Avx2).filter(is_sound))
}

#[inline]
fn is_sound(engine: Engine, parameters: &'static Parameters) -> bool {
    static CHECKS: [[SelfCheck; 2]; 3] = [const { [const { SelfCheck::new() }; _] }; _];
    let check = &CHECKS[parameters.rank - 2][usize::from(matches!(engine, Engine::Avx2(_)))];
    check.passes(|| gives(engine, parameters, &ANSWERS[parameters.rank - 2]))
}

pub(super) const SEED: [u8; 64] = [0x5e; 64];
pub(super) const M: [u8; 32] = [0x6d; 32];

/// For each parameter set: the shared secret, which depends on every byte of the public key, and
/// the secret for the ciphertext with its first bit flipped, which depends on every byte of that.
pub(super) const ANSWERS: [[[u8; 32]; 2]; 3] = [
    [
        hex!("3506326405442948e9d8c6b1ec4089c329b75271d5698fc53772fc83febf6914"),
        hex!("adb8e7d635108042150f8fad3819d187bfdd0eee3c9a0b75c53d95f01efc59c1"),
    ],
    [
        hex!("a012bebf5f6d2ae3b9ef544f9577d9a5de5531e79bff5d5b95535d96a28e894f"),
        hex!("5ffa1dde3e001e895462d653d1512bb13bbaa3810ba6907b0851adebfd1d5f05"),
    ],
    [
        hex!("47afcff773354a669b8de7a156a13ee13b2a3dc373fcebca0b3b97867613c9a3"),
        hex!("e47ebe1699bf7ecb277f5d35cead503d09dda2370384d541abad541ce4490b5f"),
    ],
];

#[inline(never)]
pub(super) fn gives(
    engine: Engine,
    parameters: &'static Parameters,
    &[shared, rejection]: &[[u8; 32]; 2],
) -> bool {
    let mut bytes = [0; Parameters::ALL[2].public_len()];
    let public = &mut bytes[..parameters.public_len()];
    let private = PrivateKey::generate(engine, parameters, &SEED, public);
    let public = PublicKey::import(engine, parameters, public);

    let ciphertext = &mut bytes[..parameters.ciphertext_len()];
    let mut secrets = [[0; 32]; 3];
    public.encapsulate(&M, ciphertext, &mut secrets[0]);
    private.decapsulate(ciphertext, &mut secrets[1]);
    ciphertext[0] ^= 1;
    private.decapsulate(ciphertext, &mut secrets[2]);
    secrets == [shared, shared, rejection]
}
