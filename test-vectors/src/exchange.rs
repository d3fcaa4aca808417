//! What the sections share: modes, fixed inputs and generators that repeat.

use hpke_kit::dynamic::{Enc, Hpke, PrivateKey, PublicKey, Receiver, Sender, Suite};
use hpke_kit::{Entropy, Error, Psk};

use crate::verify::{Outcome, require};

/// One of HPKE's four modes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Base,
    Psk,
    Auth,
    AuthPsk,
}

impl Mode {
    /// In the order of their code points.
    pub(crate) const ALL: [Self; 4] = [Self::Base, Self::Psk, Self::Auth, Self::AuthPsk];

    /// The modes that `suite` has.
    pub(crate) fn of(suite: Suite) -> impl Iterator<Item = Self> {
        Self::ALL
            .into_iter()
            .filter(move |mode| suite.kem().supports_auth() || !mode.has_auth())
    }

    pub(crate) fn has_psk(self) -> bool {
        matches!(self, Self::Psk | Self::AuthPsk)
    }

    pub(crate) fn has_auth(self) -> bool {
        matches!(self, Self::Auth | Self::AuthPsk)
    }

    /// `suite` in this mode, with the kit's fixed `info` and PSK. The known answers depend on them.
    pub(crate) fn hpke(self, suite: Suite) -> Result<Hpke, Error> {
        let hpke = suite.with_info(b"hpke-kit conformance")?;
        if self.has_psk() {
            return hpke.with_psk(Psk::new(&pattern(0x50, 32), b"psk id")?);
        }
        Ok(hpke)
    }
}

/// A sender's context: in an Auth mode if there is a `sender`, and repeatable if there is an `rng`.
pub(crate) fn sender(
    hpke: &Hpke,
    recipient: &PublicKey,
    sender: Option<&PrivateKey>,
    rng: Option<&mut dyn Entropy>,
) -> Result<(Enc, Sender), Error> {
    match (sender, rng) {
        (None, None) => hpke.sender(recipient),
        (None, Some(rng)) => hpke.sender_with_rng(recipient, rng),
        (Some(sender), None) => hpke.auth_sender(recipient, sender),
        (Some(sender), Some(rng)) => hpke.auth_sender_with_rng(recipient, sender, rng),
    }
}

/// A recipient's context: in an Auth mode if there is a `sender`.
pub(crate) fn receiver(
    hpke: &Hpke,
    recipient: &PrivateKey,
    enc: &[u8],
    sender: Option<&PublicKey>,
) -> Result<Receiver, Error> {
    match sender {
        None => hpke.receiver(recipient, enc),
        Some(sender) => hpke.auth_receiver(recipient, enc, sender),
    }
}

/// `len` bytes, as `fill` writes them.
pub(crate) fn output(
    len: usize,
    fill: impl FnOnce(&mut [u8]) -> Result<(), Error>,
) -> Result<Vec<u8>, Error> {
    let mut out = vec![0; len];
    fill(&mut out)?;
    Ok(out)
}

/// `len` bytes that count up from `first`.
pub(crate) fn pattern(first: u8, len: usize) -> Vec<u8> {
    (0..=u8::MAX).cycle().skip(first.into()).take(len).collect()
}

/// A generator that gives these bytes and then fails.
pub(crate) struct Script<'a>(pub(crate) &'a [u8]);

impl Script<'_> {
    /// Requires that the call took exactly the bytes that its specification says.
    pub(crate) fn finish(self) -> Outcome {
        require(
            self.0.is_empty(),
            "the call left some of its randomness unused",
        )
    }
}

impl Entropy for Script<'_> {
    fn fill(&mut self, out: &mut [u8]) -> Result<(), Error> {
        out.copy_from_slice(self.0.split_off(..out.len()).ok_or(Error::Entropy)?);
        Ok(())
    }
}

/// A generator that counts up from this byte for ever.
pub(crate) struct Counter(pub(crate) u8);

impl Entropy for Counter {
    fn fill(&mut self, out: &mut [u8]) -> Result<(), Error> {
        for byte in out {
            *byte = self.0;
            self.0 = self.0.wrapping_add(1);
        }
        Ok(())
    }
}
