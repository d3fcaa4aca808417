//! `cargo xtask interop`: builds the Go and OpenSSL peers, then runs the exchanges with every peer.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

use crate::shell;

xflags::xflags! {
    /// Exchanges messages with Go, OpenSSL, AWS-LC and other Rust crates.
    cmd interop {}
}

pub(crate) fn run(args: Vec<OsString>) -> Result<()> {
    Interop::from_vec(args)?;
    let target = shell::target_folder();
    let folder = target.join("interop");
    fs::create_dir_all(&folder)?;
    let (go, openssl) = (folder.join("go-peer"), folder.join("openssl-peer"));

    build_go_peer(&go).context("the Go peer needs Go 1.26 or later on PATH")?;
    build_openssl_peer(&openssl).context(
        "the OpenSSL peer needs a C compiler and OpenSSL 3.2 or later with its headers: \
         put its `openssl` program on PATH, or that program's path in $OPENSSL",
    )?;
    // hpke-ng declares a newer Rust than it needs.
    let mut matrix = shell::cargo(
        "run --package hpke-bench --bin interop --no-default-features --features interop --ignore-rust-version --",
    );
    shell::run(matrix.arg(go).arg(openssl))
}

fn build_go_peer(output: &Path) -> Result<()> {
    shell::run(shell::command("go").arg("version"))?;
    shell::run(
        shell::command("go")
            .args([
                "build",
                "-C",
                "hpke-bench/interop/go",
                "-buildvcs=false",
                "-o",
            ])
            .arg(output),
    )
}

fn build_openssl_peer(output: &Path) -> Result<()> {
    let program = openssl_program()?;
    shell::run(shell::command(&program).arg("version"))?;
    let prefix = program
        .ancestors()
        .nth(2)
        .context("`openssl` is not in a `bin` folder")?;

    // $CC may hold a wrapper or flags as well as the compiler.
    let compiler = env::var("CC").unwrap_or("cc".into());
    let mut words = compiler.split_whitespace();
    let mut cc = shell::command(words.next().context("$CC is empty")?);
    cc.args(words)
        .args(["-Wall", "-Wextra", "hpke-bench/interop/openssl.c", "-o"])
        .arg(output);
    cc.arg("-I").arg(prefix.join("include"));
    for libraries in ["lib", "lib64"]
        .map(|name| prefix.join(name))
        .iter()
        .filter(|path| path.is_dir())
    {
        cc.arg("-L")
            .arg(libraries)
            .args(["-Xlinker", "-rpath", "-Xlinker"])
            .arg(libraries);
    }
    shell::run(cc.arg("-lcrypto"))
}

/// The real location of `$OPENSSL`, or else of the `openssl` on PATH.
fn openssl_program() -> Result<PathBuf> {
    let name = PathBuf::from(env::var_os("OPENSSL").unwrap_or("openssl".into()));
    let path = env::var_os("PATH").unwrap_or_default();
    // Joining an absolute path gives that path.
    let found = env::split_paths(&path)
        .map(|folder| folder.join(&name))
        .find(|path| path.is_file());
    Ok(found
        .with_context(|| format!("cannot find `{}`", name.display()))?
        .canonicalize()?)
}
