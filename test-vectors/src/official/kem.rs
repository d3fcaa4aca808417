//! One vector of a KEM alone.

use hpke_kit::dynamic::Suite;
use serde_json::Value;

use crate::exchange::Script;
use crate::files::{bytes, text};
use crate::provider::{Algorithms, receives};
use crate::report::Ran;
use crate::verify::{Outcome, same};

pub(super) fn hybrid(
    provider: &Algorithms,
    kem_id: u16,
    vector: &Value,
    randomness: &str,
) -> Outcome<Ran> {
    let Some(suite) = provider.with_kem(kem_id) else {
        return Ok(Ran::Lacking);
    };
    let field = |name| bytes(vector, name);
    let (public, enc, shared_secret) = (field("pk")?, field("ct")?, field("ss")?);
    same(
        "the imported public key",
        suite.public_key(&public)?,
        &public,
    )?;
    if !receives(suite) {
        return Ok(Ran::Partly);
    }
    let key = suite.private_key(&field("seed")?)?;
    same("the private key", key.to_bytes(), field("sk")?)?;
    same("the public key", key.public_key(), &public)?;
    check_encap(suite, &public, &field(randomness)?, &enc, &shared_secret)?;
    same(
        "decap's shared secret",
        suite.decap(&key, &enc)?,
        shared_secret,
    )?;
    Ok(Ran::Fully)
}

pub(super) fn acvp(
    provider: &Algorithms,
    group: &Value,
    test: &Value,
    answer: &Value,
) -> Outcome<Ran> {
    let kem_id = match text(group, "parameterSet")? {
        "ML-KEM-512" => 0x0040,
        "ML-KEM-768" => 0x0041,
        "ML-KEM-1024" => 0x0042,
        other => return Err(format!("unknown parameter set {other}").into()),
    };
    let Some(suite) = provider.with_kem(kem_id) else {
        return Ok(Ran::Lacking);
    };
    match group["function"].as_str() {
        None => {
            let key = suite.private_key(&[bytes(test, "d")?, bytes(test, "z")?].concat())?;
            same("ek", key.public_key(), bytes(answer, "ek")?)?;
        }
        Some("encapsulation") => {
            let (enc, shared_secret) = (bytes(answer, "c")?, bytes(answer, "k")?);
            check_encap(
                suite,
                &bytes(test, "ek")?,
                &bytes(test, "m")?,
                &enc,
                &shared_secret,
            )?;
        }
        // These give only an expanded private key, and HPKE's private keys are seeds.
        Some("decapsulation") => return Ok(Ran::Lacking),
        Some(other) => return Err(format!("unknown function {other}").into()),
    }
    Ok(Ran::Fully)
}

fn check_encap(
    suite: Suite,
    public: &[u8],
    randomness: &[u8],
    expected_enc: &[u8],
    expected_secret: &[u8],
) -> Outcome {
    let mut rng = Script(randomness);
    let (enc, shared_secret) = suite.encap_with_rng(&suite.public_key(public)?, &mut rng)?;
    rng.finish()?;
    same("enc", enc, expected_enc)?;
    same("encap's shared secret", shared_secret, expected_secret)
}
