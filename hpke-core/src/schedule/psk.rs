//! The pre-shared key.

use core::fmt;

use crate::bytes::Hex;
use crate::error::{Error, Field};
use crate::secret::Held;

/// A PSK needs 32 bytes of entropy, which no shorter string has.
const MIN_KEY_LEN: usize = 32;

/// A pre-shared key and its id, for the PSK and AuthPSK modes.
#[derive(Clone)]
pub struct Psk<'a> {
    pub(super) key: Held<'a>,
    pub(super) id: Held<'a>,
}

impl<'a> Psk<'a> {
    /// Borrows a key and its id. The key must be random: a password can be guessed from one message.
    ///
    /// # Errors
    /// [`Error::TooShort`] if `key` has fewer than 32 bytes or `id` is empty.
    pub fn new(key: &'a [u8], id: &'a [u8]) -> Result<Self, Error> {
        Field::Psk.at_least(MIN_KEY_LEN, key.len())?;
        Field::PskId.at_least(1, id.len())?;
        Ok(Self {
            key: Held::Borrowed(key),
            id: Held::Borrowed(id),
        })
    }

    /// Copies the key and the id. The copies are wiped on drop.
    #[cfg(feature = "alloc")]
    pub fn into_owned(self) -> Psk<'static> {
        Psk {
            key: self.key.into_owned(),
            id: self.id.into_owned(),
        }
    }
}

impl fmt::Debug for Psk<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Psk")
            .field("id", &Hex(&self.id))
            .finish_non_exhaustive()
    }
}
