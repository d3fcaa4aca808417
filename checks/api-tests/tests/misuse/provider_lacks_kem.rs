// must say: the provider `Mine` has no implementation of
// must say: X448
// must say: `rustcrypto` feature
use hpke_kit::{aead::*, kdf::*, kem::*, *};

struct Mine;
provide!(Mine: RustCrypto => X25519, HkdfSha256, Aes128Gcm);

type App = Suite<X448, HkdfSha256, Aes128Gcm, Mine>;

fn main() -> Result<(), Error> {
    App::with_info(b"")?;
    Ok(())
}
