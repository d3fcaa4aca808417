//! Byte strings: arrays whose length is part of their type, and secrets that wipe themselves.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::fmt;
use core::hint::black_box;
use core::ops::Deref;

use subtle::ConstantTimeEq;

use crate::error::{Error, Field};
use crate::sealed::Sealed;
use crate::wiping::Boxed;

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

/// [`allocate`], filled with zeros. It is compiled here, since a caller built for size would write each byte by itself.
#[cfg(feature = "alloc")]
pub(crate) fn zeroed(len: usize) -> Result<Vec<u8>, Error> {
    let mut bytes = allocate(len)?;
    bytes.resize(len, 0);
    Ok(bytes)
}

/// Prints public bytes as hex, for `Debug`.
pub(crate) struct Hex<'a>(pub(crate) &'a [u8]);

impl fmt::Debug for Hex<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

/// A secret of fixed length. It is wiped on drop, compares in constant time and prints nothing.
///
/// It dereferences to `[u8]`, so `&secret` goes wherever bytes do. Its bytes are inline, and a move
/// copies them, so it is for backends. A suite's calls return a [`BoxedSecret`].
#[derive(Clone)]
pub struct Secret<B: ByteArray>(B);

impl<B: ByteArray> Secret<B> {
    /// All zeros, to be filled through [`array_mut`](Self::array_mut) so that no copy is left behind.
    #[inline]
    pub const fn zeroed() -> Self {
        Self(B::ZERO)
    }

    /// The bytes, as an array.
    #[inline]
    pub const fn array(&self) -> &B {
        &self.0
    }

    /// The bytes, to write.
    #[inline]
    pub const fn array_mut(&mut self) -> &mut B {
        &mut self.0
    }
}

impl<B: ByteArray> From<&B> for Secret<B> {
    #[inline]
    fn from(bytes: &B) -> Self {
        Self(*bytes)
    }
}

impl<B: ByteArray> Drop for Secret<B> {
    #[inline]
    fn drop(&mut self) {
        wipe(self.0.as_mut());
    }
}

impl<B: ByteArray> Deref for Secret<B> {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        self.0.as_ref()
    }
}

impl<B: ByteArray> AsRef<[u8]> for Secret<B> {
    #[inline]
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl<B: ByteArray> AsMut<[u8]> for Secret<B> {
    #[inline]
    fn as_mut(&mut self) -> &mut [u8] {
        self.0.as_mut()
    }
}

impl<B: ByteArray> PartialEq for Secret<B> {
    fn eq(&self, other: &Self) -> bool {
        self.ct_eq(other).into()
    }
}

impl<B: ByteArray> Eq for Secret<B> {}

impl<B: ByteArray> fmt::Debug for Secret<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}

/// A [`Secret`] behind a pointer, so that moving it, into a `Vec`, a map, a channel or a task, leaves
/// no copy. Without `alloc` its bytes are inline.
pub struct BoxedSecret<B: ByteArray>(Boxed<Secret<B>>);

impl<B: ByteArray> BoxedSecret<B> {
    /// All zeros, to be filled through [`array_mut`](Self::array_mut).
    #[inline]
    pub fn zeroed() -> Self {
        Self(Boxed::new(Secret::zeroed()))
    }

    /// The bytes, as an array.
    #[inline]
    pub fn array(&self) -> &B {
        self.0.array()
    }

    /// The bytes, to write.
    #[inline]
    pub fn array_mut(&mut self) -> &mut B {
        self.0.array_mut()
    }
}

impl<B: ByteArray> From<&B> for BoxedSecret<B> {
    #[inline]
    fn from(bytes: &B) -> Self {
        // Hidden, or the optimizer reads the bytes first and parks them on the stack while it allocates.
        let mut secret = Self::zeroed();
        secret.as_mut().copy_from_slice(black_box(bytes).as_ref());
        secret
    }
}

impl<B: ByteArray> Clone for BoxedSecret<B> {
    fn clone(&self) -> Self {
        self.array().into()
    }
}

