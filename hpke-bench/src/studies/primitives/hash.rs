//! SHA-2, HMAC and HKDF. The provider traits have no bare hash, so SHA-2 is only called directly.

use anyhow::{Result, anyhow};
use hmac::{KeyInit, Mac};
use hpke_kit::aead::ExportOnly;
use hpke_kit::kdf::HkdfSha256;
use hpke_kit::kem::X25519;
use hpke_kit::{AwsLc, Ring, RustCrypto, Suite};
use sha2::{Digest, Sha256, Sha512};

use super::{LENGTHS, STUDY};
use crate::fixture::INFO;
use crate::lab::{Comparison, Entry};
use crate::workload::{Output, Workload, boxed, pattern};

const KEY: &[u8] = &[3; 32];

/// Keying is part of every call, as it is in HPKE, where no HMAC key is used for long.
type Function = fn(&[u8], &mut Output) -> Result<()>;
type Through<P> = Suite<X25519, HkdfSha256, ExportOnly, P>;

pub(super) fn comparisons() -> Vec<Comparison> {
    let mut all = Vec::new();
    for (case, functions) in [
        ("SHA-256", SHA_256),
        ("SHA-512", SHA_512),
        ("HMAC-SHA256", HMAC),
        ("HKDF-SHA256", HKDF),
    ] {
        for length in LENGTHS {
            // Each library must agree with the last.
            let (_, reference) = functions[functions.len() - 1];
            let entry = |&(name, function): &(&str, Function)| {
                Entry::new(name, move || {
                    let expected = Output::of(|out| reference(&pattern(length), out))?;
                    Workload::expecting(
                        boxed(move |input, out| function(input, out)),
                        pattern(length),
                        &expected,
                    )
                })
            };
            all.push(
                Comparison::new(STUDY, "Hashing", case, functions.iter().map(entry)).bytes(length),
            );
        }
    }
    all
}

fn give(out: &mut Output, bytes: impl AsRef<[u8]>) -> Result<()> {
    out.put(bytes);
    Ok(())
}

const SHA_256: &[(&str, Function)] = &[
    ("AWS-LC, direct", |input, out| {
        give(
            out,
            aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, input),
        )
    }),
    ("RustCrypto, direct", |input, out| {
        give(out, Sha256::digest(input))
    }),
    ("ring, direct", |input, out| {
        give(out, ring::digest::digest(&ring::digest::SHA256, input))
    }),
];

const SHA_512: &[(&str, Function)] = &[
    ("AWS-LC, direct", |input, out| {
        give(
            out,
            aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA512, input),
        )
    }),
    ("RustCrypto, direct", |input, out| {
        give(out, Sha512::digest(input))
    }),
    ("ring, direct", |input, out| {
        give(out, ring::digest::digest(&ring::digest::SHA512, input))
    }),
];

/// HKDF's extract is HMAC, with the salt as its key.
const HMAC: &[(&str, Function)] = &[
    ("AWS-LC", |input, out| {
        give(out, Through::<AwsLc>::extract(KEY, input)?)
    }),
    ("AWS-LC, direct", |input, out| {
        use aws_lc_rs::hmac::{HMAC_SHA256, Key, sign};
        give(out, sign(&Key::new(HMAC_SHA256, KEY), input))
    }),
    ("RustCrypto", |input, out| {
        give(out, Through::<RustCrypto>::extract(KEY, input)?)
    }),
    ("RustCrypto, direct", |input, out| {
        give(
            out,
            hmac::Hmac::<Sha256>::new_from_slice(KEY)?
                .chain_update(input)
                .finalize()
                .into_bytes(),
        )
    }),
    ("ring", |input, out| {
        give(out, Through::<Ring>::extract(KEY, input)?)
    }),
    ("ring, direct", |input, out| {
        use ring::hmac::{HMAC_SHA256, Key, sign};
        give(out, sign(&Key::new(HMAC_SHA256, KEY), input))
    }),
];

/// Extracts from the input, and expands 32 bytes.
const HKDF: &[(&str, Function)] = &[
    ("AWS-LC", |input, out| {
        expanded(out, |okm| {
            Ok(Through::<AwsLc>::expand(
                &Through::<AwsLc>::extract(KEY, input)?,
                INFO,
                okm,
            )?)
        })
    }),
    ("AWS-LC, direct", |input, out| {
        use aws_lc_rs::hkdf::{HKDF_SHA256, Salt};
        expanded(out, |okm| {
            Ok(Salt::new(HKDF_SHA256, KEY)
                .extract(input)
                .expand(&[INFO], HKDF_SHA256)?
                .fill(okm)?)
        })
    }),
    ("RustCrypto", |input, out| {
        expanded(out, |okm| {
            Ok(Through::<RustCrypto>::expand(
                &Through::<RustCrypto>::extract(KEY, input)?,
                INFO,
                okm,
            )?)
        })
    }),
    ("RustCrypto, direct", |input, out| {
        expanded(out, |okm| {
            Ok(hkdf::Hkdf::<Sha256>::new(Some(KEY), input).expand(INFO, okm)?)
        })
    }),
    ("ring", |input, out| {
        expanded(out, |okm| {
            Ok(Through::<Ring>::expand(
                &Through::<Ring>::extract(KEY, input)?,
                INFO,
                okm,
            )?)
        })
    }),
    ("ring, direct", |input, out| {
        use ring::hkdf::{HKDF_SHA256, Salt};
        let prk = Salt::new(HKDF_SHA256, KEY).extract(input);
        expanded(out, |okm| {
            prk.expand(&[INFO], HKDF_SHA256)
                .and_then(|it| it.fill(okm))
                .map_err(|error| anyhow!("ring: {error}"))
        })
    }),
];

fn expanded(out: &mut Output, expand: impl FnOnce(&mut [u8]) -> Result<()>) -> Result<()> {
    let mut okm = [0; 32];
    expand(&mut okm)?;
    give(out, okm)
}
