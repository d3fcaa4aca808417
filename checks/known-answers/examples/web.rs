//! Checks the known answers as a WebAssembly module, which `web.mjs` runs.

#![cfg(target_arch = "wasm32")]
#![expect(
    unsafe_code,
    reason = "a module's imports and exports are unsafe to declare"
)]

use known_answers::{Report, check_rustcrypto};

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn print(text: *const u8, len: usize);
}

/// True if every answer is right.
#[unsafe(no_mangle)]
pub extern "C" fn check_known_answers() -> bool {
    let mut lines = String::new();
    let passed = Report::run(&mut lines, check_rustcrypto);
    print(lines.as_ptr(), lines.len());
    passed
}
