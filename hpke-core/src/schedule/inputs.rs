//! The inputs of a key schedule that do not change between messages.

use super::MAX_HASH_LEN;
use super::psk::Psk;
use crate::secret::Held;

/// `info` and the PSK, in the form in which a key schedule will want them again.
#[derive(Clone)]
pub struct Inputs<'a> {
    /// Empty in a two-stage schedule, which keeps only the hash.
    pub(super) info: Held<'a>,
    pub(super) psk: Option<Psk<'a>>,
    /// `psk_id_hash | info_hash`, in a two-stage schedule.
    pub(super) hashes: [u8; 2 * MAX_HASH_LEN],
}

impl<'a> Inputs<'a> {
    #[inline]
    pub(super) fn new(info: &'a [u8]) -> Self {
        Self {
            info: Held::Borrowed(info),
            psk: None,
            hashes: [0; 2 * MAX_HASH_LEN],
        }
    }

    #[inline]
    pub(super) fn with_psk(&self, psk: Psk<'a>) -> Self {
        Self {
            info: self.info.clone(),
            psk: Some(psk),
            hashes: self.hashes,
        }
    }

    #[cfg(feature = "alloc")]
    pub(crate) fn into_owned(self) -> Inputs<'static> {
        Inputs {
            info: self.info.into_owned(),
            psk: self.psk.map(Psk::into_owned),
            hashes: self.hashes,
        }
    }

    /// The PSK and its id, both empty in the modes without one.
    #[inline]
    pub(super) fn psk_and_id(&self) -> (&[u8], &[u8]) {
        self.psk
            .as_ref()
            .map_or((&[], &[]), |psk| (&psk.key, &psk.id))
    }

    /// The mode byte: Base 0, PSK 1, Auth 2, AuthPSK 3.
    #[inline]
    pub(super) fn mode(&self, auth: bool) -> [u8; 1] {
        [2 * u8::from(auth) + u8::from(self.psk.is_some())]
    }
}
