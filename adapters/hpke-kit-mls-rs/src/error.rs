//! One error for both sides of the adapter.

use std::fmt;

use mls_rs_core::error::{AnyError, IntoAnyError};

/// An error of hpke-kit or of the wrapped provider.
///
/// It becomes the [`AnyError`] that its cause alone would be, so `inner_dyn_error` downcasts to a
/// [`hpke_kit::Error`] or to the wrapped provider's own type.
#[derive(Debug)]
pub struct Error(AnyError);

impl Error {
    pub(crate) fn wrapped(error: impl IntoAnyError) -> Self {
        Self(error.into_any_error())
    }
}

impl From<hpke_kit::Error> for Error {
    fn from(error: hpke_kit::Error) -> Self {
        /// Only `IntoAnyError` can make an `AnyError`.
        #[derive(Debug)]
        struct Ours(hpke_kit::Error);

        impl IntoAnyError for Ours {
            fn into_dyn_error(self) -> Result<Box<dyn std::error::Error + Send + Sync>, Self> {
                Ok(self.0.into())
            }
        }

        Self::wrapped(Ours(error))
    }
}

impl IntoAnyError for Error {
    fn into_any_error(self) -> AnyError {
        self.0
    }

    fn into_dyn_error(self) -> Result<Box<dyn std::error::Error + Send + Sync>, Self> {
        Ok(self.into())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source()
    }
}
