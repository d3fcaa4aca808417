//! Encrypts and decrypts a file of any size, with keys that OpenSSL made.
//!
//! ```sh
//! openssl genpkey -algorithm X25519 -out key.pem
//! openssl pkey -in key.pem -pubout -out key.pub.pem
//! cargo run --features key-files --example encrypt_file -- encrypt key.pub.pem notes notes.hpke
//! cargo run --features key-files --example encrypt_file -- decrypt key.pem notes.hpke notes.txt
//! ```
//!
//! The file is a header, `enc`, and a stream. The header is also HPKE's `info`, which
//! authenticates it. The output appears only once it is whole, and never in place of a key.

use std::error::Error;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{self, ExitCode};

use hpke_kit::StreamError;
use hpke_kit::dynamic::{PrivateKey, PublicKey, Suite};
use hpke_kit::stream::{Reader, Writer};
use same_file::Handle;
use zeroize::Zeroizing;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const MAGIC: &[u8] = b"hpke-kit file 1\n";
const PEM_LABEL: &[u8] = b"PRIVATE KEY-----";
const CUT_SHORT: &str = "the file is cut short";
const HKDF_SHA256: u16 = 0x0001;
const AES_256_GCM: u16 = 0x0002;

mod flags {
    use std::path::PathBuf;

    xflags::xflags! {
        /// Encrypts and decrypts a file, with a key in PEM.
        cmd encrypt-file {
            cmd encrypt {
                required public_key: PathBuf
                required from: PathBuf
                required to: PathBuf
            }
            cmd decrypt {
                required private_key: PathBuf
                required from: PathBuf
                required to: PathBuf
            }
        }
    }
}

