//! One answer for each KEM. Between them they use every KDF and every AEAD.

#![expect(missing_docs, reason = "each type says it all")]

use hpke_kit::aead::{Aes128Gcm, Aes256Gcm, ChaCha20Poly1305};
use hpke_kit::kdf::{
    HkdfSha256, HkdfSha384, HkdfSha512, Shake128, Shake256, TurboShake128, TurboShake256,
};
use hpke_kit::kem;

use crate::Answer;

pub const X25519: Answer<kem::X25519, HkdfSha256, Aes128Gcm> =
    Answer::new(0x5e3814899e9b4a7d511d022216f6a22d);
pub const X448: Answer<kem::X448, TurboShake256, ChaCha20Poly1305> =
    Answer::new(0x9108d1fcffdfe039adc09e9272f6aab7);
pub const P256: Answer<kem::P256, HkdfSha512, ChaCha20Poly1305> =
    Answer::new(0xd7adf47803e284f8948416fe6eea9cd7);
pub const P384: Answer<kem::P384, HkdfSha384, Aes256Gcm> =
    Answer::new(0x70ccebcb1818bb5f9c2a453e607fb28b);
pub const P521: Answer<kem::P521, HkdfSha512, Aes256Gcm> =
    Answer::new(0x6f344ce54d4c62a264f209ac8d7277dc);
pub const SECP256K1: Answer<kem::Secp256k1, HkdfSha256, Aes128Gcm> =
    Answer::new(0x98b2c0a3922eaa24d97fcfacc3075a45);
pub const ML_KEM_512: Answer<kem::MlKem512, Shake128, Aes128Gcm> =
    Answer::new(0x58184ee15862b172a3b1e25393234290);
pub const ML_KEM_768: Answer<kem::MlKem768, HkdfSha256, Aes128Gcm> =
    Answer::new(0x35cbfb111ceb0c56ecc144153ae74176);
pub const ML_KEM_1024: Answer<kem::MlKem1024, Shake256, Aes256Gcm> =
    Answer::new(0xc9c2c4b8fdefe8f4590163e813341579);
pub const X_WING: Answer<kem::XWing, Shake256, ChaCha20Poly1305> =
    Answer::new(0x4b3d774d32554c012897be4b45f4ee55);
pub const ML_KEM_768_P256: Answer<kem::MlKem768P256, TurboShake128, Aes128Gcm> =
    Answer::new(0x9b41fe3b5e9596f7a70785b189e9dc5b);
pub const ML_KEM_1024_P384: Answer<kem::MlKem1024P384, HkdfSha384, Aes256Gcm> =
    Answer::new(0x6ec24a4317eed0098cf6c7d60cc725ef);
