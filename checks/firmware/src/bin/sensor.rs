//! Seals a reading to a gateway's key and opens it again, with no allocator and no `getrandom`.

#![no_std]
#![no_main]

use hpke_kit::{Entropy, Error, Suite, aead::ChaCha20Poly1305, kdf::HkdfSha256, kem::X25519};
use semihosting::fs::File;
use semihosting::io::Read;
use semihosting::{println, process};

type App = Suite<X25519, HkdfSha256, ChaCha20Poly1305>;

/// Stands for the chip's random number generator. The emulated board has none, so this reads the
/// host's through the debug interface.
struct BoardRng;

impl Entropy for BoardRng {
    fn fill(&mut self, out: &mut [u8]) -> Result<(), Error> {
        File::open(c"/dev/urandom")
            .and_then(|mut source| source.read_exact(out))
            .map_err(|_| Error::Entropy)
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    if let Err(error) = send_reading(*b"21.5 C") {
        println!("error: {error}");
        process::exit(1)
    }
    process::exit(0)
}

fn send_reading(reading: [u8; 6]) -> Result<(), Error> {
    // A real sensor holds only the public half, from `App::public_key`.
    let gateway = App::generate_key_with_rng(&mut BoardRng)?;
    let hpke = App::with_info(b"readings v1")?;

    let mut buffer = reading;
    let (enc, mut sender) = hpke.sender_with_rng(gateway.public_key(), &mut BoardRng)?;
    let tag = sender.seal_in_place(b"sensor 7", &mut buffer)?;
    println!("sealed the reading as {buffer:02x?}");

    let mut receiver = hpke.receiver(&gateway, &enc)?;
    receiver.open_in_place(b"sensor 7", &mut buffer, tag.as_ref())?;
    assert_eq!(buffer, reading);
    println!("opened it again");
    Ok(())
}
