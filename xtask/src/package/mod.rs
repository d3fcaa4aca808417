//! `cargo xtask package`: builds and runs programs outside the checkout, as a new user would.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs, process};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::shell;
use crate::workspace::{self, LIBRARIES};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const QUICKSTART: &str = "hpke-kit/examples/quickstart.rs";
const SEND_ONLY: &str = "xtask/src/package/send_only.rs";

/// hpke-kit's features, the program to run with them, and a library that it must name.
const PROGRAMS: [(&[&str], &str, &str); 4] = [
    (&["default"], QUICKSTART, "AEAD: AWS-LC"),
    (&["aws-lc", "pq"], QUICKSTART, "KDF: AWS-LC"),
    (&["rustcrypto", "pq", "std"], QUICKSTART, "AEAD: RustCrypto"),
    (&["ring"], SEND_ONLY, "KEM: ring"),
];

/// One way to depend on hpke-kit.
struct Source {
    name: &'static str,
    /// The keys that say where the dependency is, and any tables that must follow it.
    location: String,
    tables: String,
    /// What Cargo's id for each of our crates starts with.
    origin: &'static str,
}

xflags::xflags! {
    /// Runs programs outside the checkout, from git and from the archives.
    cmd package {}
}

pub(crate) fn run(args: Vec<OsString>) -> Result<()> {
    Package::from_vec(args)?;
    let target = &shell::target_folder();
    let scratch = Scratch::new()?;
    for source in [git()?, archives(target, &scratch.0)?] {
        for (features, program, library) in PROGRAMS {
            let what = format!("from {} with {}", source.name, features.join(","));
            let folder = scratch.0.join("program");
            write_program(&folder, &source, features, program)?;
            check_origins(&folder, &source)?;

            // One target folder for all, so that each dependency is compiled once.
            let mut cargo = shell::cargo("run --quiet --target-dir");
            let output = shell::read(cargo.arg(target.join("outside")).current_dir(&folder))
                .with_context(|| format!("{program} failed {what}"))?;
            ensure!(
                output.contains(library),
                "expected `{library}` {what}, but got:\n{output}"
            );
            println!("{program} ran {what}");
        }
    }
    Ok(())
}

/// The last commit, which lacks any uncommitted change.
fn git() -> Result<Source> {
    let commit = shell::read(shell::command("git").args(["rev-parse", "HEAD"]))?;
    let url = format!("file://{}", shell::root().display());
    Ok(Source {
        name: "git",
        location: format!("git = {}, rev = {}", json!(url), json!(commit.trim())),
        tables: String::new(),
        origin: "git+file://",
    })
}

/// The working tree, packaged and then unpacked in `scratch`.
fn archives(target: &Path, scratch: &Path) -> Result<Source> {
    let mut package = shell::cargo("package --quiet --no-verify --allow-dirty");
    shell::run(package.args(LIBRARIES.iter().flat_map(|name| ["-p", name])))?;

    // An archive looks for its siblings on crates.io, where two of the names are other projects'.
    let mut tables = "[patch.crates-io]\n".to_owned();
    for name in LIBRARIES {
        let archive = target.join(format!("package/{name}-{VERSION}.crate"));
        shell::read(
            shell::command("tar")
                .arg("-xzf")
                .arg(archive)
                .current_dir(scratch),
        )?;
        tables += &format!("{name}.path = \"../{name}-{VERSION}\"\n");
    }
    Ok(Source {
        name: "the archives",
        location: format!("version = \"={VERSION}\""),
        tables,
        origin: "path+file://",
    })
}

/// Writes a new package, with no lockfile, in `folder`.
fn write_program(folder: &Path, source: &Source, features: &[&str], program: &str) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder.join("src"))?;
    fs::write(
        folder.join("src/main.rs"),
        fs::read(shell::root().join(program))?,
    )?;
    let Source {
        location, tables, ..
    } = source;
    let manifest = format!(
        "[package]\nname = \"outside\"\nedition = \"2024\"\n\n[workspace]\n\n\
         [profile.dev]\ndebug = false\nincremental = false\n\n\
         [dependencies]\n\
         hpke-kit = {{ {location}, default-features = false, features = {features:?} }}\n\n{tables}"
    );
    Ok(fs::write(folder.join("Cargo.toml"), manifest)?)
}

/// Fails if a crate with one of our names comes from anywhere but `source`.
fn check_origins(folder: &Path, source: &Source) -> Result<()> {
    let metadata = workspace::metadata(folder)?;
    let mut ours = 0;
    for package in workspace::packages(&metadata) {
        if LIBRARIES.iter().any(|name| package["name"] == *name) {
            let id = package["id"].as_str().unwrap_or_default();
            ensure!(
                id.starts_with(source.origin),
                "{id} is not from {}",
                source.name
            );
            ours += 1;
        }
    }
    ensure!(
        ours >= 3,
        "expected hpke-kit, hpke-core and a backend, but found {ours} crates"
    );
    Ok(())
}

/// A folder outside the checkout, removed on drop.
struct Scratch(PathBuf);

impl Scratch {
    fn new() -> Result<Self> {
        let path = env::temp_dir().join(format!("hpke-kit-package-{}", process::id()));
        fs::create_dir(&path).with_context(|| format!("cannot create {}", path.display()))?;
        Ok(Self(path))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}
