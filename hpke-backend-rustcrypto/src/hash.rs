//! HMAC and the XOFs.

use core::marker::PhantomData;

use hmac::block_api::HmacCore;
use hmac::digest::block_api::{Buffer, FixedOutputCore, UpdateCore};
use hmac::digest::{ExtendableOutput, XofReader};
use hmac::{EagerHash, KeyInit};
use hpke_core::Error;
use hpke_core::algorithm::kdf::{
    HkdfSha256, HkdfSha384, HkdfSha512, KdfAlgorithm, Shake128, Shake256, TurboShake128,
    TurboShake256,
};
use hpke_core::primitive::{Hmac, Implements, Provider, Xof};

use crate::{LIBRARY, RustCrypto};

const REFUSED: Error = Error::Backend {
    library: LIBRARY,
    operation: "HMAC",
};

/// The HMAC of the KDF `F`, whose hash is `H`. It holds only the two keyed hash states: the full
/// `Hmac` type adds a block buffer that each message would copy and each drop would wipe.
pub struct KeyedHmac<F, H: EagerHash>(HmacCore<H>, PhantomData<F>);

impl<F: 'static, H: EagerHash + 'static> Implements<F> for KeyedHmac<F, H> {
    const LIBRARY: &'static str = LIBRARY;
}

impl<F: KdfAlgorithm, H: EagerHash + 'static> Hmac<F> for KeyedHmac<F, H> {
    #[inline]
    fn new(key: &[u8]) -> Result<Self, Error> {
        Ok(Self(
            HmacCore::new_from_slice(key).map_err(|_| REFUSED)?,
            PhantomData,
        ))
    }

    #[inline]
    fn mac<'a>(
        &mut self,
        pieces: impl Iterator<Item = &'a [u8]>,
        out: &mut F::Output,
    ) -> Result<(), Error> {
        let (mut state, mut buffer) = (self.0.clone(), Buffer::<HmacCore<H>>::default());
        pieces
            .filter(|piece| !piece.is_empty())
            .for_each(|piece| buffer.digest_blocks(piece, |blocks| state.update_blocks(blocks)));
        state.finalize_fixed_core(&mut buffer, out.as_mut().try_into().map_err(|_| REFUSED)?);
        Ok(())
    }
}

/// The XOF of the KDF `F`, which is `X`.
pub struct Sponge<F, X>(PhantomData<(F, X)>);

impl<F: 'static, X: 'static> Implements<F> for Sponge<F, X> {
    const LIBRARY: &'static str = LIBRARY;
}

impl<F: 'static, X: Default + ExtendableOutput + 'static> Xof<F> for Sponge<F, X> {
    #[inline]
    fn derive<'a>(pieces: impl Iterator<Item = &'a [u8]>, out: &mut [u8]) -> Result<(), Error> {
        let mut xof = X::default();
        pieces.for_each(|piece| xof.update(piece));
        xof.finalize_xof().read(out);
        Ok(())
    }
}

impl Provider<HkdfSha256> for RustCrypto {
    type Impl = KeyedHmac<HkdfSha256, sha2::Sha256>;
}

impl Provider<HkdfSha384> for RustCrypto {
    type Impl = KeyedHmac<HkdfSha384, sha2::Sha384>;
}

impl Provider<HkdfSha512> for RustCrypto {
    type Impl = KeyedHmac<HkdfSha512, sha2::Sha512>;
}

impl Provider<Shake128> for RustCrypto {
    type Impl = Sponge<Shake128, shake::Shake128>;
}

impl Provider<Shake256> for RustCrypto {
    type Impl = Sponge<Shake256, shake::Shake256>;
}

impl Provider<TurboShake128> for RustCrypto {
    type Impl = Sponge<TurboShake128, turboshake::TurboShake128>;
}

impl Provider<TurboShake256> for RustCrypto {
    type Impl = Sponge<TurboShake256, turboshake::TurboShake256>;
}
