//! Against OpenMLS's RustCrypto provider.

use anyhow::{Result, anyhow, bail, ensure};
use hpke_kit_openmls::WithHpke;
use openmls::prelude::*;
use openmls_basic_credential::SignatureKeyPair;
use openmls_rust_crypto::{OpenMlsRustCrypto as Stock, RustCrypto};

use crate::{INFO, MESSAGE, MESSAGES, WELCOMED, WELCOMES, compare};

const SUITE: Ciphersuite = Ciphersuite::MLS_128_DHKEMX25519_AES128GCM_SHA256_Ed25519;

pub(crate) fn run() -> Result<()> {
    messages("X25519", SUITE)?;
    messages(
        "P-256",
        Ciphersuite::MLS_128_DHKEMP256_AES128GCM_SHA256_P256,
    )?;

    let members = Stock::default();
    let mut packages = Vec::new();
    for number in 1..=WELCOMED {
        let (signer, credential) = identity(number)?;
        let bundle = KeyPackage::builder().build(SUITE, &members, &signer, credential)?;
        packages.push(bundle.key_package().clone());
    }
    let adapted = || welcome(&WithHpke::new(Stock::default()), &packages);
    let sent = adapted()?;
    let MlsMessageBodyOut::Welcome(sent) = sent.body() else {
        bail!("not a Welcome");
    };
    ProcessedWelcome::new_from_welcome(&members, &Default::default(), sent.clone())?;
    compare(
        "OpenMLS, Welcome to 1,000",
        WELCOMES,
        || welcome(&Stock::default(), &packages),
        adapted,
    )
}

fn messages(kem: &str, suite: Ciphersuite) -> Result<()> {
    let (stock, adapted) = (RustCrypto::default(), WithHpke::new(Stock::default()));
    let config = || suite.hpke_config();
    let keys = stock.derive_hpke_keypair(config(), &[7; 32])?;
    let seal = || Ok(adapted.hpke_seal(config(), &keys.public, INFO, b"", MESSAGE)?);
    let stock_seal = || Ok(stock.hpke_seal(config(), &keys.public, INFO, b"", MESSAGE)?);
    let sealed = seal()?;
    let open = || Ok(adapted.hpke_open(config(), &sealed, &keys.private, INFO, b"")?);
    let stock_open = || Ok(stock.hpke_open(config(), &sealed, &keys.private, INFO, b"")?);
    ensure!(
        open()? == MESSAGE && stock_open()? == MESSAGE,
        "wrong plaintext"
    );
    compare(&format!("OpenMLS, {kem} seal"), MESSAGES, stock_seal, seal)?;
    compare(&format!("OpenMLS, {kem} open"), MESSAGES, stock_open, open)
}

fn identity(number: u32) -> Result<(SignatureKeyPair, CredentialWithKey)> {
    let signer = SignatureKeyPair::new(SUITE.signature_algorithm())?;
    let credential = CredentialWithKey {
        credential: BasicCredential::new(number.to_be_bytes().into()).into(),
        signature_key: signer.public().into(),
    };
    Ok((signer, credential))
}

/// A new group's commit that adds everyone.
fn welcome(provider: &impl OpenMlsProvider, packages: &[KeyPackage]) -> Result<MlsMessageOut> {
    let (signer, credential) = identity(0)?;
    let group = MlsGroup::builder()
        .ciphersuite(SUITE)
        .use_ratchet_tree_extension(true);
    let mut group = group
        .build(provider, &signer, credential)
        .map_err(|error| anyhow!("{error}"))?;
    let added = group.add_members(provider, &signer, packages);
    Ok(added.map_err(|error| anyhow!("{error}"))?.1)
}
