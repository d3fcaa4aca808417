//! What a stream needs of a context.

use hpke_core::algorithm::aead::SealingAead;
use hpke_core::{AnySuite, Receiver, Sender};

use crate::Error;

/// A sending context: a typed or a dynamic `Sender`, or a `&mut` or a `Box` of one.
///
/// For a stream under a bare AEAD key, such as a chunked OHTTP response, use a suite's `aead_sender`.
pub trait Seal {
    /// Seals the next message under a nonce of its own. `out` is exactly as long as `plaintext`
    /// and a 16-byte tag. A failure must not advance the sequence.
    fn seal_chunk(&mut self, aad: &[u8], plaintext: &[u8], out: &mut [u8]) -> Result<(), Error>;
}

/// A receiving context: a typed or a dynamic `Receiver`, or a `&mut` or a `Box` of one.
pub trait Open {
    /// Opens the next message. `out` is exactly as long as `ciphertext` less its 16-byte tag.
    /// A failure must leave no plaintext in `out`, which may be the buffer of a reader's caller.
    fn open_chunk(&mut self, aad: &[u8], ciphertext: &[u8], out: &mut [u8]) -> Result<(), Error>;
}

impl<C: Seal + ?Sized> Seal for &mut C {
    fn seal_chunk(&mut self, aad: &[u8], plaintext: &[u8], out: &mut [u8]) -> Result<(), Error> {
        C::seal_chunk(self, aad, plaintext, out)
    }
}

impl<C: Open + ?Sized> Open for &mut C {
    fn open_chunk(&mut self, aad: &[u8], ciphertext: &[u8], out: &mut [u8]) -> Result<(), Error> {
        C::open_chunk(self, aad, ciphertext, out)
    }
}

#[cfg(feature = "alloc")]
impl<C: Seal + ?Sized> Seal for alloc::boxed::Box<C> {
    fn seal_chunk(&mut self, aad: &[u8], plaintext: &[u8], out: &mut [u8]) -> Result<(), Error> {
        C::seal_chunk(self, aad, plaintext, out)
    }
}

#[cfg(feature = "alloc")]
impl<C: Open + ?Sized> Open for alloc::boxed::Box<C> {
    fn open_chunk(&mut self, aad: &[u8], ciphertext: &[u8], out: &mut [u8]) -> Result<(), Error> {
        C::open_chunk(self, aad, ciphertext, out)
    }
}

impl<S: AnySuite<Aead: SealingAead>> Seal for Sender<S> {
    fn seal_chunk(&mut self, aad: &[u8], plaintext: &[u8], out: &mut [u8]) -> Result<(), Error> {
        self.seal_into(aad, plaintext, out).map(drop)
    }
}

impl<S: AnySuite<Aead: SealingAead>> Open for Receiver<S> {
    fn open_chunk(&mut self, aad: &[u8], ciphertext: &[u8], out: &mut [u8]) -> Result<(), Error> {
        self.open_into(aad, ciphertext, out).map(drop)
    }
}

#[cfg(feature = "alloc")]
impl Seal for crate::dynamic::Sender {
    fn seal_chunk(&mut self, aad: &[u8], plaintext: &[u8], out: &mut [u8]) -> Result<(), Error> {
        self.seal_into(aad, plaintext, out).map(drop)
    }
}

#[cfg(feature = "alloc")]
impl Open for crate::dynamic::Receiver {
    fn open_chunk(&mut self, aad: &[u8], ciphertext: &[u8], out: &mut [u8]) -> Result<(), Error> {
        self.open_into(aad, ciphertext, out).map(drop)
    }
}
