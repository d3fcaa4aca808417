//! The core's HKDF, over each provider's HMAC, against the `hkdf` crate.

use hkdf::Hkdf;
use hkdf::hmac::EagerHash;
use sha2::{Sha256, Sha384, Sha512};

use crate::providers;

fn compare<H: EagerHash>(kdf_id: u16) {
    let suites: Vec<_> = [
        providers::rust_crypto(),
        providers::aws_lc(),
        providers::ring(),
    ]
    .map(|provider| provider.suite(0x0020, kdf_id, 0xffff).unwrap())
    .into();
    let hash_len = suites[0].hash_len();
    let bytes: Vec<u8> = (0..=250).cycle().take(2000).collect();
    for suite in suites {
        // Salts and keys on both sides of each hash's block size.
        for len in [0, 1, 63, 64, 65, 127, 128, 129, 1000] {
            let (salt, ikm, info) = (&bytes[..len], &bytes[1..][..1000 - len], &bytes[2..][..len]);
            let (prk, _) = Hkdf::<H>::extract(Some(salt), ikm);
            assert_eq!(*suite.extract(salt, ikm).unwrap(), *prk, "{suite}, {len}");

            for prk in [&prk[..], &bytes[..hash_len + len]] {
                let reference = Hkdf::<H>::from_prk(prk).unwrap();
                let max = 255 * hash_len;
                for out_len in [
                    0,
                    1,
                    hash_len - 1,
                    hash_len,
                    hash_len + 1,
                    max - 1,
                    max,
                    max + 1,
                ] {
                    let (mut ours, mut theirs) = (vec![0; out_len], vec![0; out_len]);
                    let ours = suite.expand(prk, info, &mut ours).ok().map(|()| ours);
                    let theirs = reference.expand(info, &mut theirs).ok().map(|()| theirs);
                    assert_eq!(ours, theirs, "{suite}, {len}, {out_len}");
                }
            }
        }
        let short = &bytes[..hash_len - 1];
        assert!(Hkdf::<H>::from_prk(short).is_err());
        assert!(suite.expand(short, b"", &mut [0]).is_err());
    }
}

#[test]
fn extract_and_expand_agree() {
    compare::<Sha256>(0x0001);
    compare::<Sha384>(0x0002);
    compare::<Sha512>(0x0003);
}
