//! The format of benchmark results, and the tables and plots made from them.
//!
//! This crate knows no cryptography, so a report builds in seconds on any machine.

mod format;
mod grid;
#[cfg(feature = "pages")]
pub mod pages;
mod results;
mod standing;
pub mod summary;
mod table;

pub use results::{
    Build, FORMAT, Machine, Peer, Place, Results, Role, Row, Size, Spread, Unit, write_atomically,
};
pub use table::Table;
