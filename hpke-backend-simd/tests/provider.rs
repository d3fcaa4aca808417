//! What the wrapper hands to the provider that it wraps, and how it passes on failures.

use std::cell::Cell;

use hpke_backend_simd::{Auto, Avx2, Neon, Path, Selection, Simd};
use hpke_core::algorithm::kem::X25519;
use hpke_core::primitive::{Dh, Implements, Point, Provider, SendAndReceive};
use hpke_core::{Error, Generator, Secret};

const HANDED_OVER: Error = Error::Backend {
    library: "Stub",
    operation: "agree",
};

thread_local! {
    static HAS_ENTROPY: Cell<bool> = const { Cell::new(true) };
    static HAS_KEYS: Cell<bool> = const { Cell::new(true) };
}

/// Fails every agreement, which marks the items that reach it.
enum Stub {}

impl Provider<X25519> for Stub {
    type Impl = Self;
}

impl Implements<X25519> for Stub {
    const LIBRARY: &str = "Stub";
}

impl Generator for Stub {
    fn fill(out: &mut [u8]) -> Result<(), Error> {
        out.fill(1);
        HAS_ENTROPY.get().then_some(()).ok_or(Error::Entropy)
    }
}

impl Dh<X25519> for Stub {
    type PublicKey = ();
    type PrivateKey = ();
    type Role = SendAndReceive;
    type Generator = Self;

    fn public_key(_: &[u8; 32]) -> Result<(), Error> {
        Ok(())
    }

    fn private_key(_: &[u8; 32]) -> Result<((), Point<X25519, ()>), Error> {
        HAS_KEYS.get().then(|| ((), peer())).ok_or(Error::SendOnly)
    }

    fn agree((): &(), _: &Point<X25519, ()>) -> Result<Secret<[u8; 32]>, Error> {
        Err(HANDED_OVER)
    }

    fn agree_once(_: &Point<X25519, ()>) -> Result<([u8; 32], Secret<[u8; 32]>), Error> {
        Self::fill(&mut [0; 32]).and(Err(HANDED_OVER))
    }
}

fn peer() -> Point<X25519, ()> {
    Point::new([9; 32], ())
}

fn check_remainders<S: Selection>() {
    let (key, _) = Simd::<Stub, S>::private_key(&[1; 32]).unwrap();
    for count in 0..=17 {
        let handed_over = match (
            Simd::<Stub, S>::batch_path(),
            Simd::<Stub, S>::single_path(),
        ) {
            (Path::Wrapped, _) => count,
            (Path::Avx2, _) => count % 4,
            (Path::Neon, _) => count % 2,
            (_, Path::Wrapped) if count % 8 < 3 => count % 8,
            _ => 0,
        };
        let expected: Vec<_> = (0..count)
            .map(|i| (i >= count - handed_over).then_some(HANDED_OVER))
            .collect();
        let peer = peer();
        let opened = Simd::<Stub, S>::agree_batch(&key, &vec![&peer; count]);
        assert_eq!(
            opened.into_iter().map(Result::err).collect::<Vec<_>>(),
            expected
        );
        let sealed = Simd::<Stub, S>::agree_once_batch(&vec![&peer; count]);
        assert_eq!(
            sealed.into_iter().map(Result::err).collect::<Vec<_>>(),
            expected
        );
    }
}

#[test]
fn only_short_remainders_reach_the_wrapped_provider() {
    check_remainders::<Auto>();
    check_remainders::<Avx2>();
    check_remainders::<Neon>();
}

#[test]
fn the_paths_reported_follow_the_cpu() {
    #[cfg(target_arch = "x86_64")]
    let (ifma, avx2) = (
        is_x86_feature_detected!("avx512ifma"),
        is_x86_feature_detected!("avx2"),
    );
    #[cfg(not(target_arch = "x86_64"))]
    let (ifma, avx2) = (false, false);
    let narrow = if avx2 { Path::Avx2 } else { Path::Wrapped };
    assert_eq!(
        Simd::<Stub>::batch_path(),
        if ifma { Path::Avx512Ifma } else { narrow }
    );
    assert_eq!(Simd::<Stub, Avx2>::batch_path(), narrow);
    assert_eq!(Simd::<Stub, Avx2>::single_path(), Path::Wrapped);
    assert_eq!(
        Simd::<Stub, Neon>::batch_path() == Path::Neon,
        cfg!(target_arch = "aarch64")
    );
}

#[test]
fn a_failing_generator_fails_every_item() {
    HAS_ENTROPY.set(false);
    for count in [1, 8, 9] {
        assert_eq!(
            Simd::<Stub>::agree_once_batch(&vec![&peer(); count]),
            vec![Err(Error::Entropy); count]
        );
    }
}

#[test]
fn a_provider_without_private_keys_still_gets_single_messages() {
    HAS_KEYS.set(false);
    assert_eq!(Simd::<Stub>::agree_once(&peer()), Err(HANDED_OVER));
}

#[test]
fn the_library_name_credits_both() {
    assert_eq!(
        <Simd<Stub> as Implements<X25519>>::LIBRARY,
        "simd over Stub"
    );
}
