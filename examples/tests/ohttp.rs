//! Oblivious HTTP against the example of RFC 9458 and the `ohttp` crate.

use anyhow::Result;
use hpke_kit::dynamic::Suite;
use ohttp::hpke::{Aead, Kdf, Kem};
use ohttp::{ClientRequest, KeyConfig, Server, SymmetricSuite};
use recipes::ohttp::{Client, Gateway};

/// All that the `ohttp` crate implements, each with HKDF-SHA256.
fn shared_suites() -> impl Iterator<Item = (Kem, Aead)> {
    [Kem::X25519Sha256, Kem::P256Sha256, Kem::XWing]
        .into_iter()
        .flat_map(|kem| [(kem, Aead::Aes128Gcm), (kem, Aead::ChaCha20Poly1305)])
}

fn gateway(kem: Kem, aead: Aead) -> Result<Gateway> {
    let suite = Suite::from_ids(kem.into(), 1, aead.into())?;
    Gateway::new(1, suite.generate_key()?, &[suite])
}

#[test]
fn reproduces_the_rfc_example() -> Result<()> {
    let Some(vector) = test_vectors::load("ohttp-rfc9458.json")? else {
        return Ok(());
    };
    let bytes = |name| test_vectors::bytes(&vector, name);
    let suites = [
        Suite::from_ids(0x0020, 1, 1)?,
        Suite::from_ids(0x0020, 1, 3)?,
    ];
    let gateway = Gateway::new(1, suites[0].private_key(&bytes("skRm")?)?, &suites)?;
    assert_eq!(gateway.key_config()?, bytes("key_config")?);

    let (request, key) = gateway.open_request(&bytes("encapsulated_request")?)?;
    assert_eq!(request, bytes("request")?);
    assert_eq!(key.secret(), bytes("exported_secret")?);

    let (response, sealed) = (bytes("response")?, bytes("encapsulated_response")?);
    assert_eq!(key.open(&sealed)?, response);
    assert_eq!(key.seal_with_nonce(&sealed[..16], &response)?, sealed);
    Ok(())
}

#[test]
fn our_client_talks_to_their_gateway() -> Result<()> {
    for (kem, aead) in shared_suites() {
        let offer = vec![SymmetricSuite::new(Kdf::HkdfSha256, aead)];
        let server = Server::new(KeyConfig::new(9, kem, offer)?)?;
        let body = KeyConfig::encode_list(&[server.config()])?;
        let (sent, key) = Client::from_ohttp_keys(&body)?.seal_request(b"request")?;
        let (request, responder) = server.decapsulate(&sent)?;
        assert_eq!(request, b"request");
        assert_eq!(key.open(&responder.encapsulate(b"response")?)?, b"response");
    }
    Ok(())
}

#[test]
fn their_client_talks_to_our_gateway() -> Result<()> {
    for (kem, aead) in shared_suites() {
        let gateway = gateway(kem, aead)?;
        let client = ClientRequest::from_encoded_config_list(&gateway.ohttp_keys()?)?;
        let (sent, waiting) = client.encapsulate(b"request")?;
        let (request, key) = gateway.open_request(&sent)?;
        assert_eq!(request, b"request");
        assert_eq!(waiting.decapsulate(&key.seal(b"response")?)?, b"response");
    }
    Ok(())
}

#[test]
fn a_replayed_request_gets_a_fresh_response_key() -> Result<()> {
    let gateway = gateway(Kem::X25519Sha256, Aead::Aes128Gcm)?;
    let (sent, _) = Client::new(&gateway.key_config()?)?.seal_request(b"request")?;
    let respond = || gateway.open_request(&sent)?.1.seal(b"response");
    assert_ne!(respond()?[16..], respond()?[16..]);
    Ok(())
}

#[test]
fn cut_or_altered_messages_are_errors() -> Result<()> {
    let gateway = gateway(Kem::X25519Sha256, Aead::Aes128Gcm)?;
    let config = gateway.key_config()?;
    assert!((0..config.len()).all(|len| Client::new(&config[..len]).is_err()));

    let (request, key) = Client::new(&config)?.seal_request(b"request")?;
    let response = gateway.open_request(&request)?.1.seal(b"response")?;
    assert!(damaged(&request).all(|bad| gateway.open_request(&bad).is_err()));
    assert!(damaged(&response).all(|bad| key.open(&bad).is_err()));
    assert_eq!(key.open(&response)?, b"response");
    Ok(())
}

