//! Authenticates a post-quantum sender with an ML-DSA signature.
//!
//! **This is outside the standard.** The post-quantum KEMs have no Auth mode, and no specification
//! defines this construction, so it interoperates only with itself. Unlike the Auth mode it is not
//! deniable, and anyone who sees a message can tell who signed it.

use std::error::Error;

use hpke_kit::{Hpke, PrivateKey, PublicKey, Suite, aead::Aes128Gcm, kdf::HkdfSha256, kem::XWing};
use ml_dsa::signature::{Keypair, Signer, Verifier};
use ml_dsa::{Generate, MlDsa65, Signature, SigningKey, VerifyingKey};

type App = Suite<XWing, HkdfSha256, Aes128Gcm>;
type Result<T> = std::result::Result<T, Box<dyn Error>>;

const PROTOCOL: &[u8] = b"hpke-kit signed sender v1";

#[derive(Clone)]
struct Signed {
    enc: Vec<u8>,
    ciphertext: Vec<u8>,
    signature: Signature<MlDsa65>,
}

fn seal(
    sender: &SigningKey<MlDsa65>,
    recipient: &PublicKey<XWing>,
    aad: &[u8],
    plaintext: &[u8],
) -> Result<Signed> {
    let (enc, ciphertext) = hpke_from(&sender.verifying_key())?.seal(recipient, aad, plaintext)?;
    let signature = sender.try_sign(&transcript(recipient, &enc, aad, &ciphertext))?;
    Ok(Signed {
        enc: enc.to_vec(),
        ciphertext,
        signature,
    })
}

fn open(
    recipient: &PrivateKey<XWing>,
    sender: &VerifyingKey<MlDsa65>,
    aad: &[u8],
    message: &Signed,
) -> Result<Vec<u8>> {
    let Signed {
        enc,
        ciphertext,
        signature,
    } = message;
    sender.verify(
        &transcript(recipient.public_key(), enc, aad, ciphertext),
        signature,
    )?;
    Ok(hpke_from(sender)?.open(recipient, enc, aad, ciphertext)?)
}

/// The sender's key goes into `info`. Without that, anyone could replace the signature with their
/// own and claim a message that they cannot read.
fn hpke_from(sender: &VerifyingKey<MlDsa65>) -> Result<Hpke<'static, App>> {
    Ok(App::with_info(&[PROTOCOL, &sender.encode()].concat())?.into_owned())
}

/// What is signed. Each part has its length before it, so no byte can move between parts.
fn transcript(recipient: &PublicKey<XWing>, enc: &[u8], aad: &[u8], ciphertext: &[u8]) -> Vec<u8> {
    let suite = [App::KEM_ID, App::KDF_ID, App::AEAD_ID].map(u16::to_be_bytes);
    let mut transcript = Vec::new();
    for part in [
        PROTOCOL,
        suite.as_flattened(),
        recipient.as_ref(),
        enc,
        aad,
        ciphertext,
    ] {
        transcript.extend((part.len() as u64).to_be_bytes());
        transcript.extend(part);
    }
    transcript
}

fn main() -> Result<()> {
    let (alice, bob) = (SigningKey::<MlDsa65>::generate(), App::generate_key()?);
    let message = seal(&alice, bob.public_key(), b"aad", b"from Alice")?;
    let plaintext = open(&bob, &alice.verifying_key(), b"aad", &message)?;
    println!("verified and opened: {}", String::from_utf8(plaintext)?);
    Ok(())
}

#[test]
fn runs() -> Result<()> {
    main()
}

#[test]
fn only_the_signers_own_message_opens() -> Result<()> {
    let (alice, mallory) = (
        SigningKey::<MlDsa65>::generate(),
        SigningKey::<MlDsa65>::generate(),
    );
    let bob = App::generate_key()?;
    let message = seal(&alice, bob.public_key(), b"aad", b"hello")?;
    assert_eq!(
        open(&bob, &alice.verifying_key(), b"aad", &message)?,
        b"hello"
    );
    assert!(open(&bob, &mallory.verifying_key(), b"aad", &message).is_err());

    let signed = transcript(bob.public_key(), &message.enc, b"aad", &message.ciphertext);
    let claimed = Signed {
        signature: mallory.sign(&signed),
        ..message.clone()
    };
    assert!(open(&bob, &mallory.verifying_key(), b"aad", &claimed).is_err());

    let (enc, ciphertext) =
        hpke_from(&alice.verifying_key())?.seal(bob.public_key(), b"aad", b"forged")?;
    let forged = Signed {
        enc: enc.to_vec(),
        ciphertext,
        ..message
    };
    assert!(open(&bob, &alice.verifying_key(), b"aad", &forged).is_err());
    Ok(())
}
