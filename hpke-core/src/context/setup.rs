//! From a KEM's shared secret to a context, or straight to a single message.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use super::keyed::{Keyed, Nonce};
use super::sequence::Context;
use super::symmetric::Symmetric;
use crate::error::{Error, Field};
use crate::schedule::{Inputs, KeySchedule, MAX_KEY_LEN, Outputs, Psk};
use crate::secret::Secret;

/// A suite's key schedule, with `info` and any PSK already taken in.
#[derive(Clone)]
pub struct Setup<'a, S> {
    suite: S,
    inputs: Inputs<'a>,
}

impl<'a, S: Symmetric> Setup<'a, S> {
    /// Takes in `info`.
    #[inline]
    pub fn new(suite: S, info: &'a [u8]) -> Result<Self, Error> {
        Ok(Self {
            suite,
            inputs: suite.schedule().with_info(suite.id(), info)?,
        })
    }

    /// Takes in a PSK.
    pub fn with_psk(&self, psk: Psk<'a>) -> Result<Self, Error> {
        let suite = self.suite;
        Ok(Self {
            suite,
            inputs: suite.schedule().with_psk(suite.id(), &self.inputs, psk)?,
        })
    }

    /// Copies what it borrows.
    #[cfg(feature = "alloc")]
    pub fn into_owned(self) -> Setup<'static, S> {
        Setup {
            suite: self.suite,
            inputs: self.inputs.into_owned(),
        }
    }

    /// The suite.
    pub fn suite(&self) -> S {
        self.suite
    }

    /// The context of the Base or PSK mode.
    #[inline]
    pub fn context(&self, shared_secret: &[u8]) -> Result<Context<S>, Error> {
        self.context_in_mode(false, shared_secret)
    }

    /// The context of the Auth or AuthPSK mode.
    #[inline]
    pub fn auth_context(&self, shared_secret: &[u8]) -> Result<Context<S>, Error> {
        self.context_in_mode(true, shared_secret)
    }

    /// Seals message 0 without deriving an exporter secret that nobody could use.
    #[cfg(feature = "alloc")]
    #[inline]
    pub fn seal(
        &self,
        shared_secret: &[u8],
        aad: &[u8],
        plaintext: &[u8],
    ) -> Result<Vec<u8>, Error> {
        let mut nonce = Secret::zeroed();
        self.derive(false, shared_secret, &mut nonce, &mut [])?
            .seal(nonce.array(), aad, plaintext)
    }

    /// Opens message 0, likewise.
    #[cfg(feature = "alloc")]
    #[inline]
    pub fn open(
        &self,
        shared_secret: &[u8],
        aad: &[u8],
        ciphertext: &[u8],
    ) -> Result<Vec<u8>, Error> {
        let mut nonce = Secret::zeroed();
        self.derive(false, shared_secret, &mut nonce, &mut [])?
            .open(nonce.array(), aad, ciphertext)
    }

    fn context_in_mode(&self, auth: bool, shared_secret: &[u8]) -> Result<Context<S>, Error> {
        let mut base_nonce = Secret::zeroed();
        let mut exporter_secret = Secret::<S::ExporterSecret>::zeroed();
        let wanted = &mut exporter_secret.as_mut()[..self.suite.hash_len()];
        let aead = self.derive(auth, shared_secret, &mut base_nonce, wanted)?;
        Ok(Context {
            aead,
            base_nonce,
            exporter_secret,
            seq: 0,
        })
    }

    fn derive(
        &self,
        auth: bool,
        shared_secret: &[u8],
        base_nonce: &mut Secret<Nonce>,
        exporter_secret: &mut [u8],
    ) -> Result<Keyed<S>, Error> {
        let suite = self.suite;
        Field::SharedSecret.exactly(suite.shared_secret_len(), shared_secret.len())?;
        let mut key = Secret::<[u8; MAX_KEY_LEN]>::zeroed();
        let key = &mut key.as_mut()[..suite.aead().key_len];
        let base_nonce = &mut base_nonce.as_mut()[..suite.aead().nonce_len];
        let out = Outputs {
            key,
            base_nonce,
            exporter_secret,
        };
        suite
            .schedule()
            .derive(suite.id(), &self.inputs, auth, shared_secret, out)?;
        Keyed::new(suite, key)
    }
}
