//! Algorithm markers. They hold ids, names and lengths, and no code.

pub mod aead;
pub mod kdf;
pub mod kem;

/// A type that names a KEM, a KDF or an AEAD.
pub trait Algorithm: Sized + 'static {
    /// The code point in the algorithm's registry.
    const ID: u16;
    /// The name that `dynamic` prints and parses.
    const NAME: &'static str;
}
