//! The harness: what to compare, how it is measured, and the program that runs it.

mod counting;
mod cycles;
mod machine;
pub(crate) mod mask;
mod measure;
pub(crate) mod memory;
mod options;
mod plan;
mod progress;
mod reference;
mod session;
mod timing;

pub use memory::CountingAllocator;
pub(crate) use options::Options;
pub use plan::{Comparison, Entry};
pub(crate) use plan::{Figure, Measure};
pub use session::main;
pub(crate) use session::run;
