//! A `fork` leaves rayon's pool without threads. One test, so that the child inherits no held lock.

#![cfg(unix)]
#![expect(unsafe_code, reason = "std has no `fork`")]

use hpke_kit::{Suite, aead::Aes128Gcm, kdf::HkdfSha256, kem::X25519};

/// Long enough to be spread over a pool.
fn batch_succeeds() -> bool {
    type App = Suite<X25519, HkdfSha256, Aes128Gcm>;
    let (key, hpke) = (App::generate_key().unwrap(), App::with_info(b"").unwrap());
    let sealed = hpke.seal_batch([(key.public_key(), b"", b"hi"); 70]);
    let encs = sealed.iter().flatten().map(|(enc, _)| enc);
    hpke.receiver_batch(&key, encs).iter().flatten().count() == 70
}

fn batch_succeeds_in_a_child() -> bool {
    // SAFETY: the child runs only the batch, and ends without returning to the harness. The alarm
    // ends one that hangs, and `status` is writable.
    unsafe {
        let child = libc::fork();
        assert!(child >= 0);
        if child == 0 {
            libc::alarm(60);
            let succeeded = std::panic::catch_unwind(batch_succeeds).unwrap_or(false);
            libc::_exit((!succeeded).into());
        }
        let mut status = 0;
        libc::waitpid(child, &mut status, 0) == child && status == 0
    }
}

#[test]
fn a_batch_finishes_after_a_fork() {
    rayon::ThreadPoolBuilder::new()
        .num_threads(2)
        .build_global()
        .unwrap();
    assert!(batch_succeeds_in_a_child(), "the program started the pool");
    assert!(batch_succeeds());
    assert!(batch_succeeds_in_a_child(), "a batch has used the pool");
}
