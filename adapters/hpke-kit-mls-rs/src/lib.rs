//! hpke-kit as the HPKE of any mls-rs crypto provider.
//!
//! ```
//! use hpke_kit_mls_rs::WithHpke;
//! use mls_rs_crypto_awslc::AwsLcCryptoProvider;
//!
//! let builder = mls_rs::Client::builder().crypto_provider(WithHpke::new(AwsLcCryptoProvider::new()));
//! ```
//!
//! Messages and stored keys stay as they are, so a member can switch in the middle of a group's life.

mod cipher_suite;
mod context;
mod error;

use hpke_kit::dynamic::Suite;
use hpke_kit_mls::LastInfo;
use mls_rs_core::crypto::{CipherSuite, CryptoProvider};

pub use cipher_suite::CipherSuiteWithHpke;
pub use context::{Receiver, Sender};
pub use error::Error;

/// The provider `P`, with hpke-kit's HPKE and KEM calls on cipher suites 1 to 7.
///
/// Everything else stays with `P`: the list of cipher suites, signatures, hashes, the AEAD of MLS's
/// own messages, the post-quantum cipher suites, and any whose algorithms the enabled features lack.
#[derive(Clone, Debug, Default)]
pub struct WithHpke<P> {
    provider: P,
    last_info: LastInfo,
}

impl<P> WithHpke<P> {
    /// Wraps `provider`.
    pub fn new(provider: P) -> Self {
        Self {
            provider,
            last_info: LastInfo::default(),
        }
    }

    /// The wrapped provider.
    pub fn inner(&self) -> &P {
        &self.provider
    }
}

impl<P: CryptoProvider> CryptoProvider for WithHpke<P> {
    type CipherSuiteProvider = CipherSuiteWithHpke<P::CipherSuiteProvider>;

    fn supported_cipher_suites(&self) -> Vec<CipherSuite> {
        self.provider.supported_cipher_suites()
    }

    fn cipher_suite_provider(&self, id: CipherSuite) -> Option<Self::CipherSuiteProvider> {
        Some(CipherSuiteWithHpke {
            wrapped: self.provider.cipher_suite_provider(id)?,
            ours: hpke_suite(id),
            last_info: self.last_info.clone(),
        })
    }
}

/// RFC 9420, section 17.1.
fn hpke_suite(id: CipherSuite) -> Option<Suite> {
    let (kem, kdf, aead) = match u16::from(id) {
        1 => (0x0020, 1, 1),
        2 => (0x0010, 1, 1),
        3 => (0x0020, 1, 3),
        4 => (0x0021, 3, 2),
        5 => (0x0012, 3, 2),
        6 => (0x0021, 3, 3),
        7 => (0x0011, 2, 2),
        _ => return None,
    };
    hpke_kit_mls::suite(kem, kdf, aead)
}
