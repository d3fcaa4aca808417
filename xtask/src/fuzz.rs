//! `cargo xtask fuzz [TARGET...] [--seconds N]`: the libFuzzer targets in `checks/fuzz/`, on stable Rust.

use std::fs;

use anyhow::{Context, Result, ensure};

use crate::shell::{self, cargo_with_lints, command};

const USAGE: &str = "usage: cargo xtask fuzz [TARGET...] [--seconds N]";

/// What `cargo fuzz run --sanitizer none` asks of the compiler, without installing that program.
const COVERAGE: &str = "--cfg fuzzing -Cpasses=sancov-module \
    -Cllvm-args=-sanitizer-coverage-level=4 -Cllvm-args=-sanitizer-coverage-inline-8bit-counters \
    -Cllvm-args=-sanitizer-coverage-pc-table -Cllvm-args=-sanitizer-coverage-trace-compares";

pub(crate) fn run(args: &[String]) -> Result<()> {
    let (known, mut chosen, mut seconds) = (targets()?, Vec::new(), 60);
    let mut args = args.iter();
    while let Some(arg) = args.next() {
        if arg == "--seconds" {
            let number = args.next().and_then(|text| text.parse::<u32>().ok());
            seconds = number.filter(|&number| number > 0).context(USAGE)?;
        } else {
            ensure!(
                known.contains(arg),
                "unknown target `{arg}`: choose among {}",
                known.join(", ")
            );
            chosen.push(arg.clone());
        }
    }

    // With `--target`, the flags stay away from build scripts and macros.
    let host = shell::read(command("rustc").args(["--print", "host-tuple"]))?;
    let mut build = cargo_with_lints(
        "build --release --locked --manifest-path checks/fuzz/Cargo.toml --target",
    );
    build.arg(host.trim()).env("RUSTFLAGS", COVERAGE);
    shell::run(build.arg("--target-dir").arg(shell::target_folder()))?;

    let programs = shell::target_folder().join(host.trim()).join("release");
    for target in if chosen.is_empty() { known } else { chosen } {
        let [corpus, artifacts] =
            ["corpus", "artifacts"].map(|kind| format!("checks/fuzz/{kind}/{target}/"));
        for folder in [&corpus, &artifacts] {
            fs::create_dir_all(shell::root().join(folder))?;
        }
        let mut fuzzer = command(programs.join(&target));
        fuzzer.args([
            "-timeout=20",
            "-verbosity=0",
            "-print_funcs=0",
            "-print_final_stats=1",
        ]);
        fuzzer.arg(format!("-max_total_time={seconds}"));
        fuzzer.arg(format!("-artifact_prefix={artifacts}"));
        shell::run(fuzzer.arg(corpus))
            .with_context(|| format!("`{target}` failed on an input in {artifacts}"))?;
    }
    Ok(())
}

fn targets() -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(shell::root().join("checks/fuzz/fuzz_targets"))? {
        let file = entry?.file_name().to_string_lossy().into_owned();
        names.extend(file.strip_suffix(".rs").map(String::from));
    }
    names.sort();
    Ok(names)
}
