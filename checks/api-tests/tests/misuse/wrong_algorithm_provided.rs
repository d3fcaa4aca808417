// must say: does not implement the algorithm
use hpke_kit::{aead::*, kdf::*, kem::*, *};

struct Mine;

impl Provider<Aes256Gcm> for Mine {
    type Impl = <RustCrypto as Provider<ChaCha20Poly1305>>::Impl;
}

type App = Suite<X25519, HkdfSha256, Aes128Gcm>;

fn main() -> Result<(), Error> {
    App::with_info(b"")?;
    Ok(())
}
