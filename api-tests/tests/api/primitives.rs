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
