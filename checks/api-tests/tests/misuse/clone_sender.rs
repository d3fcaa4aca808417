// must say: no method named `clone` found
// must say: Sender
use hpke_kit::{aead::*, kdf::*, kem::*, *};

type App = Suite<X25519, HkdfSha256, Aes128Gcm>;

fn main() -> Result<(), Error> {
    let key = App::generate_key()?;
    let hpke = App::with_info(b"")?;
    let (enc, mut sender) = hpke.sender(key.public_key())?;
    sender.clone();
    Ok(())
}