fn main() -> ExitCode {
    let result = match flags::EncryptFile::from_env_or_exit().subcommand {
        flags::EncryptFileCmd::Encrypt(paths) => encrypt(&paths.public_key, &paths.from, &paths.to),
        flags::EncryptFileCmd::Decrypt(paths) => {
            decrypt(&paths.private_key, &paths.from, &paths.to)
        }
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
    let (pem, mut input) = open_inputs(key, from, to)?;
    let key = PublicKey::from_pem(&pem).map_err(naming(key))?;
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
    let (pem, mut input) = open_inputs(key, from, to)?;
    let key = PrivateKey::from_pem(&pem).map_err(naming(key))?;
    let (suite, header) = suite_and_header(key.kem_id())?;

    let (mut start, len) = (Vec::new(), header.len() + suite.enc_len());
    (&mut input)
        .take(len as u64)
        .read_to_end(&mut start)
        .map_err(naming(from))?;
    if start.len() >= header.len() && !start.starts_with(&header) {
        return Err(naming(from)("not encrypted by this program for a key of this kind").into());
    }
    if start.len() < len {
        return Err(naming(from)(CUT_SHORT).into());
    }
    let receiver = suite
        .with_info(&header)?
        .receiver(&key, &start[header.len()..]);
    let mut reader = Reader::new(receiver.map_err(naming(from))?, input);

    let explain = |error: io::Error| match error.get_ref().and_then(|cause| cause.downcast_ref()) {
        Some(hpke_kit::Error::Stream(StreamError::Truncated)) => {
            io::Error::other(naming(from)(CUT_SHORT))
        }
        // A cut within the last chunk looks like any other change to it.
        Some(hpke_kit::Error::Open) => io::Error::other(naming(from)(
            "the file is damaged, cut short, or for another key",
        )),
        _ => error,
    };
    write_whole_or_nothing(to, |output| {
        io::copy(&mut reader, output).map(drop).map_err(explain)
    })
}

/// Reads the key file and opens the input, unless writing `to` would destroy a key.
fn open_inputs(key: &Path, from: &Path, to: &Path) -> Result<(Zeroizing<Vec<u8>>, File)> {
    let key_file = File::open(key).map_err(naming(key))?;
    let input = File::open(from).map_err(naming(from))?;
    let pem = read_key_file(&key_file).map_err(naming(key))?;

    let refuse = |reason| Err(naming(to)(reason).into());
    // The rename would replace a link, or a device such as `/dev/null`, not write to it.
    if fs::symlink_metadata(to).is_ok_and(|existing| !existing.is_file()) {
        return refuse("not a regular file");
    }
    // Files are compared, not paths, since one file can have many.
    if let Ok(existing) = Handle::from_path(to) {
        if existing == Handle::from_file(key_file)? {
            return refuse("refusing to write over the key");
        }
        let contents = read_key_file(existing.as_file()).map_err(naming(to))?;
        let formats = [
            PrivateKey::from_pem,
            PrivateKey::from_der,
            PrivateKey::from_jwk,
        ];
        // The label also marks keys that this program cannot load: encrypted ones, RSA, OpenSSH.
        let labelled = contents.windows(PEM_LABEL.len()).any(|at| at == PEM_LABEL);
        if labelled || formats.iter().any(|read| read(&contents).is_ok()) {
            return refuse("refusing to write over a private key");
        }
    }
    Ok((pem, input))
}

/// Reads enough for the library to tell a key file from one that is too large.
fn read_key_file(file: &File) -> io::Result<Zeroizing<Vec<u8>>> {
    const ENOUGH: usize = (1 << 20) + 1;
    // Growing would leave an unwiped copy.
    let mut contents = Zeroizing::new(Vec::with_capacity(ENOUGH));
    file.take(ENOUGH as u64).read_to_end(&mut contents)?;
    Ok(contents)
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

fn naming<E: Display>(path: &Path) -> impl Fn(E) -> String {
    move |error| format!("{}: {error}", path.display())
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;

    use super::*;

    const KEYS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/key_files");

    /// A new folder, and in it a private key, its public key, a file and that file encrypted.
    fn set_up(test: &str) -> Result<(PathBuf, [PathBuf; 4])> {
        let folder = std::env::temp_dir().join(format!("encrypt-file-{test}-{}", process::id()));
        fs::create_dir(&folder)?;
        let files = ["key.pem", "key.pub.pem", "plain", "sealed"].map(|name| folder.join(name));
        let [private, public, plain, sealed] = &files;
        fs::copy(Path::new(KEYS).join("x25519.pem"), private)?;
        fs::copy(Path::new(KEYS).join("x25519.pub.pem"), public)?;
        fs::write(plain, b"0123456789".repeat(5000))?;
        encrypt(public, plain, sealed)?;
        Ok((folder, files))
    }

    #[track_caller]
    fn assert_says(result: Result<()>, cause: &str) {
        let error = result.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }

    #[test]
    fn a_file_comes_back_whole_or_not_at_all() -> Result<()> {
        let (folder, [private, _, plain, sealed]) = set_up("whole")?;
        let (contents, opened) = (fs::read(&plain)?, folder.join("opened"));
        decrypt(&private, &sealed, &opened)?;
        assert_eq!(fs::read(&opened)?, contents);
        fs::remove_file(&opened)?;

        let other_key = Path::new(KEYS).join("p256.pem");
        assert_says(decrypt(&other_key, &sealed, &opened), "a key of this kind");
        let whole = fs::read(&sealed)?;
        for len in [whole.len() - 1, 40_000, 54, 40, 20, 0] {
            fs::write(&sealed, &whole[..len])?;
            assert_says(decrypt(&private, &sealed, &opened), "cut short");
            assert_says(decrypt(&private, &sealed, &plain), "cut short");
            assert_eq!(fs::read(&plain)?, contents, "an existing file must be kept");
            assert_eq!(fs::read_dir(&folder)?.count(), 4, "no output must be left");
        }
        Ok(fs::remove_dir_all(&folder)?)
    }

    #[test]
    fn the_input_may_be_written_over_but_no_key() -> Result<()> {
        let (folder, files) = set_up("over")?;
        let contents = || files.each_ref().map(|file| fs::read(file).unwrap());
        let (before, [private, public, plain, sealed]) = (contents(), &files);

        let hard_link = folder.join("hard");
        fs::hard_link(private, &hard_link)?;
        for to in [private, &folder.join("./key.pem"), &hard_link] {
            assert_says(decrypt(private, sealed, to), "over the key");
        }
        assert_says(encrypt(public, plain, public), "over the key");
        assert_says(encrypt(public, plain, private), "over a private key");
        for name in ["encrypted.pem", "rsa.pkcs1.pem"] {
            let other = folder.join(name);
            fs::copy(Path::new(KEYS).join("refused").join(name), &other)?;
            assert_says(encrypt(public, plain, &other), "over a private key");
        }
        encrypt(public, plain, plain)?;
        decrypt(private, plain, plain)?;
        #[cfg(unix)]
        {
            let link = folder.join("link");
            std::os::unix::fs::symlink(private, &link)?;
            assert_says(decrypt(&link, sealed, private), "over the key");
            assert_says(decrypt(private, sealed, &link), "not a regular file");
        }
        assert_eq!(contents(), before);
        Ok(fs::remove_dir_all(&folder)?)
    }
}
