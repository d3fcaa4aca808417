//! Each other form of a call against its plain one: batches, prepared keys, `key_pair` and the rest.

use hpke_kit::Error;
use hpke_kit::dynamic::Suite;

use crate::exchange::{Counter, Mode, output, pattern};
use crate::provider::{receives, seals};
use crate::report::Ran;
use crate::verify::{Outcome, refused, require, same};

/// The batches of contexts and of the bare KEM, with `len` items. `holder` has the private keys:
/// it is `suite` itself, unless that only sends.
pub(super) fn batches(suite: Suite, holder: Suite, len: usize) -> Outcome<Ran> {
    let key = holder.derive_key(&pattern(1, 66))?;
    let plain = suite.public_key(key.public_key().as_ref())?;
    let prepared = plain.clone().prepared();
    let recipients = || [&prepared, &plain].into_iter().cycle().take(len);
    let (hpke, opener) = (Mode::Psk.hpke(suite)?, Mode::Psk.hpke(holder)?);

    let mut senders: Vec<_> = hpke
        .sender_batch(recipients())
        .into_iter()
        .collect::<Result<_, _>>()?;
    // A backend may have a path of its own for a batch whose keys all have tables.
    for item in suite.encap_batch(vec![&prepared; len]) {
        let (enc, secret) = item?;
        same("encap_batch's secret", &secret, holder.decap(&key, &enc)?)?;
        senders.push((enc, hpke.sender_from_secret(secret)?));
    }
    require(
        senders.len() == 2 * len,
        "a batch of senders lost or added an item",
    )?;
    senders.truncate(len + 1);

    let mut encs: Vec<_> = senders.iter().map(|(enc, _)| &enc[..]).collect();
    encs.insert(1, b"cut short");
    let (mut receivers, mut secrets) = (
        opener.receiver_batch(&key, &encs),
        holder.decap_batch(&key, &encs),
    );
    let error = holder
        .decap(&key, encs[1])
        .err()
        .ok_or("a short enc was accepted")?;
    refused("a short enc in receiver_batch", receivers.remove(1), error)?;
    refused("a short enc in decap_batch", secrets.remove(1), error)?;
    require(
        [receivers.len(), secrets.len()] == [len + 1; 2],
        "a batch of receivers lost or added an item",
    )?;

    for (((enc, sender), batched), secret) in senders.iter_mut().zip(receivers).zip(secrets) {
        let plain_secret = holder.decap(&key, enc)?;
        same("decap_batch's secret", secret?, &plain_secret)?;
        let exported = output(40, |out| sender.export(b"context", out))?;
        let ciphertext = seals(suite)
            .then(|| sender.seal(b"aad", b"first"))
            .transpose()?;
        for mut receiver in [batched?, opener.receiver_from_secret(&plain_secret)?] {
            same(
                "a batch's export",
                output(40, |out| receiver.export(b"context", out))?,
                &exported,
            )?;
            if let Some(ciphertext) = &ciphertext {
                same(
                    "a batch's plaintext",
                    receiver.open(b"aad", ciphertext)?,
                    b"first",
                )?;
            }
        }
    }
    Ok(if receives(suite) {
        Ran::Fully
    } else {
        Ran::Partly
    })
}

