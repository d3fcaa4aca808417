//! The adapter against official vectors, and against mls-rs's AWS-LC and OpenSSL providers.

use anyhow::{Context, Result};
use hpke_kit_mls_rs::WithHpke;
use mls_rs::client_builder::MlsConfig;
use mls_rs::crypto::{HpkeCiphertext, HpkeContextR, HpkeContextS, HpkeSecretKey};
use mls_rs::error::IntoAnyError;
use mls_rs::identity::SigningIdentity;
use mls_rs::identity::basic::{BasicCredential, BasicIdentityProvider};
use mls_rs::mls_rs_codec::byte_vec;
use mls_rs::{CipherSuite, CipherSuiteProvider, Client, CryptoProvider, Group, MlsMessage};
use mls_rs_core::crypto::{HpkePsk, test_suite};
use mls_rs_crypto_awslc::AwsLcCryptoProvider;
use mls_rs_crypto_openssl::OpensslCryptoProvider;
use test_vectors::bytes;

/// OpenSSL's is the provider that has all seven cipher suites.
fn adapted(id: u16) -> impl CipherSuiteProvider<Error = hpke_kit_mls_rs::Error> {
    let provider = WithHpke::new(OpensslCryptoProvider::new());
    provider.cipher_suite_provider(id.into()).unwrap()
}

#[test]
fn opens_the_mls_working_groups_vectors() -> Result<()> {
    let Some(file) = test_vectors::load("mls-crypto-basics.json")? else {
        return Ok(());
    };
    let mut seen = Vec::new();
    for vector in file.as_array().context("a list")? {
        let id = vector["cipher_suite"].as_u64().context("a cipher suite")?;
        let case = &vector["encrypt_with_label"];
        let label = format!("MLS 1.0 {}", case["label"].as_str().context("a label")?);
        let mut info = Vec::new();
        byte_vec::mls_encode(&label, &mut info)?;
        byte_vec::mls_encode(&bytes(case, "context")?, &mut info)?;
        let sealed = HpkeCiphertext {
            kem_output: bytes(case, "kem_output")?,
            ciphertext: bytes(case, "ciphertext")?,
        };
        let (secret, public) = (bytes(case, "priv")?.into(), bytes(case, "pub")?.into());
        let opened = adapted(id.try_into()?).hpke_open(&sealed, &secret, &public, &info, None)?;
        assert_eq!(*opened, bytes(case, "plaintext")?, "{id}");
        seen.push(id);
    }
    assert_eq!(seen, [1, 2, 3, 4, 5, 6, 7]);
    Ok(())
}

#[test]
fn reproduces_rfc_9180() -> Result<()> {
    let Some(file) = test_vectors::load("rfc9180.json")? else {
        return Ok(());
    };
    let mut checked = 0;
    for vector in file.as_array().context("a list")? {
        let ids = ["mode", "kem_id", "kdf_id", "aead_id"].map(|id| vector[id].as_u64().unwrap());
        let suite = adapted(match ids {
            [0 | 1, 0x20, 1, 1] => 1,
            [0 | 1, 0x10, 1, 1] => 2,
            [0 | 1, 0x20, 1, 3] => 3,
            [0 | 1, 0x21, 3, 2] => 4,
            [0 | 1, 0x12, 3, 2] => 5,
            [0 | 1, 0x21, 3, 3] => 6,
            _ => continue,
        });
        let (secret, public) = suite.kem_derive(&bytes(vector, "ikmR")?)?;
        assert_eq!(*secret, bytes(vector, "skRm")?);
        assert_eq!(*public, bytes(vector, "pkRm")?);
        let (enc, info) = (bytes(vector, "enc")?, bytes(vector, "info")?);
        let messages = vector["encryptions"].as_array().context("a list")?;
        if ids[0] == 0 {
            let mut receiver = suite.hpke_setup_r(&enc, &secret, &public, &info)?;
            for message in messages {
                let opened = receiver.open(Some(&bytes(message, "aad")?), &bytes(message, "ct")?);
                assert_eq!(*opened.unwrap(), bytes(message, "pt")?);
            }
            for export in vector["exports"].as_array().context("a list")? {
                let value = bytes(export, "exported_value")?;
                let context = bytes(export, "exporter_context")?;
                assert_eq!(*receiver.export(&context, value.len()).unwrap(), value);
            }
        } else {
            let (id, value) = (bytes(vector, "psk_id")?, bytes(vector, "psk")?);
            let (psk, aad) = (HpkePsk::new(&id, &value), bytes(&messages[0], "aad")?);
            let sealed = HpkeCiphertext {
                kem_output: enc,
                ciphertext: bytes(&messages[0], "ct")?,
            };
            let opened = suite.hpke_open_psk(&sealed, &secret, &public, &info, Some(&aad), psk)?;
            assert_eq!(*opened, bytes(&messages[0], "pt")?);
        }
        checked += 1;
    }
    assert_eq!(checked, 12);
    Ok(())
}

