//! Exchanges messages and exports with other HPKE libraries. Run it with `cargo xtask interop`.

mod case;
mod differences;
mod exchange;
mod matrix;
mod peer;
mod peers;

use anyhow::{Result, bail, ensure};

use crate::peer::Peer;
use crate::peers::{AwsLc, Child, HpkeRs, Ours};

fn main() -> Result<()> {
    let args: Vec<_> = std::env::args_os().skip(1).collect();
    let [go, openssl] = &args[..] else {
        bail!("usage: interop GO_PEER OPENSSL_PEER; `cargo xtask interop` builds both");
    };
    let (go, openssl) = (Child::go(go)?, Child::openssl(openssl)?);
    let (hpke, hpke_ng) = (peers::hpke(), peers::hpke_ng());
    let (libcrux, rustcrypto) = (HpkeRs::libcrux(), HpkeRs::rustcrypto());

    // Each peer says what it supports. The least that it must share keeps a loss from going unseen.
    let peers: [(&dyn Peer, usize); 7] = [
        (&go, 180),
        (&openssl, 240),
        (&AwsLc, 30),
        (&hpke, 728),
        (&libcrux, 560),
        (&rustcrypto, 192),
        (&hpke_ng, 360),
    ];
    let mut failures = matrix::run(&peers)?;
    failures.extend(differences::check(&[
        &Ours,
        &hpke,
        &libcrux,
        &rustcrypto,
        &hpke_ng,
    ])?);

    for failure in &failures {
        eprintln!("FAILED {failure}");
    }
    ensure!(failures.is_empty(), "{} checks failed", failures.len());
    Ok(())
}
