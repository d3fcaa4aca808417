// must say: `with_psk` returns a new `Hpke`, and leaves the old one without the PSK
#![deny(unused_must_use)]
use hpke_kit::{aead::*, kdf::*, kem::*, *};

type App = Suite<X25519, HkdfSha256, Aes128Gcm>;

fn main() -> Result<(), Error> {
    let hpke = App::with_info(b"")?;
    hpke.with_psk(Psk::new(&[1; 32], b"id")?)?;
    Ok(())
}
