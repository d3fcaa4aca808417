//! A typed KEM behind a trait object.

use alloc::vec::Vec;
use core::marker::PhantomData;

use hpke_core::internal::{ops, results};
use hpke_core::kem::KemFor;
use hpke_core::{Entropy, Error, SecretBytes};

use super::keys::{Enc, PrivateKey, PublicKey};

/// The functions of [`ops`] on dynamic keys. `rng: None` selects the provider's generator, and a
/// `sender` selects the Auth form.
pub(super) trait ErasedKem: Sync {
    fn public_key(&self, bytes: &[u8]) -> Result<PublicKey, Error>;
    fn private_key(&self, bytes: &[u8]) -> Result<PrivateKey, Error>;
    fn derive_key(&self, ikm: &[u8]) -> Result<PrivateKey, Error>;
    fn generate_key(&self, rng: Option<&mut dyn Entropy>) -> Result<PrivateKey, Error>;
    fn encap(
        &self,
        recipient: &PublicKey,
        sender: Option<&PrivateKey>,
        rng: Option<&mut dyn Entropy>,
    ) -> Result<(Enc, SecretBytes), Error>;
    fn decap(
        &self,
        recipient: &PrivateKey,
        enc: &[u8],
        sender: Option<&PublicKey>,
    ) -> Result<SecretBytes, Error>;
    fn decap_from_dh(
        &self,
        recipient: &PublicKey,
        enc: &[u8],
        dh: &[u8],
    ) -> Result<SecretBytes, Error>;
    fn encap_batch(&self, recipients: &[&PublicKey]) -> Vec<Result<(Enc, SecretBytes), Error>>;
    fn decap_batch(
        &self,
        recipient: &PrivateKey,
        encs: &[&[u8]],
    ) -> Vec<Result<SecretBytes, Error>>;
}

pub(super) struct Erased<K, P>(pub(super) PhantomData<fn() -> (K, P)>);

impl<K: KemFor<P>, P: 'static> ErasedKem for Erased<K, P> {
    fn public_key(&self, bytes: &[u8]) -> Result<PublicKey, Error> {
        ops::public_key::<K, P>(bytes).map(Into::into)
    }

    fn private_key(&self, bytes: &[u8]) -> Result<PrivateKey, Error> {
        ops::private_key::<K, P>(bytes).map(Into::into)
    }

    fn derive_key(&self, ikm: &[u8]) -> Result<PrivateKey, Error> {
        ops::derive_key::<K, P>(ikm).map(Into::into)
    }

    fn generate_key(&self, rng: Option<&mut dyn Entropy>) -> Result<PrivateKey, Error> {
        ops::generate_key::<K, P>(rng).map(Into::into)
    }

    fn encap(
        &self,
        recipient: &PublicKey,
        sender: Option<&PrivateKey>,
        rng: Option<&mut dyn Entropy>,
    ) -> Result<(Enc, SecretBytes), Error> {
        let recipient = recipient.typed::<K, P>()?;
        // By reference, since each move would copy up to 1665 bytes.
        let encapsulated = &match sender {
            Some(sender) => ops::auth_encap(&recipient, &*sender.typed()?, rng),
            None => ops::encap(&recipient, rng),
        };
        encapsulated.as_ref().map(erase).map_err(|error| *error)
    }

    fn decap(
        &self,
        recipient: &PrivateKey,
        enc: &[u8],
        sender: Option<&PublicKey>,
    ) -> Result<SecretBytes, Error> {
        let recipient = recipient.typed::<K, P>()?;
        Ok(SecretBytes::from(&*match sender {
            Some(sender) => ops::auth_decap(&recipient, enc, &*sender.typed()?)?,
            None => ops::decap(&recipient, enc)?,
        }))
    }

    fn decap_from_dh(
        &self,
        recipient: &PublicKey,
        enc: &[u8],
        dh: &[u8],
    ) -> Result<SecretBytes, Error> {
        Ok(SecretBytes::from(&*ops::decap_from_dh(
            &*recipient.typed::<K, P>()?,
            enc,
            dh,
        )?))
    }

    fn encap_batch(&self, recipients: &[&PublicKey]) -> Vec<Result<(Enc, SecretBytes), Error>> {
        let keys: Vec<_> = recipients
            .iter()
            .map(|recipient| recipient.typed::<K, P>())
            .collect();
        let keys = keys
            .iter()
            .map(|key| key.as_deref().map_err(|error| *error));
        results::and_then(
            recipients,
            &results::on_valid(keys, ops::encap_batch),
            |_, encapsulated| Ok(erase(encapsulated)),
        )
    }

    fn decap_batch(
        &self,
        recipient: &PrivateKey,
        encs: &[&[u8]],
    ) -> Vec<Result<SecretBytes, Error>> {
        match recipient.typed::<K, P>() {
            Ok(recipient) => {
                results::and_then(encs, &ops::decap_batch(&recipient, encs), |_, secret| {
                    Ok(SecretBytes::from(&**secret))
                })
            }
            Err(error) => alloc::vec![Err(error); encs.len()],
        }
    }
}

fn erase((enc, shared_secret): &(impl AsRef<[u8]>, impl AsRef<[u8]>)) -> (Enc, SecretBytes) {
    (Enc(enc.as_ref().into()), shared_secret.as_ref().into())
}
