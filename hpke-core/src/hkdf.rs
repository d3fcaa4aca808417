//! HKDF (RFC 5869) over a keyed HMAC.

use crate::algorithm::kdf::KdfAlgorithm;
use crate::bytes::ByteArray;
use crate::error::{Error, Field};
use crate::primitive::Hmac;
use crate::secret::Secret;

/// `Extract(salt, ikm)`, where `salt` is already the HMAC's key.
#[inline]
pub(crate) fn extract<'a, F: KdfAlgorithm>(
    salt: &mut impl Hmac<F>,
    ikm: impl Iterator<Item = &'a [u8]>,
) -> Result<Secret<F::Output>, Error> {
    let mut prk = Secret::zeroed();
    salt.mac(ikm, prk.array_mut())?;
    Ok(prk)
}

/// `Expand(prk, info, out.len())`, where `prk` is already the HMAC's key.
#[inline]
pub(crate) fn expand<'a, F: KdfAlgorithm>(
    prk: &mut impl Hmac<F>,
    info: impl Iterator<Item = &'a [u8]> + Clone,
    out: &mut [u8],
) -> Result<(), Error> {
    Field::KdfOutput.at_most(255 * F::Output::LEN, out.len())?;
    let mut block = Secret::<F::Output>::zeroed();
    let mut previous: &[u8] = &[];
    for (chunk, counter) in out.chunks_mut(F::Output::LEN).zip(1..=u8::MAX) {
        let counter = [counter];
        // Each piece's lifetime has to shrink to that of the other two.
        let info = info.clone().map(|piece| -> &[u8] { piece });
        prk.mac(
            core::iter::once(previous)
                .chain(info)
                .chain(core::iter::once(&counter[..])),
            block.array_mut(),
        )?;
        chunk.copy_from_slice(&block[..chunk.len()]);
        previous = chunk;
    }
    Ok(())
}
