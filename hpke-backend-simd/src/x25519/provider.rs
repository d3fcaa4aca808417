//! The Diffie-Hellman trait, over the engines and a wrapped provider.

// No CPU without atomics has lanes, so there is never a table to share there.
#[cfg(not(target_has_atomic = "ptr"))]
use alloc::boxed::Box as Arc;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;
use core::marker::PhantomData;

use hpke_core::algorithm::kem::X25519;
use hpke_core::primitive::{Agreement, Dh, Implements, Point, Provider};
use hpke_core::{Error, Generator, Secret};

use super::Bytes;
use super::batch::{Batch, TableBatch};
use super::engine::{BatchEngine, SingleEngine, TableEngine};
use super::single::{Operand, Single};
use super::table::{BASE, Table};
use crate::path::{Path, Selection};
use crate::provider::{Simd, library_over};

pub(super) type Wrapped<P> = crate::provider::Wrapped<P, X25519>;
pub(super) type WrappedKey<P> = <Wrapped<P> as Dh<X25519>>::PublicKey;
pub(super) type Peer<W> = Point<X25519, PublicKey<W>>;

impl<P, S: Selection> Simd<P, S> {
    /// The path that X25519 batches take on this CPU.
    pub fn batch_path() -> Path {
        BatchEngine::select::<S>().map_or(Path::Wrapped, BatchEngine::path)
    }

    /// The path that single X25519 messages take on this CPU, as does a batch's short remainder.
    pub fn single_path() -> Path {
        SingleEngine::select::<S>().map_or(Path::Wrapped, |_| Path::Avx512Ifma)
    }
}

impl<P: Provider<X25519> + 'static, S: Selection> Provider<X25519> for Simd<P, S> {
    type Impl = Impl<P, S>;
}

/// The X25519 of [`Simd`].
pub struct Impl<P, S>(PhantomData<fn() -> (P, S)>);

impl<P: Provider<X25519> + 'static, S: Selection> Implements<X25519> for Impl<P, S> {
    const LIBRARY: &'static str = library_over::<Wrapped<P>, X25519>();
}

/// The wrapped provider's public key `W`, and what preparing it made.
#[derive(Clone)]
pub struct PublicKey<W> {
    wrapped: W,
    prepared: Option<Prepared>,
}

#[derive(Clone)]
enum Prepared {
    Here(TableEngine, Arc<Table>),
    ByWrapped,
}

impl<W: Clone> PublicKey<W> {
    pub(super) fn wrap(point: &Point<X25519, W>) -> Peer<W> {
        Point::new(
            *point.bytes(),
            Self {
                wrapped: point.parsed().clone(),
                prepared: None,
            },
        )
    }

    pub(super) fn unwrap(peer: &Peer<W>) -> Point<X25519, W> {
        Point::new(*peer.bytes(), peer.parsed().wrapped.clone())
    }
}

impl<P: Provider<X25519, Impl: Dh<X25519>> + 'static, S: Selection> Dh<X25519> for Impl<P, S> {
    type PublicKey = PublicKey<WrappedKey<P>>;
    type PrivateKey = (Secret<Bytes>, <Wrapped<P> as Dh<X25519>>::PrivateKey);
    type Role = <Wrapped<P> as Dh<X25519>>::Role;
    type Generator = <Wrapped<P> as Dh<X25519>>::Generator;

    fn public_key(bytes: &Bytes) -> Result<Self::PublicKey, Error> {
        Ok(PublicKey {
            wrapped: Wrapped::<P>::public_key(bytes)?,
            prepared: None,
        })
    }

    fn private_key(scalar: &Bytes) -> Result<(Self::PrivateKey, Peer<WrappedKey<P>>), Error> {
        let Some(engine) = SingleEngine::select::<S>() else {
            let (key, public) = Wrapped::<P>::private_key(scalar)?;
            return Ok(((Secret::from(scalar), key), PublicKey::wrap(&public)));
        };
        let mut bytes = [0; 32];
        engine.run(Single {
            scalar,
            operand: Operand::Table(&BASE),
            output: &mut bytes,
            public: None,
        });
        let public = Point::new(bytes, Self::public_key(&bytes)?);
        Ok((Self::private_key_with_public(scalar, &public)?, public))
    }

    fn private_key_with_public(
        scalar: &Bytes,
        public: &Peer<WrappedKey<P>>,
    ) -> Result<Self::PrivateKey, Error> {
        let key = Wrapped::<P>::private_key_with_public(scalar, &PublicKey::unwrap(public))?;
        Ok((Secret::from(scalar), key))
    }

    fn prepared(key: &Peer<WrappedKey<P>>) -> Option<Self::PublicKey> {
        if key.parsed().prepared.is_some() {
            return None;
        }
        let (wrapped, prepared) = match TableEngine::select::<S>() {
            Some(engine) => {
                let table = Arc::from(engine.build(key.bytes())?);
                (key.parsed().wrapped.clone(), Prepared::Here(engine, table))
            }
            None => (
                Wrapped::<P>::prepared(&PublicKey::unwrap(key))?,
                Prepared::ByWrapped,
            ),
        };
        Some(PublicKey {
            wrapped,
            prepared: Some(prepared),
        })
    }

    fn agree(
        (scalar, key): &Self::PrivateKey,
        peer: &Peer<WrappedKey<P>>,
    ) -> Result<Secret<Bytes>, Error> {
        let Some((engine, operand)) = alone::<S, _>(peer) else {
            return Wrapped::<P>::agree(key, &PublicKey::unwrap(peer));
        };
        let mut shared = Secret::zeroed();
        engine.run(Single {
            scalar: scalar.array(),
            operand,
            output: shared.array_mut(),
            public: None,
        });
        Ok(shared)
    }

    fn agree_once(peer: &Peer<WrappedKey<P>>) -> Result<Agreement<X25519>, Error> {
        let Some((engine, operand)) = alone::<S, _>(peer) else {
            return Wrapped::<P>::agree_once(&PublicKey::unwrap(peer));
        };
        let mut scalar = Secret::<Bytes>::zeroed();
        Self::Generator::fill(scalar.as_mut())?;
        let (mut public, mut shared) = ([0; 32], Secret::zeroed());
        engine.run(Single {
            scalar: scalar.array(),
            operand,
            output: shared.array_mut(),
            public: Some(&mut public),
        });
        Ok((public, shared))
    }

    fn agree_batch(
        key: &Self::PrivateKey,
        peers: &[&Peer<WrappedKey<P>>],
    ) -> Vec<Result<Secret<Bytes>, Error>> {
        let Some(plan) = Plan::of::<S, _>(peers) else {
            return peers.iter().map(|peer| Self::agree(key, peer)).collect();
        };
        let shared = plan.agree(&vec![key.0.array(); plan.items.len()]);
        let mut results = vec![Ok(Secret::zeroed()); peers.len()];
        for (&item, shared) in plan.items.iter().zip(&shared.0) {
            if let Ok(result) = &mut results[item] {
                *result.array_mut() = *shared;
            }
        }
        for item in plan.rest {
            results[item] = Self::agree(key, peers[item]);
        }
        results
    }

    fn agree_once_batch(peers: &[&Peer<WrappedKey<P>>]) -> Vec<Result<Agreement<X25519>, Error>> {
        let Some(plan) = Plan::of::<S, _>(peers) else {
            return peers.iter().map(|peer| Self::agree_once(peer)).collect();
        };
        let mut scalars = Secrets::zeroed(plan.items.len());
        if let Err(error) = Self::Generator::fill(scalars.0.as_flattened_mut()) {
            return vec![Err(error); peers.len()];
        }
        let scalars: Vec<_> = scalars.0.iter().collect();
        let mut public = vec![[0; 32]; scalars.len()];
        plan.engine.run(Batch {
            scalars: &scalars,
            points: None,
            outputs: &mut public,
        });
        let shared = plan.agree(&scalars);
        let mut results = vec![Ok(([0; 32], Secret::zeroed())); peers.len()];
        for ((&item, public), shared) in plan.items.iter().zip(public).zip(&shared.0) {
            if let Ok(result) = &mut results[item] {
                (result.0, *result.1.array_mut()) = (public, *shared);
            }
        }
        for item in plan.rest {
            results[item] = Self::agree_once(peers[item]);
        }
        results
    }
}

