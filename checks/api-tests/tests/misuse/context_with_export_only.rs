// must say: ExportOnly` AEAD cannot seal or open
use hpke_kit::{aead::*, kdf::*, kem::*, *};

type App = Suite<X25519, HkdfSha256, ExportOnly>;

fn main() -> Result<(), Error> {
    let key = App::generate_key()?;
    let hpke = App::with_info(b"")?;
    let (enc, mut sender) = hpke.sender(key.public_key())?;
    sender.seal(b"", b"")?;
    Ok(())
}
