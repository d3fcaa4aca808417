//! Keeps other crates from implementing a trait, so that it can gain items.

pub trait Sealed {}
