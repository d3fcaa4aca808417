//! Many threads on one `Hpke` and key. The test is alone in its process, whose memory it watches.

#![cfg(unix)]

use std::sync::Barrier;

use hpke_kit::aead::Aes128Gcm;
use hpke_kit::kdf::HkdfSha256;
use hpke_kit::kem::X25519;
use hpke_kit::{Hpke, PrivateKey, Suite};

type App = Suite<X25519, HkdfSha256, Aes128Gcm>;

const THREADS: u32 = 16;
const MESSAGES_PER_THREAD: u32 = 1_000_000 / THREADS;

/// The bytes that the process holds, AWS-LC's heap included. Outside Linux, the most that it has held.
#[cfg(target_os = "linux")]
fn memory() -> i64 {
    // This is exact. `getrusage` would start from cargo's peak, which is far above this test's.
    let status = std::fs::read_to_string("/proc/self/smaps_rollup").unwrap();
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("Anonymous:"))
        .unwrap();
    line.trim_end_matches("kB").trim().parse::<i64>().unwrap() * 1024
}

#[cfg(not(target_os = "linux"))]
#[expect(unsafe_code, reason = "std cannot ask for the process's peak memory")]
fn memory() -> i64 {
    // SAFETY: zeros are a valid `rusage`, and the call only writes to it.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        assert_eq!(libc::getrusage(libc::RUSAGE_SELF, &mut usage), 0);
        usage
    };
    usage.ru_maxrss * if cfg!(target_os = "macos") { 1 } else { 1024 }
}

/// Sends `count` messages, each unlike any other: a single shot, then the rest in one context.
fn exchange(hpke: &Hpke<'_, App>, key: &PrivateKey<X25519>, first: u32, count: u32) {
    let message = first.to_le_bytes();
    let (enc, ciphertext) = hpke.seal(key.public_key(), b"", &message).unwrap();
    assert_eq!(hpke.open(key, &enc, b"", &ciphertext).unwrap(), message);

    if count > 1 {
        let (enc, mut sender) = hpke.sender(key.public_key()).unwrap();
        let mut receiver = hpke.receiver(key, &enc).unwrap();
        for message in (first + 1..first + count).map(u32::to_le_bytes) {
            let ciphertext = sender.seal(b"", &message).unwrap();
            assert_eq!(receiver.open(b"", &ciphertext).unwrap(), message);
        }
    }
}

#[test]
fn a_million_messages_on_sixteen_threads_are_right_and_leak_nothing() {
    // With `HPKE_LOAD_SINGLE_SHOTS` set, every message has a set-up of its own. That is far slower.
    let group = std::env::var_os("HPKE_LOAD_SINGLE_SHOTS").map_or(50, |_| 1);
    let (key, hpke) = (App::generate_key().unwrap(), App::with_info(b"").unwrap());
    let warmed_up = Barrier::new(THREADS as usize);

    let work = |thread: u32| {
        let start = thread * MESSAGES_PER_THREAD;
        let mut firsts = (start..start + MESSAGES_PER_THREAD).step_by(group as usize);
        let mut run = |groups| {
            let firsts = firsts.by_ref().take(groups);
            firsts.for_each(|first| exchange(&hpke, &key, first, group));
        };
        // The barrier would wait for ever for a thread that has panicked.
        let warm_up = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| run(100)));
        warmed_up.wait();
        warm_up.unwrap();
        let before = memory();
        run(usize::MAX);
        memory() - before
    };
    let growth = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..THREADS)
            .map(|thread| scope.spawn(move || work(thread)))
            .collect();
        let growths = threads.into_iter().map(|thread| thread.join().unwrap());
        growths.max().unwrap()
    });

    // The smallest block, lost in each set-up, would add more than a megabyte.
    println!("memory grew by {growth} bytes, to {}", memory());
    assert!(growth < 512 << 10, "memory grew by {growth} bytes");

    let before = memory();
    let planted = std::hint::black_box(vec![1_u8; 4 << 20]);
    assert!(
        memory() - before >= 512 << 10,
        "{} more bytes went unseen",
        planted.len()
    );
}
