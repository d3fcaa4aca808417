// must say: the provider `Mine` has no implementation of
// must say: Aes256Gcm
// must say: `rustcrypto` feature
use hpke_kit::{aead::*, kdf::*, kem::*, *};

struct Mine;
provide!(Mine: RustCrypto => X25519, HkdfSha256, Aes128Gcm);

type App = Suite<X25519, HkdfSha256, Aes256Gcm, Mine>;

fn main() -> Result<(), Error> {
    App::with_info(b"")?;
    Ok(())
}
