//! Tells the crate whether it is being optimized for speed, which no built-in `cfg` does.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(optimized)");
    if std::env::var("OPT_LEVEL").is_ok_and(|level| matches!(level.as_str(), "1" | "2" | "3")) {
        println!("cargo::rustc-cfg=optimized");
    }
}
