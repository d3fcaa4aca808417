//! Lets checks reach what HPKE's keys, which are seeds, cannot. Not part of the API.
//!
//! Each function gives `None` where `S` allows no path on this CPU.

use hpke_core::ByteArray;
use hpke_pq::MlKemParameters;

use super::keys::PrivateKey;
use super::provider::parameters;
use super::self_check::select;
use crate::path::Selection;

/// The encapsulation key for given (ρ, σ), so that a trace can hold the public ρ fixed.
pub fn generate_from<K: MlKemParameters, S: Selection>(
    seeds: &[[u8; 32]; 2],
    z: &[u8; 32],
) -> Option<K::PublicKey> {
    let (engine, mut public) = (select::<S>(parameters::<K>())?, K::PublicKey::ZERO);
    PrivateKey::from_seeds(engine, parameters::<K>(), seeds, z, public.as_mut());
    Some(public)
}

/// Decapsulates with a key in the expanded form, which is all that NIST's vectors give.
pub fn decapsulate_expanded<K: MlKemParameters, S: Selection>(
    key: &[u8],
    ciphertext: &K::Enc,
) -> Option<[u8; 32]> {
    let (engine, mut secret) = (select::<S>(parameters::<K>())?, [0; 32]);
    let key = PrivateKey::from_expanded(engine, parameters::<K>(), key);
    key.decapsulate(ciphertext.as_ref(), &mut secret);
    Some(secret)
}
