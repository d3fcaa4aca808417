//! Prints the public items in rustdoc's JSON files, one to a line, for `cargo xtask api`.

use public_api::Builder;

/// Traits that stable Rust cannot name, and the type that a provider selects, which may change.
const NOT_PROMISED: [&str; 4] = [
    "marker::Freeze",
    "marker::StructuralPartialEq",
    "marker::UnsafeUnpin",
    "::Impl = ",
];

fn main() -> Result<(), public_api::Error> {
    for file in std::env::args_os().skip(1) {
        let api = Builder::from_rustdoc_json(file)
            .omit_blanket_impls(true)
            .build()?;
        for line in api.items().map(ToString::to_string) {
            if !NOT_PROMISED.iter().any(|text| line.contains(text)) {
                println!("{line}");
            }
        }
    }
    Ok(())
}
