//! Encrypts and decrypts a file of any size, with keys that OpenSSL made.
//!
//! ```sh
//! openssl genpkey -algorithm X25519 -out key.pem -outpubkey key.pub.pem
//! cargo run --features key-files --example encrypt_file -- encrypt key.pub.pem notes notes.hpke
//! cargo run --features key-files --example encrypt_file -- decrypt key.pem notes.hpke notes
//! ```
//!
//! The file is a header, `enc`, and a stream. The header is also HPKE's `info`, which
//! authenticates it. The output appears only once it is whole.

use std::error::Error;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{self, ExitCode};

use hpke_kit::dynamic::{PrivateKey, PublicKey, Suite};
use hpke_kit::stream::{Reader, Writer};
use zeroize::Zeroizing;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const MAGIC: &[u8] = b"hpke-kit file 1\n";
const HKDF_SHA256: u16 = 0x0001;
const AES_256_GCM: u16 = 0x0002;

fn main() -> ExitCode {
    let args: Vec<_> = std::env::args_os().skip(1).collect();
    let result = match &args.iter().map(Path::new).collect::<Vec<_>>()[..] {
        [verb, key, from, to] if *verb == "encrypt" => encrypt(key, from, to),
        [verb, key, from, to] if *verb == "decrypt" => decrypt(key, from, to),
        _ => Err("usage: encrypt_file (encrypt PUBLIC.pem | decrypt PRIVATE.pem) FROM TO".into()),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn encrypt(key: &Path, from: &Path, to: &Path) -> Result<()> {
    let key = PublicKey::from_pem(&fs::read(key).map_err(naming(key))?)?;
    let mut input = File::open(from).map_err(naming(from))?;
    let (suite, header) = suite_and_header(key.kem_id())?;
    let (enc, sender) = suite.with_info(&header)?.sender(&key)?;

    write_whole_or_nothing(to, |output| {
        output.write_all(&[&header, enc.as_ref()].concat())?;
        let mut writer = Writer::new(sender, output);
        io::copy(&mut input, &mut writer)?;
        writer.try_finish()
    })
}

fn decrypt(key: &Path, from: &Path, to: &Path) -> Result<()> {
    let key = PrivateKey::from_pem(&Zeroizing::new(fs::read(key).map_err(naming(key))?))?;
    let mut input = File::open(from).map_err(naming(from))?;
    let (suite, header) = suite_and_header(key.kem_id())?;

    let mut start = vec![0; header.len() + suite.enc_len()];
    input.read_exact(&mut start).map_err(naming(from))?;
    let enc = start.strip_prefix(&header[..]);
    let enc = enc.ok_or("the file was not encrypted by this program for a key of this kind")?;
    let mut reader = Reader::new(suite.with_info(&header)?.receiver(&key, enc)?, input);

    write_whole_or_nothing(to, |output| io::copy(&mut reader, output).map(drop))
}

/// The header is the magic bytes and the suite's three ids.
fn suite_and_header(kem_id: u16) -> Result<(Suite, Vec<u8>)> {
    let ids = [kem_id, HKDF_SHA256, AES_256_GCM].map(u16::to_be_bytes);
    let suite = Suite::from_ids(kem_id, HKDF_SHA256, AES_256_GCM)?;
    Ok((suite, [MAGIC, ids.as_flattened()].concat()))
}

/// Writes a private file beside `path`, then renames it on success and removes it on failure.
fn write_whole_or_nothing(
    path: &Path,
    write: impl FnOnce(&mut File) -> io::Result<()>,
) -> Result<()> {
    // The rename would replace a device such as `/dev/null`, not write to it.
    if fs::symlink_metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return Err(format!("{}: not a regular file", path.display()).into());
    }
    let partial = path.with_added_extension(format!("{}.partial", process::id()));
    let mut options = File::options();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.open(&partial).map_err(naming(path))?;

    let written = write(&mut file).and_then(|()| file.sync_all());
    drop(file);
    if let Err(error) = written.and_then(|()| fs::rename(&partial, path)) {
        fs::remove_file(&partial).map_err(naming(&partial))?;
        return Err(error.into());
    }
    Ok(())
}

fn naming(path: &Path) -> impl Fn(io::Error) -> String {
    move |error| format!("{}: {error}", path.display())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_comes_back_whole_or_not_at_all() -> Result<()> {
        let keys = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/key_files");
        let (private, public) = (keys.join("x25519.pem"), keys.join("x25519.pub.pem"));
        let folder = std::env::temp_dir().join(format!("encrypt-file-{}", process::id()));
        fs::create_dir(&folder)?;
        let [plain, sealed, opened] = ["plain", "sealed", "opened"].map(|name| folder.join(name));

        let contents = b"0123456789".repeat(5000);
        fs::write(&plain, &contents)?;
        encrypt(&public, &plain, &sealed)?;
        decrypt(&private, &sealed, &opened)?;
        assert_eq!(fs::read(&opened)?, contents);
        fs::remove_file(&opened)?;

        assert!(decrypt(&keys.join("p256.pem"), &sealed, &opened).is_err());
        let whole = fs::read(&sealed)?;
        for len in [whole.len() - 1, 40_000, 10] {
            fs::write(&sealed, &whole[..len])?;
            assert!(decrypt(&private, &sealed, &opened).is_err());
            assert!(decrypt(&private, &sealed, &plain).is_err());
            assert_eq!(fs::read(&plain)?, contents, "an existing file must be kept");
            assert_eq!(fs::read_dir(&folder)?.count(), 2, "no output must be left");
        }
        Ok(fs::remove_dir_all(&folder)?)
    }
}