/// The published crate lacks this test's data, so its own generator makes that with the stock provider.
#[test]
#[ignore = "writes into mls-rs-core's folder: `cargo xtask adapters` runs it on a copy"]
fn passes_mls_rs_provider_test() {
    let stock = OpensslCryptoProvider::new();
    test_suite::generate_tests(&stock);
    test_suite::verify_tests(&WithHpke::new(stock), true);
}

/// Every HPKE call, from `sender` to `recipient`, under a key that `sender` makes.
fn exchange(sender: &impl CipherSuiteProvider, recipient: &impl CipherSuiteProvider) {
    let (secret, public) = sender.kem_generate().unwrap();
    recipient.kem_public_key_validate(&public).unwrap();
    let long = [7; 5000];
    for (info, aad) in [(&[][..], None), (&long, Some(&b"aad"[..])), (&long, None)] {
        let sealed = sender.hpke_seal(&public, info, aad, b"hello").unwrap();
        let open = |info| recipient.hpke_open(&sealed, &secret, &public, info, aad);
        assert_eq!(*open(info).unwrap(), b"hello");
        assert!(open(b"other").is_err());
    }

    let psk = || HpkePsk::new(b"id", &[9; 32]);
    let sealed = sender
        .hpke_seal_psk(&public, b"info", None, b"hello", psk())
        .unwrap();
    let opened = recipient.hpke_open_psk(&sealed, &secret, &public, b"info", None, psk());
    assert_eq!(*opened.unwrap(), b"hello");

    let (enc, mut sealer) = sender.hpke_setup_s(&public, b"info").unwrap();
    let mut opener = recipient
        .hpke_setup_r(&enc, &secret, &public, b"info")
        .unwrap();
    for text in [b"one", b"two"] {
        let sealed = sealer.seal(Some(b"aad"), text).unwrap();
        assert_eq!(*opener.open(Some(b"aad"), &sealed).unwrap(), text);
    }
    assert_eq!(
        sealer.export(b"label", 100).unwrap(),
        opener.export(b"label", 100).unwrap()
    );

    for len in [32, 48, 64, 100] {
        let ikm = &long[..len];
        assert_eq!(sender.kem_derive(ikm).ok(), recipient.kem_derive(ikm).ok());
    }
}

fn client(
    provider: impl CryptoProvider + Clone,
    id: CipherSuite,
    name: &str,
) -> Client<impl MlsConfig> {
    let suite = provider.cipher_suite_provider(id).unwrap();
    let (secret, public) = suite.signature_key_generate().unwrap();
    let credential = BasicCredential::new(name.into()).into_credential();
    Client::builder()
        .identity_provider(BasicIdentityProvider)
        .crypto_provider(provider)
        .signing_identity(SigningIdentity::new(credential, public), secret, id)
        .build()
}

/// Has `group` process `commit`, and come to the epoch that its author is in.
fn follow(
    group: &mut Group<impl MlsConfig>,
    author: &Group<impl MlsConfig>,
    commit: &MlsMessage,
) -> Result<()> {
    group.process_incoming_message(commit.clone())?;
    assert_eq!(
        *group.epoch_authenticator()?,
        *author.epoch_authenticator()?
    );
    Ok(())
}

/// Alice and Carol use `ours`; Bob and Dave use `theirs`.
fn mixed_group<A, B>(ours: &A, theirs: &B, id: CipherSuite) -> Result<()>
where
    A: CryptoProvider + Clone,
    B: CryptoProvider + Clone,
{
    let [alice, carol] = ["alice", "carol"].map(|name| client(ours.clone(), id, name));
    let [bob, dave] = ["bob", "dave"].map(|name| client(theirs.clone(), id, name));
    let none = Default::default;

    let mut alice = alice.group_builder()?.build()?;
    let add = alice
        .commit_builder()
        .add_member(bob.generate_key_package_message(none(), none(), None)?)?
        .add_member(carol.generate_key_package_message(none(), none(), None)?)?
        .build()?;
    alice.apply_pending_commit()?;
    let (mut bob, _) = bob.join_group(None, &add.welcome_messages[0], None)?;
    let (mut carol, _) = carol.join_group(None, &add.welcome_messages[0], None)?;

    let update = bob.commit(Vec::new())?.commit_message;
    bob.apply_pending_commit()?;
    follow(&mut alice, &bob, &update)?;
    follow(&mut carol, &bob, &update)?;

    let (mut dave, join) =
        dave.commit_external(alice.group_info_message_allowing_ext_commit(true)?)?;
    follow(&mut alice, &dave, &join)?;
    follow(&mut bob, &dave, &join)?;
    follow(&mut carol, &dave, &join)?;

    let remove = alice
        .commit_builder()
        .remove_member(carol.current_member_index())?
        .build()?;
    alice.apply_pending_commit()?;
    follow(&mut bob, &alice, &remove.commit_message)?;
    follow(&mut dave, &alice, &remove.commit_message)?;

    let message = dave.encrypt_application_message(b"hello", Vec::new())?;
    alice.process_incoming_message(message.clone())?;
    assert!(carol.process_incoming_message(message).is_err());
    Ok(())
}

