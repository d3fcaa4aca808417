//! Makes and converts key files. A file's extension gives its format: `der`, `jwk` or `json`, and
//! otherwise PEM. The result goes to standard output.
//!
//! ```sh
//! cargo run --features key-files --example key_tool -- generate 0x0020 pem > key.pem
//! cargo run --features key-files --example key_tool -- public-of key.pem jwk
//! ```

use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;
use std::{env, fs};

use hpke_kit::dynamic::{PrivateKey, PublicKey, Suite};
use zeroize::Zeroizing;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "usage: key_tool (generate KEM_ID | private FILE | public FILE | public-of FILE) \
                     (pem | der | jwk)";

fn main() -> ExitCode {
    match run(&env::args().skip(1).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn run(args: &[String]) -> Result<()> {
    let [command, source, format] = args else {
        return Err(USAGE.into());
    };
    match command.as_str() {
        "generate" => {
            let kem_id = u16::from_str_radix(source.trim_start_matches("0x"), 16)?;
            // A key belongs to its KEM alone, so any KDF and AEAD will do.
            print_private(
                &Suite::from_ids(kem_id, 0x0001, 0x0001)?.generate_key()?,
                format,
            )
        }
        "private" => print_private(&read_private(source)?, format),
        "public" => print_public(&read_public(source)?, format),
        "public-of" => print_public(read_private(source)?.public_key(), format),
        _ => Err(USAGE.into()),
    }
}

fn read_private(path: &str) -> Result<PrivateKey> {
    let file = Zeroizing::new(fs::read(path)?);
    Ok(match path.to_lowercase().rsplit('.').next() {
        Some("der") => PrivateKey::from_der(&file),
        Some("jwk" | "json") => PrivateKey::from_jwk(&file),
        _ => PrivateKey::from_pem(&file),
    }?)
}

fn read_public(path: &str) -> Result<PublicKey> {
    let file = fs::read(path)?;
    Ok(match path.to_lowercase().rsplit('.').next() {
        Some("der") => PublicKey::from_der(&file),
        Some("jwk" | "json") => PublicKey::from_jwk(&file),
        _ => PublicKey::from_pem(&file),
    }?)
}

fn print_private(key: &PrivateKey, format: &str) -> Result<()> {
    match format {
        "pem" => print(key.to_pem()?.as_bytes()),
        "der" => print(&key.to_der()?),
        "jwk" => print(key.to_jwk()?.as_bytes()),
        _ => Err(USAGE.into()),
    }
}

fn print_public(key: &PublicKey, format: &str) -> Result<()> {
    match format {
        "pem" => print(key.to_pem()?.as_bytes()),
        "der" => print(&key.to_der()?),
        "jwk" => print(key.to_jwk()?.as_bytes()),
        _ => Err(USAGE.into()),
    }
}

fn print(bytes: &[u8]) -> Result<()> {
    io::stdout().write_all(bytes)?;
    Ok(io::stdout().flush()?)
}
