//! The fixed exchange, reduced to a digest.

use hpke_kit::{CipherSuite, Entropy, Error, Psk};
use sha2::{Digest, Sha256};

/// Long enough for the ciphers' multi-block code, and not a whole number of blocks.
const MESSAGE_LEN: usize = 1101;

/// Makes a key, seals and opens two messages, exports, and hashes all that either side computed.
pub(crate) fn digest<S: CipherSuite>() -> Result<u128, Error> {
    let mut rng = Predictable(0);
    let mut transcript = Sha256::new();
    let mut message = [0; MESSAGE_LEN];
    rng.fill(&mut message)?;

    let secret = S::generate_key_with_rng(&mut rng)?;
    transcript.update(secret.to_bytes());
    transcript.update(secret.public_key());

    let psk = Psk::new(&[7; 32], b"psk id")?;
    let hpke = S::with_info(b"known answers")?.with_psk(psk)?;
    let public = S::public_key(secret.public_key().as_ref())?;
    let (enc, mut sender) = hpke.sender_with_rng(&public, &mut rng)?;
    let mut receiver = hpke.receiver(&secret, &enc)?;
    transcript.update(&enc);

    for len in [5, MESSAGE_LEN] {
        let buffer = &mut message[..len];
        let tag = sender.seal_in_place(b"aad", buffer)?;
        transcript.update(&buffer);
        transcript.update(tag);
        receiver.open_in_place(b"aad", buffer, tag.as_ref())?;
        transcript.update(&buffer);
    }

    // More than one block of every KDF.
    let mut exported = [0; 200];
    sender.export(b"context", &mut exported)?;
    transcript.update(exported);

    let digest = transcript.finalize();
    Ok(u128::from_be_bytes(core::array::from_fn(|i| digest[i])))
}

/// The same bytes on every run, which no real generator may give.
struct Predictable(u32);

impl Entropy for Predictable {
    fn fill(&mut self, out: &mut [u8]) -> Result<(), Error> {
        for byte in out {
            self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            *byte = self.0.to_be_bytes()[0];
        }
        Ok(())
    }
}
