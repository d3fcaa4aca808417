//! The hybrids: ML-KEM and a curve under one seed, with their secrets hashed together.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::marker::PhantomData;

use hpke_core::algorithm::kem::{KemAlgorithm, P256, P384, X25519};
#[cfg(feature = "alloc")]
use hpke_core::internal::results;
use hpke_core::kem::{CheckedDh, Encapsulation, Kem, KemFor};
use hpke_core::primitive::{Agreement, Dh, Point, Provider};
use hpke_core::{ByteArray, Entropy, Error, Field, Generator, Secret};

use crate::markers::{HybridParameters, MlKem768, MlKem768P256, MlKem1024, MlKem1024P384, XWing};
use crate::primitive::{MlKem, check_encapsulation_key};
use crate::pure::{Expanded, derive_seed};

/// Room for ML-KEM's seed and the longest curve seed, which is P-256's.
const MAX_SEEDS_LEN: usize = 64 + 128;

/// The hybrid `K` over the ML-KEM implementation `M` and the Diffie-Hellman implementation `D`.
#[derive(Debug)]
pub struct Hybrid<K, M, D>(PhantomData<fn(K) -> (M, D)>);

type CurvePoint<K, D> =
    Point<<K as HybridParameters>::Curve, <D as Dh<<K as HybridParameters>::Curve>>::PublicKey>;
type CurveBytes<K> = <<K as HybridParameters>::Curve as KemAlgorithm>::PublicKey;
type Ciphertext<K> = <<K as HybridParameters>::MlKem as KemAlgorithm>::Enc;

impl<K: HybridParameters, M: MlKem<K::MlKem>, D: Dh<K::Curve>> Kem<K> for Hybrid<K, M, D> {
    type PublicKey = Expanded<K::PublicKey, (M::EncapsulationKey, CurvePoint<K, D>)>;
    type PrivateKey = (M::DecapsulationKey, D::PrivateKey);
    type Role = D::Role;
    type Generator = D::Generator;
    const LIBRARIES: &'static [&'static str] = &[M::LIBRARY, D::LIBRARY];

    fn public_key(bytes: &K::PublicKey) -> Result<Self::PublicKey, Error> {
        let (key, point): (&<K::MlKem as KemAlgorithm>::PublicKey, _) =
            split(Field::PublicKey, bytes.as_ref())?;
        check_encapsulation_key(key.as_ref())?;
        let point = CheckedDh::<K::Curve, D>::public_key(point)?;
        Ok(Expanded {
            bytes: *bytes,
            expanded: (M::encapsulation_key(key)?, point),
        })
    }

    fn key_pair(seed: &[u8; 32]) -> Result<(Self::PrivateKey, Self::PublicKey), Error> {
        let mut seeds = Secret::<[u8; MAX_SEEDS_LEN]>::zeroed();
        let seeds = &mut seeds.as_mut()[..64 + K::CurveSeed::LEN];
        M::shake256(core::iter::once(&seed[..]), seeds)?;
        let (ml_kem_seed, curve_seed) = split(Field::PrivateKey, seeds)?;

        let (scalar, point) = Self::curve_key(curve_seed)?;
        let mut key_bytes = ByteArray::ZERO;
        let (decapsulation_key, key) = M::key_pair(ml_kem_seed, &mut key_bytes)?;
        let bytes = join(key_bytes.as_ref(), point.as_ref());
        Ok((
            (decapsulation_key, scalar),
            Expanded {
                bytes,
                expanded: (key, point),
            },
        ))
    }

    fn derive_private_key(ikm: &[u8]) -> Result<Secret<[u8; 32]>, Error> {
        derive_seed::<K::MlKem, M, _>(K::ID, ikm)
    }

    fn encap_with_rng(
        recipient: &Self::PublicKey,
        rng: &mut dyn Entropy,
    ) -> Result<Encapsulation<K>, Error> {
        let mut randomness = Secret::<[u8; MAX_SEEDS_LEN]>::zeroed();
        let randomness = &mut randomness.as_mut()[..32 + K::CurveSeed::LEN];
        rng.fill(randomness)?;
        let (m, curve_seed) = split(Field::PrivateKey, randomness)?;

        let (ephemeral, point) = Self::curve_key(curve_seed)?;
        let dh = CheckedDh::<K::Curve, D>::agree(&ephemeral, &recipient.expanded.1)?;
        Self::finish_encap(recipient, m, &(*point.bytes(), dh))
    }

    fn encap(recipient: &Self::PublicKey) -> Result<Encapsulation<K>, Error> {
        let agreement = CheckedDh::<K::Curve, D>::agree_once(&recipient.expanded.1)?;
        Self::finish_encap(recipient, Self::random_m()?.array(), &agreement)
    }

    fn decap(
        recipient: (&Self::PrivateKey, &Self::PublicKey),
        enc: &K::Enc,
    ) -> Result<Secret<[u8; 32]>, Error> {
        let (_, point) = Self::halves(enc)?;
        let dh = CheckedDh::<K::Curve, D>::agree(
            &recipient.0.1,
            &CheckedDh::<K::Curve, D>::enc(point)?,
        )?;
        Self::finish_decap(recipient, enc, &dh)
    }

    #[cfg(feature = "alloc")]
    fn encap_batch(recipients: &[&Self::PublicKey]) -> Vec<Result<Encapsulation<K>, Error>> {
        let points: Vec<_> = recipients
            .iter()
            .map(|recipient| &recipient.expanded.1)
            .collect();
        let agreements = CheckedDh::<K::Curve, D>::agree_once_batch(&points);
        results::and_then(recipients, &agreements, |recipient, agreement| {
            Self::finish_encap(recipient, Self::random_m()?.array(), agreement)
        })
    }

    #[cfg(feature = "alloc")]
    fn decap_batch(
        recipient: (&Self::PrivateKey, &Self::PublicKey),
        encs: &[&K::Enc],
    ) -> Vec<Result<Secret<[u8; 32]>, Error>> {
        let points = encs
            .iter()
            .map(|enc| Self::halves(enc).map(|(_, point)| point));
        let dhs = results::on_valid(points, |points| {
            CheckedDh::<K::Curve, D>::agree_batch(&recipient.0.1, points)
        });
        results::and_then(encs, &dhs, |enc, dh| Self::finish_decap(recipient, enc, dh))
    }
}