/// How to agree with `peer` outside a batch, unless the wrapped provider should.
fn alone<S: Selection, W>(peer: &Peer<W>) -> Option<(SingleEngine, Operand<'_>)> {
    let operand = match &peer.parsed().prepared {
        None => Operand::Point(peer.bytes()),
        Some(Prepared::Here(_, table)) => Operand::Table(table),
        Some(Prepared::ByWrapped) => return None,
    };
    Some((SingleEngine::select::<S>()?, operand))
}

/// Which items of a batch go on lanes.
struct Plan<'a> {
    engine: BatchEngine,
    table_engine: Option<TableEngine>,
    points: Vec<&'a Bytes>,
    tables: Vec<&'a Table>,
    /// The places in the batch of `points`, and then of `tables`.
    items: Vec<usize>,
    /// The places of those that go one by one.
    rest: Vec<usize>,
}

impl<'a> Plan<'a> {
    /// `None` if the batch is too short for lanes, or the CPU has none.
    fn of<S: Selection, W>(peers: &[&'a Peer<W>]) -> Option<Self> {
        // A lone item would otherwise pay for the check of a kernel that it does not use.
        if peers.len() < 2 {
            return None;
        }
        let engine = BatchEngine::select::<S>().filter(|engine| engine.share(peers.len()) > 0)?;
        let (mut points, mut items) = (
            Vec::with_capacity(peers.len()),
            Vec::with_capacity(peers.len()),
        );
        let (mut tables, mut with_table, mut rest) = (Vec::new(), Vec::new(), Vec::new());
        let mut table_engine = None;
        for (item, peer) in peers.iter().enumerate() {
            match &peer.parsed().prepared {
                None => {
                    points.push(peer.bytes());
                    items.push(item);
                }
                Some(Prepared::Here(engine, table)) => {
                    table_engine = Some(*engine);
                    tables.push(&**table);
                    with_table.push(item);
                }
                Some(Prepared::ByWrapped) => rest.push(item),
            }
        }
        points.truncate(engine.share(points.len()));
        tables.truncate(engine.share(tables.len()));
        rest.extend(
            items
                .drain(points.len()..)
                .chain(with_table.drain(tables.len()..)),
        );
        items.append(&mut with_table);
        Some(Self {
            engine,
            table_engine,
            points,
            tables,
            items,
            rest,
        })
    }

    /// One scalar and one result for each of `items`.
    fn agree(&self, scalars: &[&Bytes]) -> Secrets {
        let mut shared = Secrets::zeroed(scalars.len());
        let (scalars, for_tables) = scalars.split_at(self.points.len());
        let (outputs, from_tables) = shared.0.split_at_mut(self.points.len());
        if !scalars.is_empty() {
            self.engine.run(Batch {
                scalars,
                points: Some(&self.points),
                outputs,
            });
        }
        if let Some(engine) = self.table_engine {
            engine.run(TableBatch {
                scalars: for_tables,
                tables: &self.tables,
                outputs: from_tables,
            });
        }
        shared
    }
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
