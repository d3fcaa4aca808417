//! Prepared X25519 keys, on curve25519-dalek's constant-time tables.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::future;
use core::marker::PhantomData;
use core::task::{Context, Poll, Waker};

use curve25519_dalek::MontgomeryPoint;
use curve25519_dalek::edwards::{EdwardsBasepointTable, EdwardsPoint};
use curve25519_dalek::traits::BasepointTable;
use hpke_core::algorithm::kem::X25519;
use hpke_core::primitive::{Agreement, Dh, Implements, Point};
use hpke_core::{Error, Generator, Secret};
use zeroize::Zeroizing;

type Bytes = [u8; 32];

/// The X25519 implementation `D`, except that a key which was prepared agrees through its table.
/// `TUNED` says that `D` is assembly, whose ladder beats the tables on some cores. No key gets one there.
#[derive(Debug)]
pub struct WithTables<D, const TUNED: bool = false>(PhantomData<D>);

/// The tables need 64-bit multiplications, which are slow on Neoverse N1 and the cores before it, where
/// assembly turns to NEON. The SHA-3 instructions mark the later cores, and Apple's.
fn multiplies_slowly() -> bool {
    #[cfg(all(target_arch = "aarch64", feature = "std"))]
    return !std::arch::is_aarch64_feature_detected!("sha3");
    #[cfg(not(all(target_arch = "aarch64", feature = "std")))]
    false
}

/// A public key as the wrapped implementation holds it, and its table once it is prepared.
#[derive(Clone)]
pub struct PublicKey<Parsed> {
    plain: Point<X25519, Parsed>,
    table: Option<Arc<EdwardsBasepointTable>>,
}

type Peer<D> = Point<X25519, PublicKey<<D as Dh<X25519>>::PublicKey>>;

impl<D: Dh<X25519>, const TUNED: bool> Implements<X25519> for WithTables<D, TUNED> {
    const LIBRARY: &'static str = D::LIBRARY;
}

impl<D: Dh<X25519>, const TUNED: bool> Dh<X25519> for WithTables<D, TUNED> {
    type PublicKey = PublicKey<D::PublicKey>;
    type PrivateKey = (D::PrivateKey, Secret<Bytes>);
    type Role = D::Role;
    type Generator = D::Generator;

    #[inline]
    fn public_key(bytes: &Bytes) -> Result<Self::PublicKey, Error> {
        let plain = Point::new(*bytes, D::public_key(bytes)?);
        Ok(PublicKey { plain, table: None })
    }

    #[inline]
    fn private_key(bytes: &Bytes) -> Result<(Self::PrivateKey, Peer<D>), Error> {
        let (key, plain) = D::private_key(bytes)?;
        let public = Point::new(*plain.bytes(), PublicKey { plain, table: None });
        Ok(((key, bytes.into()), public))
    }

    #[inline]
    fn private_key_with_public(bytes: &Bytes, public: &Peer<D>) -> Result<Self::PrivateKey, Error> {
        let key = D::private_key_with_public(bytes, &public.parsed().plain)?;
        Ok((key, bytes.into()))
    }

    fn prepared(key: &Peer<D>) -> Option<Self::PublicKey> {
        if key.parsed().table.is_some() || TUNED && multiplies_slowly() {
            return None;
        }
        // A point of the twist has no Edwards form, and keeps the ladder. Either sign will do,
        // since a point and its negative have the same u.
        let point = MontgomeryPoint(*key.bytes()).to_edwards(0)?;
        Some(PublicKey {
            plain: key.parsed().plain.clone(),
            table: Some(table_of(&point)?),
        })
    }

    #[inline]
    fn agree((key, scalar): &Self::PrivateKey, peer: &Peer<D>) -> Result<Secret<Bytes>, Error> {
        match &peer.parsed().table {
            Some(table) => Ok(multiply(table, scalar)),
            None => D::agree(key, &peer.parsed().plain),
        }
    }

    #[inline]
    fn agree_once(peer: &Peer<D>) -> Result<Agreement<X25519>, Error> {
        let Some(table) = &peer.parsed().table else {
            return D::agree_once(&peer.parsed().plain);
        };
        let mut scalar = Secret::<Bytes>::zeroed();
        D::Generator::fill(scalar.as_mut())?;
        let (_, public) = D::private_key(scalar.array())?;
        Ok((*public.bytes(), multiply(table, &scalar)))
    }

    fn agree_batch(
        key: &Self::PrivateKey,
        peers: &[&Peer<D>],
    ) -> Vec<Result<Secret<Bytes>, Error>> {
        match all_plain(peers) {
            Some(plain) => D::agree_batch(&key.0, &plain),
            None => peers.iter().map(|peer| Self::agree(key, peer)).collect(),
        }
    }

