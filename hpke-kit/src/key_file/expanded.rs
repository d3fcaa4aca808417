//! RFC 9935's check that an expanded ML-KEM key is the one that its seed gives.
//!
//! HPKE never uses the expanded form, so no provider has to produce it. The `ml-kem` crate does,
//! whichever provider then holds the key. For ML-KEM-1024 it needs too much stack, so AWS-LC does
//! where the build has it.

// The crate deprecates the expanded form in favour of seeds, but OpenSSL writes it by default.
#![expect(deprecated)]

use crypto_bigint::ctutils::CtEq;
use hpke_core::internal::wiping::scrub_after;
use ml_kem::{ExpandedKeyEncoding, Seed, ml_kem_512, ml_kem_768};
use zeroize::Zeroizing;

use crate::{Error, KeyFileError};

/// The length of each parameter set's expanded key.
pub(super) const LENS: [usize; 3] = [1632, 2400, 3168];

pub(super) fn check(kem_id: u16, seed: &[u8], expanded: &[u8]) -> Result<(), Error> {
    let seed = Zeroizing::new(Seed::try_from(seed).map_err(|_| KeyFileError::Malformed)?);
    let matches = match kem_id {
        0x0040 => {
            expands_to::<ml_kem_512::DecapsulationKey, { 32 << 10 }>(generate, &seed, expanded)
        }
        0x0041 => expands_to::<_, { 52 << 10 }>(generate_768, &seed, expanded),
        #[cfg(all(feature = "aws-lc", feature = "pq"))]
        0x0042 => scrub_after::<{ 32 << 10 }, _>(|| aws_lc_expands_to(&seed, expanded))?,
        #[cfg(not(all(feature = "aws-lc", feature = "pq")))]
        0x0042 => expands_to::<ml_kem::ml_kem_1024::DecapsulationKey, { 80 << 10 }>(
            generate, &seed, expanded,
        ),
        _ => false,
    };
    matches
        .then_some(())
        .ok_or(KeyFileError::MismatchedSeed.into())
}

/// The crate leaves copies of the key up to `DEPTH` bytes down the stack, which are then zeroed.
/// Inlined, the three parameter sets' keys and these two steps would add up on the stack.
#[inline(never)]
fn expands_to<K: ExpandedKeyEncoding, const DEPTH: usize>(
    generate: fn(&Seed) -> K,
    seed: &Seed,
    expanded: &[u8],
) -> bool {
    #[inline(never)]
    fn is_encoded_as(key: &impl ExpandedKeyEncoding, expanded: &[u8]) -> bool {
        let encoded = Zeroizing::new(key.to_expanded_bytes());
        encoded.as_slice().ct_eq(expanded).into()
    }

    scrub_after::<DEPTH, _>(|| is_encoded_as(&generate(seed), expanded))
}

#[inline(never)]
fn generate<K: From<Seed>>(seed: &Seed) -> K {
    K::from(*seed)
}

/// The backend's copy of that code, if there is one. With a second caller, a build for size would
/// stop inlining it, which takes both past the stack limit.
fn generate_768(seed: &Seed) -> ml_kem_768::DecapsulationKey {
    #[cfg(all(feature = "rustcrypto", feature = "pq"))]
    return <hpke_pq::MlKem768 as hpke_backend_rustcrypto::KnownMlKem>::generate(&seed.0);
    #[cfg(not(all(feature = "rustcrypto", feature = "pq")))]
    generate(seed)
}

#[cfg(all(feature = "aws-lc", feature = "pq"))]
#[inline(never)]
fn aws_lc_expands_to(seed: &Seed, expanded: &[u8]) -> Result<bool, Error> {
    let mut expected = crate::Secret::zeroed();
    hpke_backend_awslc::expand_ml_kem_1024(&seed.0, expected.array_mut())?;
    Ok(expected[..].ct_eq(expanded).into())
}
