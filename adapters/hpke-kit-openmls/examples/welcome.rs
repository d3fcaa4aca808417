//! An OpenMLS Welcome, sealed and opened by hpke-kit.

use anyhow::{Result, bail, ensure};
use hpke_kit_openmls::WithHpke;
use openmls::prelude::tls_codec::DeserializeBytes;
use openmls::prelude::*;
use openmls_basic_credential::SignatureKeyPair;
use openmls_rust_crypto::OpenMlsRustCrypto;

const SUITE: Ciphersuite = Ciphersuite::MLS_128_DHKEMX25519_AES128GCM_SHA256_Ed25519;

fn member(
    name: &str,
) -> Result<(
    WithHpke<OpenMlsRustCrypto>,
    SignatureKeyPair,
    CredentialWithKey,
)> {
    // The one line that differs from a program without hpke-kit.
    let provider = WithHpke::new(OpenMlsRustCrypto::default());

    let signer = SignatureKeyPair::new(SUITE.signature_algorithm())?;
    let credential = CredentialWithKey {
        credential: BasicCredential::new(name.into()).into(),
        signature_key: signer.public().into(),
    };
    Ok((provider, signer, credential))
}

fn main() -> Result<()> {
    let (bob, signer, credential) = member("bob")?;
    let package = KeyPackage::builder().build(SUITE, &bob, &signer, credential)?;

    let (alice, signer, credential) = member("alice")?;
    let mut group = MlsGroup::builder()
        .ciphersuite(SUITE)
        .use_ratchet_tree_extension(true)
        .build(&alice, &signer, credential)?;
    let (_, welcome, _) = group.add_members(&alice, &signer, &[package.key_package().clone()])?;
    group.merge_pending_commit(&alice)?;

    let received = MlsMessageIn::tls_deserialize_exact_bytes(&welcome.to_bytes()?)?;
    let MlsMessageBodyIn::Welcome(welcome) = received.extract() else {
        bail!("not a Welcome");
    };
    let joined = StagedWelcome::new_from_welcome(&bob, &Default::default(), welcome, None)?
        .into_group(&bob)?;
    ensure!(
        joined.epoch_authenticator().as_slice() == group.epoch_authenticator().as_slice(),
        "the member is in another epoch"
    );
    println!("OpenMLS welcomed a member");
    Ok(())
}
