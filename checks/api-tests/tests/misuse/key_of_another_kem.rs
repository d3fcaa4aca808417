// must say: mismatched types
// must say: P256
use hpke_kit::{aead::*, kdf::*, kem::*, *};

type App = Suite<X25519, HkdfSha256, Aes128Gcm>;

fn main() -> Result<(), Error> {
    let other = Suite::<P256, HkdfSha256, Aes128Gcm>::generate_key()?;
    App::with_info(b"")?.seal(other.public_key(), b"", b"")?;
    Ok(())
}
