//! One cipher suite's calls.

use hpke_kit::Psk;
use hpke_kit::dynamic::{Hpke, PrivateKey, Suite};
use hpke_kit_mls::{LastInfo, with_padded};
use mls_rs_core::crypto::{
    CipherSuite, CipherSuiteProvider, HpkeCiphertext, HpkePsk, HpkePublicKey, HpkeSecretKey,
    SignaturePublicKey, SignatureSecretKey,
};
use mls_rs_core::error::IntoAnyError;
use zeroize::Zeroizing;

use crate::context::Either;
use crate::{Error, Receiver, Sender};

type Result<T> = std::result::Result<T, Error>;
type Secret = Zeroizing<Vec<u8>>;

/// What [`WithHpke`](crate::WithHpke) gives for a cipher suite, where `W` is what its provider gives.
#[derive(Clone, Debug)]
pub struct CipherSuiteWithHpke<W> {
    pub(crate) wrapped: W,
    /// `None` where every call goes to `wrapped`.
    pub(crate) ours: Option<Suite>,
    pub(crate) last_info: LastInfo,
}

impl<W: CipherSuiteProvider> CipherSuiteProvider for CipherSuiteWithHpke<W> {
    type Error = Error;
    type HpkeContextS = Sender<W::HpkeContextS>;
    type HpkeContextR = Receiver<W::HpkeContextR>;

    fn hpke_seal(
        &self,
        key: &HpkePublicKey,
        info: &[u8],
        aad: Option<&[u8]>,
        pt: &[u8],
    ) -> Result<HpkeCiphertext> {
        match self.ours {
            Some(suite) => seal(&self.last_info.with_info(suite, info)?, key, aad, pt),
            None => wrapped(self.wrapped.hpke_seal(key, info, aad, pt)),
        }
    }

    fn hpke_seal_psk(
        &self,
        key: &HpkePublicKey,
        info: &[u8],
        aad: Option<&[u8]>,
        pt: &[u8],
        psk: HpkePsk<'_>,
    ) -> Result<HpkeCiphertext> {
        match self.ours {
            Some(suite) => seal(&with_psk(suite, info, psk)?, key, aad, pt),
            None => wrapped(self.wrapped.hpke_seal_psk(key, info, aad, pt, psk)),
        }
    }

    fn hpke_open(
        &self,
        sealed: &HpkeCiphertext,
        secret: &HpkeSecretKey,
        public: &HpkePublicKey,
        info: &[u8],
        aad: Option<&[u8]>,
    ) -> Result<Secret> {
        match self.ours {
            Some(suite) => open(&suite.with_info(info)?, sealed, secret, public, aad),
            None => wrapped(self.wrapped.hpke_open(sealed, secret, public, info, aad)),
        }
    }

    fn hpke_open_psk(
        &self,
        sealed: &HpkeCiphertext,
        secret: &HpkeSecretKey,
        public: &HpkePublicKey,
        info: &[u8],
        aad: Option<&[u8]>,
        psk: HpkePsk<'_>,
    ) -> Result<Secret> {
        match self.ours {
            Some(suite) => open(&with_psk(suite, info, psk)?, sealed, secret, public, aad),
            None => wrapped(
                self.wrapped
                    .hpke_open_psk(sealed, secret, public, info, aad, psk),
            ),
        }
    }

    fn hpke_setup_s(
        &self,
        key: &HpkePublicKey,
        info: &[u8],
    ) -> Result<(Vec<u8>, Self::HpkeContextS)> {
        let Some(suite) = self.ours else {
            let (enc, sender) = wrapped(self.wrapped.hpke_setup_s(key, info))?;
            return Ok((enc, Sender(Either::Wrapped(sender))));
        };
        let (enc, sender) = suite.with_info(info)?.sender(&suite.public_key(key)?)?;
        Ok((enc.into(), Sender(Either::Ours(sender))))
    }

    fn hpke_setup_r(
        &self,
        enc: &[u8],
        secret: &HpkeSecretKey,
        public: &HpkePublicKey,
        info: &[u8],
    ) -> Result<Self::HpkeContextR> {
        let Some(suite) = self.ours else {
            let receiver = wrapped(self.wrapped.hpke_setup_r(enc, secret, public, info))?;
            return Ok(Receiver(Either::Wrapped(receiver)));
        };
        let key = key_pair(suite, secret, public)?;
        Ok(Receiver(Either::Ours(
            suite.with_info(info)?.receiver(&key, enc)?,
        )))
    }

    fn kem_derive(&self, ikm: &[u8]) -> Result<(HpkeSecretKey, HpkePublicKey)> {
        match self.ours {
            Some(suite) => Ok(halves(&suite.derive_key(ikm)?)),
            None => wrapped(self.wrapped.kem_derive(ikm)),
        }
    }

