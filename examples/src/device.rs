//! Receiving with a key that stays in an HSM or a key service, which does the one DH operation.

use anyhow::{Context, Result};
use hpke_kit::SecretBytes;
use hpke_kit::dynamic::{Hpke, PublicKey, Receiver};

/// A receiver for the device's key, whose public half is `public`.
///
/// `device` gets the sender's point and returns the raw x or u coordinate, with no KDF applied.
pub fn receiver(
    hpke: &Hpke,
    public: &PublicKey,
    enc: &[u8],
    device: impl FnOnce(PublicKey) -> Result<SecretBytes>,
) -> Result<Receiver> {
    // A device that multiplies an off-curve point can leak its key, so it sees only valid ones.
    let point = hpke.suite().public_key(enc).context("enc was refused")?;
    let dh = device(point)?;
    let shared_secret = hpke.suite().decap_from_dh(public, enc, &dh)?;
    Ok(hpke.receiver_from_secret(&shared_secret)?)
}

/// [`receiver`] for a device that answers later. It works on any executor.
pub async fn receiver_async<Reply: Future<Output = Result<SecretBytes>>>(
    hpke: &Hpke,
    public: &PublicKey,
    enc: &[u8],
    device: impl FnOnce(PublicKey) -> Reply,
) -> Result<Receiver> {
    let point = hpke.suite().public_key(enc).context("enc was refused")?;
    let dh = device(point).await?;
    let shared_secret = hpke.suite().decap_from_dh(public, enc, &dh)?;
    Ok(hpke.receiver_from_secret(&shared_secret)?)
}
