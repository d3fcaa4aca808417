//! A provider of your own that takes each algorithm from another backend, put through the kit.
//!
//! `cargo run -p test-vectors --example mixed_provider`

use hpke_kit::aead::{Aes128Gcm, ChaCha20Poly1305};
use hpke_kit::kdf::{HkdfSha256, Shake256};
use hpke_kit::kem::{MlKem768, X25519, XWing};
use hpke_kit::{AwsLc, Error, Ring, RustCrypto, Suite, provide};
use test_vectors::{check, provider};

/// X-Wing is not listed: any provider with ML-KEM-768 and X25519 has it.
struct Mixed;
provide!(Mixed: AwsLc => X25519, Aes128Gcm);
provide!(Mixed: RustCrypto => MlKem768, HkdfSha256, Shake256);
provide!(Mixed: Ring => ChaCha20Poly1305);

type App = Suite<XWing, HkdfSha256, ChaCha20Poly1305, Mixed>;

fn main() -> Result<(), Error> {
    let secret = App::generate_key()?;
    let hpke = App::with_info(b"mixed provider")?;
    let (enc, ciphertext) = hpke.seal(secret.public_key(), b"", b"hello")?;
    assert_eq!(hpke.open(&secret, &enc, b"", &ciphertext)?, b"hello");
    println!("{}", App::libraries());

    check(&provider!(Mixed), &provider!(AwsLc)).assert_passed();
    Ok(())
}

#[test]
fn the_mix_passes_the_kit_and_credits_each_library() {
    main().unwrap();
    let libraries = App::libraries().to_string();
    assert_eq!(
        libraries,
        "KEM: RustCrypto + AWS-LC, KDF: RustCrypto, AEAD: ring"
    );
}
