//! How a batch is cut up for the threads of a pool. One test, since the record is global.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use hpke_kit::backend::{Dh, Point, SendAndReceive, SystemGenerator};
use hpke_kit::{DefaultProvider, Error, Implements, Provider, Secret, Suite, provide};
use hpke_kit::{aead::Aes128Gcm, kdf::HkdfSha256, kem::X25519};

static PULLED: AtomicUsize = AtomicUsize::new(0);
/// For each call of the batch hook, the items pulled from the input so far, and those in the call.
static CALLS: Mutex<Vec<(usize, usize)>> = Mutex::new(Vec::new());

/// Records its batches, and refuses every item.
struct Recorder;
provide!(Recorder: DefaultProvider => HkdfSha256, Aes128Gcm);

impl Provider<X25519> for Recorder {
    type Impl = Self;
}

impl Implements<X25519> for Recorder {
    const LIBRARY: &'static str = "recorder";
}

impl Dh<X25519> for Recorder {
    type PublicKey = ();
    type PrivateKey = ();
    type Role = SendAndReceive;
    type Generator = SystemGenerator;

    fn public_key(_: &[u8; 32]) -> Result<(), Error> {
        Ok(())
    }

    fn private_key(_: &[u8; 32]) -> Result<((), Point<X25519, ()>), Error> {
        Ok(((), Point::new([9; 32], ())))
    }

    fn agree((): &(), _: &Point<X25519, ()>) -> Result<Secret<[u8; 32]>, Error> {
        Err(Error::ZeroSharedSecret)
    }

    fn agree_batch(key: &(), peers: &[&Point<X25519, ()>]) -> Vec<Result<Secret<[u8; 32]>, Error>> {
        CALLS
            .lock()
            .unwrap()
            .push((PULLED.load(SeqCst), peers.len()));
        peers.iter().map(|peer| Self::agree(key, peer)).collect()
    }
}

/// The sorted [`CALLS`] of a batch of `len` items.
fn calls(threads: usize, len: usize) -> Vec<(usize, usize)> {
    type App = Suite<X25519, HkdfSha256, Aes128Gcm, Recorder>;
    let (key, hpke) = (App::generate_key().unwrap(), App::with_info(b"").unwrap());
    let items = (1..=len).map(|pulled| {
        PULLED.store(pulled, SeqCst);
        ([9; 32], b"", b"")
    });
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .unwrap();
    assert_eq!(pool.install(|| hpke.open_batch(&key, items)).len(), len);
    let mut calls = std::mem::take(&mut *CALLS.lock().unwrap());
    calls.sort();
    calls
}

#[test]
fn threads_get_whole_vectors_from_a_bounded_window() {
    assert_eq!(calls(1, 40), [(40, 40)]);
    assert_eq!(calls(1, 100), [(64, 64), (100, 36)]);

    assert_eq!(calls(2, 16), [(16, 16)], "too few to wake a thread for");
    assert_eq!(calls(2, 17), [(17, 1), (17, 16)]);
    assert_eq!(calls(2, 40), [(40, 16), (40, 24)]);
    assert_eq!(calls(3, 770), [&[(768, 64); 12][..], &[(770, 2)]].concat());
}
