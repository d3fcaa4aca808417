// must say: is not a KEM
// must say: takes the KEM alone, not the suite

use hpke_kit::{Suite, aead::Aes128Gcm, kdf::HkdfSha256, kem::X25519};

type App = Suite<X25519, HkdfSha256, Aes128Gcm>;

struct Server(hpke_kit::PrivateKey<App>);

fn main() {}
