//! What both ends of an exchange agree on, as plain bytes.

use anyhow::Result;
use hpke_kit::dynamic::Suite;

/// The discriminant is the mode's byte in the key schedule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Base = 0,
    Psk = 1,
    Auth = 2,
    AuthPsk = 3,
}

impl Mode {
    pub(crate) const ALL: [Self; 4] = [Self::Base, Self::Psk, Self::Auth, Self::AuthPsk];

    pub(crate) fn has_psk(self) -> bool {
        matches!(self, Self::Psk | Self::AuthPsk)
    }

    pub(crate) fn has_auth(self) -> bool {
        matches!(self, Self::Auth | Self::AuthPsk)
    }
}

/// A serialized key pair.
#[derive(Clone)]
pub(crate) struct Keys {
    pub(crate) private: Vec<u8>,
    pub(crate) public: Vec<u8>,
}

impl Keys {
    pub(crate) fn derive(suite: Suite, ikm: &[u8]) -> Result<Self> {
        let key = suite.derive_key(ikm)?;
        Ok(Self {
            private: key.to_bytes().to_vec(),
            public: key.public_key().as_ref().to_vec(),
        })
    }
}

/// The PSK, its id and the sender's keys count only in the modes that have them.
#[derive(Clone)]
pub(crate) struct Case {
    pub(crate) suite: Suite,
    pub(crate) mode: Mode,
    pub(crate) info: Vec<u8>,
    pub(crate) psk: Vec<u8>,
    pub(crate) psk_id: Vec<u8>,
    pub(crate) recipient: Keys,
    pub(crate) sender: Keys,
}

impl Case {
    /// `serial` varies the keys and the lengths. Those stay within OpenSSL's limits, the tightest.
    pub(crate) fn new(suite: Suite, mode: Mode, serial: usize) -> Result<Self> {
        Ok(Self {
            suite,
            mode,
            info: pattern(serial, [20, 0, 1, 255, 1000][serial % 5]),
            psk: pattern(serial + 1, [32, 33, 64][serial % 3]),
            psk_id: format!("key {serial}").into_bytes(),
            recipient: Keys::derive(suite, format!("recipient {serial:056}").as_bytes())?,
            sender: Keys::derive(suite, format!("sender {serial:059}").as_bytes())?,
        })
    }
}

/// `len` bytes that differ from their neighbours, and from those of another `seed`.
pub(crate) fn pattern(seed: usize, len: usize) -> Vec<u8> {
    (0..len).map(|at| (seed + 7 * at) as u8).collect()
}

pub(crate) fn ids(suite: Suite) -> [u16; 3] {
    [suite.kem_id(), suite.kdf_id(), suite.aead_id()]
}
