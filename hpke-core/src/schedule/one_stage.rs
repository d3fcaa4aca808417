//! The key schedule of RFC 9180's successor draft for SHAKE and TurboSHAKE: one XOF call.

use core::marker::PhantomData;

use super::inputs::Inputs;
use super::psk::Psk;
use super::traits::{KdfFor, KeySchedule, Outputs};
use super::{MAX_HASH_LEN, MAX_KEY_LEN};
use crate::algorithm::aead::NONCE_LEN;
use crate::algorithm::kdf::{KdfAlgorithm, Shake128, Shake256, TurboShake128, TurboShake256};
use crate::bytes::ByteArray;
use crate::error::{Error, Field};
use crate::labeled::{SuiteId, length_prefix};
use crate::primitive::{Implements, Provider, Xof};
use crate::secret::Secret;

/// The one-stage key schedule of the KDF `F` over the XOF `X`.
#[derive(Debug)]
pub struct OneStage<F, X>(PhantomData<fn() -> (F, X)>);

impl<F: KdfAlgorithm, X: Xof<F>> KeySchedule for OneStage<F, X> {
    fn is_two_stage(&self) -> bool {
        false
    }

    fn with_info<'a>(&self, _: SuiteId, info: &'a [u8]) -> Result<Inputs<'a>, Error> {
        length_prefix(Field::Info, info)?;
        Ok(Inputs::new(info))
    }

    fn with_psk<'a>(
        &self,
        _: SuiteId,
        inputs: &Inputs<'a>,
        psk: Psk<'a>,
    ) -> Result<Inputs<'a>, Error> {
        length_prefix(Field::Psk, &psk.key)?;
        length_prefix(Field::PskId, &psk.id)?;
        Ok(inputs.with_psk(psk))
    }

    fn derive(
        &self,
        suite: SuiteId,
        inputs: &Inputs<'_>,
        auth: bool,
        shared_secret: &[u8],
        out: Outputs<'_>,
    ) -> Result<(), Error> {
        let (psk, psk_id) = inputs.psk_and_id();
        let secrets = [
            &length_prefix(Field::Psk, psk)?,
            psk,
            &length_prefix(Field::SharedSecret, shared_secret)?,
            shared_secret,
        ];
        let context = [
            &inputs.mode(auth)[..],
            &length_prefix(Field::PskId, psk_id)?,
            psk_id,
            &length_prefix(Field::Info, &inputs.info)?,
            &inputs.info,
        ];

        // The total length is hashed, so it counts the exporter secret even when that is not wanted.
        let mut buffer = Secret::<[u8; MAX_KEY_LEN + NONCE_LEN + MAX_HASH_LEN]>::zeroed();
        let secret = &mut buffer.as_mut()[..out.key.len() + out.base_nonce.len() + F::Output::LEN];
        suite
            .domain()
            .derive::<F, X>(&secrets, b"secret", &context, secret)?;

        let mut rest = &*secret;
        for output in [out.key, out.base_nonce, out.exporter_secret] {
            let part;
            (part, rest) = rest.split_at(output.len());
            output.copy_from_slice(part);
        }
        Ok(())
    }

    fn export(
        &self,
        suite: SuiteId,
        exporter_secret: &[u8],
        context: &[u8],
        out: &mut [u8],
    ) -> Result<(), Error> {
        suite
            .domain()
            .derive::<F, X>(&[exporter_secret], b"sec", &[context], out)
    }

    fn extract(&self, _: &[u8], _: &[u8], _: &mut [u8]) -> Result<(), Error> {
        Err(Error::OneStageKdf)
    }

    fn expand(&self, _: &[u8], _: &[u8], _: &mut [u8]) -> Result<(), Error> {
        Err(Error::OneStageKdf)
    }
}

// A second blanket impl would overlap with HKDF's, so each XOF has its own.

impl<P: Provider<Self, Impl: Xof<Self>>> KdfFor<P> for Shake128 {
    type Schedule = OneStage<Self, P::Impl>;
    const SCHEDULE: &'static Self::Schedule = &OneStage(PhantomData);
    const LIBRARY: &'static str = <P::Impl as Implements<Self>>::LIBRARY;
}

impl<P: Provider<Self, Impl: Xof<Self>>> KdfFor<P> for Shake256 {
    type Schedule = OneStage<Self, P::Impl>;
    const SCHEDULE: &'static Self::Schedule = &OneStage(PhantomData);
    const LIBRARY: &'static str = <P::Impl as Implements<Self>>::LIBRARY;
}

impl<P: Provider<Self, Impl: Xof<Self>>> KdfFor<P> for TurboShake128 {
    type Schedule = OneStage<Self, P::Impl>;
    const SCHEDULE: &'static Self::Schedule = &OneStage(PhantomData);
    const LIBRARY: &'static str = <P::Impl as Implements<Self>>::LIBRARY;
}

impl<P: Provider<Self, Impl: Xof<Self>>> KdfFor<P> for TurboShake256 {
    type Schedule = OneStage<Self, P::Impl>;
    const SCHEDULE: &'static Self::Schedule = &OneStage(PhantomData);
    const LIBRARY: &'static str = <P::Impl as Implements<Self>>::LIBRARY;
}
