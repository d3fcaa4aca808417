//! hpke-rs, on either of its providers.

use std::marker::PhantomData;

use anyhow::Result;
use hpke_kit::dynamic::Suite;
use hpke_rs::libcrux::HpkeLibcrux;
use hpke_rs::rustcrypto::HpkeRustCrypto;
use hpke_rs::{Hpke, HpkeError};
use hpke_rs_crypto::types::{AeadAlgorithm, KdfAlgorithm, KemAlgorithm};
use hpke_rs_crypto::{HpkeCrypto, HpkeDefaultPrng};

use crate::case::{Case, Keys, Mode};
use crate::peer::{Context, Peer, context};

pub(crate) struct HpkeRs<C>(&'static str, PhantomData<C>);

impl HpkeRs<HpkeLibcrux> {
    pub(crate) fn libcrux() -> Self {
        Self("hpke-rs (libcrux)", PhantomData)
    }
}

impl HpkeRs<HpkeRustCrypto> {
    pub(crate) fn rustcrypto() -> Self {
        Self("hpke-rs (RustCrypto)", PhantomData)
    }
}

impl<C: HpkeCrypto + HpkeDefaultPrng + 'static> Peer for HpkeRs<C> {
    fn name(&self) -> &str {
        self.0
    }

    fn supports(&self, suite: Suite, _: Mode) -> Result<bool> {
        let Ok((kem, kdf, aead)) = algorithms(suite) else {
            return Ok(false);
        };
        Ok(C::supports_kem(kem)
            .and(C::supports_kdf(kdf))
            .and(C::supports_aead(aead))
            .is_ok())
    }

    fn derive(&self, suite: Suite, ikm: &[u8]) -> Result<Option<Keys>> {
        let pair = hpke::<C>(suite, Mode::Base)?.derive_key_pair(ikm)?;
        Ok(Some(Keys {
            private: pair.private_key().as_slice().to_vec(),
            public: pair.public_key().as_slice().to_vec(),
        }))
    }

    fn sender(&self, case: &Case) -> Result<(Vec<u8>, Context<'_>)> {
        let (psk, psk_id) = psk(case);
        let key = case
            .mode
            .has_auth()
            .then(|| case.sender.private.clone().into());
        let recipient = case.recipient.public.clone().into();
        let (enc, sender) = hpke::<C>(case.suite, case.mode)?.setup_sender(
            &recipient,
            &case.info,
            psk,
            psk_id,
            key.as_ref(),
        )?;
        Ok((
            enc,
            context(
                sender,
                |sender, aad, text| Ok(sender.seal(aad, text)?),
                export,
            ),
        ))
    }

    fn receiver(&self, case: &Case, enc: &[u8]) -> Result<Context<'_>> {
        let (psk, psk_id) = psk(case);
        let sender = case
            .mode
            .has_auth()
            .then(|| case.sender.public.clone().into());
        let key = case.recipient.private.clone().into();
        let receiver = hpke::<C>(case.suite, case.mode)?.setup_receiver(
            enc,
            &key,
            &case.info,
            psk,
            psk_id,
            sender.as_ref(),
        )?;
        Ok(context(
            receiver,
            |receiver, aad, text| Ok(receiver.open(aad, text)?),
            export,
        ))
    }
}

fn algorithms(suite: Suite) -> Result<(KemAlgorithm, KdfAlgorithm, AeadAlgorithm), HpkeError> {
    Ok((
        suite.kem_id().try_into()?,
        suite.kdf_id().try_into()?,
        suite.aead_id().try_into()?,
    ))
}

fn hpke<C: HpkeCrypto + HpkeDefaultPrng>(suite: Suite, mode: Mode) -> Result<Hpke<C>> {
    let (kem, kdf, aead) = algorithms(suite)?;
    Ok(Hpke::new((mode as u8).try_into()?, kem, kdf, aead))
}

fn psk(case: &Case) -> (Option<&[u8]>, Option<&[u8]>) {
    case.mode
        .has_psk()
        .then_some((&case.psk[..], &case.psk_id[..]))
        .unzip()
}

fn export<C: HpkeCrypto>(
    context: &hpke_rs::Context<C>,
    label: &[u8],
    len: usize,
) -> Result<Vec<u8>> {
    Ok(context.export(label, len)?)
}
