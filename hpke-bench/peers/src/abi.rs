//! `foreign/peer.h`, which explains it.

use std::ffi::c_int;

pub(crate) const DONE: c_int = 0;
pub(crate) const FAILED: c_int = 1;
pub(crate) const NOT_OFFERED: c_int = 2;

#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub(crate) enum Verb {
    Generate,
    Derive,
    Encap,
    Decap,
    Sender,
    Receiver,
    Seal,
    Open,
    SealRecord,
    OpenRecord,
    Export,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Bytes {
    pub(crate) at: *const u8,
    pub(crate) len: usize,
}

#[repr(C)]
pub(crate) struct Keys {
    pub(crate) private: Bytes,
    pub(crate) public: Bytes,
}

#[repr(C)]
pub(crate) struct Case {
    pub(crate) kem: u16,
    pub(crate) kdf: u16,
    pub(crate) aead: u16,
    pub(crate) mode: u16,
    pub(crate) info: Bytes,
    pub(crate) psk: Bytes,
    pub(crate) psk_id: Bytes,
    pub(crate) recipient: Keys,
    pub(crate) sender: Keys,
}

#[repr(C)]
pub(crate) struct Request {
    pub(crate) verb: Verb,
    pub(crate) buffer: u8,
    pub(crate) from_bytes: bool,
    pub(crate) keep: bool,
    pub(crate) times: usize,
    pub(crate) enc: Bytes,
    pub(crate) aad: Bytes,
    pub(crate) text: *mut u8,
    pub(crate) text_len: usize,
    pub(crate) room: *mut u8,
    pub(crate) room_len: usize,
    pub(crate) written: usize,
}
