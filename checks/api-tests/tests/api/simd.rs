//! The conformance kit, on each path that this CPU has.

#[cfg(not(target_arch = "aarch64"))]
use hpke_backend_simd::Avx2 as Narrowest;
#[cfg(target_arch = "aarch64")]
use hpke_backend_simd::Neon as Narrowest;
use hpke_backend_simd::Simd;
use hpke_kit::aead::{Aes128Gcm, Aes256Gcm, ChaCha20Poly1305};
use hpke_kit::kdf::{HkdfSha256, HkdfSha512};
use hpke_kit::kem::{P256, X448, X25519};
use hpke_kit::{RustCrypto, provide};
use test_vectors::{check, provider};

struct Fastest;
provide!(Fastest: Simd<RustCrypto> => X25519, P256, X448);
provide!(Fastest: Simd<RustCrypto> => HkdfSha256, Aes128Gcm, ChaCha20Poly1305);
// X448's KEM is skipped without it.
provide!(Fastest: RustCrypto => HkdfSha512);

struct Narrow;
provide!(Narrow: Simd<RustCrypto, Narrowest> => X25519, HkdfSha256, Aes256Gcm);

struct Reference;
provide!(Reference: RustCrypto => X25519, P256, X448, HkdfSha256, HkdfSha512);
provide!(Reference: RustCrypto => Aes128Gcm, Aes256Gcm, ChaCha20Poly1305);

#[test]
fn the_fastest_path_conforms() {
    check(&provider!(Fastest), &provider!(Reference)).assert_passed();
}

#[test]
fn the_narrowest_path_conforms() {
    check(&provider!(Narrow), &provider!(Reference)).assert_passed();
}
