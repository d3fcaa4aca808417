// must say: Aes128Gcm` is not a KDF
// must say: in the order `Suite<KEM, KDF, AEAD>`

use hpke_kit::{Suite, aead::Aes128Gcm, kdf::HkdfSha256, kem::X25519};

fn main() {
    let _ = Suite::<X25519, Aes128Gcm, HkdfSha256>::with_info(b"");
}
