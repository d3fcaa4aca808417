//! The project's providers, each with every algorithm that it has.

use hpke_kit::aead::{Aes128Gcm, Aes256Gcm, ChaCha20Poly1305};
use hpke_kit::kdf::{HkdfSha256, HkdfSha384, HkdfSha512};
use hpke_kit::{
    AwsLc, DefaultProvider, Libcrux, LibcruxPortable, Ring, RustCrypto, Suite, kem, provide,
};

use crate::contender::Contender;

pub(super) type Aes<K, P, F = HkdfSha256> = Suite<K, F, Aes128Gcm, P>;
type X25519<A, P> = Suite<kem::X25519, HkdfSha256, A, P>;

/// The first is the default provider.
pub(super) fn providers() -> Vec<Contender> {
    vec![
        default(),
        #[cfg(feature = "simd")]
        simd(),
        aws_lc(),
        rustcrypto(),
        ring(),
        libcrux(),
    ]
}

pub(super) const DEFAULT_FEATURES: &str = "hpke-kit";
pub(super) const WITH_SIMD: &str = "hpke-kit, simd";

/// What meets the peers: the default features, then `simd`.
#[cfg(any(feature = "peer-libraries", feature = "batches"))]
pub(super) fn ours() -> Vec<Contender> {
    /// As a generic function, it would need a bound for each suite.
    macro_rules! with_every_call {
        ($contender:expr, $provider:ty) => {
            $contender
                .imports::<Aes<kem::X25519, $provider>>()
                .imports::<Aes<kem::X448, $provider, HkdfSha512>>()
                .imports::<Aes<kem::P256, $provider>>()
                .imports::<Aes<kem::P384, $provider, HkdfSha384>>()
                .imports::<Aes<kem::P521, $provider, HkdfSha512>>()
                .imports::<Aes<kem::Secp256k1, $provider>>()
                .imports::<Aes<kem::MlKem512, $provider>>()
                .imports::<Aes<kem::MlKem768, $provider>>()
                .imports::<Aes<kem::MlKem1024, $provider>>()
                .imports::<Aes<kem::XWing, $provider>>()
                .imports::<Aes<kem::MlKem768P256, $provider>>()
                .imports::<Aes<kem::MlKem1024P384, $provider>>()
                .batches::<Aes<kem::X25519, $provider>>()
                .batches::<Aes<kem::P256, $provider>>()
                .batches::<Aes<kem::MlKem768, $provider>>()
                .batches::<Aes<kem::XWing, $provider>>()
                .receivers::<Aes<kem::X25519, $provider>>()
                .prepared::<Aes<kem::X25519, $provider>>()
                .prepared::<Aes<kem::P256, $provider>>()
                .prepared::<Aes<kem::XWing, $provider>>()
        };
    }
    vec![
        with_every_call!(default().named(DEFAULT_FEATURES), DefaultProvider),
        #[cfg(feature = "simd")]
        with_every_call!(simd().named(WITH_SIMD), WithSimd),
    ]
}

/// What every full provider has. As a generic function, it would need a bound for each suite.
macro_rules! all_but_x448 {
    ($name:literal, $provider:ty) => {
        Contender::new($name)
            .suite::<X25519<Aes128Gcm, $provider>>()
            .suite::<X25519<Aes256Gcm, $provider>>()
            .suite::<X25519<ChaCha20Poly1305, $provider>>()
            .auth_modes::<X25519<Aes128Gcm, $provider>>()
            .single_shots::<Aes<kem::P256, $provider>>()
            .single_shots::<Aes<kem::P384, $provider, HkdfSha384>>()
            .single_shots::<Aes<kem::P521, $provider, HkdfSha512>>()
            .single_shots::<Aes<kem::Secp256k1, $provider>>()
            .single_shots::<Aes<kem::MlKem512, $provider>>()
            .single_shots::<Aes<kem::MlKem768, $provider>>()
            .single_shots::<Aes<kem::MlKem1024, $provider>>()
            .single_shots::<Aes<kem::XWing, $provider>>()
            .single_shots::<Aes<kem::MlKem768P256, $provider>>()
            .single_shots::<Aes<kem::MlKem1024P384, $provider>>()
    };
}

pub(super) fn default() -> Contender {
    all_but_x448!("Default", DefaultProvider)
        .single_shots::<Aes<kem::X448, DefaultProvider, HkdfSha512>>()
}

/// What `DefaultProvider` becomes with hpke-kit's `simd` feature.
#[cfg(feature = "simd")]
pub(super) struct WithSimd;
#[cfg(feature = "simd")]
provide!(WithSimd: hpke_backend_simd::Simd<DefaultProvider> =>
    kem::X25519, kem::X448, kem::P256, kem::MlKem512, kem::MlKem768, kem::MlKem1024, HkdfSha256,
    Aes128Gcm, Aes256Gcm, ChaCha20Poly1305
);
#[cfg(feature = "simd")]
provide!(WithSimd: DefaultProvider =>
    kem::P384, kem::P521, kem::Secp256k1, HkdfSha384, HkdfSha512
);

#[cfg(feature = "simd")]
fn simd() -> Contender {
    all_but_x448!("simd", WithSimd).single_shots::<Aes<kem::X448, WithSimd, HkdfSha512>>()
}

fn aws_lc() -> Contender {
    all_but_x448!("AWS-LC", AwsLc)
}

fn rustcrypto() -> Contender {
    all_but_x448!("RustCrypto", RustCrypto).single_shots::<Aes<kem::X448, RustCrypto, HkdfSha512>>()
}

fn ring() -> Contender {
    Contender::new("ring")
        .sender::<X25519<Aes128Gcm, Ring>>()
        .sender::<X25519<Aes256Gcm, Ring>>()
        .sender::<X25519<ChaCha20Poly1305, Ring>>()
        .sender::<Aes<kem::P256, Ring>>()
        .sender::<Aes<kem::P384, Ring, HkdfSha384>>()
}

/// libcrux's ML-KEM, with the default for everything else.
struct WithLibcrux;
provide!(WithLibcrux: Libcrux => kem::MlKem512, kem::MlKem768, kem::MlKem1024);
provide!(WithLibcrux: DefaultProvider => kem::X25519, HkdfSha256, Aes128Gcm);

fn libcrux() -> Contender {
    Contender::new("libcrux")
        .single_shots::<Aes<kem::MlKem512, WithLibcrux>>()
        .single_shots::<Aes<kem::MlKem768, WithLibcrux>>()
        .single_shots::<Aes<kem::MlKem1024, WithLibcrux>>()
        .single_shots::<Aes<kem::XWing, WithLibcrux>>()
}

struct WithPortable;
provide!(WithPortable: LibcruxPortable => kem::MlKem512, kem::MlKem768, kem::MlKem1024);
provide!(WithPortable: DefaultProvider => HkdfSha256, Aes128Gcm);

pub(super) fn libcrux_portable() -> Contender {
    Contender::new("libcrux, portable")
        .single_shots::<Aes<kem::MlKem512, WithPortable>>()
        .single_shots::<Aes<kem::MlKem768, WithPortable>>()
        .single_shots::<Aes<kem::MlKem1024, WithPortable>>()
}
