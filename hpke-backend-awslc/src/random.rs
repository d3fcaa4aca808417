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

#[cfg(all(test, not(feature = "fips")))]
mod tests {
    use hpke_core::algorithm::{aead::Aes128Gcm, kdf::HkdfSha256, kem::*};
    use hpke_core::{CipherSuite, Suite};

    use crate::AwsLc;

    // Counters that AWS-LC keeps for its own tests. They stay at zero until the thread's generator starts.
    // SAFETY: as declared in `crypto/fipsmodule/rand/internal.h`. They only read this thread's state.
    unsafe extern "C" {
        #[link_name = concat!(env!("AWS_LC_SYMBOL_PREFIX"), "get_private_thread_generate_calls_since_seed")]
        safe fn private_draws() -> u64;
        #[link_name = concat!(env!("AWS_LC_SYMBOL_PREFIX"), "get_public_thread_generate_calls_since_seed")]
        safe fn public_draws() -> u64;
    }

    fn exchange<S: CipherSuite>() {
        let (key, hpke) = (S::generate_key().unwrap(), S::with_info(b"").unwrap());
        let (enc, sealed) = hpke.seal(key.public_key(), b"", b"hello").unwrap();
        assert_eq!(hpke.open(&key, &enc, b"", &sealed).unwrap(), b"hello");
        assert_eq!(
            (private_draws(), public_draws()),
            (0, 0),
            "{:#06x}",
            S::KEM_ID
        );
    }

    #[test]
    fn no_kem_starts_aws_lcs_generator() {
        type With<K> = Suite<K, HkdfSha256, Aes128Gcm, AwsLc>;
        exchange::<With<X25519>>();
        exchange::<With<P256>>();
        exchange::<With<P384>>();
        exchange::<With<P521>>();
        exchange::<With<Secp256k1>>();
        #[cfg(feature = "pq")]
        exchange::<With<hpke_pq::XWing>>();

        // A draw is seen. It needs aws-lc-rs and this crate to share one AWS-LC, as they do here.
        aws_lc_rs::rand::fill(&mut [0]).unwrap();
        assert_eq!(private_draws(), 1);
    }
}
