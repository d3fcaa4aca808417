//! Byte strings whose length is part of their type.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::fmt;

use crate::error::{Error, Field};
use crate::sealed::Sealed;

/// `[u8; N]` for some `N`. Algorithms state their lengths as types of this kind.
pub trait ByteArray:
    Sealed + AsRef<[u8]> + AsMut<[u8]> + Copy + Eq + Send + Sync + 'static
{
    /// `N`.
    const LEN: usize;
    /// `[0; N]`.
    const ZERO: Self;

    /// Views `bytes` as an array.
    ///
    /// # Errors
    /// [`Error::Length`] about `field`, unless there are exactly `N` bytes.
    fn view(field: Field, bytes: &[u8]) -> Result<&Self, Error>;
}

impl<const N: usize> ByteArray for [u8; N] {
    const LEN: usize = N;
    const ZERO: Self = [0; N];

    #[inline]
    fn view(field: Field, bytes: &[u8]) -> Result<&Self, Error> {
        bytes.try_into().map_err(|_| Error::Length {
            field,
            expected: N,
            actual: bytes.len(),
        })
    }
}

impl<const N: usize> Sealed for [u8; N] {}

/// An empty vector with room for `len` bytes. Input sets such sizes, so a lack of memory is an error.
#[cfg(feature = "alloc")]
#[inline]
pub fn allocate(len: usize) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    bytes
        .try_reserve_exact(len)
        .map_err(|_| Error::OutOfMemory { len })?;
    Ok(bytes)
}

/// Prints public bytes as hex, for `Debug`.
pub(crate) struct Hex<'a>(pub(crate) &'a [u8]);

impl fmt::Debug for Hex<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}
