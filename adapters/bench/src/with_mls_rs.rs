//! Against mls-rs's AWS-LC provider.

use anyhow::{Context, Result, ensure};
use hpke_kit_mls_rs::WithHpke;
use mls_rs::client_builder::MlsConfig;
use mls_rs::identity::SigningIdentity;
use mls_rs::identity::basic::{BasicCredential, BasicIdentityProvider};
use mls_rs::{CipherSuite, CipherSuiteProvider, Client, CryptoProvider, MlsMessage};
use mls_rs_crypto_awslc::AwsLcCryptoProvider as Stock;

use crate::{INFO, MESSAGE, MESSAGES, WELCOMED, WELCOMES, compare};

const SUITE: CipherSuite = CipherSuite::CURVE25519_AES128;

pub(crate) fn run() -> Result<()> {
    messages("X25519", SUITE)?;
    messages("P-256", CipherSuite::P256_AES128)?;

    let members = (1..=WELCOMED).map(|number| client(Stock::new(), number));
    let members = members.collect::<Result<Vec<_>>>()?;
    let none = Default::default;
    let packages = members
        .iter()
        .map(|member| member.generate_key_package_message(none(), none(), None));
    let packages = packages.collect::<Result<Vec<_>, _>>()?;
    let adapted = || welcome(WithHpke::new(Stock::new()), &packages);
    members[42].join_group(None, &adapted()?, None)?;
    compare(
        "mls-rs, Welcome to 1,000",
        WELCOMES,
        || welcome(Stock::new(), &packages),
        adapted,
    )
}

fn messages(kem: &str, id: CipherSuite) -> Result<()> {
    let stock = Stock::new()
        .cipher_suite_provider(id)
        .context("no such suite")?;
    let adapted = WithHpke::new(Stock::new())
        .cipher_suite_provider(id)
        .context("no such suite")?;
    let (secret, public) = stock.kem_generate()?;
    let seal = || Ok(adapted.hpke_seal(&public, INFO, None, MESSAGE)?);
    let stock_seal = || Ok(stock.hpke_seal(&public, INFO, None, MESSAGE)?);
    let sealed = seal()?;
    let open = || Ok(adapted.hpke_open(&sealed, &secret, &public, INFO, None)?);
    let stock_open = || Ok(stock.hpke_open(&sealed, &secret, &public, INFO, None)?);
    ensure!(
        *open()? == MESSAGE && *stock_open()? == MESSAGE,
        "wrong plaintext"
    );
    compare(&format!("mls-rs, {kem} seal"), MESSAGES, stock_seal, seal)?;
    compare(&format!("mls-rs, {kem} open"), MESSAGES, stock_open, open)
}

fn client(provider: impl CryptoProvider + Clone, number: u32) -> Result<Client<impl MlsConfig>> {
    let suite = Stock::new()
        .cipher_suite_provider(SUITE)
        .context("no such suite")?;
    let (secret, public) = suite.signature_key_generate()?;
    let credential = BasicCredential::new(number.to_be_bytes().into()).into_credential();
    Ok(Client::builder()
        .identity_provider(BasicIdentityProvider)
        .crypto_provider(provider)
        .signing_identity(SigningIdentity::new(credential, public), secret, SUITE)
        .build())
}

/// A new group's commit that adds everyone.
fn welcome(provider: impl CryptoProvider + Clone, packages: &[MlsMessage]) -> Result<MlsMessage> {
    let mut group = client(provider, 0)?.group_builder()?.build()?;
    let mut commit = group.commit_builder();
    for package in packages {
        commit = commit.add_member(package.clone())?;
    }
    commit.build()?.welcome_messages.pop().context("no Welcome")
}