/// Each proper prefix of `message`, and `message` with each byte changed.
fn damaged(message: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    (0..message.len()).flat_map(|at| {
        let mut altered = message.to_vec();
        altered[at] ^= 1;
        [message[..at].to_vec(), altered]
    })
}

#[test]
fn a_client_passes_over_suites_that_it_cannot_use() -> Result<()> {
    let gateway = gateway(Kem::X25519Sha256, Aead::ChaCha20Poly1305)?;
    let (unknown, shake, export_only, usable) = (
        [9, 9, 0, 1],
        [0, 0x10, 0, 1],
        [0, 1, 0xff, 0xff],
        [0, 1, 0, 3],
    );
    let head = &gateway.key_config()?[..35];
    let config = [head, &[0, 16], &unknown, &shake, &export_only, &usable].concat();
    let (sent, _) = Client::new(&config)?.seal_request(b"request")?;
    assert_eq!(gateway.open_request(&sent)?.0, b"request");
    Ok(())
}

#[test]
fn a_client_takes_the_first_usable_key_of_a_well_formed_list() -> Result<()> {
    let first = gateway(Kem::P256Sha256, Aead::Aes128Gcm)?;
    let second = gateway(Kem::X25519Sha256, Aead::Aes128Gcm)?.ohttp_keys()?;
    let unknown_kem = [0, 9, 1, 0x12, 0x34, 7, 7, 7, 7, 7, 7];
    let unknown_kdf = [&second[..second.len() - 4], &[9, 9, 0, 1]].concat();
    let unusable = [&unknown_kem[..], &unknown_kdf].concat();
    let usable = [&unusable[..], &first.ohttp_keys()?].concat();
    let body = [&usable[..], &second].concat();

    let (sent, _) = Client::from_ohttp_keys(&body)?.seal_request(b"request")?;
    assert_eq!(first.open_request(&sent)?.0, b"request");

    let error = |body: &[u8]| Client::from_ohttp_keys(body).unwrap_err().to_string();
    assert!(error(&unusable).contains("no key configuration"));
    assert!(error(&[]).contains("no key configuration"));
    assert!(error(&first.key_config()?).contains("lacks their lengths"));
    for len in usable.len() + 1..body.len() {
        assert!(error(&body[..len]).contains("truncated"), "{len}");
    }
    let no_key = [&usable[..], &[0, 3, 1, 0, 0x20]].concat();
    assert!(error(&no_key).contains("truncated"));
    Ok(())
}

#[test]
fn a_batch_keeps_its_order_and_a_bad_request_fails_alone() -> Result<()> {
    let suites = [Suite::from_ids(0x20, 1, 1)?, Suite::from_ids(0x20, 1, 3)?];
    let gateway_of = |suites: &[Suite]| Gateway::new(1, suites[0].derive_key(&[7; 32])?, suites);
    let (mut sent, mut keys) = (Vec::new(), Vec::new());
    for index in 0..20 {
        let client = Client::from_ohttp_keys(&gateway_of(&[suites[index % 2]])?.ohttp_keys()?)?;
        let (message, key) = client.seal_request(&[index as u8])?;
        sent.push(message);
        keys.push(key);
    }
    sent[3].truncate(20);
    sent[4][0] = 2;
    sent[5][7..39].fill(0);
    sent[6][40] ^= 1;

    let results = gateway_of(&suites)?.open_requests(&sent);
    assert_eq!(results.len(), 20);
    for (index, (result, key)) in results.into_iter().zip(keys).enumerate() {
        assert_eq!(result.is_err(), (3..=6).contains(&index), "{index}");
        if let Ok((request, responder)) = result {
            assert_eq!(request, [index as u8]);
            assert_eq!(key.open(&responder.seal(b"response")?)?, b"response");
        }
    }
    Ok(())
}
