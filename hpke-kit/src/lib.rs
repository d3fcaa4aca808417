//! Hybrid Public Key Encryption: RFC 9180, its successor draft and the post-quantum suites, over a
//! choice of crypto libraries.
//!
//! ```
//! use hpke_kit::{Suite, aead::Aes128Gcm, kdf::HkdfSha256, kem::XWing};
//!
//! type App = Suite<XWing, HkdfSha256, Aes128Gcm>;
//!
//! let secret = App::generate_key()?;
//! let hpke = App::with_info(b"orders v1")?;
//! let (enc, ciphertext) = hpke.seal(secret.public_key(), b"aad", b"hello")?;
//! assert_eq!(hpke.open(&secret, &enc, b"aad", &ciphertext)?, b"hello");
//! # Ok::<(), hpke_kit::Error>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | Make or import keys | [`Suite`] |
//! | Seal one message, or a batch; use a PSK or an Auth mode | [`Hpke`] |
//! | Exchange many messages, or export secrets | [`Sender`], [`Receiver`] |
//! | Serve many requests in an async server | `Batcher` |
//! | Encrypt data of any size | [`stream`] |
//! | Take the suite from the wire | `dynamic` |
//! | Write code for any suite | [`CipherSuite`] |
//! | Mix backends, or add one | [`provide!`], [`backend`] |
//!
//! # Features
//!
//! | Feature | Gives |
//! |---|---|
//! | `aws-lc` (default) | The `AwsLc` provider. Implies `std` |
//! | `rustcrypto` (default) | The `RustCrypto` provider: every algorithm, in pure Rust, without `std` or `alloc` |
//! | `pq` (default) | ML-KEM and the hybrids |
//! | `std` (default) | `alloc`, `getrandom`, streams and `Batcher` |
//! | `alloc` | The calls that return a `Vec`, batches, and `dynamic` |
//! | `getrandom` | The system's randomness for RustCrypto and libcrux. Without it, use the `_with_rng` calls |
//! | `ring` | The `Ring` provider, which alone can only send. Implies `alloc` and `getrandom` |
//! | `libcrux` | libcrux's ML-KEM. Implies `pq` |
//! | `simd` | Our own primitives on vector lanes, in `DefaultProvider` and the `simd` module. Implies `alloc` |
//! | `small` | RustCrypto's X25519 without its tables: a smaller program that is slower to seal and to make keys, and prepares none |
//! | `fips` | AWS-LC's FIPS build in place of the ordinary one. This is no claim of compliance |
//! | `rayon` | Batches spread over the caller's rayon pool, or outside any over one of our own |
//! | `tokio` | Streams over tokio's `AsyncWrite` and `AsyncRead`. Implies `std` |
//! | `rand-core` | `RandCore`, which makes a `rand_core` generator an [`Entropy`] |
//! | `serde` | `Serialize` and `Deserialize` for public keys, `enc` and runtime suites, and for a private key inside `ExposedKey`. Implies `alloc` |
//! | `key-files` | PEM, DER and JWK keys |

#![no_std]
#![forbid(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[cfg(feature = "std")]
mod batcher;
mod default_provider;
#[cfg(feature = "alloc")]
pub mod dynamic;
#[cfg(feature = "key-files")]
mod key_file;
#[cfg(feature = "rand-core")]
mod rand;
#[cfg(feature = "serde")]
mod serialization;
pub mod stream;

#[cfg(feature = "std")]
pub use batcher::Batcher;
pub use default_provider::DefaultProvider;
#[cfg(feature = "aws-lc")]
pub use hpke_backend_awslc::AwsLc;
#[cfg(feature = "ring")]
pub use hpke_backend_ring::Ring;
#[cfg(feature = "rustcrypto")]
pub use hpke_backend_rustcrypto::RustCrypto;
#[cfg(feature = "alloc")]
pub use hpke_core::SecretBytes;
pub use hpke_core::algorithm::Algorithm;
pub use hpke_core::kem::Enc;
#[cfg(feature = "alloc")]
pub use hpke_core::kem::SenderSecret;
pub use hpke_core::primitive::{CanReceive, Implements, Provider, TakesEntropy};
pub use hpke_core::{
    AlgorithmKind, AnySuite, BoxedSecret, CipherSuite, Entropy, Error, Field, Hpke, KeyFileError,
    Libraries, Psk, Receiver, Secret, Sender, StreamError, Tag, provide,
};
#[cfg(feature = "libcrux")]
pub use hpke_pq::{Libcrux, LibcruxPortable};
#[cfg(feature = "rand-core")]
pub use rand::RandCore;
#[cfg(feature = "serde")]
pub use serialization::ExposedKey;
#[cfg(feature = "key-files")]
#[doc(no_inline)]
pub use zeroize::Zeroizing;

/// A KEM, a KDF and an AEAD, and optionally the provider of their primitives.
///
/// Name yours once, as in `type App = Suite<XWing, HkdfSha256, Aes128Gcm>`, and call its functions.
/// **[`typed::Suite`] documents them all.** The usual ones are these:
///
/// | To | Call |
/// |---|---|
/// | Make a key | [`generate_key`](typed::Suite::generate_key), [`derive_key`](typed::Suite::derive_key) |
/// | Load a key from its bytes | [`private_key`](typed::Suite::private_key), [`public_key`](typed::Suite::public_key) |
/// | Seal and open | [`with_info`](typed::Suite::with_info), which gives an [`Hpke`] |
/// | Use the KEM alone | [`encap`](typed::Suite::encap), [`decap`](typed::Suite::decap) |
/// | Use a key that is in a device | [`decap_from_dh`](typed::Suite::decap_from_dh), [`decap_from_parts`](typed::Suite::decap_from_parts) |
pub type Suite<K, F, A, P = DefaultProvider> = typed::Suite<K, F, A, P>;

