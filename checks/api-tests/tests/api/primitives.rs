//! The backends' traits, called directly as a provider that wraps another would call them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use hpke_kit::backend::Hmac;
use hpke_kit::kdf::HkdfSha256;
use hpke_kit::{AwsLc, Provider, Ring, RustCrypto};

#[test]
fn an_interrupted_hmac_never_gives_a_wrong_tag() {
    fn check<P: Provider<HkdfSha256, Impl: Hmac<HkdfSha256>>>() {
        let mut hmac = P::Impl::new(b"key").unwrap();
        let (mut expected, mut tag) = ([0; 32], [0; 32]);
        let message = || [&b"message"[..]].into_iter();
        hmac.mac(message(), &mut expected).unwrap();

        let interrupted = message().chain(std::iter::from_fn(|| panic!("an interruption")));
        assert!(catch_unwind(AssertUnwindSafe(|| hmac.mac(interrupted, &mut tag))).is_err());
        assert!(hmac.mac(message(), &mut tag).is_err() || tag == expected);
    }
    check::<AwsLc>();
    check::<Ring>();
    check::<RustCrypto>();
}

#[test]
fn messages_stop_before_the_block_counter_wraps() {
    use hpke_kit::aead::{AeadAlgorithm, Aes128Gcm, Aes256Gcm, ChaCha20Poly1305};
    // SP 800-38D gives GCM's limit in bits.
    let gcm = ((1 << 39) - 256) / 8;
    assert_eq!(
        [Aes128Gcm::MAX_PLAINTEXT_LEN, Aes256Gcm::MAX_PLAINTEXT_LEN],
        [gcm; 2]
    );
    // RFC 8439's limit, less one block.
    assert_eq!(ChaCha20Poly1305::MAX_PLAINTEXT_LEN, 274_877_906_880 - 64);
}