    fn kem_generate(&self) -> Result<(HpkeSecretKey, HpkePublicKey)> {
        match self.ours {
            Some(suite) => Ok(halves(&suite.generate_key()?)),
            None => wrapped(self.wrapped.kem_generate()),
        }
    }

    fn kem_public_key_validate(&self, key: &HpkePublicKey) -> Result<()> {
        match self.ours {
            Some(suite) => Ok(suite.public_key(key).map(drop)?),
            None => wrapped(self.wrapped.kem_public_key_validate(key)),
        }
    }

    // The rest is the wrapped provider's on every cipher suite.

    fn cipher_suite(&self) -> CipherSuite {
        self.wrapped.cipher_suite()
    }

    fn hash(&self, data: &[u8]) -> Result<Vec<u8>> {
        wrapped(self.wrapped.hash(data))
    }

    fn mac(&self, key: &[u8], data: &[u8]) -> Result<Vec<u8>> {
        wrapped(self.wrapped.mac(key, data))
    }

    fn aead_seal(
        &self,
        key: &[u8],
        data: &[u8],
        aad: Option<&[u8]>,
        nonce: &[u8],
    ) -> Result<Vec<u8>> {
        wrapped(self.wrapped.aead_seal(key, data, aad, nonce))
    }

    fn aead_open(
        &self,
        key: &[u8],
        ciphertext: &[u8],
        aad: Option<&[u8]>,
        nonce: &[u8],
    ) -> Result<Secret> {
        wrapped(self.wrapped.aead_open(key, ciphertext, aad, nonce))
    }

    fn aead_key_size(&self) -> usize {
        self.wrapped.aead_key_size()
    }

    fn aead_nonce_size(&self) -> usize {
        self.wrapped.aead_nonce_size()
    }

    fn kdf_extract(&self, salt: &[u8], ikm: &[u8]) -> Result<Secret> {
        wrapped(self.wrapped.kdf_extract(salt, ikm))
    }

    fn kdf_expand(&self, prk: &[u8], info: &[u8], len: usize) -> Result<Secret> {
        wrapped(self.wrapped.kdf_expand(prk, info, len))
    }

    fn kdf_extract_size(&self) -> usize {
        self.wrapped.kdf_extract_size()
    }

    fn random_bytes(&self, out: &mut [u8]) -> Result<()> {
        wrapped(self.wrapped.random_bytes(out))
    }

    fn random_bytes_vec(&self, count: usize) -> Result<Vec<u8>> {
        wrapped(self.wrapped.random_bytes_vec(count))
    }

    fn signature_key_generate(&self) -> Result<(SignatureSecretKey, SignaturePublicKey)> {
        wrapped(self.wrapped.signature_key_generate())
    }

    fn signature_key_derive_public(&self, key: &SignatureSecretKey) -> Result<SignaturePublicKey> {
        wrapped(self.wrapped.signature_key_derive_public(key))
    }

    fn sign(&self, key: &SignatureSecretKey, data: &[u8]) -> Result<Vec<u8>> {
        wrapped(self.wrapped.sign(key, data))
    }

    fn verify(&self, key: &SignaturePublicKey, signature: &[u8], data: &[u8]) -> Result<()> {
        wrapped(self.wrapped.verify(key, signature, data))
    }
}

fn wrapped<T>(result: std::result::Result<T, impl IntoAnyError>) -> Result<T> {
    result.map_err(Error::wrapped)
}

fn with_psk(suite: Suite, info: &[u8], psk: HpkePsk<'_>) -> Result<Hpke> {
    Ok(suite
        .with_info(info)?
        .with_psk(Psk::new(psk.value, psk.id)?)?)
}

fn seal(hpke: &Hpke, key: &HpkePublicKey, aad: Option<&[u8]>, pt: &[u8]) -> Result<HpkeCiphertext> {
    let key = hpke.suite().public_key(key)?;
    let (enc, ciphertext) = hpke.seal(&key, aad.unwrap_or_default(), pt)?;
    Ok(HpkeCiphertext {
        kem_output: enc.into(),
        ciphertext,
    })
}

fn open(
    hpke: &Hpke,
    sealed: &HpkeCiphertext,
    secret: &HpkeSecretKey,
    public: &HpkePublicKey,
    aad: Option<&[u8]>,
) -> Result<Secret> {
    let (key, aad) = (
        key_pair(hpke.suite(), secret, public)?,
        aad.unwrap_or_default(),
    );
    Ok(hpke
        .open(&key, &sealed.kem_output, aad, &sealed.ciphertext)?
        .into())
}

fn key_pair(suite: Suite, secret: &HpkeSecretKey, public: &HpkePublicKey) -> Result<PrivateKey> {
    Ok(with_padded(suite, secret, |secret| {
        suite.key_pair(secret, public)
    })?)
}

fn halves(key: &PrivateKey) -> (HpkeSecretKey, HpkePublicKey) {
    let public = key.public_key().as_ref().to_vec();
    (key.to_bytes().to_vec().into(), public.into())
}
