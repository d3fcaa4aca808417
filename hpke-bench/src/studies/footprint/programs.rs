//! One small program on each library, built alike: its size, its crates and its clean build time.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use hpke_bench_report::{Role, Unit};

use crate::lab::Figure;

struct Program {
    name: &'static str,
    role: Role,
    /// A file in `programs/`.
    source: &'static str,
    /// `KIT` stands for the path of `hpke-kit`.
    dependencies: &'static str,
}

/// Each seals and opens its argument with X25519, HKDF-SHA256 and ChaCha20-Poly1305.
const PROGRAMS: [Program; 6] = [
    // The first is the one judged. Like the peers' programs, it has no table of base points.
    Program {
        name: "hpke-kit, rustcrypto, small",
        role: Role::Subject,
        source: "hpke_kit.rs",
        dependencies: r#"hpke-kit = { path = KIT, default-features = false, features = ["rustcrypto", "small", "std"] }"#,
    },
    Program {
        name: "hpke-kit, rustcrypto",
        role: Role::Subject,
        source: "hpke_kit.rs",
        dependencies: r#"hpke-kit = { path = KIT, default-features = false, features = ["rustcrypto", "std"] }"#,
    },
    Program {
        name: "hpke-kit, aws-lc",
        role: Role::Subject,
        source: "hpke_kit.rs",
        dependencies: r#"hpke-kit = { path = KIT, default-features = false, features = ["aws-lc", "std"] }"#,
    },
    Program {
        name: "hpke-ng",
        role: Role::Rival,
        source: "hpke_ng.rs",
        dependencies: "hpke-ng = \"0.2\"\ngetrandom = { version = \"0.4\", features = [\"sys_rng\"] }",
    },
    Program {
        name: "hpke",
        role: Role::Subject,
        source: "hpke.rs",
        dependencies: r#"hpke = { version = "0.15", default-features = false, features = ["alloc", "chacha", "getrandom", "x25519"] }"#,
    },
    Program {
        name: "no HPKE",
        role: Role::Subject,
        source: "nothing.rs",
        dependencies: "",
    },
];

const MANIFEST: &str = r#"[package]
name = "program"
edition = "2024"

[workspace]

[profile.release]
codegen-units = 1
lto = true
strip = true

[dependencies]
"#;

/// A quick run reuses its last builds, and so has no build times.
pub(super) fn measure(quick: bool) -> Result<Vec<Figure>> {
    let mut figures = Vec::new();
    for (index, program) in PROGRAMS.iter().enumerate() {
        let folder = if quick {
            root().join(format!("target/footprint/{index}"))
        } else {
            // Away from the workspace, no cargo configuration above it can bring in a compiler cache.
            env::temp_dir().join(format!("hpke-footprint-{}-{index}", std::process::id()))
        };
        let measured = program.measure(&folder, quick);
        if !quick {
            _ = fs::remove_dir_all(&folder);
        }
        figures.extend(
            measured.with_context(|| format!("cannot build the program on {}", program.name))?,
        );
    }
    Ok(figures)
}

impl Program {
    fn measure(&self, folder: &Path, quick: bool) -> Result<Vec<Figure>> {
        let kit = format!("{:?}", root().join("hpke-kit"));
        fs::create_dir_all(folder.join("src"))?;
        fs::write(
            folder.join("Cargo.toml"),
            MANIFEST.to_owned() + &self.dependencies.replace("KIT", &kit),
        )?;
        fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock"))?;
        fs::copy(
            root().join("hpke-bench/programs").join(self.source),
            folder.join("src/main.rs"),
        )?;
        let cargo = |args: &str| {
            let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
            cargo
                .current_dir(folder)
                .args(args.split(' '))
                .env("CARGO_TARGET_DIR", "target");
            if !quick {
                cargo.env("RUSTC_WRAPPER", "").env("CCACHE_DISABLE", "1");
            }
            output(&mut cargo)
        };
        // This also downloads, which the build's time must not include.
        let tree = cargo("tree --quiet --edges normal,build --prefix none")?;
        let crates: BTreeSet<_> = tree
            .lines()
            .skip(1)
            .map(|line| line.trim_end_matches(" (*)"))
            .collect();
        let start = Instant::now();
        cargo("build --quiet --release --ignore-rust-version")?;
        let time = start.elapsed();

        let program = folder.join(format!("target/release/program{}", env::consts::EXE_SUFFIX));
        ensure!(
            output(Command::new(&program).arg("hello"))?.trim() == "hello",
            "it lost its message"
        );
        let figure = |unit, value| Figure {
            subject: self.name,
            role: self.role,
            unit,
            value,
        };
        let mut figures = vec![
            figure(Unit::Bytes, fs::read(program)?.len() as f64),
            figure(Unit::Crates, crates.len() as f64),
        ];
        figures.extend((!quick).then(|| figure(Unit::Nanoseconds, time.as_nanos() as f64)));
        Ok(figures)
    }
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("")
}

fn output(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output()?;
    ensure!(
        output.status.success(),
        "{command:?} failed: {}",
        output.status
    );
    Ok(String::from_utf8(output.stdout)?)
}
