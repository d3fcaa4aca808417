//! `cargo xtask vectors`: downloads the official test vectors into `.vectors`, with curl.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use crate::shell;

const UPSTREAM: &str = "https://raw.githubusercontent.com";

/// These come from documents' appendices, so there is no JSON to download.
const NOT_UPSTREAM: &str = "hpke-successor-edge-cases.json, secp256k1.json and ohttp-rfc9458.json";

/// One file, pinned by commit and by hash.
struct Source<'a> {
    name: &'a str,
    /// The owner, the repository and the commit.
    tree: &'a str,
    path: &'a str,
    sha256: &'a str,
}

const ACVP: &str = "usnistgov/ACVP-Server/f38183487eebff2952da0e5a3441371218acfe3f";
const NOBLE: &str = "paulmillr/noble-post-quantum/abd4ece05228fa7fcd18453c38c623aaecd2428b";

const SOURCES: &[Source<'static>] = &[
    Source {
        name: "rfc9180.json",
        tree: "cfrg/draft-irtf-cfrg-hpke/5f503c564da00b0687b3de75f1dfbdfc4079ad31",
        path: "test-vectors.json",
        sha256: "61fc662f01996cd06d713dacf5e133167bd309a1f329442d53f1e21a47b3ede6",
    },
    Source {
        name: "hpke-pq.json",
        tree: "hpkewg/hpke-pq/684b40d98ebf789071916c475d2a1925a036c8cd",
        path: "test-vectors.json",
        sha256: "e41758a1b2d4237e54dbc549982bf91ad2431a0cc2ccb1dd410cbccbcbaa8b59",
    },
    Source {
        name: "hpke-pq-2025-11.json",
        tree: "hpkewg/hpke-pq/143cd50fb5f1397398ce3fc50f210a6ac8dc67eb",
        path: "test-vectors.json",
        sha256: "963d5c3130d42d150ab0c70379c37b025effe0fa16efc9a15a9b5600a4981c95",
    },
    Source {
        name: "hybrid-mlkem768-x25519.json",
        tree: NOBLE,
        path: "test/vectors/hybrids/test-vectors-MLKEM768X25519.json",
        sha256: "2e5c12c08444b7c273fbf8691490923da35e7cb638dd0b4567763928552229ee",
    },
    Source {
        name: "hybrid-mlkem768-p256.json",
        tree: NOBLE,
        path: "test/vectors/hybrids/test-vectors-MLKEM768P256.json",
        sha256: "8c8798c5eb2e3be5706bb535ffb4fdbb8c680799f5224ee0d16ec9176065ae6f",
    },
    Source {
        name: "hybrid-mlkem1024-p384.json",
        tree: NOBLE,
        path: "test/vectors/hybrids/test-vectors-MLKEM1024P384.json",
        sha256: "e9c0335096c730f0828427e108dc20234106203efac228228e39eb1cb5a8db16",
    },
    Source {
        name: "xwing.json",
        tree: "dconnolly/draft-connolly-cfrg-xwing-kem/9b6ce9e614811dba8d46841052f3883cbc4c1a65",
        path: "spec/test-vectors.json",
        sha256: "409efe197550b22985b4a0419418a0c5f2c2b193426c55bd998399ec8d3e614d",
    },
    Source {
        name: "acvp-mlkem-keyGen-prompt.json",
        tree: ACVP,
        path: "gen-val/json-files/ML-KEM-keyGen-FIPS203/prompt.json",
        sha256: "6ab1e7212f28bc6699a005463aa3e7339853fb3279a07c372914990fce0602b7",
    },
    Source {
        name: "acvp-mlkem-keyGen-expectedResults.json",
        tree: ACVP,
        path: "gen-val/json-files/ML-KEM-keyGen-FIPS203/expectedResults.json",
        sha256: "216de0bb28d9e86fbad973731028d64abdc66cab9ad5d7ff8c768cc7c26c551e",
    },
    Source {
        name: "acvp-mlkem-encapDecap-prompt.json",
        tree: ACVP,
        path: "gen-val/json-files/ML-KEM-encapDecap-FIPS203/prompt.json",
        sha256: "d4a2b990f08c3459f258f4d089e6de9eeaa0b6b7d2f6d9035afdff81dfc43b36",
    },
    Source {
        name: "acvp-mlkem-encapDecap-expectedResults.json",
        tree: ACVP,
        path: "gen-val/json-files/ML-KEM-encapDecap-FIPS203/expectedResults.json",
        sha256: "e1b498e941ba877c27d2a452c275b1832d461e5426a73f103da27e03b97e0542",
    },
    Source {
        name: "mls-crypto-basics.json",
        tree: "mlswg/mls-implementations/cfd450286d1bfd9cd2519b95c80f9771f94a5b1a",
        path: "test-vectors/crypto-basics.json",
        sha256: "17cfcf89af9f51d0f2aa7af77f6f9ec99376a039214b6d42a6f11646b83e8c29",
    },
];