/// Both roles, on each of the `count` cipher suites of `stock`.
fn agrees_with(stock: impl CryptoProvider + Clone, count: usize) -> Result<()> {
    let adapted = WithHpke::new(stock.clone());
    assert_eq!(adapted.supported_cipher_suites().len(), count);
    for id in adapted.supported_cipher_suites() {
        println!("{id:?}");
        let ours = adapted.cipher_suite_provider(id).context("ours")?;
        let theirs = stock.cipher_suite_provider(id).context("theirs")?;
        exchange(&ours, &theirs);
        exchange(&theirs, &ours);
        mixed_group(&adapted, &stock, id)?;
        mixed_group(&stock, &adapted, id)?;
    }
    Ok(())
}

/// Four of these are post-quantum, and pass through.
#[test]
fn agrees_with_aws_lc() -> Result<()> {
    agrees_with(AwsLcCryptoProvider::new(), 9)
}

#[test]
fn agrees_with_openssl() -> Result<()> {
    agrees_with(OpensslCryptoProvider::new(), 7)
}

#[test]
fn takes_nist_keys_without_their_leading_zeros() -> Result<()> {
    for id in [2, 5, 7] {
        let suite = adapted(id);
        let (secret, public) = (0u32..)
            .map(|seed| suite.kem_derive(&seed.to_be_bytes().repeat(20)).unwrap())
            .find(|(secret, _)| secret[0] == 0)
            .context("a key")?;
        let sealed = suite.hpke_seal(&public, b"", None, b"hello")?;
        let open = |key: &[u8]| suite.hpke_open(&sealed, &key.to_vec().into(), &public, b"", None);
        assert_eq!(*open(&secret[1..])?, b"hello");
        assert!(open(&[]).is_err() && open(&[&[0], &secret[..]].concat()).is_err());
    }

    let stock = AwsLcCryptoProvider::new();
    let stock = stock
        .cipher_suite_provider(CipherSuite::P521_AES256)
        .context("P-521")?;
    let (short, public) = (0..200)
        .map(|_| stock.kem_generate().unwrap())
        .find(|(secret, _)| secret.len() < 66)
        .context("mls-rs no longer writes short keys")?;
    let sealed = stock.hpke_seal(&public, b"", None, b"hello")?;
    assert_eq!(
        *adapted(5).hpke_open(&sealed, &short, &public, b"", None)?,
        b"hello"
    );
    Ok(())
}

#[test]
fn bad_input_gives_hpke_kits_error() -> Result<()> {
    use hpke_kit::Error::{Length, Open, TooLong, TooShort};
    fn cause<T>(result: Result<T, impl IntoAnyError>) -> hpke_kit::Error {
        let error = result.err().unwrap().into_any_error();
        *error.inner_dyn_error().downcast_ref().unwrap()
    }
    for id in 1..=7 {
        let suite = adapted(id);
        let (secret, public) = suite.kem_generate()?;
        let cut = public[1..].to_vec().into();
        assert!(matches!(
            cause(suite.kem_public_key_validate(&cut)),
            Length { .. }
        ));
        assert!(matches!(
            cause(suite.hpke_seal(&cut, b"", None, b"")),
            Length { .. }
        ));
        let weak = HpkePsk::new(b"id", &[9; 31]);
        assert!(matches!(
            cause(suite.hpke_seal_psk(&public, b"", None, b"", weak)),
            TooShort { .. }
        ));

        let sealed = suite.hpke_seal(&public, b"", None, b"hello")?;
        let open =
            |secret: &HpkeSecretKey, aad| suite.hpke_open(&sealed, secret, &public, b"", aad);
        assert_eq!(cause(open(&secret, Some(b"other"))), Open);
        if ![2, 5, 7].contains(&id) {
            assert!(matches!(
                cause(open(&secret[1..].to_vec().into(), None)),
                Length { .. }
            ));
        }

        let (_, sender) = suite.hpke_setup_s(&public, b"")?;
        assert!(matches!(
            cause(sender.export(b"", usize::MAX)),
            TooLong {
                actual: usize::MAX,
                ..
            }
        ));
    }
    Ok(())
}
