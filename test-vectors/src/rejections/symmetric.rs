//! Damaged messages and oversized exports. These need no private key.

use hpke_kit::dynamic::{Receiver, Suite};
use hpke_kit::{Error, Field};

use crate::exchange::{output, pattern};
use crate::verify::{Outcome, refused, same};

fn receiver(suite: Suite) -> Result<Receiver, Error> {
    suite
        .with_info(b"")?
        .receiver_from_secret(&pattern(0, suite.shared_secret_len()))
}

pub(super) fn export_limit(suite: Suite) -> Outcome {
    let max = if suite.kdf().is_two_stage() {
        255 * suite.hash_len()
    } else {
        u16::MAX.into()
    };
    let receiver = receiver(suite)?;
    let export = |len| output(len, |out| receiver.export(b"", out));
    export(max)?;
    for actual in [max + 1, 65536 + 32] {
        let field = Field::KdfOutput;
        refused(
            "an export past the limit",
            export(actual),
            Error::TooLong { field, max, actual },
        )?;
    }
    Ok(())
}

pub(super) fn damaged_messages(suite: Suite) -> Outcome {
    let (key, nonce) = (pattern(1, suite.key_len()), pattern(2, suite.nonce_len()));
    for len in [0, 1, 67] {
        let (aad, plaintext) = (pattern(3, 5), pattern(4, len));
        let sealed = suite.aead_seal(&key, &nonce, &aad, &plaintext)?;
        let intact = [key.clone(), nonce.clone(), aad, sealed];
        let open =
            |[key, nonce, aad, sealed]: &[Vec<u8>; 4]| suite.aead_open(key, nonce, aad, sealed);
        same("the intact message", open(&intact)?, plaintext)?;
        for (input, name) in ["key", "nonce", "AAD", "ciphertext"]
            .into_iter()
            .enumerate()
        {
            for at in 0..intact[input].len() {
                let mut damaged = intact.clone();
                damaged[input][at] ^= 1 << (at % 8);
                refused(&format!("a changed {name}"), open(&damaged), Error::Open)?;
            }
        }
        for kept in 0..intact[3].len() {
            let mut cut = intact.clone();
            cut[3].truncate(kept);
            refused("a shortened ciphertext", open(&cut), Error::Open)?;
        }
    }

    let mut receiver = receiver(suite)?;
    let forged = pattern(5, 40 + suite.tag_len());
    let mut out = [0xaa; 40];
    refused(
        "open_into of a forgery",
        receiver.open_into(b"", &forged, &mut out),
        Error::Open,
    )?;
    same("the buffer after a failed open_into", out, [0; 40])?;
    out.copy_from_slice(&forged[..40]);
    let opened = receiver.open_in_place(b"", &mut out, &forged[40..]);
    refused("open_in_place of a forgery", opened, Error::Open)?;
    same("the buffer after a failed open_in_place", out, [0; 40])?;
    same(
        "the sequence number after failures",
        receiver.sequence().to_be_bytes(),
        [0; 8],
    )
}