xflags::xflags! {
    /// Downloads the official test vectors into .vectors.
    cmd vectors {}
}

pub(crate) fn run(args: Vec<OsString>) -> Result<()> {
    Vectors::from_vec(args)?;
    let folder = shell::root().join(".vectors");
    fetch_all(SOURCES, UPSTREAM, &folder, &|| shell::command("curl"))?;
    println!("{NOT_UPSTREAM} are not published as JSON, and were not fetched");
    Ok(())
}

/// Tries every source, so that one that is gone does not cost the others.
fn fetch_all(
    sources: &[Source],
    host: &str,
    folder: &Path,
    curl: &dyn Fn() -> Command,
) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let failures: Vec<_> = sources
        .iter()
        .filter_map(|source| {
            let error = fetch(source, host, folder, curl()).err()?;
            Some(format!("{}: {error:#}", source.name))
        })
        .collect();
    ensure!(failures.is_empty(), "not fetched:\n{}", failures.join("\n"));
    Ok(())
}

fn fetch(source: &Source, host: &str, folder: &Path, mut curl: Command) -> Result<()> {
    let path = folder.join(source.name);
    if fs::read(&path).is_ok_and(|bytes| sha256(&bytes) == source.sha256) {
        println!("{} is up to date", source.name);
        return Ok(());
    }
    let url = format!("{host}/{}/{}", source.tree, source.path);
    curl.args(
        "--fail --silent --show-error --location --connect-timeout 20 --max-time 300".split(' '),
    );
    let body = shell::read(curl.arg(&url))?;
    let actual = sha256(body.as_bytes());
    ensure!(
        actual == source.sha256,
        "{url} has SHA-256 {actual}, expected {}",
        source.sha256
    );

    // An interrupted run must not leave half a file under the real name.
    let partial = path.with_extension("partial");
    fs::write(&partial, body)
        .and_then(|()| fs::rename(&partial, &path))
        .with_context(|| format!("cannot write {}", path.display()))?;
    println!("{} fetched", source.name);
    Ok(())
}

fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;
    use std::sync::mpsc;

    use super::*;

    const SHA256_OF_ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

    /// A loopback server: its address, and the path of each request that it gets.
    fn serve() -> (String, mpsc::Receiver<String>) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let host = format!("http://{}", listener.local_addr().unwrap());
        let (log, requests) = mpsc::channel();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let path = head[0].split(' ').nth(1).unwrap();
                let (status, body) = match path {
                    "/tree/good" => ("200 OK", "abc"),
                    "/tree/altered" => ("200 OK", "abd"),
                    "/tree/cut" => ("200 OK", "ab"),
                    _ => ("404 Not Found", "abc"),
                };
                log.send(path.to_owned()).unwrap();
                write!(
                    &stream,
                    "HTTP/1.1 {status}\r\nContent-Length: 3\r\n\r\n{body}"
                )
                .unwrap();
            }
        });
        (host, requests)
    }

    /// curl without the user's settings or proxy, so that it talks to the loopback server alone.
    fn curl() -> Command {
        let mut curl = shell::command("curl");
        curl.args(["--disable", "--noproxy", "*"]);
        curl
    }

    #[test]
    #[ignore = "needs curl: run `cargo test -p xtask vectors -- --ignored`"]
    fn only_files_with_the_pinned_hash_are_kept() {
        let (host, requests) = serve();
        let folder = std::env::temp_dir().join(format!("hpke-kit-fetch-{}", std::process::id()));
        let sources = ["altered", "cut", "gone", "good"].map(|name| Source {
            name,
            tree: "tree",
            path: name,
            sha256: SHA256_OF_ABC,
        });

        let error = fetch_all(&sources, &host, &folder, &curl)
            .unwrap_err()
            .to_string();
        let failed: Vec<_> = error
            .lines()
            .skip(1)
            .flat_map(|line| line.split(':').next())
            .collect();
        assert_eq!(failed, ["altered", "cut", "gone"]);
        assert!(
            error.contains(&format!("expected {SHA256_OF_ABC}")),
            "{error}"
        );
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        assert_eq!(fs::read(folder.join("good")).unwrap(), b"abc");
        assert_eq!(requests.try_iter().count(), 4);

        fetch_all(&sources[3..], &host, &folder, &curl).unwrap();
        assert_eq!(
            requests.try_iter().count(),
            0,
            "a good copy is not fetched again"
        );

        fs::write(folder.join("good"), "damaged").unwrap();
        fetch_all(&sources[3..], &host, &folder, &curl).unwrap();
        assert_eq!(fs::read(folder.join("good")).unwrap(), b"abc");
        fs::remove_dir_all(folder).unwrap();
    }
}
