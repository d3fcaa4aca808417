//! The Diffie-Hellman trait, over the engines and a wrapped provider.

use alloc::vec;
use alloc::vec::Vec;

use hpke_core::algorithm::kem::X25519;
use hpke_core::primitive::{Agreement, Dh, Implements, Point, Provider};
use hpke_core::{Error, Generator, Secret};

use super::Bytes;
use super::engine::{Batch, Engine, single};
use super::kernel::Job;
use crate::path::{Path, Selection};
use crate::provider::{Simd, library_over};

type Wrapped<P> = crate::provider::Wrapped<P, X25519>;
type Peer<P> = Point<X25519, <Wrapped<P> as Dh<X25519>>::PublicKey>;

impl<P, S: Selection> Simd<P, S> {
    /// The path that batches take on this CPU.
    pub fn batch_path() -> Path {
        Batch::select::<S>().map_or(Path::Wrapped, |batch| batch.path)
    }

    /// The path that single messages take on this CPU, as does a batch's short remainder.
    pub fn single_path() -> Path {
        single::<S>().map_or(Path::Wrapped, |_| Path::Avx512Ifma)
    }
}

impl<P: Provider<X25519> + 'static, S: Selection> Provider<X25519> for Simd<P, S> {
    type Impl = Self;
}

impl<P: Provider<X25519> + 'static, S: Selection> Implements<X25519> for Simd<P, S> {
    const LIBRARY: &'static str = library_over::<Wrapped<P>, X25519>();
}

impl<P: Provider<X25519, Impl: Dh<X25519>> + 'static, S: Selection> Dh<X25519> for Simd<P, S> {
    type PublicKey = <Wrapped<P> as Dh<X25519>>::PublicKey;
    type PrivateKey = (Secret<Bytes>, <Wrapped<P> as Dh<X25519>>::PrivateKey);
    type Role = <Wrapped<P> as Dh<X25519>>::Role;
    type Generator = <Wrapped<P> as Dh<X25519>>::Generator;

    fn public_key(bytes: &Bytes) -> Result<Self::PublicKey, Error> {
        Wrapped::<P>::public_key(bytes)
    }

    fn private_key(bytes: &Bytes) -> Result<(Self::PrivateKey, Peer<P>), Error> {
        let (key, public) = Wrapped::<P>::private_key(bytes)?;
        Ok(((Secret::from(bytes), key), public))
    }

    fn agree((scalar, key): &Self::PrivateKey, peer: &Peer<P>) -> Result<Secret<Bytes>, Error> {
        match single::<S>() {
            Some(engine) => Ok(agree_alone(engine, scalar, peer.bytes())),
            None => Wrapped::<P>::agree(key, peer),
        }
    }

    fn agree_once(peer: &Peer<P>) -> Result<Agreement<X25519>, Error> {
        let Some(engine) = single::<S>() else {
            return Wrapped::<P>::agree_once(peer);
        };
        let mut scalar = Secret::<Bytes>::zeroed();
        Self::Generator::fill(scalar.as_mut())?;
        // For one base-point multiplication, the wrapped provider's tables beat a vector.
        match Wrapped::<P>::private_key(scalar.array()) {
            Ok((_, public)) => Ok((*public.bytes(), agree_alone(engine, &scalar, peer.bytes()))),
            Err(Error::SendOnly) => Wrapped::<P>::agree_once(peer),
            Err(error) => Err(error),
        }
    }

    fn agree_batch(
        key: &Self::PrivateKey,
        peers: &[&Peer<P>],
    ) -> Vec<Result<Secret<Bytes>, Error>> {
        let mut results = Vec::with_capacity(peers.len());
        if let Some((engine, points)) = for_lanes::<S, _>(peers) {
            let shared = multiply(engine, &vec![key.0.array(); points.len()], Some(&points));
            results.resize_with(points.len(), || Ok(Secret::zeroed()));
            for (result, shared) in results.iter_mut().flatten().zip(&shared.0) {
                *result.array_mut() = *shared;
            }
        }
        let rest = &peers[results.len()..];
        results.extend(rest.iter().map(|peer| Self::agree(key, peer)));
        results
    }

    fn agree_once_batch(peers: &[&Peer<P>]) -> Vec<Result<Agreement<X25519>, Error>> {
        let mut results = Vec::with_capacity(peers.len());
        if let Some((engine, points)) = for_lanes::<S, _>(peers) {
            let mut scalars = Secrets::zeroed(points.len());
            if let Err(error) = Self::Generator::fill(scalars.0.as_flattened_mut()) {
                return vec![Err(error); peers.len()];
            }
            let scalars: Vec<_> = scalars.0.iter().collect();
            let public = multiply(engine, &scalars, None);
            let shared = multiply(engine, &scalars, Some(&points));
            results.extend(
                public
                    .0
                    .iter()
                    .map(|public| Ok((*public, Secret::zeroed()))),
            );
            for ((_, result), shared) in results.iter_mut().flatten().zip(&shared.0) {
                *result.array_mut() = *shared;
            }
        }
        let rest = &peers[results.len()..];
        results.extend(rest.iter().map(|peer| Self::agree_once(peer)));
        results
    }
}

/// The leading peers that should go on lanes, if any.
fn for_lanes<'a, S: Selection, Parsed>(
    peers: &[&'a Point<X25519, Parsed>],
) -> Option<(Engine, Vec<&'a Bytes>)> {
    let batch = Batch::select::<S>()?;
    let share = &peers[..batch.share(peers.len())];
    (!share.is_empty()).then(|| {
        (
            batch.engine,
            share.iter().map(|peer| peer.bytes()).collect(),
        )
    })
}

fn multiply(engine: Engine, scalars: &[&Bytes], points: Option<&[&Bytes]>) -> Secrets {
    let mut outputs = Secrets::zeroed(scalars.len());
    engine.run(Job {
        scalars,
        points,
        outputs: &mut outputs.0,
    });
    outputs
}

fn agree_alone(engine: Engine, scalar: &Secret<Bytes>, point: &Bytes) -> Secret<Bytes> {
    let mut shared = Secret::zeroed();
    let outputs = core::slice::from_mut(shared.array_mut());
    engine.run(Job {
        scalars: &[scalar.array()],
        points: Some(&[point]),
        outputs,
    });
    shared
}

/// Wiped on drop. Results are copied out of it in place, since a move would leave a copy behind.
struct Secrets(Vec<Bytes>);

impl Secrets {
    fn zeroed(count: usize) -> Self {
        Self(vec![[0; 32]; count])
    }
}

impl Drop for Secrets {
    fn drop(&mut self) {
        self.0.fill([0; 32]);
        zeroize::optimization_barrier(self.0.as_slice());
    }
}
