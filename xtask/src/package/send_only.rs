//! A program for the `ring` feature alone, which can seal but not open.

use hpke_kit::{Error, Suite, aead::Aes128Gcm, kdf::HkdfSha256, kem::X25519};

type App = Suite<X25519, HkdfSha256, Aes128Gcm>;

fn main() -> Result<(), Error> {
    let recipient = App::public_key(&[9; 32])?;
    let hpke = App::with_info(b"send only")?;
    let (enc, ciphertext) = hpke.seal(&recipient, b"aad", b"hello")?;
    assert_eq!(ciphertext.len(), 5 + App::TAG_LEN);
    assert_ne!(hpke.seal(&recipient, b"aad", b"hello")?.0, enc);
    println!("libraries   {}", App::libraries());
    Ok(())
}