/// A public key of the KEM `K`. Any suite with that KEM and provider can use it.
///
/// A suite's [`public_key`](typed::Suite::public_key) makes one from bytes, and `as_ref` gives them back.
/// [`prepared`](typed::PublicKey::prepared) makes it faster to seal to. **[`typed::PublicKey`] documents its methods.**
pub type PublicKey<K, P = DefaultProvider> = typed::PublicKey<K, P>;

/// A private key of the KEM `K`. Any suite with that KEM and provider can use it.
///
/// A suite's [`generate_key`](typed::Suite::generate_key) makes one. It gives its [`public_key`](typed::PrivateKey::public_key),
/// and [`to_bytes`](typed::PrivateKey::to_bytes) to store it. **[`typed::PrivateKey`] documents its methods.**
pub type PrivateKey<K, P = DefaultProvider> = typed::PrivateKey<K, P>;

/// The types behind [`Suite`], [`PublicKey`] and [`PrivateKey`], with all their methods.
///
/// Programs use those three aliases, which only fill in the [`DefaultProvider`].
pub mod typed {
    #[doc(inline)]
    pub use hpke_core::Suite;
    #[doc(inline)]
    pub use hpke_core::kem::{PrivateKey, PublicKey};
}

/// The key encapsulation mechanisms.
pub mod kem {
    pub use hpke_core::algorithm::kem::{
        AuthKem, Curve, HybridKem, KemAlgorithm, P256, P384, P521, Secp256k1, X448, X25519,
    };
    /// The name that draft-ietf-hpke-pq gives to [`XWing`].
    #[cfg(feature = "pq")]
    pub type MlKem768X25519 = XWing;
    #[cfg(feature = "pq")]
    pub use hpke_pq::{MlKem512, MlKem768, MlKem768P256, MlKem1024, MlKem1024P384, XWing};
}

/// The key derivation functions.
pub mod kdf {
    pub use hpke_core::algorithm::kdf::{
        HkdfSha256, HkdfSha384, HkdfSha512, KdfAlgorithm, Shake128, Shake256, TurboShake128,
        TurboShake256, TwoStageKdf,
    };
}

/// The authenticated ciphers.
pub mod aead {
    pub use hpke_core::algorithm::aead::{
        AeadAlgorithm, Aes128Gcm, Aes256Gcm, ChaCha20Poly1305, ExportOnly, SealingAead,
    };
}

/// Primitives on vector lanes. [`DefaultProvider`] uses them by itself.
///
/// ```
/// use hpke_kit::{DefaultProvider, simd::Simd};
///
/// println!("batches run on {}", Simd::<DefaultProvider>::batch_path());
/// println!("single messages run on {}", Simd::<DefaultProvider>::single_path());
/// ```
///
/// `Simd<P>` wraps any provider `P`, and its second parameter limits the instructions that it may use:
///
/// ```
/// use hpke_kit::simd::{Avx2, Simd};
/// use hpke_kit::{AwsLc, Suite, aead::Aes128Gcm, kdf::HkdfSha256, kem::X25519, provide};
///
/// struct NoAvx512;
/// provide!(NoAvx512: Simd<AwsLc, Avx2> => X25519);
/// provide!(NoAvx512: AwsLc => HkdfSha256, Aes128Gcm);
/// type App = Suite<X25519, HkdfSha256, Aes128Gcm, NoAvx512>;
///
/// assert_eq!(App::libraries().kem[0], "simd over AWS-LC");
/// ```
#[cfg(feature = "simd")]
pub mod simd {
    pub use hpke_backend_simd::{Auto, Avx2, Neon, Path, Selection, Simd};
}

/// For authors of a backend or a KEM.
///
/// A backend implements [`Dh`](backend::Dh), [`Hmac`](backend::Hmac), [`Xof`](backend::Xof),
/// [`Aead`](backend::Aead) or `MlKem` for a type, and selects that type in a [`Provider`].
/// A new KEM is a marker with [`KemAlgorithm`](kem::KemAlgorithm), whose
/// [`KemFor`](backend::KemFor) selects a [`Kem`](backend::Kem).
pub mod backend {
    pub use hpke_core::algorithm::aead::{NONCE_LEN, TAG_LEN};
    pub use hpke_core::kem::{CheckedDh, Encapsulation, Kem, KemFor};
    #[cfg(feature = "alloc")]
    pub use hpke_core::primitive::SingleShot;
    pub use hpke_core::primitive::{
        Aead, AeadFor, Agreement, Cipher, Dh, Hmac, Point, Role, SendAndReceive, SendOnly, Xof,
    };
    pub use hpke_core::{ByteArray, Domain, Generator, KdfFor, SystemGenerator};
    #[cfg(feature = "pq")]
    pub use hpke_pq::{MlKem, MlKemParameters};
}
