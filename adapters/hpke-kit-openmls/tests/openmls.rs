//! The adapter against official vectors, and against OpenMLS's RustCrypto provider.

use anyhow::{Context, Result, bail};
use hpke_kit_openmls::WithHpke;
use openmls::prelude::tls_codec::{DeserializeBytes, Serialize, VLByteSlice};
use openmls::prelude::*;
use openmls_basic_credential::SignatureKeyPair;
use openmls_rust_crypto::{OpenMlsRustCrypto, RustCrypto};
use test_vectors::bytes;

fn adapted() -> impl OpenMlsCrypto {
    WithHpke::from_crypto(RustCrypto::default())
}

/// The wrapped provider has only three of these suites, so the others show that the work is ours.
#[test]
fn opens_the_mls_working_groups_vectors() -> Result<()> {
    let Some(file) = test_vectors::load("mls-crypto-basics.json")? else {
        return Ok(());
    };
    let mut seen = Vec::new();
    for vector in file.as_array().context("a list")? {
        let id = vector["cipher_suite"].as_u64().context("a cipher suite")? as u16;
        let case = &vector["encrypt_with_label"];
        let label = format!("MLS 1.0 {}", case["label"].as_str().context("a label")?);
        let mut info = Vec::new();
        VLByteSlice(label.as_bytes()).tls_serialize(&mut info)?;
        VLByteSlice(&bytes(case, "context")?).tls_serialize(&mut info)?;
        let sealed = HpkeCiphertext {
            kem_output: bytes(case, "kem_output")?.into(),
            ciphertext: bytes(case, "ciphertext")?.into(),
        };
        let config = Ciphersuite::try_from(id)?.hpke_config();
        let opened = adapted().hpke_open(config, &sealed, &bytes(case, "priv")?, &info, b"")?;
        assert_eq!(opened, bytes(case, "plaintext")?, "{id}");
        seen.push(id);
    }
    assert_eq!(seen, [1, 2, 3, 4, 5, 6, 7]);
    Ok(())
}

/// Every HPKE call, from `sender` to `recipient`.
fn exchange(
    sender: &impl OpenMlsCrypto,
    recipient: &impl OpenMlsCrypto,
    suite: Ciphersuite,
) -> Result<()> {
    let config = || suite.hpke_config();
    let keys = sender.derive_hpke_keypair(config(), &[7; 32])?;
    let same = recipient.derive_hpke_keypair(config(), &[7; 32])?;
    assert_eq!(
        (&*keys.private, &keys.public),
        (&*same.private, &same.public)
    );

    let long = [7; 5000];
    for info in [&[][..], &long, &long] {
        let sealed = sender.hpke_seal(config(), &keys.public, info, b"aad", b"hello")?;
        let open = |aad| recipient.hpke_open(config(), &sealed, &keys.private, info, aad);
        assert_eq!(open(b"aad")?, b"hello");
        assert_eq!(open(b"bad"), Err(CryptoError::HpkeDecryptionError));
    }

    let (enc, sent) =
        sender.hpke_setup_sender_and_export(config(), &keys.public, b"info", b"label", 100)?;
    let received = recipient.hpke_setup_receiver_and_export(
        config(),
        &enc,
        &keys.private,
        b"info",
        b"label",
        100,
    )?;
    assert_eq!((&*sent, sent.len()), (&*received, 100));
    Ok(())
}

#[test]
fn every_call_agrees_with_the_stock_provider() -> Result<()> {
    let (ours, stock) = (adapted(), RustCrypto::default());
    assert_eq!(ours.supported_ciphersuites().len(), 12);
    for suite in ours.supported_ciphersuites() {
        exchange(&ours, &stock, suite).with_context(|| format!("{suite:?}"))?;
        exchange(&stock, &ours, suite).with_context(|| format!("{suite:?}"))?;
    }
    Ok(())
}

#[test]
fn bad_input_gives_the_stacks_errors() -> Result<()> {
    use CryptoError::*;
    let crypto = adapted();
    for id in (1..=7).chain([0x004d]) {
        let config = || Ciphersuite::try_from(id).unwrap().hpke_config();
        let keys = crypto.derive_hpke_keypair(config(), &[7; 64])?;
        let (public, cut) = (&keys.public, &keys.public[1..]);
        assert_eq!(
            crypto.hpke_seal(config(), cut, b"", b"", b""),
            Err(InvalidLength)
        );
        let sealed = crypto.hpke_seal(config(), public, b"", b"", b"")?;
        assert_eq!(
            crypto.hpke_open(config(), &sealed, b"", b"", b""),
            Err(HpkeDecryptionError)
        );

        let send = |key, len| crypto.hpke_setup_sender_and_export(config(), key, b"", b"", len);
        assert_eq!(send(cut, 32).err(), Some(SenderSetupError));
        assert_eq!(send(public, usize::MAX).err(), Some(ExporterError));
        let received =
            crypto.hpke_setup_receiver_and_export(config(), b"", &keys.private, b"", b"", 32);
        assert_eq!(received.err(), Some(ReceiverSetupError));
    }
    Ok(())
}

struct Member<P> {
    provider: P,
    signer: SignatureKeyPair,
    credential: CredentialWithKey,
}

