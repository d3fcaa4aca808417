//! Building the peers in `hpke-bench/peers/foreign` as shared libraries.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::shell;

const SOURCES: &str = "hpke-bench/peers/foreign";
/// mls-rs's workspace, whose lockfile also pins BoringSSL's source.
const MANIFEST: &str = "hpke-bench/peers/foreign/mls-rs/Cargo.toml";

pub(crate) struct Library {
    name: &'static str,
    needs: &'static str,
    build: fn(&Path) -> Result<()>,
}

/// Those that build in seconds.
pub(crate) const QUICK: [Library; 2] = [
    Library {
        name: "go",
        needs: "Go 1.26 or later on PATH, and a C compiler",
        build: go,
    },
    Library {
        name: "openssl",
        needs: "a C compiler, and OpenSSL 3.2 or later with its headers: its `openssl` program on PATH or in $OPENSSL",
        build: openssl,
    },
];

/// Those that first take minutes, which routine CI does not spend.
pub(crate) const SLOW: [Library; 2] = [
    Library {
        name: "boringssl",
        needs: "CMake 3.22 or later, and a C++ compiler",
        build: boringssl,
    },
    Library {
        name: "mls-rs",
        needs: "a C compiler",
        build: mls_rs,
    },
];

/// Tells a program where the libraries are.
pub(crate) fn offer_to(program: &mut Command) -> &mut Command {
    program.env("HPKE_PEER_LIBRARIES", folder())
}

fn folder() -> PathBuf {
    shell::target_folder().join("peers")
}

impl Library {
    /// On failure it also leaves the reason where the studies look for the library.
    pub(crate) fn build(&self) -> Result<()> {
        let [library, missing] =
            ["so", "missing"].map(|kind| folder().join(format!("{}.{kind}", self.name)));
        fs::create_dir_all(folder())?;
        let reason = format!("It could not be built. It needs {}", self.needs);
        fs::write(&missing, &reason)?;
        // Replacing the name, not the bytes, leaves a running study undisturbed.
        let draft = library.with_extension("new");
        (self.build)(&draft).with_context(|| format!("the peer `{}`: {reason}", self.name))?;
        fs::rename(draft, library)?;
        Ok(fs::remove_file(missing)?)
    }
}

fn go(output: &Path) -> Result<()> {
    let mut go = shell::command("go");
    go.args(["build", "-C", &format!("{SOURCES}/go")]);
    shell::run(
        go.args(["-buildmode=c-shared", "-buildvcs=false", "-o"])
            .arg(output),
    )
}

fn openssl(output: &Path) -> Result<()> {
    let name = PathBuf::from(env::var_os("OPENSSL").unwrap_or("openssl".into()));
    let path = env::var_os("PATH").unwrap_or_default();
    // Joining an absolute path gives that path.
    let program = env::split_paths(&path)
        .map(|folder| folder.join(&name))
        .find(|path| path.is_file())
        .with_context(|| format!("cannot find `{}`", name.display()))?
        .canonicalize()?;
    let prefix = program
        .ancestors()
        .nth(2)
        .context("`openssl` is not in a `bin` folder")?;
    let mut cc = cc("openssl.c", &prefix.join("include"), output)?;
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

/// Only its `crypto` library, straight from the source that the boring-sys crate carries.
fn boringssl(output: &Path) -> Result<()> {
    let metadata = shell::read(
        shell::cargo("metadata --locked --format-version 1 --manifest-path").arg(MANIFEST),
    )?;
    let metadata: serde_json::Value = serde_json::from_str(&metadata)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let (manifest, version) = packages
        .find(|package| package["name"] == "boring-sys")
        .and_then(|package| {
            package["manifest_path"]
                .as_str()
                .zip(package["version"].as_str())
        })
        .context("cargo does not list boring-sys")?;
    let source = Path::new(manifest).with_file_name("deps/boringssl");
    let built = folder().join(format!("boringssl-{version}"));

    let mut configure = shell::command("cmake");
    configure
        .arg("-S")
        .arg(&source)
        .arg("-B")
        .arg(&built)
        .args([
            "-DCMAKE_BUILD_TYPE=Release",
            "-DCMAKE_POSITION_INDEPENDENT_CODE=ON",
            "-DBUILD_TESTING=OFF",
            // Otherwise it takes the first word of $CC, which may be a wrapper.
            "-DCMAKE_ASM_COMPILER=cc",
        ]);
    shell::read(&mut configure)?;
    let jobs = std::thread::available_parallelism()?.to_string();
    eprintln!("Building BoringSSL, which takes minutes the first time.");
    let mut build = shell::command("cmake");
    shell::read(build.arg("--build").arg(&built).args([
        "--target",
        "crypto",
        "--parallel",
        &jobs,
    ]))?;

    let mut cc = cc("evp_hpke.c", &source.join("include"), output)?;
    cc.arg(format!("-DVERSION=\"boring-sys {version}\""));
    let cxx = if cfg!(target_os = "macos") {
        "-lc++"
    } else {
        "-lstdc++"
    };
    shell::run(cc.arg(built.join("libcrypto.a")).args([cxx, "-pthread"]))
}

fn mls_rs(output: &Path) -> Result<()> {
    let built = folder().join("mls-rs");
    let mut cargo = shell::cargo("build --release --locked --manifest-path");
    shell::run(cargo.arg(MANIFEST).arg("--target-dir").arg(&built))?;
    let library = format!(
        "release/{}peer_mls_rs{}",
        env::consts::DLL_PREFIX,
        env::consts::DLL_SUFFIX
    );
    fs::copy(built.join(library), output)?;
    Ok(())
}

fn cc(source: &str, headers: &Path, output: &Path) -> Result<Command> {
    // $CC may hold a wrapper or flags as well as the compiler.
    let compiler = env::var("CC").unwrap_or("cc".into());
    let mut words = compiler.split_whitespace();
    let mut cc = shell::command(words.next().context("$CC is empty")?);
    cc.args(words).args([
        "-O2",
        "-Wall",
        "-Wextra",
        "-shared",
        "-fPIC",
        "-fvisibility=hidden",
    ]);
    cc.arg(format!("{SOURCES}/{source}"))
        .arg("-I")
        .arg(headers)
        .arg("-o")
        .arg(output);
    Ok(cc)
}
