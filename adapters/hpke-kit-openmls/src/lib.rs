//! hpke-kit as the HPKE of any OpenMLS provider.
//!
//! ```
//! use hpke_kit_openmls::WithHpke;
//! use openmls_rust_crypto::OpenMlsRustCrypto;
//!
//! let provider = WithHpke::new(OpenMlsRustCrypto::default());
//! ```
//!
//! Messages and stored keys stay as they are, so a member can switch in the middle of a group's life.

mod crypto;

use std::fmt;

use hpke_kit_mls::LastInfo;
use openmls_traits::OpenMlsProvider;
use openmls_traits::crypto::OpenMlsCrypto;

/// The provider `P`, whose cryptography is `C`, with hpke-kit's HPKE on the DH KEMs and X-Wing.
///
/// Everything else stays with `P`: the list of cipher suites, storage, randomness, signatures,
/// hashes, the AEAD of MLS's own messages, ML-KEM alone, the PSK calls of targeted messages, and any
/// suite whose algorithms the enabled features lack. So does the derivation of X-Wing keys, where
/// OpenMLS's providers follow an older draft than hpke-kit.
pub struct WithHpke<P, C = <P as OpenMlsProvider>::CryptoProvider> {
    provider: P,
    crypto_of: fn(&P) -> &C,
    last_info: LastInfo,
}

impl<P: OpenMlsProvider> WithHpke<P> {
    /// Wraps `provider`. The result is a provider if `P` is `Send` and `Sync`.
    pub fn new(provider: P) -> Self {
        Self {
            provider,
            crypto_of: P::crypto,
            last_info: LastInfo::default(),
        }
    }
}

impl<C: OpenMlsCrypto> WithHpke<C, C> {
    /// Wraps the cryptography alone, to be the `CryptoProvider` of a provider that you assemble,
    /// such as one whose storage is not `Sync`.
    ///
    /// ```
    /// use hpke_kit_openmls::WithHpke;
    /// use openmls_rust_crypto::RustCrypto;
    ///
    /// let crypto: WithHpke<RustCrypto, RustCrypto> = WithHpke::from_crypto(RustCrypto::default());
    /// ```
    pub fn from_crypto(crypto: C) -> Self {
        Self {
            provider: crypto,
            crypto_of: |crypto| crypto,
            last_info: LastInfo::default(),
        }
    }
}

impl<P, C> WithHpke<P, C> {
    /// What was wrapped.
    pub fn inner(&self) -> &P {
        &self.provider
    }

    fn wrapped(&self) -> &C {
        (self.crypto_of)(&self.provider)
    }
}

impl<P: OpenMlsProvider + Send + Sync> OpenMlsProvider for WithHpke<P> {
    type CryptoProvider = Self;
    type RandProvider = P::RandProvider;
    type StorageProvider = P::StorageProvider;

    fn storage(&self) -> &P::StorageProvider {
        self.provider.storage()
    }

    fn crypto(&self) -> &Self {
        self
    }

    fn rand(&self) -> &P::RandProvider {
        self.provider.rand()
    }
}

impl<P: OpenMlsProvider + Default> Default for WithHpke<P> {
    fn default() -> Self {
        Self::new(P::default())
    }
}

impl<P: Clone, C> Clone for WithHpke<P, C> {
    fn clone(&self) -> Self {
        Self {
            provider: self.provider.clone(),
            crypto_of: self.crypto_of,
            last_info: self.last_info.clone(),
        }
    }
}

/// Leaves the provider out, since its storage holds secrets.
impl<P, C> fmt::Debug for WithHpke<P, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WithHpke").finish_non_exhaustive()
    }
}
