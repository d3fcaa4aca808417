//! HMAC, with its context on the stack. aws-lc-rs allocates for each key and each message.

use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ptr::{null, null_mut};

use hpke_core::Error;
use hpke_core::primitive::{Hmac, Implements};

use crate::digest::KnownKdf;
use crate::ffi::check;
use crate::{LIBRARY, sys};

/// An `HMAC_CTX` holds its hash states inline and points only to statics, so it may be moved.
pub struct KeyedHmac<F> {
    context: MaybeUninit<sys::HMAC_CTX>,
    /// Set during a message. Restarted then, as after a panic, the FIPS build takes the empty key.
    unfinished: bool,
    kdf: PhantomData<F>,
}

impl<F: KnownKdf> Implements<F> for KeyedHmac<F> {
    const LIBRARY: &'static str = LIBRARY;
}

impl<F: KnownKdf> Hmac<F> for KeyedHmac<F> {
    #[inline]
    fn new(key: &[u8]) -> Result<Self, Error> {
        // `HMAC_CTX_init` does no more than this.
        let mut hmac = Self {
            context: MaybeUninit::zeroed(),
            unfinished: false,
            kdf: PhantomData,
        };
        // SAFETY: the context is initialized, `key` is readable for the length given, the digest is
        // static, and the engine must be null.
        let status = unsafe {
            sys::HMAC_Init_ex(
                hmac.context.as_mut_ptr(),
                key.as_ptr().cast(),
                key.len(),
                F::DIGEST(),
                null_mut(),
            )
        };
        check(status, "HMAC_Init_ex")?;
        Ok(hmac)
    }

    #[inline]
    fn mac<'a>(
        &mut self,
        pieces: impl Iterator<Item = &'a [u8]>,
        out: &mut F::Output,
    ) -> Result<(), Error> {
        check(
            (!self.unfinished).into(),
            "HMAC after an unfinished message",
        )?;
        self.unfinished = true;
        let context = self.context.as_mut_ptr();
        // SAFETY: the context is initialized. Between messages, a null key and digest restart it
        // with the same ones.
        let status = unsafe { sys::HMAC_Init_ex(context, null(), 0, null(), null_mut()) };
        check(status, "HMAC_Init_ex")?;
        pieces
            .filter(|piece| !piece.is_empty())
            .try_for_each(|piece| {
                // SAFETY: the context is initialized, and `piece` is readable for the length given.
                let status = unsafe { sys::HMAC_Update(context, piece.as_ptr(), piece.len()) };
                check(status, "HMAC_Update")
            })?;
        // SAFETY: it writes one digest, and each `KnownKdf` that HMAC accepts has an `Output` of its
        // digest's length. The length pointer is optional.
        let status = unsafe { sys::HMAC_Final(context, out.as_mut().as_mut_ptr(), null_mut()) };
        check(status, "HMAC_Final")?;
        self.unfinished = false;
        Ok(())
    }
}

impl<F> Drop for KeyedHmac<F> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the context is initialized. This wipes it.
        unsafe { sys::HMAC_CTX_cleanup(self.context.as_mut_ptr()) }
    }
}
