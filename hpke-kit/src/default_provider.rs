//! The choice of implementation for each algorithm, from the enabled features.

/// For each algorithm, the fastest implementation among the enabled backends.
///
/// ring and libcrux wipe no secrets, so they are used only when `aws-lc` is off: another crate's
/// features cannot take wiping away from a default build. [`Suite::libraries`] tells what was
/// chosen. The choice, and so each `Impl` type, may change in any release; the bytes never do.
///
/// [`Suite::libraries`]: hpke_core::Suite::libraries
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DefaultProvider;

/// Provides the algorithms from the first source whose condition holds.
macro_rules! first_of {
    ($provider:ident $algorithms:tt:) => {};
    ($algorithms:tt: $($sources:tt)*) => {
        first_of!(DefaultProvider $algorithms: $($sources)*);
    };
    ($provider:ident [$($algorithm:ty),+]: $condition:meta => $source:ty, $($rest:tt)*) => {
        #[cfg($condition)]
        hpke_core::provide!($provider: $source => $($algorithm),+);
        #[cfg(not($condition))]
        first_of!($provider [$($algorithm),+]: $($rest)*);
    };
}

/// The backends' own choice for the curves that ring has, before `simd` wraps X25519.
#[derive(Debug)]
#[allow(
    dead_code,
    unreachable_pub,
    reason = "only `simd` puts it in a public type"
)]
pub struct Curves;

first_of!(Curves [crate::kem::X25519, crate::kem::P256, crate::kem::P384]:
    feature = "aws-lc" => crate::AwsLc,
    all(feature = "ring", feature = "rustcrypto") => RingAndRustCrypto,
    feature = "rustcrypto" => crate::RustCrypto,
    feature = "ring" => crate::Ring,
);
#[cfg(any(feature = "aws-lc", feature = "ring", feature = "rustcrypto"))]
first_of!([crate::kem::X25519]:
    feature = "simd" => crate::simd::Simd<Curves>,
    all() => Curves,
);
first_of!([crate::kem::P256, crate::kem::P384]:
    any(feature = "aws-lc", feature = "ring", feature = "rustcrypto") => Curves,
);
first_of!([crate::kem::P521]:
    feature = "aws-lc" => crate::AwsLc,
    feature = "rustcrypto" => crate::RustCrypto,
);
first_of!([crate::kem::Secp256k1, crate::kdf::Shake128, crate::kdf::Shake256]:
    feature = "rustcrypto" => crate::RustCrypto,
    feature = "aws-lc" => crate::AwsLc,
);
first_of!([crate::kem::X448, crate::kdf::TurboShake128, crate::kdf::TurboShake256]:
    feature = "rustcrypto" => crate::RustCrypto,
);
first_of!([crate::kdf::HkdfSha256, crate::kdf::HkdfSha384, crate::kdf::HkdfSha512]:
    feature = "rustcrypto" => crate::RustCrypto,
    feature = "aws-lc" => crate::AwsLc,
    feature = "ring" => crate::Ring,
);
first_of!([crate::aead::Aes128Gcm, crate::aead::Aes256Gcm, crate::aead::ChaCha20Poly1305]:
    feature = "aws-lc" => crate::AwsLc,
    feature = "ring" => crate::Ring,
    feature = "rustcrypto" => crate::RustCrypto,
);
#[cfg(feature = "pq")]
first_of!([crate::kem::MlKem512, crate::kem::MlKem768, crate::kem::MlKem1024]:
    // With `alloc`, RustCrypto keeps its matrix as libcrux does, and then it is the faster.
    all(feature = "rustcrypto", feature = "alloc") => crate::RustCrypto,
    all(feature = "libcrux", not(feature = "aws-lc")) => crate::Libcrux,
    feature = "rustcrypto" => crate::RustCrypto,
    feature = "aws-lc" => crate::AwsLc,
);

#[cfg(all(feature = "ring", feature = "rustcrypto", not(feature = "aws-lc")))]
use split::RingAndRustCrypto;

#[cfg(all(feature = "ring", feature = "rustcrypto", not(feature = "aws-lc")))]
mod split {
    use hpke_backend_ring::OneUseFromRing;

    use crate::{Algorithm, Implements, Provider, RustCrypto};

    /// ring for a sender's one-use keys, and RustCrypto for the keys that last.
    pub struct RingAndRustCrypto;

    impl<C: Algorithm> Provider<C> for RingAndRustCrypto
    where
        RustCrypto: Provider<C>,
        OneUseFromRing<<RustCrypto as Provider<C>>::Impl>: Implements<C>,
    {
        type Impl = OneUseFromRing<<RustCrypto as Provider<C>>::Impl>;
    }
}
