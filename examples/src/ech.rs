//! rustls's HPKE traits over runtime suites, for Encrypted Client Hello.

use std::sync::{Arc, LazyLock};

use hpke_kit::dynamic::{Aead, Kdf, Kem, Receiver, Sender, Suite};
use rustls::crypto::hpke::{
    EncapsulatedSecret, Hpke, HpkeOpener, HpkePrivateKey, HpkePublicKey, HpkeSealer, HpkeSuite,
};
use rustls::internal::msgs::handshake::HpkeSymmetricCipherSuite;
use rustls::{Error, OtherError};

/// Every suite of this build that can seal, for `rustls::client::EchConfig::new`.
pub fn suites() -> Vec<&'static dyn Hpke> {
    static SUITES: LazyLock<Vec<EchSuite>> = LazyLock::new(|| {
        Kem::enabled()
            .flat_map(|kem| Kdf::enabled().map(move |kdf| (kem, kdf)))
            .flat_map(|(kem, kdf)| Aead::enabled().map(move |aead| Suite::new(kem, kdf, aead)))
            .filter(|suite| !suite.aead().is_export_only())
            .map(EchSuite)
            .collect()
    });
    SUITES.iter().map(|suite| suite as &dyn Hpke).collect()
}

/// One suite, as rustls uses it.
#[derive(Debug)]
pub struct EchSuite(pub Suite);

impl Hpke for EchSuite {
    fn suite(&self) -> HpkeSuite {
        HpkeSuite {
            kem: self.0.kem_id().into(),
            sym: HpkeSymmetricCipherSuite {
                kdf_id: self.0.kdf_id().into(),
                aead_id: self.0.aead_id().into(),
            },
        }
    }

    fn generate_key_pair(&self) -> Result<(HpkePublicKey, HpkePrivateKey), Error> {
        let key = self.0.generate_key().map_err(other)?;
        let public = HpkePublicKey(key.public_key().as_ref().to_vec());
        Ok((public, key.to_bytes().to_vec().into()))
    }

    fn setup_sealer(
        &self,
        info: &[u8],
        key: &HpkePublicKey,
    ) -> Result<(EncapsulatedSecret, Box<dyn HpkeSealer>), Error> {
        let key = self.0.public_key(&key.0).map_err(other)?;
        let hpke = self.0.with_info(info).map_err(other)?;
        let (enc, sender) = hpke.sender(&key).map_err(other)?;
        Ok((EncapsulatedSecret(enc.to_vec()), Box::new(Sealer(sender))))
    }

    fn setup_opener(
        &self,
        enc: &EncapsulatedSecret,
        info: &[u8],
        key: &HpkePrivateKey,
    ) -> Result<Box<dyn HpkeOpener>, Error> {
        let key = self.0.private_key(key.secret_bytes()).map_err(other)?;
        let hpke = self.0.with_info(info).map_err(other)?;
        let receiver = hpke.receiver(&key, &enc.0).map_err(other)?;
        Ok(Box::new(Opener(receiver)))
    }

    fn seal(
        &self,
        info: &[u8],
        aad: &[u8],
        plaintext: &[u8],
        key: &HpkePublicKey,
    ) -> Result<(EncapsulatedSecret, Vec<u8>), Error> {
        let (enc, mut sealer) = self.setup_sealer(info, key)?;
        Ok((enc, sealer.seal(aad, plaintext)?))
    }

    fn open(
        &self,
        enc: &EncapsulatedSecret,
        info: &[u8],
        aad: &[u8],
        ciphertext: &[u8],
        key: &HpkePrivateKey,
    ) -> Result<Vec<u8>, Error> {
        self.setup_opener(enc, info, key)?.open(aad, ciphertext)
    }
}

#[derive(Debug)]
struct Sealer(Sender);

impl HpkeSealer for Sealer {
    fn seal(&mut self, aad: &[u8], plaintext: &[u8]) -> Result<Vec<u8>, Error> {
        self.0.seal(aad, plaintext).map_err(other)
    }
}

#[derive(Debug)]
struct Opener(Receiver);

impl HpkeOpener for Opener {
    fn open(&mut self, aad: &[u8], ciphertext: &[u8]) -> Result<Vec<u8>, Error> {
        self.0.open(aad, ciphertext).map_err(other)
    }
}

fn other(error: hpke_kit::Error) -> Error {
    Error::Other(OtherError(Arc::new(error)))
}
