//! OpenMLS's cryptography trait. A failure gives the error that its own providers give.

use hpke_kit::Error;
use hpke_kit::dynamic::{PrivateKey, Suite};
use hpke_kit_mls::{exported, with_padded};
#[cfg(feature = "targeted-messages-draft")]
use openmls_traits::crypto::HpkeSealPskResolvedAadError;
use openmls_traits::crypto::OpenMlsCrypto;
use openmls_traits::types::{
    AeadType, Ciphersuite, CryptoError, ExporterSecret, HashType, HpkeCiphertext, HpkeConfig,
    HpkeKeyPair, KemOutput, SignatureScheme,
};
use tls_codec::SecretVLBytes;

use crate::WithHpke;

type Result<T, E = CryptoError> = std::result::Result<T, E>;

const X_WING: u16 = 0x647a;

/// Our suite for `config`, unless it stays with the wrapped provider.
fn ours(config: &HpkeConfig) -> Option<Suite> {
    // By number, since some variants exist only with a feature of OpenMLS.
    let kem = match config.0 as u16 {
        id @ (0x0010..=0x0012 | 0x0020 | 0x0021) => id,
        // OpenMLS names X-Wing by an obsolete id. Its providers put the current one on the wire.
        0x004d => X_WING,
        _ => return None,
    };
    hpke_kit_mls::suite(kem, config.1 as u16, config.2 as u16)
}

fn private_key(suite: Suite, bytes: &[u8]) -> Result<PrivateKey, Error> {
    with_padded(suite, bytes, |bytes| suite.private_key(bytes))
}

fn bad_input(error: Error) -> CryptoError {
    match error {
        Error::Length { .. } | Error::TooShort { .. } | Error::TooLong { .. } => {
            CryptoError::InvalidLength
        }
        Error::Entropy => CryptoError::InsufficientRandomness,
        _ => CryptoError::CryptoLibraryError,
    }
}

fn export(
    len: usize,
    export: impl FnOnce(&mut [u8]) -> Result<(), Error>,
) -> Result<ExporterSecret> {
    let secret = exported(len, export).map_err(|_| CryptoError::ExporterError)?;
    Ok(secret.into())
}

impl<P: Send + Sync, C: OpenMlsCrypto> OpenMlsCrypto for WithHpke<P, C> {
    fn hpke_seal(
        &self,
        config: HpkeConfig,
        key: &[u8],
        info: &[u8],
        aad: &[u8],
        plaintext: &[u8],
    ) -> Result<HpkeCiphertext> {
        let Some(suite) = ours(&config) else {
            return self.wrapped().hpke_seal(config, key, info, aad, plaintext);
        };
        let seal = || {
            let key = suite.public_key(key)?;
            self.last_info
                .with_info(suite, info)?
                .seal(&key, aad, plaintext)
        };
        let (enc, ciphertext) = seal().map_err(bad_input)?;
        Ok(HpkeCiphertext {
            kem_output: Vec::from(enc).into(),
            ciphertext: ciphertext.into(),
        })
    }

    fn hpke_open(
        &self,
        config: HpkeConfig,
        sealed: &HpkeCiphertext,
        key: &[u8],
        info: &[u8],
        aad: &[u8],
    ) -> Result<Vec<u8>> {
        let Some(suite) = ours(&config) else {
            return self.wrapped().hpke_open(config, sealed, key, info, aad);
        };
        let (enc, ciphertext) = (sealed.kem_output.as_slice(), sealed.ciphertext.as_slice());
        let open = || {
            suite
                .with_info(info)?
                .open(&private_key(suite, key)?, enc, aad, ciphertext)
        };
        open().map_err(|_| CryptoError::HpkeDecryptionError)
    }

    fn hpke_setup_sender_and_export(
        &self,
        config: HpkeConfig,
        key: &[u8],
        info: &[u8],
        context: &[u8],
        len: usize,
    ) -> Result<(KemOutput, ExporterSecret)> {
        let Some(suite) = ours(&config) else {
            return self
                .wrapped()
                .hpke_setup_sender_and_export(config, key, info, context, len);
        };
        let set_up = || suite.with_info(info)?.sender(&suite.public_key(key)?);
        let (enc, sender) = set_up().map_err(|_| CryptoError::SenderSetupError)?;
        Ok((enc.into(), export(len, |out| sender.export(context, out))?))
    }

    fn hpke_setup_receiver_and_export(
        &self,
        config: HpkeConfig,
        enc: &[u8],
        key: &[u8],
        info: &[u8],
        context: &[u8],
        len: usize,
    ) -> Result<ExporterSecret> {
        let Some(suite) = ours(&config) else {
            return self
                .wrapped()
                .hpke_setup_receiver_and_export(config, enc, key, info, context, len);
        };
        let set_up = || {
            suite
                .with_info(info)?
                .receiver(&private_key(suite, key)?, enc)
        };
        let receiver = set_up().map_err(|_| CryptoError::ReceiverSetupError)?;
        export(len, |out| receiver.export(context, out))
    }