impl<B: ByteArray> Deref for BoxedSecret<B> {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl<B: ByteArray> AsRef<[u8]> for BoxedSecret<B> {
    #[inline]
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl<B: ByteArray> AsMut<[u8]> for BoxedSecret<B> {
    #[inline]
    fn as_mut(&mut self) -> &mut [u8] {
        self.array_mut().as_mut()
    }
}

impl<B: ByteArray> PartialEq for BoxedSecret<B> {
    fn eq(&self, other: &Self) -> bool {
        *self.0 == *other.0
    }
}

impl<B: ByteArray> Eq for BoxedSecret<B> {}

impl<B: ByteArray> fmt::Debug for BoxedSecret<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (*self.0).fmt(f)
    }
}

#[cfg(feature = "alloc")]
pub use heap::SecretBytes;

#[cfg(feature = "alloc")]
mod heap {
    use alloc::boxed::Box;

    use super::{ConstantTimeEq, Deref, Error, allocate, black_box, fmt, wipe};

    /// Like [`BoxedSecret`](super::BoxedSecret), for a length known only at run time.
    #[derive(Clone)]
    pub struct SecretBytes(Box<[u8]>);

    impl SecretBytes {
        /// A copy of `bytes`, whose length the caller's input sets.
        pub(super) fn try_copy(bytes: &[u8]) -> Result<Self, Error> {
            let mut copy = allocate(bytes.len())?;
            copy.extend_from_slice(bytes);
            Ok(Self(copy.into()))
        }

        /// `len` zeros, to be filled through `as_mut`, for example by `export`.
        pub fn zeroed(len: usize) -> Self {
            Self(alloc::vec![0; len].into())
        }
    }

    impl AsMut<[u8]> for SecretBytes {
        fn as_mut(&mut self) -> &mut [u8] {
            &mut self.0
        }
    }

    impl From<&[u8]> for SecretBytes {
        fn from(bytes: &[u8]) -> Self {
            // A copy of unknown length goes straight from one block to the other.
            Self(black_box(bytes).into())
        }
    }

    impl Drop for SecretBytes {
        fn drop(&mut self) {
            wipe(&mut self.0);
        }
    }

    impl Deref for SecretBytes {
        type Target = [u8];

        #[inline]
        fn deref(&self) -> &[u8] {
            &self.0
        }
    }

    impl AsRef<[u8]> for SecretBytes {
        #[inline]
        fn as_ref(&self) -> &[u8] {
            self
        }
    }

    impl PartialEq for SecretBytes {
        fn eq(&self, other: &Self) -> bool {
            self.ct_eq(other).into()
        }
    }

    impl Eq for SecretBytes {}

    impl fmt::Debug for SecretBytes {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("SecretBytes(..)")
        }
    }
}

/// Bytes that are either the caller's, or a copy that is wiped on drop.
#[derive(Clone)]
pub(crate) enum Held<'a> {
    Borrowed(&'a [u8]),
    #[cfg(feature = "alloc")]
    Owned(SecretBytes),
}

#[cfg(feature = "alloc")]
impl Held<'_> {
    pub(crate) fn into_owned(self) -> Held<'static> {
        match self {
            Self::Borrowed(bytes) => Held::Owned(bytes.into()),
            Self::Owned(bytes) => Held::Owned(bytes),
        }
    }

    /// A copy, or an error if there is no memory for it.
    pub(crate) fn try_to_owned(&self) -> Result<Held<'static>, Error> {
        SecretBytes::try_copy(self).map(Held::Owned)
    }
}

impl Held<'_> {
    /// `clone`, or an error if there is no memory for it.
    #[inline]
    pub(crate) fn try_clone(&self) -> Result<Self, Error> {
        match self {
            Self::Borrowed(bytes) => Ok(Self::Borrowed(bytes)),
            #[cfg(feature = "alloc")]
            Self::Owned(_) => self.try_to_owned(),
        }
    }
}

impl Deref for Held<'_> {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Borrowed(bytes) => bytes,
            #[cfg(feature = "alloc")]
            Self::Owned(bytes) => bytes,
        }
    }
}

/// Zeroes `bytes` with wide stores, which the barrier keeps the optimizer from removing.
#[inline]
pub(crate) fn wipe(bytes: &mut [u8]) {
    // An empty slice may dangle, and glibc's masked store to such an address takes 150 ns on Zen 5.
    if !bytes.is_empty() {
        bytes.fill(0);
        zeroize::optimization_barrier(bytes);
    }
}