impl<P: OpenMlsProvider + Default> Member<P> {
    fn new(suite: Ciphersuite, name: &str) -> Self {
        let signer = SignatureKeyPair::new(suite.signature_algorithm()).unwrap();
        let credential = CredentialWithKey {
            credential: BasicCredential::new(name.into()).into(),
            signature_key: signer.public().into(),
        };
        Self {
            provider: P::default(),
            signer,
            credential,
        }
    }

    fn key_package(&self, suite: Ciphersuite) -> KeyPackage {
        let builder = KeyPackage::builder().leaf_node_capabilities(capabilities(suite));
        let bundle = builder.build(suite, &self.provider, &self.signer, self.credential.clone());
        bundle.unwrap().key_package().clone()
    }

    fn join(&self, welcome: &MlsMessageOut) -> Result<MlsGroup> {
        let MlsMessageBodyIn::Welcome(welcome) = received(welcome)?.extract() else {
            bail!("not a Welcome");
        };
        let staged =
            StagedWelcome::new_from_welcome(&self.provider, &Default::default(), welcome, None);
        Ok(staged.unwrap().into_group(&self.provider).unwrap())
    }

    /// Has `group` process `commit`, and come to the epoch that its author is in.
    fn follow(
        &self,
        group: &mut MlsGroup,
        author: &MlsGroup,
        commit: &MlsMessageOut,
    ) -> Result<()> {
        let commit = received(commit)?.try_into_protocol_message()?;
        let processed = group.process_message(&self.provider, commit).unwrap();
        let ProcessedMessageContent::StagedCommitMessage(staged) = processed.into_content() else {
            bail!("not a commit");
        };
        group.merge_staged_commit(&self.provider, *staged).unwrap();
        assert_eq!(
            group.epoch_authenticator().as_slice(),
            author.epoch_authenticator().as_slice()
        );
        Ok(())
    }
}

fn capabilities(suite: Ciphersuite) -> Capabilities {
    Capabilities::builder().ciphersuites(vec![suite]).build()
}

fn received(message: &MlsMessageOut) -> Result<MlsMessageIn> {
    Ok(MlsMessageIn::tls_deserialize_exact_bytes(
        &message.to_bytes()?,
    )?)
}

/// Alice and Carol use `A`; Bob and Dave use `B`.
fn mixed_group<A, B>(suite: Ciphersuite) -> Result<()>
where
    A: OpenMlsProvider + Default,
    B: OpenMlsProvider + Default,
{
    let [alice, carol] = ["alice", "carol"].map(|name| Member::<A>::new(suite, name));
    let [bob, dave] = ["bob", "dave"].map(|name| Member::<B>::new(suite, name));

    let mut alices = MlsGroup::builder()
        .ciphersuite(suite)
        .with_capabilities(capabilities(suite))
        .use_ratchet_tree_extension(true)
        .build(&alice.provider, &alice.signer, alice.credential.clone())
        .unwrap();
    let packages = [bob.key_package(suite), carol.key_package(suite)];
    let (_, welcome, _) = alices
        .add_members(&alice.provider, &alice.signer, &packages)
        .unwrap();
    alices.merge_pending_commit(&alice.provider).unwrap();
    let (mut bobs, mut carols) = (bob.join(&welcome)?, carol.join(&welcome)?);

    let update = bobs
        .self_update(&bob.provider, &bob.signer, Default::default())
        .unwrap();
    bobs.merge_pending_commit(&bob.provider).unwrap();
    alice.follow(&mut alices, &bobs, update.commit())?;
    carol.follow(&mut carols, &bobs, update.commit())?;

    let info = alices.export_group_info(alice.provider.crypto(), &alice.signer, true)?;
    let MlsMessageBodyIn::GroupInfo(info) = received(&info)?.extract() else {
        bail!("not a group info");
    };
    let leaf = LeafNodeParameters::builder().with_capabilities(capabilities(suite));
    let (mut daves, join) = MlsGroup::external_commit_builder()
        .build_group(&dave.provider, info, dave.credential.clone())
        .unwrap()
        .leaf_node_parameters(leaf.build())
        .load_psks(dave.provider.storage())?
        .build(
            dave.provider.rand(),
            dave.provider.crypto(),
            &dave.signer,
            |_| true,
        )?
        .finalize(&dave.provider)
        .unwrap();
    alice.follow(&mut alices, &daves, join.commit())?;
    bob.follow(&mut bobs, &daves, join.commit())?;
    carol.follow(&mut carols, &daves, join.commit())?;

    let removed = [carols.own_leaf_index()];
    let (remove, ..) = alices
        .remove_members(&alice.provider, &alice.signer, &removed)
        .unwrap();
    alices.merge_pending_commit(&alice.provider).unwrap();
    bob.follow(&mut bobs, &alices, &remove)?;
    dave.follow(&mut daves, &alices, &remove)?;
    assert_eq!(daves.members().count(), 3);
    Ok(())
}

#[test]
fn adapted_and_stock_members_share_a_group() -> Result<()> {
    for suite in RustCrypto::default().supported_ciphersuites() {
        println!("{suite:?}");
        mixed_group::<WithHpke<OpenMlsRustCrypto>, OpenMlsRustCrypto>(suite)?;
        // These are slow, and pass through whole, so swapping the roles would show nothing new.
        if !matches!(
            suite.hpke_kem_algorithm(),
            HpkeKemType::MlKem768 | HpkeKemType::MlKem1024
        ) {
            mixed_group::<OpenMlsRustCrypto, WithHpke<OpenMlsRustCrypto>>(suite)?;
        }
    }
    Ok(())
}
