//! A rustls client whose Encrypted Client Hello is sealed by hpke-kit. It prints the server's first line.
//!
//! `ech ADDRESS SERVER_NAME ECH_CONFIG_LIST ROOT_CERTIFICATE`, where both files are binary.

use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use rustls::client::{EchConfig, EchStatus};
use rustls::{ClientConfig, ClientConnection, RootCertStore, Stream};

fn main() -> Result<()> {
    let args: Vec<String> = env::args().skip(1).collect();
    let [address, name, config_list, root] = &args[..] else {
        bail!("usage: ech ADDRESS SERVER_NAME ECH_CONFIG_LIST ROOT_CERTIFICATE");
    };
    let read = |path| fs::read(path).with_context(|| format!("cannot read {path}"));
    let mut roots = RootCertStore::empty();
    roots.add(read(root)?.into())?;

    let ech = EchConfig::new(read(config_list)?.into(), &recipes::ech::suites())?;
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange; any provider fits here"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = ClientConfig::builder_with_provider(provider)
        .with_ech(ech.into())?
        .with_root_certificates(roots)
        .with_no_client_auth();

    let mut tls = ClientConnection::new(Arc::new(config), name.clone().try_into()?)?;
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
