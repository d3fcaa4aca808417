//! A few fixed HPKE results that any target can recompute, with no files, `std` or allocator.
//!
//! The tests check them on the host, and `cargo xtask cross` on other targets. They show that
//! a target computes the same bytes as the host. That those bytes are right is `test-vectors`' job.

#![no_std]

mod answers;
mod report;
mod transcript;

use core::marker::PhantomData;

use hpke_kit::{CipherSuite, RustCrypto, Suite};

pub use answers::*;
pub use report::Report;

/// The digest of a fixed exchange in one suite.
#[derive(Debug)]
pub struct Answer<K, F, A>(u128, PhantomData<(K, F, A)>);

impl<K, F, A> Answer<K, F, A> {
    const fn new(digest: u128) -> Self {
        Self(digest, PhantomData)
    }

    /// Repeats the exchange on the provider `P`.
    pub fn check<P>(&self, report: &mut Report)
    where
        Suite<K, F, A, P>: CipherSuite,
    {
        report.record::<Suite<K, F, A, P>, _>(
            "known answer",
            transcript::digest::<Suite<K, F, A, P>>(),
            self.0,
        );
    }
}

/// Checks every answer on RustCrypto, the one backend that has them all.
pub fn check_rustcrypto(report: &mut Report) {
    X25519.check::<RustCrypto>(report);
    X448.check::<RustCrypto>(report);
    P256.check::<RustCrypto>(report);
    P384.check::<RustCrypto>(report);
    P521.check::<RustCrypto>(report);
    SECP256K1.check::<RustCrypto>(report);
    ML_KEM_512.check::<RustCrypto>(report);
    ML_KEM_768.check::<RustCrypto>(report);
    ML_KEM_1024.check::<RustCrypto>(report);
    X_WING.check::<RustCrypto>(report);
    ML_KEM_768_P256.check::<RustCrypto>(report);
    ML_KEM_1024_P384.check::<RustCrypto>(report);
}
