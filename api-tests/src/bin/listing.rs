//! Prints the public items in rustdoc's JSON files, one to a line, for `cargo xtask api`.

use public_api::Builder;

/// No program on stable Rust can depend on these.
const UNSTABLE_TRAITS: [&str; 3] = [
    "marker::Freeze",
    "marker::StructuralPartialEq",
    "marker::UnsafeUnpin",
];

fn main() -> Result<(), public_api::Error> {
    for file in std::env::args_os().skip(1) {
        let api = Builder::from_rustdoc_json(file)
            .omit_blanket_impls(true)
            .build()?;
        for line in api.items().map(ToString::to_string) {
            if !UNSTABLE_TRAITS.iter().any(|name| line.contains(name)) {
                println!("{line}");
            }
        }
    }
    Ok(())
}