    fn derive_hpke_keypair(&self, config: HpkeConfig, ikm: &[u8]) -> Result<HpkeKeyPair> {
        // Every member must derive the same keys, and hpke-kit's X-Wing adds a label to `ikm`.
        let Some(suite) = ours(&config).filter(|suite| suite.kem_id() != X_WING) else {
            return self.wrapped().derive_hpke_keypair(config, ikm);
        };
        let key = suite.derive_key(ikm).map_err(bad_input)?;
        Ok(HpkeKeyPair {
            private: key.to_bytes().to_vec().into(),
            public: key.public_key().as_ref().to_vec(),
        })
    }

    // The rest is the wrapped provider's on every cipher suite.

    fn supports(&self, ciphersuite: Ciphersuite) -> Result<()> {
        self.wrapped().supports(ciphersuite)
    }

    fn supported_ciphersuites(&self) -> Vec<Ciphersuite> {
        self.wrapped().supported_ciphersuites()
    }

    fn hkdf_extract(&self, hash: HashType, salt: &[u8], ikm: &[u8]) -> Result<SecretVLBytes> {
        self.wrapped().hkdf_extract(hash, salt, ikm)
    }

    fn hmac(&self, hash: HashType, key: &[u8], message: &[u8]) -> Result<SecretVLBytes> {
        self.wrapped().hmac(hash, key, message)
    }

    fn hkdf_expand(
        &self,
        hash: HashType,
        prk: &[u8],
        info: &[u8],
        len: usize,
    ) -> Result<SecretVLBytes> {
        self.wrapped().hkdf_expand(hash, prk, info, len)
    }

    fn hash(&self, hash: HashType, data: &[u8]) -> Result<Vec<u8>> {
        self.wrapped().hash(hash, data)
    }

    fn aead_encrypt(
        &self,
        aead: AeadType,
        key: &[u8],
        data: &[u8],
        nonce: &[u8],
        aad: &[u8],
    ) -> Result<Vec<u8>> {
        self.wrapped().aead_encrypt(aead, key, data, nonce, aad)
    }

    fn aead_decrypt(
        &self,
        aead: AeadType,
        key: &[u8],
        sealed: &[u8],
        nonce: &[u8],
        aad: &[u8],
    ) -> Result<Vec<u8>> {
        self.wrapped().aead_decrypt(aead, key, sealed, nonce, aad)
    }

    fn signature_key_gen(&self, scheme: SignatureScheme) -> Result<(Vec<u8>, Vec<u8>)> {
        self.wrapped().signature_key_gen(scheme)
    }

    fn verify_signature(
        &self,
        scheme: SignatureScheme,
        data: &[u8],
        key: &[u8],
        signature: &[u8],
    ) -> Result<()> {
        self.wrapped()
            .verify_signature(scheme, data, key, signature)
    }

    fn sign(&self, scheme: SignatureScheme, data: &[u8], key: &[u8]) -> Result<Vec<u8>> {
        self.wrapped().sign(scheme, data, key)
    }

    #[cfg(feature = "targeted-messages-draft")]
    fn hpke_open_psk(
        &self,
        config: HpkeConfig,
        sealed: &HpkeCiphertext,
        key: &[u8],
        info: &[u8],
        aad: &[u8],
        psk: &[u8],
        psk_id: &[u8],
    ) -> Result<Vec<u8>> {
        self.wrapped()
            .hpke_open_psk(config, sealed, key, info, aad, psk, psk_id)
    }

    #[cfg(feature = "targeted-messages-draft")]
    fn hpke_seal_psk_resolved_aad<F: FnOnce(&[u8]) -> Result<Vec<u8>, E>, E>(
        &self,
        config: HpkeConfig,
        key: &[u8],
        info: &[u8],
        plaintext: &[u8],
        psk: &[u8],
        psk_id: &[u8],
        aad: F,
    ) -> Result<HpkeCiphertext, HpkeSealPskResolvedAadError<E>> {
        self.wrapped()
            .hpke_seal_psk_resolved_aad(config, key, info, plaintext, psk, psk_id, aad)
    }

    #[cfg(feature = "virtual-clients-draft")]
    fn ff1_aes128_encrypt(&self, key: &[u8; 16], plaintext: u32) -> Result<u32> {
        self.wrapped().ff1_aes128_encrypt(key, plaintext)
    }

    #[cfg(feature = "virtual-clients-draft")]
    fn ff1_aes128_decrypt(&self, key: &[u8; 16], ciphertext: u32) -> Result<u32> {
        self.wrapped().ff1_aes128_decrypt(key, ciphertext)
    }
}
