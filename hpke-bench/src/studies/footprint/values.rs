//! The size of suites, keys and contexts, inline and on the heap.

use anyhow::Result;
use hpke_kit::aead::{Aes128Gcm, ChaCha20Poly1305};
use hpke_kit::kdf::HkdfSha256;
use hpke_kit::{AwsLc, CipherSuite, DefaultProvider, RustCrypto, Suite, kem};

use super::STUDY;
use crate::fixture::INFO;
use crate::lab::memory::heap_per_value;
use crate::lab::{Comparison, Figure};

/// Gives a value's inline size, and its heap where the allocator tells.
type Scale = fn() -> Result<(usize, Option<usize>)>;
/// A scale for each of `VALUES`.
type Scales = [Scale; VALUES.len()];

const VALUES: [&str; 9] = [
    "suite with its info",
    "AES-128-GCM context",
    "ChaCha20-Poly1305 context",
    "X25519 private key",
    "X25519 public key",
    "ML-KEM-768 private key",
    "ML-KEM-768 public key",
    "X-Wing private key",
    "X-Wing public key",
];

const SUBJECTS: &[(&str, Scales)] = &[
    (
        "Default",
        ours::<
            Aes<kem::X25519, DefaultProvider>,
            ChaCha<DefaultProvider>,
            Aes<kem::MlKem768, DefaultProvider>,
            Aes<kem::XWing, DefaultProvider>,
        >(),
    ),
    (
        "AWS-LC",
        ours::<
            Aes<kem::X25519, AwsLc>,
            ChaCha<AwsLc>,
            Aes<kem::MlKem768, AwsLc>,
            Aes<kem::XWing, AwsLc>,
        >(),
    ),
    (
        "RustCrypto",
        ours::<
            Aes<kem::X25519, RustCrypto>,
            ChaCha<RustCrypto>,
            Aes<kem::MlKem768, RustCrypto>,
            Aes<kem::XWing, RustCrypto>,
        >(),
    ),
    #[cfg(feature = "peer-libraries")]
    ("hpke-ng", peer::SCALES),
];

type Aes<K, P> = Suite<K, HkdfSha256, Aes128Gcm, P>;
type ChaCha<P> = Suite<kem::X25519, HkdfSha256, ChaCha20Poly1305, P>;

pub(super) fn comparisons() -> Vec<Comparison> {
    let mut all = Vec::new();
    for (table, on_heap) in [("Inline size", false), ("Heap size", true)] {
        for (index, value) in VALUES.into_iter().enumerate() {
            all.push(Comparison::figures(STUDY, table, value, move |_| {
                let mut figures = Vec::new();
                for (subject, scales) in SUBJECTS {
                    let (inline, heap) = scales[index]()?;
                    figures.extend(
                        if on_heap { heap } else { Some(inline) }
                            .map(|size| Figure::bytes(subject, size)),
                    );
                }
                Ok(figures)
            }));
        }
    }
    all
}

fn weigh<T, E: Into<anyhow::Error>>(
    mut make: impl FnMut() -> Result<T, E>,
) -> Result<(usize, Option<usize>)> {
    Ok((
        size_of::<T>(),
        heap_per_value(|| make().map_err(Into::into))?,
    ))
}

const fn ours<Aes: CipherSuite, ChaCha: CipherSuite, MlKem: CipherSuite, XWing: CipherSuite>()
-> Scales {
    fn context<S: CipherSuite>() -> Result<(usize, Option<usize>)> {
        weigh(|| S::with_info(INFO)?.receiver_from_secret(&[1; 32]))
    }
    fn public_key<S: CipherSuite>() -> Result<(usize, Option<usize>)> {
        let key = S::generate_key()?;
        weigh(|| S::public_key(key.public_key().as_ref()))
    }
    [
        || weigh(|| Aes::with_info(INFO)),
        context::<Aes>,
        context::<ChaCha>,
        || weigh(Aes::generate_key),
        public_key::<Aes>,
        || weigh(MlKem::generate_key),
        public_key::<MlKem>,
        || weigh(XWing::generate_key),
        public_key::<XWing>,
    ]
}

#[cfg(feature = "peer-libraries")]
mod peer {
    use hpke_ng::{
        Aead, Aes128Gcm, ChaCha20Poly1305, DhKemX25519HkdfSha256 as X25519, HkdfSha256, Hpke, Kem,
        MlKem768, XWingDraft06,
    };

    use super::{INFO, Result, Scales, weigh};

    pub(super) const SCALES: Scales = [
        // Its suite is a bare type: `info` is hashed again in every call.
        || Ok((size_of::<Hpke<X25519, HkdfSha256, Aes128Gcm>>(), Some(0))),
        context::<Aes128Gcm>,
        context::<ChaCha20Poly1305>,
        private_key::<X25519>,
        public_key::<X25519>,
        private_key::<MlKem768>,
        public_key::<MlKem768>,
        private_key::<XWingDraft06>,
        public_key::<XWingDraft06>,
    ];

    fn context<A: Aead>() -> Result<(usize, Option<usize>)> {
        let (_, public) = X25519::generate(&mut rand::rng())?;
        weigh(|| {
            Hpke::<X25519, HkdfSha256, A>::setup_sender_base(&mut rand::rng(), &public, INFO)
                .map(|(_, sender)| sender)
        })
    }

    fn private_key<K: Kem>() -> Result<(usize, Option<usize>)> {
        weigh(|| K::generate(&mut rand::rng()).map(|(private, _)| private))
    }

    fn public_key<K: Kem>() -> Result<(usize, Option<usize>)> {
        weigh(|| K::generate(&mut rand::rng()).map(|(_, public)| public))
    }
}
