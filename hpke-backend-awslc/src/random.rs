//! The randomness for new keys.

/// The system's generator. AWS-LC's own spends milliseconds gathering jitter entropy in each new
/// process and after each `fork`, and aborts if that fails.
#[cfg(not(feature = "fips"))]
pub(crate) use hpke_core::SystemGenerator as KeyGenerator;

/// The FIPS module's generator, which reseeds itself after a `fork`.
#[cfg(feature = "fips")]
pub enum KeyGenerator {}

#[cfg(feature = "fips")]
impl hpke_core::Generator for KeyGenerator {
    #[inline]
    fn fill(out: &mut [u8]) -> Result<(), hpke_core::Error> {
        aws_lc_rs::rand::fill(out).map_err(|_| hpke_core::Error::Entropy)
    }
}
