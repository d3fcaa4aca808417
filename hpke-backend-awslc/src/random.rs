//! AWS-LC's generator, which reseeds itself after a `fork`.

use hpke_core::{Error, Generator};

use crate::ffi::check_or;
use crate::sys;

pub enum AwsLcGenerator {}

impl Generator for AwsLcGenerator {
    #[inline]
    fn fill(out: &mut [u8]) -> Result<(), Error> {
        // SAFETY: `out` is writable for the length given.
        check_or(
            unsafe { sys::RAND_bytes(out.as_mut_ptr(), out.len()) },
            Error::Entropy,
        )
    }
}
