//! One vector in the schema of RFC 9180's file.

use hpke_kit::dynamic::{Hpke, PrivateKey, Receiver, Sender, Suite};
use hpke_kit::kem::{MlKem768P256, X448};
use hpke_kit::{Algorithm, Psk};
use serde_json::Value;

use crate::exchange::{self, Mode, Script, output};
use crate::files::{bytes, items, number};
use crate::provider::{Algorithms, receives, seals};
use crate::report::Ran;
use crate::verify::{Outcome, require, same};

/// A known fault in a published file. Each is confirmed, so that it excuses nothing else.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Defect {
    /// `skSm` and `pkSm` repeat the recipient's keys. The sender's true key comes from `ikmS`.
    SenderKeyIsRecipients,
    /// The X448 `skRm` is clamped, unlike the output of `DeriveKeyPair`.
    ClampedX448Key,
}

pub(super) fn check(provider: &Algorithms, vector: &Value, defect: Option<Defect>) -> Outcome<Ran> {
    let id = |field| number(vector, field);
    let Some(suite) = provider.suite(id("kem_id")?, id("kdf_id")?, id("aead_id")?) else {
        return Ok(Ran::Lacking);
    };
    let mode = *Mode::ALL
        .get(number::<usize>(vector, "mode")?)
        .ok_or("unknown mode")?;
    let mut hpke = suite.with_info(&bytes(vector, "info")?)?;
    if mode.has_psk() {
        hpke = hpke.with_psk(Psk::new(&bytes(vector, "psk")?, &bytes(vector, "psk_id")?)?)?;
    }

    let public = suite.public_key(&bytes(vector, "pkRm")?)?;
    same("the imported pkRm", &public, bytes(vector, "pkRm")?)?;
    check_aead(suite, vector)?;
    if !mode.has_auth() {
        let receiver = hpke.receiver_from_secret(&bytes(vector, "shared_secret")?)?;
        check_receiver(suite, receiver, vector)?;
    }
    if !receives(suite) {
        return Ok(Ran::Partly);
    }

    let recipient = key_pair(suite, vector, 'R', defect)?;
    let sender = mode
        .has_auth()
        .then(|| key_pair(suite, vector, 'S', defect))
        .transpose()?;
    if vector.get("skEm").is_some() {
        key_pair(suite, vector, 'E', defect)?;
    }
    check_exchange(&hpke, &recipient, sender.as_ref(), vector)?;
    Ok(Ran::Fully)
}

/// Derives and imports the key of the party `R`, `S` or `E`.
fn key_pair(
    suite: Suite,
    vector: &Value,
    party: char,
    defect: Option<Defect>,
) -> Outcome<PrivateKey> {
    let (private_field, public_field) = (format!("sk{party}m"), format!("pk{party}m"));
    let (private, public) = (
        bytes(vector, &private_field)?,
        bytes(vector, &public_field)?,
    );
    let derived = suite.derive_key(&bytes(vector, &format!("ikm{party}"))?)?;
    if party == 'S' && defect == Some(Defect::SenderKeyIsRecipients) {
        same("the defective skSm", private, bytes(vector, "skRm")?)?;
        same("the defective pkSm", public, bytes(vector, "pkRm")?)?;
        return Ok(derived);
    }

    let mut derived_bytes = derived.to_bytes().to_vec();
    if suite.kem_id() == X448::ID && defect == Some(Defect::ClampedX448Key) {
        derived_bytes[0] &= 0xfc;
        derived_bytes[55] |= 0x80;
    }
    same(&private_field, derived_bytes, &private)?;
    same(&public_field, derived.public_key(), &public)?;

    let imported = suite.private_key(&private)?;
    same("the imported private key", imported.to_bytes(), private)?;
    same(
        "the imported key's public key",
        imported.public_key(),
        public,
    )?;
    Ok(imported)
}