    fn agree_once_batch(peers: &[&Peer<D>]) -> Vec<Result<Agreement<X25519>, Error>> {
        match all_plain(peers) {
            Some(plain) => D::agree_once_batch(&plain),
            None => peers.iter().map(|peer| Self::agree_once(peer)).collect(),
        }
    }
}

fn all_plain<'a, P>(
    peers: &[&'a Point<X25519, PublicKey<P>>],
) -> Option<Vec<&'a Point<X25519, P>>> {
    let keys = peers.iter().map(|peer| peer.parsed());
    keys.map(|key| key.table.is_none().then_some(&key.plain))
        .collect()
}

/// `create` builds the table's 30 KiB on the stack, and returning it would take as much again. A
/// variable that lives across an `await` is part of the future, so this has it returned to the heap.
fn table_of(point: &EdwardsPoint) -> Option<Arc<EdwardsBasepointTable>> {
    // Each has a table in its frame, so neither may be inlined into the other's caller.
    #[inline(never)]
    fn create(point: &EdwardsPoint) -> EdwardsBasepointTable {
        EdwardsBasepointTable::create(point)
    }

    #[inline(never)]
    fn share(table: &EdwardsBasepointTable) -> Arc<EdwardsBasepointTable> {
        Arc::new(table.clone())
    }

    let mut build = Box::pin(async {
        let table = create(point);
        future::ready(()).await;
        share(&table)
    });
    match build.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(table) => Some(table),
        Poll::Pending => None,
    }
}

/// The clamped scalar is not reduced modulo the group order, so a point of mixed or small order
/// gives what the ladder gives.
fn multiply(table: &EdwardsBasepointTable, scalar: &Secret<Bytes>) -> Secret<Bytes> {
    let point = Zeroizing::new(table.mul_base_clamped(*scalar.array()));
    Zeroizing::new(point.to_montgomery()).as_bytes().into()
}

#[cfg(test)]
mod tests {
    use curve25519_dalek::constants::EIGHT_TORSION;
    use sha2::{Digest, Sha256};

    use super::*;
    use crate::x25519::Dalek;

    type Tables = WithTables<Dalek>;

    fn seeded(label: u8, index: u8) -> Bytes {
        Sha256::digest([label, index]).into()
    }

    fn plain(u: Bytes) -> Peer<Dalek> {
        Point::new(u, Tables::public_key(&u).unwrap())
    }

    /// Compares the table with the ladder, and tells whether `u` got one.
    fn agrees_as_the_ladder_does(u: Bytes) -> bool {
        let Some(parsed) = Tables::prepared(&plain(u)) else {
            return false;
        };
        let prepared = Point::new(u, parsed);
        assert!(Tables::prepared(&prepared).is_none());
        for scalar in [[0; 32], [0xff; 32], [0x88; 32], seeded(0, u[0])] {
            let (key, _) = Tables::private_key(&scalar).unwrap();
            let expected = MontgomeryPoint(u).mul_clamped(scalar).0;
            let shared = Tables::agree(&key, &prepared).unwrap();
            assert_eq!(*shared.array(), expected, "u = {u:02x?}");
            for shared in Tables::agree_batch(&key, &[&prepared, &plain(u)]) {
                assert_eq!(*shared.unwrap().array(), expected, "u = {u:02x?}");
            }
        }
        true
    }

    #[test]
    fn only_a_slow_multiplier_leaves_assembly_without_a_table() {
        let key = plain(MontgomeryPoint::mul_base_clamped(seeded(3, 0)).0);
        assert!(Tables::prepared(&key).is_some());
        let tuned = WithTables::<Dalek, true>::prepared(&key);
        assert_eq!(tuned.is_none(), multiplies_slowly());
    }

    #[test]
    fn points_of_small_and_mixed_order() {
        for torsion in EIGHT_TORSION {
            let mixed = torsion + EdwardsPoint::mul_base_clamped(seeded(1, 0));
            assert!(agrees_as_the_ladder_does(torsion.to_montgomery().0));
            assert!(agrees_as_the_ladder_does(mixed.to_montgomery().0));
        }
    }

    #[test]
    fn values_around_the_prime_with_and_without_the_top_bit() {
        let mut tables = 0;
        // p - 1 starts with 0xec.
        for (low, high) in (0xec..=0xff).flat_map(|low| [(low, 0x7f), (low, 0xff)]) {
            let mut u = [0xff; 32];
            (u[0], u[31]) = (low, high);
            let prepared = agrees_as_the_ladder_does(u);
            assert!(!(prepared && low == 0xec), "-1 is on the twist");
            tables += u32::from(prepared);
        }
        assert!((4..38).contains(&tables), "{tables}");
    }

    #[test]
    fn any_bytes_of_which_the_twists_get_no_table() {
        let prepared = (0..32).filter(|&index| agrees_as_the_ladder_does(seeded(2, index)));
        assert!((8..24).contains(&prepared.count()));
    }
}
