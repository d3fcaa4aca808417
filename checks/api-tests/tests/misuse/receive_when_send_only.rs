// must say: this provider can only send
use hpke_kit::{aead::*, kdf::*, kem::*, *};

fn receive<S: AnySuite<Role = backend::SendOnly>>() {
    let _ = S::generate_key();
}

type App = Suite<X25519, HkdfSha256, Aes128Gcm>;

fn main() -> Result<(), Error> {
    App::with_info(b"")?;
    Ok(())
}