fn check_exchange(
    hpke: &Hpke,
    recipient: &PrivateKey,
    sender: Option<&PrivateKey>,
    vector: &Value,
) -> Outcome {
    let suite = hpke.suite();
    let public = suite.public_key(&bytes(vector, "pkRm")?)?;
    let expected_enc = bytes(
        vector,
        if vector.get("enc").is_some() {
            "enc"
        } else {
            "pkEm"
        },
    )?;
    let mut randomness = bytes(vector, "ikmE")?;
    if suite.kem_id() == MlKem768P256::ID && randomness.len() == 128 {
        // These files predate the fourth candidate scalar, which they never need.
        randomness.resize(160, 0);
    }

    let mut rng = Script(&randomness);
    let (enc, context) = exchange::sender(hpke, &public, sender, Some(&mut rng))?;
    rng.finish()?;
    same("enc", &enc, expected_enc)?;
    check_sender(context, vector)?;

    let sender = sender
        .map(|key| suite.public_key(key.public_key().as_ref()))
        .transpose()?;
    check_receiver(
        suite,
        exchange::receiver(hpke, recipient, &enc, sender.as_ref())?,
        vector,
    )?;

    if sender.is_none() {
        let expected = bytes(vector, "shared_secret")?;
        let (_, shared_secret) = suite.encap_with_rng(&public, &mut Script(&randomness))?;
        same("encap's shared secret", shared_secret, &expected)?;
        same(
            "decap's shared secret",
            suite.decap(recipient, &enc)?,
            expected,
        )?;
    }
    Ok(())
}

fn check_sender(mut sender: Sender, vector: &Value) -> Outcome {
    for message in messages(vector)? {
        while sender.sequence() < message.seq {
            sender.seal(b"", b"")?;
        }
        same(
            "a ciphertext",
            sender.seal(&message.aad, &message.pt)?,
            message.ct,
        )?;
    }
    check_exports(vector, |context, out| sender.export(context, out))
}

fn check_receiver(suite: Suite, mut receiver: Receiver, vector: &Value) -> Outcome {
    for Message { seq, aad, pt, ct } in messages(vector)? {
        same(
            "open_at's plaintext",
            receiver.open_at(seq, &aad, &ct)?,
            &pt,
        )?;
        if receiver.sequence() == seq {
            same("open's plaintext", receiver.open(&aad, &ct)?, &pt)?;
        }
    }
    check_exports(vector, |context, out| receiver.export(context, out))?;

    // No call reveals a context's secrets, and some vectors give nothing else. So use the expected
    // ones outside the context, and see that it agrees.
    if seals(suite) {
        let (key, nonce) = (bytes(vector, "key")?, bytes(vector, "base_nonce")?);
        let opened = receiver.open_at(0, b"", &suite.aead_seal(&key, &nonce, b"", b"probe")?);
        require(opened.is_ok(), "the context's key or base_nonce differs")?;
    }
    if vector.get("exports").is_none() {
        let ids = [suite.kem_id(), suite.kdf_id(), suite.aead_id()].map(u16::to_be_bytes);
        let info = [b"\x00\x20HPKE-v1HPKE", ids.as_flattened(), b"sec"].concat();
        let secret = bytes(vector, "exporter_secret")?;
        let expected = output(32, |out| suite.expand(&secret, &info, out))?;
        same(
            "an export",
            output(32, |out| receiver.export(b"", out))?,
            expected,
        )?;
    }
    Ok(())
}

/// The bare AEAD, under each message's own nonce.
fn check_aead(suite: Suite, vector: &Value) -> Outcome {
    let key = bytes(vector, "key")?;
    for (entry, message) in items(&vector["encryptions"]).iter().zip(messages(vector)?) {
        let ct = suite.aead_seal(&key, &bytes(entry, "nonce")?, &message.aad, &message.pt)?;
        same("aead_seal's ciphertext", ct, message.ct)?;
    }
    Ok(())
}

fn check_exports(
    vector: &Value,
    export: impl Fn(&[u8], &mut [u8]) -> Result<(), hpke_kit::Error>,
) -> Outcome {
    for entry in items(&vector["exports"]) {
        let context = bytes(entry, "exporter_context")?;
        let value = output(number(entry, "L")?, |out| export(&context, out))?;
        same("an export", value, bytes(entry, "exported_value")?)?;
    }
    Ok(())
}

struct Message {
    seq: u64,
    aad: Vec<u8>,
    pt: Vec<u8>,
    ct: Vec<u8>,
}

fn messages(vector: &Value) -> Outcome<Vec<Message>> {
    (0..)
        .zip(items(&vector["encryptions"]))
        .map(|(index, entry)| {
            Ok(Message {
                seq: entry["seq"].as_u64().unwrap_or(index),
                aad: bytes(entry, "aad")?,
                pt: bytes(entry, "pt")?,
                ct: bytes(entry, "ct")?,
            })
        })
        .collect()
}
