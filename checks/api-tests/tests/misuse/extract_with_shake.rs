// must say: is a one-stage KDF
use hpke_kit::{aead::*, kdf::*, kem::*, *};

type App = Suite<X25519, Shake128, Aes128Gcm>;

fn main() -> Result<(), Error> {
    App::extract(b"", b"")?;
    Ok(())
}
