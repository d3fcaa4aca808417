//! Every implementation of each suite, and what it means for them to agree.

use std::fmt::Debug;
use std::sync::LazyLock;

use hpke_kit::aead::{Aes128Gcm, Aes256Gcm, ChaCha20Poly1305};
use hpke_kit::dynamic::{Aead, Kdf, Kem, Suite};
use hpke_kit::kdf::{HkdfSha256, HkdfSha384, HkdfSha512};
use hpke_kit::kem::{MlKem512, MlKem768, MlKem1024, P256, P384, X25519};
use hpke_kit::simd::Simd;
use hpke_kit::{AwsLc, Entropy, Error, Libcrux, Ring, RustCrypto, provide};
use test_vectors::{Algorithms, provider};

use crate::input::Input;

/// The libraries that cannot make a whole provider alone.
struct Others;
provide!(Others: Ring => HkdfSha256, HkdfSha384, HkdfSha512, Aes128Gcm, Aes256Gcm, ChaCha20Poly1305);
provide!(Others: Libcrux => MlKem512, MlKem768, MlKem1024);
provide!(Others: Simd<AwsLc> => X25519);
provide!(Others: AwsLc => P256, P384);

static PROVIDERS: LazyLock<[Algorithms; 3]> =
    LazyLock::new(|| [provider!(RustCrypto), provider!(AwsLc), provider!(Others)]);
static RING: LazyLock<Algorithms> = LazyLock::new(|| provider!(Ring));

pub(crate) type Ids = [u16; 3];

/// The suite on each provider that has it and holds private keys. RustCrypto has them all.
pub(crate) fn each([kem, kdf, aead]: Ids) -> Vec<Suite> {
    let providers = PROVIDERS.iter();
    providers
        .filter_map(|provider| provider.suite(kem, kdf, aead))
        .collect()
}

pub(crate) fn send_only([kem, kdf, aead]: Ids) -> Option<Suite> {
    RING.suite(kem, kdf, aead)
}

pub(crate) fn kem_ids() -> Vec<u16> {
    Kem::enabled().map(Kem::id).collect()
}

/// Any of the 336 suites, from three bytes.
pub(crate) fn pick_ids(input: &mut Input) -> Ids {
    [
        input.pick(&kem_ids()),
        input.pick(&Kdf::enabled().map(Kdf::id).collect::<Vec<_>>()),
        input.pick(&Aead::enabled().map(Aead::id).collect::<Vec<_>>()),
    ]
}

/// The one result that all of `results` must be.
#[track_caller]
pub(crate) fn agreed<T: PartialEq + Debug>(results: impl IntoIterator<Item = T>) -> T {
    let mut results = results.into_iter();
    let first = results.next().unwrap();
    for other in results {
        assert_eq!(first, other, "the providers disagree");
    }
    first
}

/// A generator that gives one byte for ever, so that providers can be compared byte for byte.
pub(crate) struct Constant(pub(crate) u8);

impl Entropy for Constant {
    fn fill(&mut self, out: &mut [u8]) -> Result<(), Error> {
        out.fill(self.0);
        Ok(())
    }
}
