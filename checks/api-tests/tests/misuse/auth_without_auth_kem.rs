// must say: XWing` KEM has no Auth mode
use hpke_kit::{aead::*, kdf::*, kem::*, *};

type App = Suite<XWing, HkdfSha256, Aes128Gcm>;

fn main() -> Result<(), Error> {
    let key = App::generate_key()?;
    let hpke = App::with_info(b"")?;
    hpke.auth_sender(key.public_key(), &key)?;
    Ok(())
}
