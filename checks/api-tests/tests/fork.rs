//! Randomness after a `fork`. The test is alone in its process, so the child inherits no held lock.

#![cfg(unix)]
#![expect(unsafe_code, reason = "std has no `fork`")]

use std::io::{Read, Write};

use hpke_kit::aead::Aes128Gcm;
use hpke_kit::kdf::HkdfSha256;
use hpke_kit::kem::{MlKem768, P256, X25519};
use hpke_kit::{AwsLc, Libcrux, Ring, RustCrypto, Suite, dynamic, provide};

struct WithLibcrux;
provide!(WithLibcrux: Libcrux => MlKem768);
provide!(WithLibcrux: RustCrypto => HkdfSha256, Aes128Gcm);

type With<K, P> = Suite<K, HkdfSha256, Aes128Gcm, P>;

/// What `work` returns in a child process.
fn in_child(work: impl FnOnce() -> Vec<u8>) -> Vec<u8> {
    let (mut reader, mut writer) = std::io::pipe().unwrap();
    // SAFETY: the only other thread is the harness, which holds no lock while it waits.
    let child = unsafe { libc::fork() };
    assert!(child >= 0);
    if child == 0 {
        let work = std::panic::AssertUnwindSafe(|| writer.write_all(&work()).unwrap());
        let failed = std::panic::catch_unwind(work).is_err();
        // SAFETY: it ends the child at once, so that the child never returns to the harness.
        unsafe { libc::_exit(failed.into()) }
    }
    drop(writer);
    let (mut output, mut status) = (Vec::new(), 0);
    reader.read_to_end(&mut output).unwrap();
    // SAFETY: `status` is writable.
    assert_eq!(unsafe { libc::waitpid(child, &mut status, 0) }, child);
    assert_eq!(status, 0);
    output
}

#[test]
fn set_ups_after_a_fork_differ() {
    for suite in [
        dynamic::Suite::of::<With<X25519, AwsLc>>(),
        dynamic::Suite::of::<With<P256, AwsLc>>(),
        dynamic::Suite::of::<With<MlKem768, AwsLc>>(),
        dynamic::Suite::of::<With<X25519, RustCrypto>>(),
        dynamic::Suite::of::<With<MlKem768, RustCrypto>>(),
        dynamic::Suite::of::<With<X25519, Ring>>(),
        dynamic::Suite::of::<With<MlKem768, WithLibcrux>>(),
    ] {
        let receiving = dynamic::Suite::from_ids(suite.kem_id(), 1, 1).unwrap();
        let key = receiving.derive_key(&[1; 64]).unwrap();
        let hpke = suite.with_info(b"").unwrap();
        let enc = || hpke.sender(key.public_key()).unwrap().0.to_vec();

        // The first call gives the generator a state for the children to inherit.
        let mut encs = vec![enc(), in_child(enc), in_child(enc), enc()];
        assert!(encs.iter().all(|enc| enc.len() == suite.enc_len()));
        encs.sort();
        encs.dedup();
        assert_eq!(encs.len(), 4, "{suite}, {}", suite.libraries());
    }
}
