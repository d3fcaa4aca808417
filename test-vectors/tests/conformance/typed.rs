//! Typed and dynamic calls give the same bytes. The kit runs on `dynamic`, so this is what carries
//! its results over to the typed API. Each KEM, KDF and AEAD appears at least once.

use hpke_kit::aead::{Aes128Gcm, Aes256Gcm, ChaCha20Poly1305, ExportOnly};
use hpke_kit::kdf::{
    HkdfSha256, HkdfSha384, HkdfSha512, Shake128, Shake256, TurboShake128, TurboShake256,
};
use hpke_kit::kem::{
    AuthKem, MlKem512, MlKem768, MlKem768P256, MlKem1024, MlKem1024P384, P256, P384, P521,
    Secp256k1, X448, X25519, XWing,
};
use hpke_kit::{AnySuite, CanReceive, CipherSuite, Error, Psk, Ring, Suite, dynamic};

use crate::support::{Counter, INFO, PSK, PSK_ID, exported};

type Outcome = Result<(), Error>;

/// The suite as it would arrive on the wire.
fn by_ids<S: AnySuite>() -> Result<dynamic::Suite, Error> {
    dynamic::Suite::from_ids(S::KEM_ID, S::KDF_ID, S::AEAD_ID)
}

/// Both forms, without and with a PSK.
fn modes<S: AnySuite>() -> Result<[(hpke_kit::Hpke<'static, S>, dynamic::Hpke); 2], Error> {
    let (typed, runtime) = (S::with_info(INFO)?, by_ids::<S>()?.with_info(INFO)?);
    let psk = || Psk::new(PSK, PSK_ID);
    let with_psk = (typed.with_psk(psk()?)?, runtime.with_psk(psk()?)?);
    Ok([(typed, runtime), with_psk])
}

fn keys_and_exports<S: AnySuite<Role: CanReceive>>() -> Outcome {
    let suite = by_ids::<S>()?;
    assert_eq!(suite.libraries(), S::libraries());
    assert_eq!(
        [
            suite.public_key_len(),
            suite.private_key_len(),
            suite.enc_len(),
            suite.shared_secret_len()
        ],
        [
            S::PUBLIC_KEY_LEN,
            S::PRIVATE_KEY_LEN,
            S::ENC_LEN,
            S::SHARED_SECRET_LEN
        ]
    );
    assert_eq!(
        [
            suite.hash_len(),
            suite.key_len(),
            suite.nonce_len(),
            suite.tag_len()
        ],
        [S::HASH_LEN, S::KEY_LEN, S::NONCE_LEN, S::TAG_LEN]
    );

    let generated = S::generate_key_with_rng(&mut Counter(1))?;
    assert_eq!(
        *generated.to_bytes(),
        *suite.generate_key_with_rng(&mut Counter(1))?.to_bytes()
    );
    let (key, runtime_key) = (S::derive_key(b"ikm")?, suite.derive_key(b"ikm")?);
    assert_eq!(*key.to_bytes(), *runtime_key.to_bytes());
    assert_eq!(
        S::private_key(&runtime_key.to_bytes())?.public_key(),
        key.public_key()
    );
    assert_eq!(
        &S::public_key(runtime_key.public_key().as_ref())?,
        key.public_key()
    );

    let (enc, secret) = S::encap(key.public_key())?;
    assert_eq!(*suite.decap(&runtime_key, &enc)?, *secret);
    assert_eq!(S::decap(&key, &enc)?, secret);

    for (typed, runtime) in modes::<S>()? {
        let (enc, sender) = typed.sender_with_rng(key.public_key(), &mut Counter(2))?;
        let (runtime_enc, runtime_sender) =
            runtime.sender_with_rng(runtime_key.public_key(), &mut Counter(2))?;
        assert_eq!(*enc, *runtime_enc);
        let receiver = typed.receiver(&key, &enc)?;
        let expected = exported(|out| runtime_sender.export(b"context", out));
        assert_eq!(exported(|out| sender.export(b"context", out)), expected);
        assert_eq!(exported(|out| receiver.export(b"context", out)), expected);
    }
    Ok(())
}

fn messages<S: CipherSuite>() -> Outcome {
    keys_and_exports::<S>()?;
    let (key, runtime_key) = (S::derive_key(b"ikm")?, by_ids::<S>()?.derive_key(b"ikm")?);
    let (public, runtime_public) = (key.public_key(), runtime_key.public_key());
    for (typed, runtime) in modes::<S>()? {
        let (enc, mut sender) = typed.sender_with_rng(public, &mut Counter(2))?;
        let (_, mut runtime_sender) = runtime.sender_with_rng(runtime_public, &mut Counter(2))?;
        let mut receiver = typed.receiver(&key, &enc)?;
        for message in [&b"first"[..], b""] {
            let ciphertext = runtime_sender.seal(b"aad", message)?;
            assert_eq!(sender.seal(b"aad", message)?, ciphertext);
            assert_eq!(receiver.open(b"aad", &ciphertext)?, message);

            let (body, tag) = ciphertext.split_at(message.len());
            let mut buffer = body.to_vec();
            receiver.open_in_place_at(receiver.sequence() - 1, b"aad", &mut buffer, tag)?;
            assert_eq!(buffer, message);
        }
        assert_eq!([sender.sequence(), receiver.sequence()], [2; 2]);

        let (enc, ciphertext) = typed.seal(public, b"aad", b"typed")?;
        assert_eq!(
            runtime.open(&runtime_key, &enc, b"aad", &ciphertext)?,
            b"typed"
        );
        let (enc, ciphertext) = runtime.seal(runtime_public, b"aad", b"dynamic")?;
        assert_eq!(typed.open(&key, &enc, b"aad", &ciphertext)?, b"dynamic");
    }
    Ok(())
}

fn auth<S: CipherSuite<Kem: AuthKem>>() -> Outcome {
    messages::<S>()?;
    let suite = by_ids::<S>()?;
    let (key, identity) = (S::derive_key(b"ikm")?, S::derive_key(b"sender")?);
    let (runtime_key, runtime_identity) = (suite.derive_key(b"ikm")?, suite.derive_key(b"sender")?);
    for (typed, runtime) in modes::<S>()? {
        let (enc, mut sender) =
            typed.auth_sender_with_rng(key.public_key(), &identity, &mut Counter(2))?;
        let (runtime_enc, mut runtime_sender) = runtime.auth_sender_with_rng(
            runtime_key.public_key(),
            &runtime_identity,
            &mut Counter(2),
        )?;
        let ciphertext = runtime_sender.seal(b"aad", b"message")?;
        assert_eq!(
            (&*enc, &sender.seal(b"aad", b"message")?),
            (&*runtime_enc, &ciphertext)
        );
        let mut receiver = typed.auth_receiver(&key, &enc, identity.public_key())?;
        assert_eq!(receiver.open(b"aad", &ciphertext)?, b"message");
    }
    Ok(())
}

#[test]
fn diffie_hellman_kems() -> Outcome {
    auth::<Suite<X25519, HkdfSha256, Aes128Gcm>>()?;
    auth::<Suite<X448, TurboShake256, ChaCha20Poly1305>>()?;
    auth::<Suite<P256, Shake128, Aes128Gcm>>()?;
    auth::<Suite<P384, HkdfSha384, Aes256Gcm>>()?;
    auth::<Suite<P521, HkdfSha512, Aes256Gcm>>()?;
    auth::<Suite<Secp256k1, HkdfSha256, ChaCha20Poly1305>>()
}

#[test]
fn post_quantum_kems() -> Outcome {
    messages::<Suite<MlKem512, TurboShake128, Aes128Gcm>>()?;
    messages::<Suite<MlKem768, HkdfSha256, Aes128Gcm>>()?;
    messages::<Suite<MlKem1024, HkdfSha384, Aes256Gcm>>()?;
    messages::<Suite<XWing, Shake256, ChaCha20Poly1305>>()?;
    messages::<Suite<MlKem768P256, Shake128, Aes128Gcm>>()?;
    messages::<Suite<MlKem1024P384, HkdfSha384, Aes256Gcm>>()
}

#[test]
fn bare_extract_and_expand() -> Outcome {
    type App = Suite<X25519, HkdfSha384, Aes128Gcm>;
    let (suite, prk) = (by_ids::<App>()?, App::extract(b"salt", b"ikm")?);
    assert_eq!(*prk, *suite.extract(b"salt", b"ikm")?);
    assert_eq!(
        exported(|out| App::expand(&prk, b"info", out)),
        exported(|out| suite.expand(&prk, b"info", out))
    );
    Ok(())
}

#[test]
fn export_only() -> Outcome {
    keys_and_exports::<Suite<X25519, HkdfSha512, ExportOnly>>()?;
    keys_and_exports::<Suite<XWing, Shake128, ExportOnly>>()
}

#[test]
fn batches_and_a_provider_that_only_sends() -> Outcome {
    type Sending = Suite<X25519, HkdfSha256, Aes128Gcm, Ring>;
    type Receiving = Suite<X25519, HkdfSha256, Aes128Gcm>;
    let key = Receiving::derive_key(b"ikm")?;
    let public = Sending::public_key(key.public_key().as_ref())?;
    let messages = [&b"one"[..], b"", b"three"];

    let sealed =
        Sending::with_info(INFO)?.seal_batch(messages.map(|message| (&public, b"aad", message)));
    let sealed: Vec<_> = sealed.into_iter().collect::<Result<_, _>>()?;
    let items = || {
        sealed
            .iter()
            .map(|(enc, ciphertext)| (enc, b"aad", ciphertext))
    };
    let expected = messages.map(|message| Ok(message.to_vec()));
    assert_eq!(
        Receiving::with_info(INFO)?.open_batch(&key, items()),
        expected
    );
    assert_eq!(
        by_ids::<Receiving>()?
            .with_info(INFO)?
            .open_batch(&key.into(), items()),
        expected
    );
    Ok(())
}
