//! The conformance kit for `hpke-kit` providers, and the loader of the official vector files.
//!
//! ```no_run
//! use hpke_kit::{AwsLc, RustCrypto};
//! use test_vectors::{check, provider};
//!
//! check(&provider!(AwsLc), &provider!(RustCrypto)).assert_passed();
//! ```
//!
//! The official files are not in the repository: see [`load`] for where they are looked for. Without
//! them the kit says so and runs everything else.

mod cross_check;
mod exchange;
mod files;
mod known_answers;
mod official;
mod provider;
mod rejections;
mod report;
mod verify;

pub use files::{LoadError, bytes, load};
pub use provider::Algorithms;
#[doc(hidden)]
pub use provider::probe;
pub use report::{Report, Tally};

/// Runs every algorithm of `provider` through the official vectors, the project's known answers, the
/// inputs that must be refused, and a cross-check with `reference`.
///
/// Where `reference` lacks a suite, the provider has to open its own messages. A provider that only
/// sends needs a reference that receives.
pub fn check(provider: &Algorithms, reference: &Algorithms) -> Report {
    let mut report = Report::new(provider, reference);
    official::run(provider, &files::Lookup::from_env(), &mut report);
    known_answers::run(provider, known_answers::COMMITTED, &mut report);
    rejections::run(provider, reference, &mut report);
    cross_check::run(provider, reference, &mut report);
    report
}
