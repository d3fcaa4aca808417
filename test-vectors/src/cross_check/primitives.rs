//! Each algorithm against the reference's, at the edges that vectors miss.

use hpke_kit::Error;
use hpke_kit::dynamic::{Kdf, Suite};

use crate::exchange::{Counter, output, pattern};
use crate::provider::receives;
use crate::report::Ran;
use crate::verify::{Outcome, require, same};

/// Around the block sizes of the ciphers and hashes, and the strides of their vector code.
const LENS: [usize; 28] = [
    0, 1, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 135, 136, 137, 167, 168, 169, 255,
    256, 257, 511, 513, 1025, 4097, 8160,
];

/// Extreme keys and altered `enc`s give the same secret, or the same error. That covers clamping,
/// unreduced coordinates, leading zeros and ML-KEM's implicit rejection.
pub(super) fn kem(suite: Suite, peer: Suite) -> Outcome<Ran> {
    if !receives(suite) || !receives(peer) {
        return Ok(Ran::Lacking);
    }
    let transcript = |suite: Suite| {
        let len = suite.private_key_len();
        let one = [vec![0; len - 1], vec![1]].concat();
        let imported = [vec![0; len], one, pattern(0, len), vec![0xff; len]];
        let imported = imported.iter().map(|bytes| suite.private_key(bytes));
        let derived = [0, 1, 200].map(|len| suite.derive_key(&pattern(7, len)));
        let generated = suite.generate_key_with_rng(&mut Counter(8));

        let mut values = Vec::new();
        for key in imported.chain(derived).chain([generated]) {
            values.push(
                key.as_ref()
                    .map(|key| key.to_bytes().to_vec())
                    .map_err(|error| *error),
            );
            let Ok(key) = key else { continue };
            let (enc, _) = suite.encap_with_rng(key.public_key(), &mut Counter(9))?;
            let mut encs = vec![enc.to_vec(); 3];
            encs[1][0] ^= 1;
            encs[2][enc.len() - 1] ^= 0x80;
            encs.push(vec![0xff; enc.len()]);
            values.extend([Ok(key.public_key().as_ref().to_vec()), Ok(enc.to_vec())]);
            values.extend(encs.iter().map(|enc| Ok(suite.decap(&key, enc)?.to_vec())));
        }
        Ok::<_, Error>(values)
    };
    for pair in transcript(suite)?.into_iter().zip(transcript(peer)?) {
        match pair {
            (Ok(ours), Ok(theirs)) => same("a key, enc or secret", ours, theirs)?,
            (ours, theirs) => {
                let (ours, theirs) = (ours.err(), theirs.err());
                let otherwise = format!("the error is {ours:?}, the reference's is {theirs:?}");
                require(ours == theirs, &otherwise)?;
            }
        }
    }
    Ok(Ran::Fully)
}

pub(super) fn kdf(suite: Suite, reference: Kdf) -> Outcome<Ran> {
    let peer = Suite::new(suite.kem(), reference, suite.aead());
    for len in LENS {
        let input = pattern(1, len);
        let export = |suite: Suite| {
            let shared_secret = pattern(2, suite.shared_secret_len());
            let receiver = suite
                .with_info(&input)?
                .receiver_from_secret(&shared_secret)?;
            output(len, |out| receiver.export(&input, out))
        };
        same(
            &format!("an export of {len} bytes"),
            export(suite)?,
            export(peer)?,
        )?;
        if reference.is_two_stage() {
            let prk = suite.extract(&input, &input)?;
            same(
                &format!("extract of {len} bytes"),
                prk,
                peer.extract(&input, &input)?,
            )?;
        }
    }
    Ok(Ran::Fully)
}

/// The copying and the in-place form of each direction.
pub(super) fn aead(suite: Suite, reference: Suite) -> Outcome<Ran> {
    // Only the AEAD is under test, so the KEM may be either provider's, as long as it receives.
    let kem = if receives(suite) {
        suite.kem()
    } else {
        reference.kem()
    };
    let [suite, peer] = [suite, reference].map(|side| Suite::new(kem, suite.kdf(), side.aead()));
    let (key, nonce) = (pattern(1, suite.key_len()), pattern(2, suite.nonce_len()));
    let inputs = LENS.into_iter().zip(LENS.into_iter().rev());
    let inputs = inputs.map(|(len, aad_len)| (pattern(3, aad_len), pattern(4, len)));
    for (aad, message) in inputs.clone() {
        let expected = peer.aead_seal(&key, &nonce, &aad, &message)?;
        same(
            "a ciphertext",
            suite.aead_seal(&key, &nonce, &aad, &message)?,
            &expected,
        )?;
        same(
            "a plaintext",
            suite.aead_open(&key, &nonce, &aad, &expected)?,
            message,
        )?;
    }

    let recipient = peer.derive_key(&pattern(5, 66))?;
    let (enc, mut sender) = suite.with_info(b"")?.sender(recipient.public_key())?;
    let shared_secret = peer.decap(&recipient, &enc)?;
    let ours = suite.with_info(b"")?.receiver_from_secret(&shared_secret)?;
    let mut theirs = peer.with_info(b"")?.receiver_from_secret(&shared_secret)?;
    for (seq, (aad, message)) in (0..).zip(inputs) {
        let mut buffer = message.clone();
        let tag = sender.seal_in_place(&aad, &mut buffer)?;
        let opened = theirs.open(&aad, &[&buffer[..], &tag].concat())?;
        same("what seal_in_place sealed", opened, &message)?;
        ours.open_in_place_at(seq, &aad, &mut buffer, &tag)?;
        same("what open_in_place opened", buffer, message)?;
    }
    Ok(Ran::Fully)
}
