//! The providers under test.

use hpke_kit::aead::{Aes128Gcm, Aes256Gcm, ChaCha20Poly1305};
use hpke_kit::kdf::{HkdfSha256, HkdfSha384, Shake128, Shake256, TurboShake128, TurboShake256};
use hpke_kit::kem::{MlKem512, MlKem768, MlKem1024, P256, P384, X25519};
use hpke_kit::{AwsLc, DefaultProvider, Libcrux, LibcruxPortable, Ring, RustCrypto, provide};
use test_vectors::{Algorithms, provider};

/// libcrux has only ML-KEM, so this adds what its official vectors need besides.
macro_rules! mix {
    ($name:ident, $ml_kem:ty) => {
        struct $name;
        provide!($name: $ml_kem => MlKem512, MlKem768, MlKem1024);
        provide!($name: AwsLc => X25519, P256, P384, HkdfSha256, HkdfSha384, Shake128, Shake256);
        provide!($name: AwsLc => Aes128Gcm, Aes256Gcm, ChaCha20Poly1305);
        provide!($name: RustCrypto => TurboShake128, TurboShake256);
    };
}

mix!(WithLibcrux, Libcrux);
mix!(WithLibcruxPortable, LibcruxPortable);

/// Hybrids that can only send.
struct RingWithLibcrux;
provide!(RingWithLibcrux: Libcrux => MlKem768, MlKem1024);
provide!(RingWithLibcrux: Ring => X25519, P256, P384, HkdfSha256, ChaCha20Poly1305);

pub(crate) fn aws_lc() -> Algorithms {
    provider!(AwsLc)
}

pub(crate) fn rust_crypto() -> Algorithms {
    provider!(RustCrypto)
}

pub(crate) fn ring() -> Algorithms {
    provider!(Ring)
}

pub(crate) fn default() -> Algorithms {
    provider!(DefaultProvider)
}

pub(crate) fn libcrux() -> Algorithms {
    provider!(WithLibcrux)
}

pub(crate) fn libcrux_portable() -> Algorithms {
    provider!(WithLibcruxPortable)
}

pub(crate) fn ring_with_libcrux() -> Algorithms {
    provider!(RingWithLibcrux)
}

/// RustCrypto, which has every algorithm, and then the others.
pub(crate) fn all() -> [Algorithms; 7] {
    [
        rust_crypto(),
        aws_lc(),
        ring(),
        default(),
        libcrux(),
        libcrux_portable(),
        ring_with_libcrux(),
    ]
}
