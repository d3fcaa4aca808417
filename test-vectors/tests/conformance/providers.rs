//! The providers under test.

use hpke_kit::aead::{Aes128Gcm, ChaCha20Poly1305};
use hpke_kit::kdf::{HkdfSha256, Shake256};
use hpke_kit::kem::{MlKem512, MlKem768, MlKem1024, P256, P384, X25519};
use hpke_kit::{AwsLc, DefaultProvider, Libcrux, LibcruxPortable, Ring, RustCrypto, provide};
use test_vectors::{Algorithms, provider};

// libcrux has only ML-KEM. The hybrids need their curves, and a suite needs a KDF.
struct WithLibcrux;
provide!(WithLibcrux: Libcrux => MlKem512, MlKem768, MlKem1024);
provide!(WithLibcrux: AwsLc => X25519, P256, P384, HkdfSha256, Shake256, Aes128Gcm, ChaCha20Poly1305);

struct WithLibcruxPortable;
provide!(WithLibcruxPortable: LibcruxPortable => MlKem512, MlKem768, MlKem1024);
provide!(WithLibcruxPortable: AwsLc => X25519, P256, P384, HkdfSha256, Shake256, Aes128Gcm, ChaCha20Poly1305);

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
