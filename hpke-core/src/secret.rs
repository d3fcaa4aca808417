//! Secret bytes: wiped on drop, compared in constant time, never printed.

#[cfg(feature = "alloc")]
use alloc::boxed::Box;
use core::fmt;
use core::ops::Deref;

use subtle::ConstantTimeEq;

use crate::bytes::ByteArray;

/// A secret of fixed length. It is wiped on drop, compares in constant time and prints nothing.
///
/// It dereferences to `[u8]`, so `&secret` goes wherever bytes do.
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

/// Like [`Secret`], for a length known only at run time.
#[cfg(feature = "alloc")]
#[derive(Clone)]
pub struct SecretBytes(Box<[u8]>);

#[cfg(feature = "alloc")]
mod heap {
    use super::{ConstantTimeEq, Deref, SecretBytes, fmt, wipe};

    impl SecretBytes {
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
            Self(bytes.into())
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
