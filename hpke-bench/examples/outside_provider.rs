//! Adds a provider to the `providers` study, as a crate outside this workspace would.
//!
//! `cargo run --release -p hpke-bench --example outside_provider -- --quick --filter export`

use hpke_bench::Contender;
use hpke_kit::{
    AwsLc, Ring, RustCrypto, Suite, aead::Aes128Gcm, kdf::HkdfSha256, kem::X25519, provide,
};

/// This one mixes backends. A provider with primitives of its own is added in the same way.
struct Mine;
provide!(Mine: AwsLc => X25519);
provide!(Mine: Ring => HkdfSha256);
provide!(Mine: RustCrypto => Aes128Gcm);

fn main() -> anyhow::Result<()> {
    let mine = Contender::new("Mine").suite::<Suite<X25519, HkdfSha256, Aes128Gcm, Mine>>();
    hpke_bench::compare_providers([mine])
}
