//! Against rustls's HPKE on aws-lc-rs.

use anyhow::{Result, ensure};
use hpke_kit_rustls as adapter;
use rustls::crypto::aws_lc_rs::hpke as stock;
use rustls::crypto::hpke::Hpke;

use crate::{INFO, MESSAGE, MESSAGES, compare};

pub(crate) fn run() -> Result<()> {
    messages(
        "X25519",
        stock::DH_KEM_X25519_HKDF_SHA256_AES_128,
        adapter::DH_KEM_X25519_HKDF_SHA256_AES_128,
    )?;
    messages(
        "P-256",
        stock::DH_KEM_P256_HKDF_SHA256_AES_128,
        adapter::DH_KEM_P256_HKDF_SHA256_AES_128,
    )
}

fn messages(kem: &str, stock: &dyn Hpke, adapted: &dyn Hpke) -> Result<()> {
    let (public, private) = stock.generate_key_pair()?;
    let seal = |hpke: &dyn Hpke| Ok(hpke.seal(INFO, b"", MESSAGE, &public)?);
    let (enc, sealed) = seal(adapted)?;
    let open = |hpke: &dyn Hpke| Ok(hpke.open(&enc, INFO, b"", &sealed, &private)?);
    ensure!(
        open(stock)? == MESSAGE && open(adapted)? == MESSAGE,
        "wrong plaintext"
    );
    compare(
        &format!("rustls, {kem} seal"),
        MESSAGES,
        || seal(stock),
        || seal(adapted),
    )?;
    compare(
        &format!("rustls, {kem} open"),
        MESSAGES,
        || open(stock),
        || open(adapted),
    )
}
