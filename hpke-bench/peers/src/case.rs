//! What both ends of an exchange agree on, as plain bytes.

/// A suite, by its code points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ids {
    /// The KEM's.
    pub kem: u16,
    /// The KDF's.
    pub kdf: u16,
    /// The AEAD's.
    pub aead: u16,
}

/// An HPKE mode. The discriminant is its byte in the key schedule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// The recipient's key alone.
    Base = 0,
    /// With a pre-shared key.
    Psk = 1,
    /// With the sender's key.
    Auth = 2,
    /// With both.
    AuthPsk = 3,
}

impl Mode {
    /// The four modes.
    pub const ALL: [Self; 4] = [Self::Base, Self::Psk, Self::Auth, Self::AuthPsk];

    /// Whether it takes a pre-shared key.
    #[inline]
    pub fn has_psk(self) -> bool {
        matches!(self, Self::Psk | Self::AuthPsk)
    }

    /// Whether it takes the sender's key.
    #[inline]
    pub fn has_auth(self) -> bool {
        matches!(self, Self::Auth | Self::AuthPsk)
    }
}

/// A serialized key pair.
#[derive(Clone, Default)]
pub struct Keys {
    /// The private half.
    pub private: Vec<u8>,
    /// The public half. If it is empty, a receiver must do with the private one.
    pub public: Vec<u8>,
}

/// The PSK, its id and the sender's keys count only in the modes that have them.
#[derive(Clone)]
pub struct Case {
    /// The suite.
    pub ids: Ids,
    /// The mode.
    pub mode: Mode,
    /// The application's `info`.
    pub info: Vec<u8>,
    /// The pre-shared key.
    pub psk: Vec<u8>,
    /// Its id.
    pub psk_id: Vec<u8>,
    /// The recipient's keys.
    pub recipient: Keys,
    /// The sender's static keys.
    pub sender: Keys,
}
