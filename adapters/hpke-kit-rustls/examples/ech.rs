//! A rustls client whose Encrypted Client Hello is sealed by hpke-kit. It prints the server's first line.
//!
//! `ech ADDRESS SERVER_NAME ECH_CONFIG_LIST ROOT_CERTIFICATE`, where both files are binary.

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustls::client::{EchConfig, EchStatus};
use rustls::{ClientConfig, ClientConnection, RootCertStore, Stream};

fn main() -> Result<()> {
    let flags = xflags::parse_or_exit! {
        /// The server's host and port.
        required address: String
        /// The name to hide.
        required name: String
        /// The server's ECHConfigList.
        required config_list: PathBuf
        /// The certificate to trust, in DER.
        required root: PathBuf
    };
    let address = &flags.address;
    let read =
        |path: &Path| fs::read(path).with_context(|| format!("cannot read {}", path.display()));
    let mut roots = RootCertStore::empty();
    roots.add(read(&flags.root)?.into())?;

    let ech = EchConfig::new(
        read(&flags.config_list)?.into(),
        hpke_kit_rustls::ALL_SUPPORTED_SUITES,
    )?;
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange; any provider fits here"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = ClientConfig::builder_with_provider(provider)
        .with_ech(ech.into())?
        .with_root_certificates(roots)
        .with_no_client_auth();

    let mut tls = ClientConnection::new(Arc::new(config), flags.name.try_into()?)?;
    let mut socket =
        TcpStream::connect(address).with_context(|| format!("cannot reach {address}"))?;
    socket.set_read_timeout(Some(Duration::from_secs(30)))?;
    let mut line = String::new();
    BufReader::new(Stream::new(&mut tls, &mut socket)).read_line(&mut line)?;

    ensure!(
        tls.ech_status() == EchStatus::Accepted,
        "ECH was not accepted"
    );
    print!("{line}");
    Ok(())
}
