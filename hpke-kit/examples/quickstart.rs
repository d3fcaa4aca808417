//! Makes a key, then seals and opens a message, or the file that the first argument names.

use std::error::Error;
use std::process::ExitCode;

use hpke_kit::{Suite, aead::Aes128Gcm, dynamic, kdf::HkdfSha256, kem::XWing};

type App = Suite<XWing, HkdfSha256, Aes128Gcm>;

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), Box<dyn Error>> {
    let message = match std::env::args_os().nth(1) {
        Some(path) => std::fs::read(&path)
            .map_err(|cause| format!("cannot read {}: {cause}", path.display()))?,
        None => b"Hello, HPKE!".to_vec(),
    };

    // The recipient makes a key and publishes its public half.
    let secret = App::generate_key()?;
    let published: &[u8] = secret.public_key().as_ref();

    // Both sides agree on `info`. The sender transmits `enc` and the ciphertext.
    let hpke = App::with_info(b"hpke-kit quickstart")?;
    let (enc, ciphertext) = hpke.seal(&App::public_key(published)?, b"aad", &message)?;

    let opened = hpke.open(&secret, &enc, b"aad", &ciphertext)?;
    if opened != message {
        return Err("the opened message differs from the sealed one".into());
    }

    println!("suite       {}", dynamic::Suite::of::<App>());
    println!("libraries   {}", App::libraries());
    println!("public key  {} bytes", published.len());
    println!("enc         {} bytes", enc.len());
    println!("plaintext   {} bytes", message.len());
    println!("ciphertext  {} bytes", ciphertext.len());
    println!("The message was sealed and opened.");
    Ok(())
}