impl<K: HybridParameters, M: MlKem<K::MlKem>, D: Dh<K::Curve>> Hybrid<K, M, D> {
    /// `RandomScalar`: the first block of `seed` that is a private key.
    fn curve_key(seed: &K::CurveSeed) -> Result<(D::PrivateKey, CurvePoint<K, D>), Error> {
        for candidate in seed
            .as_ref()
            .chunks_exact(<K::Curve as KemAlgorithm>::PrivateKey::LEN)
        {
            match CheckedDh::<K::Curve, D>::private_key(ByteArray::view(
                Field::PrivateKey,
                candidate,
            )?) {
                Err(Error::InvalidPrivateKey) => {}
                result => return result,
            }
        }
        Err(Error::DeriveKeyPair)
    }

    fn random_m() -> Result<Secret<[u8; 32]>, Error> {
        let mut m = Secret::zeroed();
        // Each half draws from its own library, as it would alone, unless ML-KEM's has no generator.
        if M::Generator::AVAILABLE {
            M::Generator::fill(m.as_mut())?;
        } else {
            D::Generator::fill(m.as_mut())?;
        }
        Ok(m)
    }

    fn halves(enc: &K::Enc) -> Result<(&Ciphertext<K>, &CurveBytes<K>), Error> {
        split(Field::Enc, enc.as_ref())
    }

    fn finish_encap(
        recipient: &<Self as Kem<K>>::PublicKey,
        m: &[u8; 32],
        (point, dh): &Agreement<K::Curve>,
    ) -> Result<Encapsulation<K>, Error> {
        let mut ciphertext = ByteArray::ZERO;
        let ml_kem_secret = M::encapsulate(&recipient.expanded.0, m, &mut ciphertext)?;
        let shared_secret = Self::combine(&ml_kem_secret, dh, point, recipient)?;
        Ok((join(ciphertext.as_ref(), point.as_ref()), shared_secret))
    }

    fn finish_decap(
        (key, recipient): (&<Self as Kem<K>>::PrivateKey, &<Self as Kem<K>>::PublicKey),
        enc: &K::Enc,
        dh: &[u8],
    ) -> Result<Secret<[u8; 32]>, Error> {
        let (ciphertext, point) = Self::halves(enc)?;
        Self::combine(&M::decapsulate(&key.0, ciphertext)?, dh, point, recipient)
    }

    /// ML-KEM's secret already binds its ciphertext and key, so only the curve's are hashed.
    fn combine(
        ml_kem_secret: &[u8],
        dh: &[u8],
        point: &CurveBytes<K>,
        recipient: &<Self as Kem<K>>::PublicKey,
    ) -> Result<Secret<[u8; 32]>, Error> {
        let pieces = [
            ml_kem_secret,
            dh,
            point.as_ref(),
            recipient.expanded.1.as_ref(),
            K::LABEL,
        ];
        let mut shared_secret = Secret::zeroed();
        M::sha3_256(pieces.into_iter(), shared_secret.array_mut())?;
        Ok(shared_secret)
    }
}

fn split<A: ByteArray, B: ByteArray>(field: Field, bytes: &[u8]) -> Result<(&A, &B), Error> {
    let (first, second) = bytes.split_at(A::LEN);
    Ok((A::view(field, first)?, B::view(field, second)?))
}

fn join<B: ByteArray>(first: &[u8], second: &[u8]) -> B {
    let mut joined = B::ZERO;
    let (head, tail) = joined.as_mut().split_at_mut(first.len());
    head.copy_from_slice(first);
    tail.copy_from_slice(second);
    joined
}

impl<P> KemFor<P> for XWing
where
    P: Provider<MlKem768, Impl: MlKem<MlKem768>> + Provider<X25519, Impl: Dh<X25519>>,
{
    type Kem = Hybrid<Self, <P as Provider<MlKem768>>::Impl, <P as Provider<X25519>>::Impl>;
}

impl<P> KemFor<P> for MlKem768P256
where
    P: Provider<MlKem768, Impl: MlKem<MlKem768>> + Provider<P256, Impl: Dh<P256>>,
{
    type Kem = Hybrid<Self, <P as Provider<MlKem768>>::Impl, <P as Provider<P256>>::Impl>;
}

impl<P> KemFor<P> for MlKem1024P384
where
    P: Provider<MlKem1024, Impl: MlKem<MlKem1024>> + Provider<P384, Impl: Dh<P384>>,
{
    type Kem = Hybrid<Self, <P as Provider<MlKem1024>>::Impl, <P as Provider<P384>>::Impl>;
}
