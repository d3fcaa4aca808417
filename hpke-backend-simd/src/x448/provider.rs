//! The Diffie-Hellman trait, over the engines and a wrapped provider.

use alloc::vec::Vec;
use core::marker::PhantomData;

use hpke_core::algorithm::kem::X448;
use hpke_core::primitive::{Agreement, Dh, Implements, Point, Provider};
use hpke_core::{Error, Generator, Secret};

use super::engine::{Batches, Singles};
use super::{Bytes, LANES};
use crate::path::{Selection, allowed};
use crate::provider::{Simd, Wrapped, library_over};

/// A vector costs the same however full it is. With fewer items, one by one is as fast.
const LEAST: usize = 4;

pub struct Impl<P, S>(PhantomData<fn() -> (P, S)>);

type Inner<P> = Wrapped<P, X448>;
type Peer<P> = Point<X448, <Inner<P> as Dh<X448>>::PublicKey>;

impl<P: Provider<X448> + 'static, S: Selection> Provider<X448> for Simd<P, S> {
    type Impl = Impl<P, S>;
}

impl<P: Provider<X448> + 'static, S: Selection> Implements<X448> for Impl<P, S> {
    const LIBRARY: &'static str = library_over::<Inner<P>, X448>();
}

impl<P: Provider<X448, Impl: Dh<X448>> + 'static, S: Selection> Dh<X448> for Impl<P, S> {
    type PublicKey = <Inner<P> as Dh<X448>>::PublicKey;
    type PrivateKey = (Secret<Bytes>, <Inner<P> as Dh<X448>>::PrivateKey);
    type Role = <Inner<P> as Dh<X448>>::Role;
    type Generator = <Inner<P> as Dh<X448>>::Generator;

    fn public_key(bytes: &Bytes) -> Result<Self::PublicKey, Error> {
        Inner::<P>::public_key(bytes)
    }

    fn private_key(bytes: &Bytes) -> Result<(Self::PrivateKey, Peer<P>), Error> {
        let Some(engine) = singles::<S>() else {
            let (key, public) = Inner::<P>::private_key(bytes)?;
            return Ok(((Secret::from(bytes), key), public));
        };
        let mut encoded = [0; 56];
        engine.multiply(bytes, None, &mut encoded);
        let public = Point::new(encoded, Self::public_key(&encoded)?);
        Ok((Self::private_key_with_public(bytes, &public)?, public))
    }

    fn private_key_with_public(bytes: &Bytes, public: &Peer<P>) -> Result<Self::PrivateKey, Error> {
        let key = Inner::<P>::private_key_with_public(bytes, public)?;
        Ok((Secret::from(bytes), key))
    }

    fn prepared(key: &Peer<P>) -> Option<Self::PublicKey> {
        match singles::<S>() {
            Some(_) => None,
            None => Inner::<P>::prepared(key),
        }
    }

    fn agree((scalar, key): &Self::PrivateKey, peer: &Peer<P>) -> Result<Secret<Bytes>, Error> {
        let Some(engine) = singles::<S>() else {
            return Inner::<P>::agree(key, peer);
        };
        let mut shared = Secret::zeroed();
        engine.multiply(scalar.array(), Some(peer.bytes()), shared.array_mut());
        Ok(shared)
    }

    fn agree_once(peer: &Peer<P>) -> Result<Agreement<X448>, Error> {
        let Some(engine) = singles::<S>() else {
            return Inner::<P>::agree_once(peer);
        };
        let mut scalar = Secret::<Bytes>::zeroed();
        Self::Generator::fill(scalar.as_mut())?;
        let (mut public, mut shared) = ([0; 56], Secret::zeroed());
        engine.multiply(scalar.array(), None, &mut public);
        engine.multiply(scalar.array(), Some(peer.bytes()), shared.array_mut());
        Ok((public, shared))
    }

    fn agree_batch(
        key: &Self::PrivateKey,
        peers: &[&Peer<P>],
    ) -> Vec<Result<Secret<Bytes>, Error>> {
        let mut results = Vec::with_capacity(peers.len());
        for group in peers.chunks(LANES) {
            let Some(engine) = batches::<S>(group.len()) else {
                results.extend(group.iter().map(|peer| Self::agree(key, peer)));
                continue;
            };
            agree_all(
                engine,
                core::slice::from_ref(key.0.array()),
                group,
                |_, u| {
                    results.push(Ok(Secret::zeroed()));
                    if let Some(Ok(shared)) = results.last_mut() {
                        *shared.array_mut() = *u;
                    }
                },
            );
        }
        results
    }

    fn agree_once_batch(peers: &[&Peer<P>]) -> Vec<Result<Agreement<X448>, Error>> {
        let mut results = Vec::with_capacity(peers.len());
        for group in peers.chunks(LANES) {
            let Some(engine) = batches::<S>(group.len()) else {
                results.extend(group.iter().map(|peer| Self::agree_once(peer)));
                continue;
            };
            let mut buffer = Secret::<[u8; 56 * LANES]>::zeroed();
            let scalars = &mut buffer.array_mut().as_chunks_mut().0[..group.len()];
            if let Err(error) = Self::Generator::fill(scalars.as_flattened_mut()) {
                results.extend(group.iter().map(|_| Err(error)));
                continue;
            }
            let mut public = [[0; 56]; LANES];
            engine.multiply(scalars, None, &mut public[..group.len()]);
            agree_all(engine, scalars, group, |lane, u| {
                results.push(Ok((public[lane], Secret::zeroed())));
                if let Some(Ok((_, shared))) = results.last_mut() {
                    *shared.array_mut() = *u;
                }
            });
        }
        results
    }
}

fn singles<S: Selection>() -> Option<Singles> {
    allowed::<S, _>().and_then(Singles::checked)
}

fn batches<S: Selection>(items: usize) -> Option<Batches> {
    (allowed::<S, _>().filter(|_| items >= LEAST)).and_then(Batches::checked)
}

/// Hands each lane's result to `take`. It is lent, since a move would leave a copy behind.
fn agree_all<Parsed>(
    engine: Batches,
    scalars: &[Bytes],
    peers: &[&Point<X448, Parsed>],
    mut take: impl FnMut(usize, &Bytes),
) {
    let points: [_; LANES] = core::array::from_fn(|lane| peers[lane.min(peers.len() - 1)].bytes());
    let mut buffer = Secret::<[u8; 56 * LANES]>::zeroed();
    let products = &mut buffer.array_mut().as_chunks_mut().0[..peers.len()];
    engine.multiply(scalars, Some(&points), products);
    for (lane, product) in products.iter().enumerate() {
        take(lane, product);
    }
}
