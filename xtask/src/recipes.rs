//! `cargo xtask recipes`: runs the examples that need SoftHSM2 or Go.

use std::ffi::OsString;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::shell;

/// Where packages put SoftHSM2's PKCS#11 module.
const SOFTHSM_MODULES: &[&str] = &[
    "/usr/lib/softhsm/libsofthsm2.so",
    "/usr/lib64/pkcs11/libsofthsm2.so",
    "/usr/local/lib/softhsm/libsofthsm2.so",
    "/opt/homebrew/lib/softhsm/libsofthsm2.so",
];

xflags::xflags! {
    /// Runs the examples that need other programs.
    cmd recipes {}
}

pub(crate) fn run(args: Vec<OsString>) -> Result<()> {
    Recipes::from_vec(args)?;
    let target = shell::target_folder();
    let (examples, folder) = (target.join("debug/examples"), target.join("recipes"));
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(folder.join("tokens"))?;

    // The whole workspace's features, so that the tests' build of the dependencies serves here too.
    shell::run(&mut shell::cargo(
        "build --workspace --example hsm --example ech",
    ))?;
    hsm(&examples.join("hsm"), &folder)?;
    ech(&examples.join("ech"), &folder)?;
    Ok(fs::remove_dir_all(&folder)?)
}

/// Runs `example` on a new token, under a configuration that hides the user's own tokens.
fn hsm(example: &Path, folder: &Path) -> Result<()> {
    const LABEL: &str = "recipes";
    const PIN: &str = "123456";
    let advice = "this needs SoftHSM2: `softhsm2-util` on PATH, and its module in a usual place or in $SOFTHSM2_MODULE";
    let usual = || {
        SOFTHSM_MODULES
            .iter()
            .map(PathBuf::from)
            .find(|path| path.exists())
    };
    let module = env::var_os("SOFTHSM2_MODULE")
        .map(PathBuf::from)
        .or_else(usual)
        .context(advice)?;

    let config = folder.join("softhsm2.conf");
    fs::write(
        &config,
        format!(
            "directories.tokendir = {}\n",
            folder.join("tokens").display()
        ),
    )?;
    shell::run(
        shell::command("softhsm2-util")
            .args([
                "--init-token",
                "--free",
                "--label",
                LABEL,
                "--pin",
                PIN,
                "--so-pin",
                PIN,
            ])
            .env("SOFTHSM2_CONF", &config),
    )
    .context(advice)?;
    shell::run(
        shell::command(example)
            .arg(module)
            .arg(LABEL)
            .env("SOFTHSM2_CONF", &config)
            .env("PKCS11_PIN", PIN),
    )
}

/// Runs `example` against Go's server, which reports its own view of each handshake.
fn ech(example: &Path, folder: &Path) -> Result<()> {
    let program = folder.join("ech-server");
    shell::run(
        shell::command("go")
            .args([
                "build",
                "-C",
                "examples/ech-server",
                "-buildvcs=false",
                "-o",
            ])
            .arg(&program),
    )
    .context("this needs Go 1.26 or later on PATH")?;
    let mut server = shell::command(&program)
        .arg(folder)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;

    let mut addresses = String::new();
    let output = server.stdout.take().context("the server has no output")?;
    BufReader::new(output).read_line(&mut addresses)?;
    let outcome = handshakes(&addresses, |address, config| {
        let mut client = shell::command(example);
        client
            .args([address, "private.test"])
            .arg(folder.join(format!("{config}.ech")))
            .arg(folder.join("root.der"));
        client
    });
    // `wait` closes the server's input, which ends it.
    server.wait()?;
    outcome
}

fn handshakes(addresses: &str, client: impl Fn(&str, &str) -> Command) -> Result<()> {
    let (direct, retrying) = addresses
        .trim()
        .split_once(' ')
        .context("the ECH server did not start")?;
    for config in ["x25519", "p256", "p384", "p521", "x-wing"] {
        for (address, retry) in [(direct, false), (retrying, true)] {
            let seen = shell::read(&mut client(address, config))?;
            let expected = format!("ech=true name=private.test retry={retry}\n");
            ensure!(
                seen == expected,
                "with {config}, Go's server saw {seen:?}, expected {expected:?}"
            );
            print!("{config:<8}{seen}");
        }
    }
    let stale = client(direct, "stale").output()?;
    let complaint = String::from_utf8_lossy(&stale.stderr);
    ensure!(
        !stale.status.success() && complaint.contains("ServerRejectedEncryptedClientHello"),
        "a stale ECH key was not reported as rejected: {complaint}"
    );
    println!("stale   rejected, as it must be");
    Ok(())
}
