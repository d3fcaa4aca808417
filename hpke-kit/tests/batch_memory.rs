//! A batch's working memory does not grow with it. One test, since the allocator is global.

#![cfg(all(feature = "std", any(feature = "aws-lc", feature = "rustcrypto")))]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use hpke_kit::{Suite, aead::Aes128Gcm, dynamic, kdf::HkdfSha256, kem::X25519};

type App = Suite<X25519, HkdfSha256, Aes128Gcm>;

static LIVE: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[allow(unsafe_code)]
// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK.fetch_max(
            LIVE.fetch_add(layout.size(), SeqCst) + layout.size(),
            SeqCst,
        );
        // SAFETY: the caller's promises are the ones that `System` needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE.fetch_sub(layout.size(), SeqCst);
        // SAFETY: `pointer` came from `System`, with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// The most bytes that were live during `batch`, beyond those still live with its results.
fn working_memory<T, E>(count: usize, batch: &impl Fn(usize) -> Vec<Result<T, E>>) -> usize {
    PEAK.store(0, SeqCst);
    let results = batch(count);
    let working = PEAK.load(SeqCst) - LIVE.load(SeqCst);
    assert_eq!(results.iter().flatten().count(), count);
    working
}

fn assert_flat<T, E>(name: &str, batch: impl Fn(usize) -> Vec<Result<T, E>>) {
    // Both are whole numbers of the windows that two threads take, and more than one: only from the
    // second on does a window's own list of results lie beside the batch's.
    const SMALL: usize = 2 * 512;
    const LARGE: usize = 8 * SMALL;
    let [small, large] = [SMALL, LARGE].map(|count| working_memory(count, &batch));
    // Even one pointer per item would exceed this.
    let slack = (LARGE - SMALL) * size_of::<usize>() / 2;
    assert!(
        small > 0 && large < small + slack,
        "{name}: {small} bytes, then {large}"
    );
}

#[test]
fn working_memory_does_not_grow_with_the_batch() {
    #[cfg(feature = "rayon")]
    on_one_thread_of_two(each_batch_is_flat);
    #[cfg(not(feature = "rayon"))]
    each_batch_is_flat();
}

/// Each working thread holds a chunk's memory, so with two the peak would depend on how they overlap.
#[cfg(feature = "rayon")]
fn on_one_thread_of_two(body: fn()) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2);
    let pool = pool.build().unwrap();
    let (tell, is_taken) = std::sync::mpsc::channel();
    pool.spawn(move || {
        tell.send(()).unwrap();
        loop {
            std::thread::park();
        }
    });
    is_taken.recv().unwrap();
    pool.install(body);
}

fn each_batch_is_flat() {
    // Each item owns its bytes, so a batch that gathered its input first would show.
    let plaintext = |_| vec![0u8; 64];

    let (key, hpke) = (App::generate_key().unwrap(), App::with_info(b"").unwrap());
    let (enc, ct) = hpke.seal(key.public_key(), b"", &plaintext(0)).unwrap();
    assert_flat("typed seal", |count| {
        hpke.seal_batch((0..count).map(|i| (key.public_key(), b"", plaintext(i))))
    });
    assert_flat("typed open", |count| {
        hpke.open_batch(&key, (0..count).map(|_| (&enc, b"", ct.clone())))
    });

    let suite = dynamic::Suite::from_ids(0x0020, 0x0001, 0x0001).unwrap();
    let (key, hpke) = (
        suite.private_key(key.to_bytes().as_ref()).unwrap(),
        suite.with_info(b"").unwrap(),
    );
    assert_flat("dynamic seal", |count| {
        hpke.seal_batch((0..count).map(|i| (key.public_key(), b"", plaintext(i))))
    });
    assert_flat("dynamic open", |count| {
        hpke.open_batch(&key, (0..count).map(|_| (&enc, b"", ct.clone())))
    });
}
