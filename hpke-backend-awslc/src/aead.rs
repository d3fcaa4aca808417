//! The AEADs. aws-lc-rs writes only to initialized memory, and its checks show on a short message.

use alloc::vec::Vec;
use core::marker::PhantomData;
use core::ptr::null;

use hpke_core::Error;
use hpke_core::algorithm::aead::{AeadAlgorithm, Aes128Gcm, Aes256Gcm, ChaCha20Poly1305, TAG_LEN};
use hpke_core::internal::allocate;
use hpke_core::primitive::{Aead, Cipher, Implements};

use crate::ffi::{Owned, check, check_or};
use crate::{LIBRARY, sys};

/// An AEAD and the function that returns AWS-LC's static description of it.
pub trait KnownAead: AeadAlgorithm {
    const AEAD: unsafe extern "C" fn() -> *const sys::EVP_AEAD;
}

/// The context is on AWS-LC's heap, which is wiped when freed. Nothing promises that it may move.
pub struct KeyedAead<A>(Owned<sys::EVP_AEAD_CTX>, PhantomData<fn() -> A>);

impl<A: KnownAead> Implements<A> for KeyedAead<A> {
    const LIBRARY: &'static str = LIBRARY;
}

impl<A: KnownAead> Aead<A> for KeyedAead<A> {
    #[inline]
    fn new(key: &A::Key) -> Result<Self, Error> {
        let key = key.as_ref();
        // SAFETY: the AEAD is static, `key` is readable for the length given, and we own the result.
        let context = unsafe {
            Owned::new(
                sys::EVP_AEAD_CTX_new(A::AEAD(), key.as_ptr(), key.len(), TAG_LEN),
                "EVP_AEAD_CTX_new",
            )
        }?;
        Ok(Self(context, PhantomData))
    }
}

impl<A> KeyedAead<A> {
    /// # Safety
    /// `input` is readable and `out` writable for `len` bytes, and they are equal or disjoint.
    #[inline]
    unsafe fn seal_raw(
        &self,
        nonce: &[u8; 12],
        aad: &[u8],
        input: *const u8,
        out: *mut u8,
        len: usize,
    ) -> Result<[u8; 16], Error> {
        let (mut tag, mut tag_len) = ([0; TAG_LEN], 0);
        // SAFETY: the caller vouches for `input` and `out`, and every other buffer has its own
        // length. These AEADs keep no state between messages, so threads may share the context.
        let status = unsafe {
            sys::EVP_AEAD_CTX_seal_scatter(
                self.0.get(),
                out,
                tag.as_mut_ptr(),
                &mut tag_len,
                tag.len(),
                nonce.as_ptr(),
                nonce.len(),
                input,
                len,
                null(),
                0,
                aad.as_ptr(),
                aad.len(),
            )
        };
        check(status, "EVP_AEAD_CTX_seal_scatter")?;
        Ok(tag)
    }

    /// # Safety
    /// As for [`seal_raw`](Self::seal_raw).
    #[inline]
    unsafe fn open_raw(
        &self,
        nonce: &[u8; 12],
        aad: &[u8],
        input: *const u8,
        out: *mut u8,
        len: usize,
        tag: &[u8; 16],
    ) -> Result<(), Error> {
        // SAFETY: as in `seal_raw`.
        let status = unsafe {
            sys::EVP_AEAD_CTX_open_gather(
                self.0.get(),
                out,
                nonce.as_ptr(),
                nonce.len(),
                input,
                len,
                tag.as_ptr(),
                tag.len(),
                aad.as_ptr(),
                aad.len(),
            )
        };
        check_or(status, Error::Open)
    }
}

impl<A> Cipher for KeyedAead<A> {
    #[inline]
    fn seal_in_place(
        &self,
        nonce: &[u8; 12],
        aad: &[u8],
        buffer: &mut [u8],
    ) -> Result<[u8; 16], Error> {
        let pointer = buffer.as_mut_ptr();
        // SAFETY: the input and the output are the same slice.
        unsafe { self.seal_raw(nonce, aad, pointer, pointer, buffer.len()) }
    }

    #[inline]
    fn open_in_place(
        &self,
        nonce: &[u8; 12],
        aad: &[u8],
        buffer: &mut [u8],
        tag: &[u8; 16],
    ) -> Result<(), Error> {
        let pointer = buffer.as_mut_ptr();
        // SAFETY: the input and the output are the same slice.
        unsafe { self.open_raw(nonce, aad, pointer, pointer, buffer.len(), tag) }
    }

    #[inline]
    fn seal(
        &self,
        nonce: &[u8; 12],
        aad: &[u8],
        plaintext: &[u8],
        out: &mut [u8],
    ) -> Result<[u8; 16], Error> {
        check(
            (out.len() == plaintext.len()).into(),
            "sealing into a buffer of another length",
        )?;
        // SAFETY: the slices have one length, and a shared and a mutable borrow are disjoint.
        unsafe { self.seal_raw(nonce, aad, plaintext.as_ptr(), out.as_mut_ptr(), out.len()) }
    }

    #[inline]
    fn open(
        &self,
        nonce: &[u8; 12],
        aad: &[u8],
        ciphertext: &[u8],
        tag: &[u8; 16],
        out: &mut [u8],
    ) -> Result<(), Error> {
        check(
            (out.len() == ciphertext.len()).into(),
            "opening into a buffer of another length",
        )?;
        // SAFETY: the slices have one length, and a shared and a mutable borrow are disjoint.
        unsafe {
            self.open_raw(
                nonce,
                aad,
                ciphertext.as_ptr(),
                out.as_mut_ptr(),
                out.len(),
                tag,
            )
        }
    }

    #[inline]
    fn seal_to_vec(
        &self,
        nonce: &[u8; 12],
        aad: &[u8],
        plaintext: &[u8],
    ) -> Result<Vec<u8>, Error> {
        let len = plaintext.len();
        let mut out = allocate(len + TAG_LEN)?;
        // SAFETY: the new allocation has room for `len` bytes, and overlaps nothing.
        let tag = unsafe { self.seal_raw(nonce, aad, plaintext.as_ptr(), out.as_mut_ptr(), len) }?;
        // SAFETY: the call succeeded, so it wrote all `len` bytes.
        unsafe { out.set_len(len) };
        out.extend_from_slice(&tag);
        Ok(out)
    }

    #[inline]
    fn open_to_vec(
        &self,
        nonce: &[u8; 12],
        aad: &[u8],
        ciphertext: &[u8],
        tag: &[u8; 16],
    ) -> Result<Vec<u8>, Error> {
        let len = ciphertext.len();
        let mut out = allocate(len)?;
        // SAFETY: the new allocation has room for `len` bytes, and overlaps nothing. On failure,
        // AWS-LC zeroes them.
        unsafe { self.open_raw(nonce, aad, ciphertext.as_ptr(), out.as_mut_ptr(), len, tag) }?;
        // SAFETY: the call succeeded, so it wrote all `len` bytes.
        unsafe { out.set_len(len) };
        Ok(out)
    }
}

impl KnownAead for Aes128Gcm {
    const AEAD: unsafe extern "C" fn() -> *const sys::EVP_AEAD = sys::EVP_aead_aes_128_gcm;
}

impl KnownAead for Aes256Gcm {
    const AEAD: unsafe extern "C" fn() -> *const sys::EVP_AEAD = sys::EVP_aead_aes_256_gcm;
}

impl KnownAead for ChaCha20Poly1305 {
    const AEAD: unsafe extern "C" fn() -> *const sys::EVP_AEAD = sys::EVP_aead_chacha20_poly1305;
}