/// `key_pair`, prepared keys, and the single shots with a generator and in one piece.
pub(super) fn keys_and_single_shots(suite: Suite) -> Outcome<Ran> {
    if !receives(suite) {
        return Ok(Ran::Lacking);
    }
    let key = suite.kem().derive_key(&pattern(2, 66))?;
    let public = key.public_key();
    let paired = suite.key_pair(&key.to_bytes(), public.as_ref())?;
    require(
        paired == key && paired.public_key() == public,
        "key_pair changed a key",
    )?;
    let (enc, secret) = suite.encap(paired.public_key())?;
    same(
        "the secret under key_pair's key",
        suite.decap(&paired, &enc)?,
        secret,
    )?;

    // Any bytes are an X25519 or X448 point: these reach the twist and points of mixed order.
    for last in 0..12 {
        let mut bytes = public.as_ref().to_vec();
        *bytes.last_mut().ok_or("the public key is empty")? ^= last << 4;
        let Ok(plain) = suite.public_key(&bytes) else {
            continue;
        };
        let prepared = plain.clone().prepared();
        require(prepared == plain, "prepared changed a key")?;
        let [ours, expected] =
            [prepared.clone(), plain].map(|key| suite.encap_with_rng(&key, &mut Counter(last)));
        require(
            ours == expected,
            "a prepared key gave another enc or secret",
        )?;
        if last > 0 && suite.public_key_len() > 56 {
            break;
        }
    }

    if seals(suite) {
        let hpke = Mode::Psk.hpke(suite)?;
        let (enc, ciphertext) = hpke.seal_with_rng(public, b"aad", b"once", &mut Counter(3))?;
        let (expected, mut sender) = hpke.sender_with_rng(public, &mut Counter(3))?;
        same("seal_with_rng's enc", &enc, expected)?;
        same(
            "seal_with_rng's ciphertext",
            &ciphertext,
            sender.seal(b"aad", b"once")?,
        )?;
        let opened = hpke.open_combined(&key, b"aad", &[&enc[..], &ciphertext].concat())?;
        same("open_combined's plaintext", opened, b"once")?;

        let message = hpke.seal_combined(&public.clone().prepared(), b"aad", b"once")?;
        let (enc, ciphertext) = message.split_at(suite.enc_len());
        same(
            "seal_combined's plaintext",
            hpke.open(&key, enc, b"aad", ciphertext)?,
            b"once",
        )?;
    }
    auth_in_a_device(suite)?;
    Ok(Ran::Fully)
}

/// On a Weierstrass curve the private key 1 agrees on each point's own x, so no device is needed.
fn auth_in_a_device(suite: Suite) -> Outcome {
    let len = suite.private_key_len();
    if !suite.kem().supports_auth() || suite.public_key_len() != 1 + 2 * len {
        return Ok(());
    }
    let key = suite.private_key(&[vec![0; len - 1], vec![1]].concat())?;
    let (identity, hpke) = (
        suite.derive_key(&pattern(4, 66))?,
        Mode::AuthPsk.hpke(suite)?,
    );
    let (enc, sender) = hpke.auth_sender(key.public_key(), &identity)?;
    let from = identity.public_key();
    let secret = suite.auth_decap_from_dh(
        key.public_key(),
        &enc,
        from,
        &enc[1..=len],
        &from.as_ref()[1..=len],
    )?;
    let receiver = hpke.auth_receiver_from_secret(&secret)?;
    same(
        "the export after auth_decap_from_dh",
        output(32, |out| receiver.export(b"", out))?,
        output(32, |out| sender.export(b"", out))?,
    )
}

/// Record `seq` under a bare key is the bare AEAD with `seq` in its nonce.
pub(super) fn records_under_a_key(suite: Suite) -> Outcome {
    let (key, base_nonce) = (pattern(1, suite.key_len()), pattern(2, suite.nonce_len()));
    let mut sender = suite.aead_sender(&key, &base_nonce)?;
    let mut receiver = suite.aead_receiver(&key, &base_nonce)?;
    for seq in 0..3 {
        let mut nonce = base_nonce.clone();
        nonce[suite.nonce_len() - 1] ^= seq;
        let ciphertext = sender.seal(b"aad", b"record")?;
        same(
            "aead_sender's record",
            &ciphertext,
            suite.aead_seal(&key, &nonce, b"aad", b"record")?,
        )?;
        same(
            "aead_receiver's plaintext",
            receiver.open(b"aad", &ciphertext)?,
            b"record",
        )?;
    }
    refused(
        "aead_sender's export",
        sender.export(b"", &mut [0]),
        Error::NoExporter,
    )?;
    refused(
        "aead_receiver's export",
        receiver.export(b"", &mut [0]),
        Error::NoExporter,
    )
}
