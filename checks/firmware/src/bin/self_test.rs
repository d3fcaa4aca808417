//! Checks the known answers of the three KEMs that a small device is likeliest to use.

#![no_std]
#![no_main]

use core::fmt;

use hpke_kit::RustCrypto;
use known_answers::{P256, Report, X_WING, X25519};
use semihosting::{print, process};

struct Console;

impl fmt::Write for Console {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        print!("{text}");
        Ok(())
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let passed = Report::run(&mut Console, |report| {
        X25519.check::<RustCrypto>(report);
        P256.check::<RustCrypto>(report);
        X_WING.check::<RustCrypto>(report);
    });
    process::exit(if passed { 0 } else { 1 })
}
