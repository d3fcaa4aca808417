//! The half of rustls's trait that a client's handshake leaves out. `cargo xtask recipes` runs the rest.

use anyhow::Result;
use hpke_kit::dynamic::Suite;
use recipes::ech::{EchSuite, suites};
use rustls::crypto::hpke::{EncapsulatedSecret, Hpke, HpkePublicKey};

#[test]
fn opens_what_the_plain_api_seals() -> Result<()> {
    let suite = Suite::from_ids(0x0020, 1, 3)?;
    let (public, private) = EchSuite(suite).generate_key_pair()?;
    let (enc, ciphertext) =
        suite
            .with_info(b"info")?
            .seal(&suite.public_key(&public.0)?, b"aad", b"hello")?;
    let enc = EncapsulatedSecret(enc.to_vec());
    assert_eq!(
        EchSuite(suite).open(&enc, b"info", b"aad", &ciphertext, &private)?,
        b"hello"
    );
    assert!(
        EchSuite(suite)
            .open(&enc, b"aad", b"info", &ciphertext, &private)
            .is_err()
    );
    Ok(())
}

#[test]
fn the_listed_suites_seal_and_open() -> Result<()> {
    assert_eq!(suites().len(), 12 * 7 * 3);
    // This stride meets every KEM, KDF and AEAD.
    for hpke in suites().into_iter().step_by(20) {
        let (public, private) = hpke.generate_key_pair()?;
        let (enc, ciphertext) = hpke.seal(b"info", b"aad", b"hello", &public)?;
        assert_eq!(
            hpke.open(&enc, b"info", b"aad", &ciphertext, &private)?,
            b"hello",
            "{hpke:?}"
        );
    }
    Ok(())
}

#[test]
fn a_bad_key_keeps_its_cause() -> Result<()> {
    let hpke = EchSuite(Suite::from_ids(0x0020, 1, 1)?);
    let error = hpke
        .seal(b"", b"", b"", &HpkePublicKey(vec![9; 31]))
        .unwrap_err();
    assert!(error.to_string().contains("wrong length"), "{error}");
    Ok(())
}
