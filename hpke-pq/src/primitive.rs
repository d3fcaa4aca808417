//! What a backend supplies for ML-KEM, and the check that its keys must pass first.

use hpke_core::primitive::Implements;
use hpke_core::{Error, Generator, Secret};

use crate::markers::MlKemParameters;

const Q: u64 = 3329;

/// ML-KEM with the parameters `K`, in the deterministic forms of FIPS 203, section 6.
///
/// It also lends its two hashes to the hybrids and to key derivation, so those need no further
/// algorithm from the provider.
pub trait MlKem<K: MlKemParameters>: Implements<K> {
    /// An encapsulation key, with its matrix expanded if the library can keep it.
    type EncapsulationKey: Clone + Send + Sync + 'static;
    /// An expanded decapsulation key. It should wipe itself on drop.
    type DecapsulationKey: Send + Sync + 'static;
    /// The randomness for new keys and for encapsulation.
    type Generator: Generator;

    /// `ML-KEM.KeyGen_internal(d, z)`. The serialized encapsulation key goes to `public`.
    fn key_pair(
        seed: &[u8; 64],
        public: &mut K::PublicKey,
    ) -> Result<(Self::DecapsulationKey, Self::EncapsulationKey), Error>;

    /// Expands a key that has passed the modulus check.
    fn encapsulation_key(bytes: &K::PublicKey) -> Result<Self::EncapsulationKey, Error>;

    /// `ML-KEM.Encaps_internal(ek, m)`.
    fn encapsulate(
        key: &Self::EncapsulationKey,
        m: &[u8; 32],
        ciphertext: &mut K::Enc,
    ) -> Result<Secret<[u8; 32]>, Error>;

    /// `ML-KEM.Decaps_internal(dk, c)`. A wrong ciphertext gives a wrong secret, not an error.
    fn decapsulate(
        key: &Self::DecapsulationKey,
        ciphertext: &K::Enc,
    ) -> Result<Secret<[u8; 32]>, Error>;

    /// SHA3-256 of the concatenation of `pieces`, which hold at most 512 bytes together.
    fn sha3_256<'a>(
        pieces: impl Iterator<Item = &'a [u8]>,
        out: &mut [u8; 32],
    ) -> Result<(), Error>;

    /// SHAKE256 of the concatenation of `pieces`.
    fn shake256<'a>(pieces: impl Iterator<Item = &'a [u8]>, out: &mut [u8]) -> Result<(), Error>;

    /// [`encapsulate`](Self::encapsulate) at each index of four slices of one length.
    fn encapsulate_batch(
        keys: &[&Self::EncapsulationKey],
        ms: &[[u8; 32]],
        ciphertexts: &mut [K::Enc],
        secrets: &mut [Secret<[u8; 32]>],
    ) -> Result<(), Error> {
        for (((key, m), ciphertext), secret) in keys.iter().zip(ms).zip(ciphertexts).zip(secrets) {
            *secret = Self::encapsulate(key, m, ciphertext)?;
        }
        Ok(())
    }

    /// [`decapsulate`](Self::decapsulate) at each index of two slices of one length.
    fn decapsulate_batch(
        key: &Self::DecapsulationKey,
        ciphertexts: &[&K::Enc],
        secrets: &mut [Secret<[u8; 32]>],
    ) -> Result<(), Error> {
        for (ciphertext, secret) in ciphertexts.iter().zip(secrets) {
            *secret = Self::decapsulate(key, ciphertext)?;
        }
        Ok(())
    }

    /// Fills each `outs[i]` with the [`sha3_256`](Self::sha3_256) of the pieces `input(i)`.
    fn sha3_256_batch<'a, M: Iterator<Item = &'a [u8]>>(
        input: impl Fn(usize) -> M,
        outs: &mut [Secret<[u8; 32]>],
    ) -> Result<(), Error> {
        let mut outs = outs.iter_mut().enumerate();
        outs.try_for_each(|(index, out)| Self::sha3_256(input(index), out.array_mut()))
    }
}

/// The modulus check of FIPS 203, section 7.2: every 12-bit coefficient is below q.
pub(crate) fn check_encapsulation_key(key: &[u8]) -> Result<(), Error> {
    /// The lowest bit of each of four coefficients.
    const EACH: u64 = 0x001_001_001_001;
    /// Makes a coefficient carry out of its 12 bits if it is q or more.
    const SLACK: u64 = ((1 << 12) - Q) * EACH;

    // The last 32 bytes are the matrix's seed.
    let (fours, _) = key[..key.len() - 32].as_chunks();
    let carries = fours.iter().fold(0, |carries, &[a, b, c, d, e, f]| {
        let four = u64::from_le_bytes([a, b, c, d, e, f, 0, 0]);
        carries | ((four + SLACK) ^ four ^ SLACK)
    });
    if carries & (EACH << 12) == 0 {
        Ok(())
    } else {
        Err(Error::InvalidPublicKey)
    }
}

#[test]
fn the_modulus_check_judges_every_value_in_every_place() {
    for others in [0, Q - 1] {
        for place in 0..4 {
            for value in 0..1 << 12 {
                let coefficient = |i| (if i == place { value } else { others }) << (12 * i);
                let four: u64 = (0..4).map(coefficient).sum();
                let mut key = [0xff; 6 + 32];
                key[..6].copy_from_slice(&four.to_le_bytes()[..6]);
                assert_eq!(check_encapsulation_key(&key).is_ok(), value < Q);
            }
        }
    }
}
