// must say: HkdfSha256` is not a KEM
// must say: in the order `Suite<KEM, KDF, AEAD>`

use hpke_kit::{Suite, aead::Aes128Gcm, kdf::HkdfSha256, kem::X25519};

fn main() {
    let _ = Suite::<HkdfSha256, X25519, Aes128Gcm>::with_info(b"");
}
