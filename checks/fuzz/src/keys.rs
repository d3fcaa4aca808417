//! Any bytes as a public key, a private key, `ikm` or `enc`: all providers give one answer.

use hpke_kit::Error;
use hpke_kit::dynamic::Suite;

use crate::input::Input;
use crate::providers::{self, Constant, agreed};

const IKM: &[u8] = &[1; 66];

type Parse = fn(Suite, &[u8]) -> Result<Vec<u8>, Error>;

pub fn check(data: &[u8]) {
    let mut input = Input(data);
    let ids = [input.pick(&providers::kem_ids()), 1, 1];
    let role = usize::from(input.byte() % 4);
    let parse: Parse = [public_key, private_key, ikm, enc][role];
    let suites = providers::each(ids);
    let result = agreed(suites.iter().map(|&suite| parse(suite, input.0)));

    // The one-use path is random, so only its refusals can be compared.
    if role == 0 {
        for suite in suites.into_iter().chain(providers::send_only(ids)) {
            let sent = suite.public_key(input.0).and_then(|key| suite.encap(&key));
            assert_eq!(sent.as_ref().err(), result.as_ref().err());
        }
    }
}

fn public_key(suite: Suite, bytes: &[u8]) -> Result<Vec<u8>, Error> {
    let key = suite.public_key(bytes)?;
    assert_eq!(key.as_ref(), bytes);
    let (enc, shared_secret) = suite.encap_with_rng(&key, &mut Constant(2))?;
    Ok([&enc[..], &shared_secret].concat())
}

fn private_key(suite: Suite, bytes: &[u8]) -> Result<Vec<u8>, Error> {
    let key = suite.private_key(bytes)?;
    assert_eq!(&*key.to_bytes(), bytes);
    Ok(key.public_key().as_ref().to_vec())
}

fn ikm(suite: Suite, bytes: &[u8]) -> Result<Vec<u8>, Error> {
    let key = suite.derive_key(bytes).unwrap();
    Ok([&key.to_bytes(), key.public_key().as_ref()].concat())
}

fn enc(suite: Suite, bytes: &[u8]) -> Result<Vec<u8>, Error> {
    Ok(suite
        .decap(&suite.derive_key(IKM).unwrap(), bytes)?
        .to_vec())
}

pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for (index, kem_id) in (0..).zip(providers::kem_ids()) {
        let suite = providers::each([kem_id, 1, 1])[0];
        let key = suite.derive_key(IKM).unwrap();
        let public = key.public_key();
        let (enc, _) = suite.encap_with_rng(public, &mut Constant(2)).unwrap();
        for (role, bytes) in (0..).zip([public.as_ref(), &key.to_bytes(), IKM, &enc]) {
            for bytes in [bytes, &vec![0; bytes.len()], &vec![0xff; bytes.len()]] {
                seeds.push([&[index, role], bytes].concat());
            }
        }
    }
    seeds
}
