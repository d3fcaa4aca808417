//! Sealing on one provider and opening on the other, with the providers' own randomness.

use std::collections::HashSet;

use hpke_kit::Error;
use hpke_kit::dynamic::{PrivateKey, PublicKey, Suite};

use crate::exchange::{self, Mode, output, pattern};
use crate::provider::{receives, seals};
use crate::report::Ran;
use crate::verify::{Outcome, require, same};

/// The longest passes the 64 items that a batch hook gets at once.
const BATCH_LENS: [usize; 4] = [0, 1, 5, 67];

/// Two key pairs of one KEM, as each of the two providers imports them.
pub(super) struct Keys {
    ours: [Pair; 2],
    theirs: [Pair; 2],
}

struct Pair {
    public: PublicKey,
    /// `None` on a provider that only sends.
    private: Option<PrivateKey>,
}

impl Keys {
    /// Each provider that can generates one of the pairs.
    pub(super) fn generate(suite: Suite, peer: Suite) -> Outcome<Self> {
        let makers: Vec<_> = [suite, peer]
            .into_iter()
            .filter(|&suite| receives(suite))
            .collect();
        let (Some(first), Some(last)) = (makers.first(), makers.last()) else {
            return Err("neither provider holds private keys for this KEM".into());
        };
        let keys = [first.generate_key()?, last.generate_key()?];
        require(
            first.generate_key()? != keys[0],
            "generate_key gave one key twice",
        )?;
        let import =
            |suite| Outcome::Ok([Pair::new(suite, &keys[0])?, Pair::new(suite, &keys[1])?]);
        Ok(Self {
            ours: import(suite)?,
            theirs: import(peer)?,
        })
    }

    /// From `suite` to `peer` and back, or to itself if there is no peer. A direction that needs
    /// a private key on a provider that only sends is left out, and the `Ran` says so.
    fn directions(
        &self,
        suite: Suite,
        peer: Option<Suite>,
        auth: bool,
    ) -> (Vec<[Side<'_>; 2]>, Ran) {
        let ours = Side(suite, &self.ours);
        let mut directions = match peer.map(|peer| Side(peer, &self.theirs)) {
            Some(theirs) => vec![[ours, theirs], [theirs, ours]],
            None => vec![[ours, ours]],
        };
        let all = directions.len();
        directions.retain(|[Side(_, sending), Side(_, receiving)]| {
            receiving[0].private.is_some() && (!auth || sending[1].private.is_some())
        });
        let ran = match directions.len() {
            0 => Ran::Lacking,
            len if len < all => Ran::Partly,
            _ => Ran::Fully,
        };
        (directions, ran)
    }
}

impl Pair {
    fn new(suite: Suite, key: &PrivateKey) -> Outcome<Self> {
        let private = receives(suite)
            .then(|| suite.private_key(&key.to_bytes()))
            .transpose()?;
        if let Some(private) = &private {
            same(
                "an imported key's public key",
                private.public_key(),
                key.public_key(),
            )?;
        }
        Ok(Self {
            public: suite.public_key(key.public_key().as_ref())?,
            private,
        })
    }

    fn private(&self) -> Result<&PrivateKey, Error> {
        self.private.as_ref().ok_or(Error::SendOnly)
    }
}

#[derive(Clone, Copy)]
struct Side<'a>(Suite, &'a [Pair; 2]);

/// Two messages and an export through contexts.
pub(super) fn contexts(suite: Suite, peer: Option<Suite>, mode: Mode, keys: &Keys) -> Outcome<Ran> {
    let (directions, ran) = keys.directions(suite, peer, mode.has_auth());
    for [Side(from, sending), Side(to, receiving)] in directions {
        let identity = sending[1].private.as_ref().filter(|_| mode.has_auth());
        let (enc, mut sender) =
            exchange::sender(&mode.hpke(from)?, &sending[0].public, identity, None)?;
        let identity = mode.has_auth().then_some(&receiving[1].public);
        let mut receiver =
            exchange::receiver(&mode.hpke(to)?, receiving[0].private()?, &enc, identity)?;

        let exported = output(40, |out| sender.export(b"context", out))?;
        same(
            "the export",
            output(40, |out| receiver.export(b"context", out))?,
            exported,
        )?;
        if seals(suite) {
            for message in [pattern(0, 33), Vec::new()] {
                let ciphertext = sender.seal(b"aad", &message)?;
                same(
                    "the plaintext",
                    receiver.open(b"aad", &ciphertext)?,
                    message,
                )?;
            }
        }
    }
    Ok(ran)
}

/// `encap`, `seal` and `seal_batch`, each of which must use a fresh key every time.
pub(super) fn one_use(suite: Suite, peer: Option<Suite>, keys: &Keys) -> Outcome<Ran> {
    let (directions, ran) = keys.directions(suite, peer, false);
    for [Side(from, sending), Side(to, receiving)] in directions {
        let mut seen = HashSet::new();
        // A hybrid's `enc` has two halves, and either may be the one that repeats.
        let mut fresh = |enc: &[u8]| {
            let ends = [
                &enc[..enc.len().min(24)],
                &enc[enc.len().saturating_sub(23)..],
            ];
            require(
                ends.iter().all(|end| seen.insert(end.to_vec())),
                "an enc was used twice",
            )
        };
        for _ in 0..2 {
            let (enc, shared_secret) = from.encap(&sending[0].public)?;
            same(
                "the shared secret",
                to.decap(receiving[0].private()?, &enc)?,
                shared_secret,
            )?;
            fresh(&enc)?;
        }
        if !seals(suite) {
            continue;
        }

        let (sealer, opener) = (Mode::Psk.hpke(from)?, Mode::Psk.hpke(to)?);
        let (enc, ciphertext) = sealer.seal(&sending[0].public, b"aad", b"once")?;
        let opened = opener.open(receiving[0].private()?, &enc, b"aad", &ciphertext)?;
        same("seal's plaintext", opened, b"once")?;
        fresh(&enc)?;

        for len in BATCH_LENS {
            // Item `i` goes to key `i % 2`, with `i` bytes of message and of AAD.
            let items = (0..len).map(|i| (&sending[i % 2].public, pattern(1, i), pattern(2, i)));
            let sealed: Vec<_> = sealer
                .seal_batch(items)
                .into_iter()
                .collect::<Result<_, _>>()?;
            require(sealed.len() == len, "seal_batch lost or added an item")?;
            sealed.iter().try_for_each(|(enc, _)| fresh(enc))?;

            for (key, pair) in receiving.iter().enumerate() {
                let items = sealed
                    .iter()
                    .enumerate()
                    .map(|(i, (enc, ct))| (enc, pattern(1, i), ct));
                let expected = (0..len).map(|i| {
                    if i % 2 == key {
                        Ok(pattern(2, i))
                    } else {
                        Err(Error::Open)
                    }
                });
                require(
                    opener
                        .open_batch(pair.private()?, items)
                        .into_iter()
                        .eq(expected),
                    "open_batch must open exactly the items that seal_batch sealed to its key",
                )?;
            }
        }
    }
    Ok(ran)
}
