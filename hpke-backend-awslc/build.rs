//! Finds the prefix of AWS-LC's symbols, for the two functions that `ml_kem.rs` declares itself.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // aws-lc-sys names its library in `DEP_AWS_LC_<version>_LIBCRYPTO`. aws-lc-rs and the FIPS
    // build do so too, with a word before the version.
    let library = env::vars_os()
        .find_map(|(name, value)| {
            let name = name.to_str()?.strip_prefix("DEP_AWS_LC_")?;
            let version = name.strip_suffix("_LIBCRYPTO")?;
            version
                .starts_with(|first: char| first.is_ascii_digit())
                .then_some(value)
        })
        .expect("aws-lc-sys names its library");
    // The library is `<prefix>crypto`. One that the system supplies has no prefix.
    let library = library.to_string_lossy();
    let prefix = library.strip_suffix("crypto").unwrap_or_default();
    println!("cargo::rustc-env=AWS_LC_SYMBOL_PREFIX={prefix}");
}
