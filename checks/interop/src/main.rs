//! Exchanges messages and exports with other HPKE libraries. Run it with `cargo xtask interop`.

mod case;
mod differences;
mod exchange;
mod matrix;
mod ours;

use anyhow::{Context, Result, ensure};
use hpke_bench_peers::foreign::{self, Shared};
use hpke_bench_peers::{hpke, hpke_ng, hpke_rs};

fn main() -> Result<()> {
    let flags = xflags::parse_or_exit! {
        /// Also check BoringSSL and mls-rs.
        optional --all-peers
    };
    let load = |shared: Shared| {
        shared
            .load()
            .context(format!("cannot load {}", shared.name))
    };
    // Each peer says what it supports. The least that it must share keeps a loss from going unseen.
    let mut peers = vec![
        (load(foreign::GO)?, 180),
        (load(foreign::CIRCL)?, 198),
        (load(foreign::OPENSSL)?, 240),
        (foreign::aws_lc(), 30),
    ];
    if flags.all_peers {
        peers.extend([
            (load(foreign::BORINGSSL)?, 42),
            (load(foreign::MLS_RS)?, 24),
        ]);
    }
    let not_crates = peers.len();
    peers.extend([
        (hpke::every_suite(), 728),
        (hpke_rs::libcrux(), 560),
        (hpke_rs::rustcrypto(), 192),
        (hpke_ng::every_suite(), 360),
    ]);
    for (peer, _) in &peers[..not_crates] {
        println!("{}: {}", peer.name, peer.version.as_deref().unwrap_or("?"));
    }

    let mut failures = matrix::run(&peers)?;
    let ours = ours::ours();
    let crates = peers[not_crates..].iter().map(|(peer, _)| peer);
    failures.extend(differences::check(
        &[&ours].into_iter().chain(crates).collect::<Vec<_>>(),
    )?);

    for failure in &failures {
        eprintln!("FAILED {failure}");
    }
    ensure!(failures.is_empty(), "{} checks failed", failures.len());
    Ok(())
}
