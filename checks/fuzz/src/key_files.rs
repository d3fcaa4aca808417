//! Any bytes as a key file: a key that is read is written and read again unchanged.

use std::path::Path;

use hpke_kit::dynamic::{PrivateKey, PublicKey};
use hpke_kit::{Error, KeyFileError};

const FIXTURES: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../hpke-kit/tests/fixtures/key_files"
);

pub fn check(data: &[u8]) {
    for read in [
        PrivateKey::from_pem,
        PrivateKey::from_der,
        PrivateKey::from_jwk,
    ] {
        if let Ok(key) = read(data) {
            let jwk = key.to_jwk().unwrap();
            assert_eq!(PrivateKey::from_jwk(jwk.as_ref()).unwrap(), key);
            if let Some(pem) = unless_no_encoding(key.to_pem()) {
                assert_eq!(PrivateKey::from_pem(pem.as_ref()).unwrap(), key);
            }
        }
    }
    for read in [
        PublicKey::from_pem,
        PublicKey::from_der,
        PublicKey::from_jwk,
    ] {
        if let Ok(key) = read(data) {
            let jwk = key.to_jwk().unwrap();
            assert_eq!(PublicKey::from_jwk(jwk.as_ref()).unwrap(), key);
            if let Some(pem) = unless_no_encoding(key.to_pem()) {
                assert_eq!(PublicKey::from_pem(pem.as_ref()).unwrap(), key);
            }
        }
    }
}

fn unless_no_encoding<T>(written: Result<T, Error>) -> Option<T> {
    match written {
        Err(Error::KeyFile(KeyFileError::NoEncoding { .. })) => None,
        written => Some(written.unwrap()),
    }
}

/// The project's own fixtures, and the DER inside each, which base64 would hide from the fuzzer.
pub fn seeds() -> Vec<Vec<u8>> {
    let folders = [Path::new(FIXTURES), &Path::new(FIXTURES).join("refused")];
    let entries = folders.iter().flat_map(|folder| folder.read_dir().unwrap());
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.is_file());
    paths.sort();
    let files = paths.iter().map(|path| std::fs::read(path).unwrap());
    files
        .flat_map(|file| [last_pem_block(&file), Some(file)])
        .flatten()
        .collect()
}

fn last_pem_block(file: &[u8]) -> Option<Vec<u8>> {
    use base64ct::{Base64, Encoding};

    let body = str::from_utf8(file).ok()?.rsplit("-----").nth(2)?;
    Base64::decode_vec(&body.replace('\n', "")).ok()
}
