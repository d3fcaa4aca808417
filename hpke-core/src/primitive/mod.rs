//! What a backend supplies: a [`Provider`] that selects types, and small traits for those types.

mod aead;
mod dh;
mod hash;
mod role;
pub(crate) mod scalar;

pub use aead::{Aead, AeadFor, Cipher};
pub use dh::{Agreement, Dh, Point};
pub use hash::{Hmac, Xof};
pub use role::{CanReceive, Role, SendAndReceive, SendOnly};

use crate::algorithm::Algorithm;

/// Selects the implementation of the algorithm `A`.
///
/// A provider is a type with one such impl per algorithm. [`provide!`](crate::provide) writes them.
#[diagnostic::on_unimplemented(
    message = "the provider `{Self}` has no implementation of `{A}`",
    note = "hpke-kit's `rustcrypto` feature supplies every algorithm, and `aws-lc` all but X448 and TurboSHAKE; ML-KEM needs `pq` as well",
    note = "for a provider of your own, add the algorithm to its `provide!`"
)]
pub trait Provider<A: Algorithm> {
    /// The type that implements `A`'s primitive trait.
    type Impl: Implements<A>;
}

/// Marks a type as an implementation of the algorithm `A`, and of no other by accident.
#[diagnostic::on_unimplemented(message = "`{Self}` does not implement the algorithm `{A}`")]
pub trait Implements<A>: 'static {
    /// The library that does the work.
    const LIBRARY: &'static str;
}

/// Gives a provider of your own another provider's implementations of some algorithms.
///
/// A DHKEM needs its curve and the HKDF in its name. A hybrid needs its curve and its ML-KEM.
///
/// ```
/// use hpke_kit::{AwsLc, RustCrypto, Suite, provide};
/// use hpke_kit::{aead::Aes128Gcm, kdf::HkdfSha256, kem::X25519};
///
/// struct Mine;
/// provide!(Mine: AwsLc => X25519, Aes128Gcm);
/// provide!(Mine: RustCrypto => HkdfSha256);
///
/// type App = Suite<X25519, HkdfSha256, Aes128Gcm, Mine>;
/// assert_eq!(App::libraries().kdf, "RustCrypto");
/// ```
#[macro_export]
macro_rules! provide {
    ($provider:ty : $source:ty => $($algorithm:ty),+ $(,)?) => {$(
        impl $crate::primitive::Provider<$algorithm> for $provider {
            type Impl = <$source as $crate::primitive::Provider<$algorithm>>::Impl;
        }
    )+};
}
