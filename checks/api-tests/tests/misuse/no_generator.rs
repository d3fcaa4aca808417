// must say: this provider has no random generator
use hpke_kit::{Suite, aead::Aes128Gcm, kdf::HkdfSha256, kem::X25519};

fn main() {
    Suite::<X25519, HkdfSha256, Aes128Gcm>::generate_key().unwrap();
}
