//! An mls-rs Welcome, sealed and opened by hpke-kit.

use anyhow::{Context, Result, ensure};
use hpke_kit_mls_rs::WithHpke;
use mls_rs::client_builder::MlsConfig;
use mls_rs::identity::SigningIdentity;
use mls_rs::identity::basic::{BasicCredential, BasicIdentityProvider};
use mls_rs::{CipherSuite, CipherSuiteProvider, Client, CryptoProvider};
use mls_rs_crypto_awslc::AwsLcCryptoProvider;

const SUITE: CipherSuite = CipherSuite::CURVE25519_AES128;

fn client(number: u32) -> Result<Client<impl MlsConfig>> {
    // The one line that differs from a program without hpke-kit.
    let provider = WithHpke::new(AwsLcCryptoProvider::new());

    let suite = provider
        .cipher_suite_provider(SUITE)
        .context("no such cipher suite")?;
    let (secret, public) = suite.signature_key_generate()?;
    let credential = BasicCredential::new(number.to_be_bytes().into()).into_credential();
    Ok(Client::builder()
        .identity_provider(BasicIdentityProvider)
        .crypto_provider(provider)
        .signing_identity(SigningIdentity::new(credential, public), secret, SUITE)
        .build())
}

fn main() -> Result<()> {
    let mut group = client(0)?.group_builder()?.build()?;
    let members = (1..=100).map(client).collect::<Result<Vec<_>>>()?;

    let mut commit = group.commit_builder();
    for member in &members {
        let package =
            member.generate_key_package_message(Default::default(), Default::default(), None)?;
        commit = commit.add_member(package)?;
    }
    let welcome = commit.build()?.welcome_messages.remove(0);
    group.apply_pending_commit()?;

    let (joined, _) = members[42].join_group(None, &welcome, None)?;
    ensure!(
        *joined.epoch_authenticator()? == *group.epoch_authenticator()?,
        "the member is in another epoch"
    );
    println!("mls-rs welcomed {} members", members.len());
    Ok(())
}
