//! What must not compile, and why.
//!
//! Each program in `tests/misuse` starts with the error that it must cause. Only that text is
//! compared, so that a new compiler's wording around it breaks nothing. All are built in one
//! scratch package.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

#[test]
fn each_misuse_fails_to_compile_for_its_own_reason() {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let kit = here.join("../../hpke-kit");
    let package = Path::new(env!("CARGO_TARGET_TMPDIR")).join("misuse");
    fs::create_dir_all(&package).unwrap();
    fs::copy(here.join("../../Cargo.lock"), package.join("Cargo.lock")).unwrap();

    // No backend with C in it, which would make the build slow, and no generator.
    let mut manifest = format!(
        "[workspace]\n[profile.dev]\ndebug = false\n[package]\nname = 'misuse'\nedition = '2024'\n[dependencies.hpke-kit]\n\
         path = {kit:?}\ndefault-features = false\nfeatures = ['rustcrypto', 'libcrux', 'alloc']\n"
    );
    let mut cases = Vec::new();
    for entry in fs::read_dir(here.join("tests/misuse")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        manifest += &format!("[[bin]]\nname = '{name}'\npath = {path:?}\n");
        cases.push((name, fs::read_to_string(path).unwrap()));
    }
    fs::write(package.join("Cargo.toml"), manifest).unwrap();
    assert!(!cases.is_empty());

    for (name, source) in cases {
        // `check` would miss an error that needs a concrete suite.
        let mut build = Command::new(env!("CARGO"));
        build.args([
            "build",
            "--quiet",
            "--offline",
            "--color=never",
            "--target-dir=target",
            "--bin",
            &name,
        ]);
        let output = build.current_dir(&package).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        let first = errors
            .split("\n\n")
            .find(|message| message.starts_with("error"))
            .unwrap_or_default();
        let reasons: Vec<_> = source
            .lines()
            .filter_map(|line| line.strip_prefix("// must say: "))
            .collect();
        assert!(
            !output.status.success() && !reasons.is_empty(),
            "{name} compiled, or expects nothing"
        );
        for reason in reasons {
            assert!(
                first.contains(reason),
                "{name} did not say `{reason}`:\n{errors}"
            );
        }
    }
}
