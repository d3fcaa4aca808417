//! AWS-LC's own HPKE, `EVP_HPKE_*`. hpke-kit's backend uses only the primitives beneath it.
#![allow(unsafe_code, reason = "this peer has only a C interface")]

use std::ptr::NonNull;

use anyhow::{Context as _, Result, ensure};
use aws_lc_sys as sys;
use hpke_kit::dynamic::Suite;

use crate::case::{Case, Keys, Mode};
use crate::peer::{Context, Peer, context, filled};

pub(crate) struct AwsLc;

impl Peer for AwsLc {
    fn name(&self) -> &str {
        "AWS-LC"
    }

    fn supports(&self, suite: Suite, mode: Mode) -> Result<bool> {
        Ok(!mode.has_psk() && Tables::of(suite).is_some())
    }

    fn derive(&self, _: Suite, _: &[u8]) -> Result<Option<Keys>> {
        Ok(None)
    }

    fn sender(&self, case: &Case) -> Result<(Vec<u8>, Context<'_>)> {
        let Tables { kem, kdf, aead } = Tables::of(case.suite).context("no such suite")?;
        let (ctx, key) = (Ctx::new()?, Key::import(kem, &case.sender.private)?);
        let (public, info) = (&case.recipient.public, &case.info);
        let (mut enc, mut len) = (vec![0; sys::EVP_HPKE_MAX_ENC_LENGTH as usize], 0);
        let (out, room) = (enc.as_mut_ptr(), enc.len());
        // SAFETY: the context and the key are live, the tables are statics, and each buffer comes with its length.
        check(unsafe {
            if case.mode.has_auth() {
                sys::EVP_HPKE_CTX_setup_auth_sender(
                    ctx.0.as_ptr(),
                    out,
                    &mut len,
                    room,
                    key.0.as_ptr(),
                    kdf,
                    aead,
                    public.as_ptr(),
                    public.len(),
                    info.as_ptr(),
                    info.len(),
                )
            } else {
                sys::EVP_HPKE_CTX_setup_sender(
                    ctx.0.as_ptr(),
                    out,
                    &mut len,
                    room,
                    kem,
                    kdf,
                    aead,
                    public.as_ptr(),
                    public.len(),
                    info.as_ptr(),
                    info.len(),
                )
            }
        })?;
        enc.truncate(len);
        Ok((
            enc,
            context(
                ctx,
                |ctx, aad, text| ctx.apply(sys::EVP_HPKE_CTX_seal, aad, text),
                Ctx::export,
            ),
        ))
    }

    fn receiver(&self, case: &Case, enc: &[u8]) -> Result<Context<'_>> {
        let Tables { kem, kdf, aead } = Tables::of(case.suite).context("no such suite")?;
        let (ctx, key) = (Ctx::new()?, Key::import(kem, &case.recipient.private)?);
        let (sender, info) = (&case.sender.public, &case.info);
        // SAFETY: as in `sender`.
        check(unsafe {
            if case.mode.has_auth() {
                sys::EVP_HPKE_CTX_setup_auth_recipient(
                    ctx.0.as_ptr(),
                    key.0.as_ptr(),
                    kdf,
                    aead,
                    enc.as_ptr(),
                    enc.len(),
                    info.as_ptr(),
                    info.len(),
                    sender.as_ptr(),
                    sender.len(),
                )
            } else {
                sys::EVP_HPKE_CTX_setup_recipient(
                    ctx.0.as_ptr(),
                    key.0.as_ptr(),
                    kdf,
                    aead,
                    enc.as_ptr(),
                    enc.len(),
                    info.as_ptr(),
                    info.len(),
                )
            }
        })?;
        Ok(context(
            ctx,
            |ctx, aad, text| ctx.apply(sys::EVP_HPKE_CTX_open, aad, text),
            Ctx::export,
        ))
    }
}

fn check(status: i32) -> Result<()> {
    ensure!(status == 1, "AWS-LC reported a failure");
    Ok(())
}

struct Tables {
    kem: *const sys::EVP_HPKE_KEM,
    kdf: *const sys::EVP_HPKE_KDF,
    aead: *const sys::EVP_HPKE_AEAD,
}

impl Tables {
    fn of(suite: Suite) -> Option<Self> {
        // SAFETY: these take nothing and return pointers to statics.
        unsafe {
            Some(Self {
                kem: match suite.kem_id() {
                    0x0020 => sys::EVP_hpke_x25519_hkdf_sha256(),
                    0x0040 => sys::EVP_hpke_mlkem512(),
                    0x0041 => sys::EVP_hpke_mlkem768(),
                    0x0042 => sys::EVP_hpke_mlkem1024(),
                    _ => return None,
                },
                kdf: match suite.kdf_id() {
                    1 => sys::EVP_hpke_hkdf_sha256(),
                    2 => sys::EVP_hpke_hkdf_sha384(),
                    _ => return None,
                },
                aead: match suite.aead_id() {
                    1 => sys::EVP_hpke_aes_128_gcm(),
                    2 => sys::EVP_hpke_aes_256_gcm(),
                    3 => sys::EVP_hpke_chacha20_poly1305(),
                    _ => return None,
                },
            })
        }
    }
}

struct Key(NonNull<sys::EVP_HPKE_KEY>);

impl Key {
    fn import(kem: *const sys::EVP_HPKE_KEM, bytes: &[u8]) -> Result<Self> {
        // SAFETY: it takes nothing, and returns null or a key that `drop` frees.
        let key = Self(NonNull::new(unsafe { sys::EVP_HPKE_KEY_new() }).context("out of memory")?);
        // SAFETY: the key is live, `kem` is from `Tables`, and the pointer and length are one slice's.
        check(unsafe { sys::EVP_HPKE_KEY_init(key.0.as_ptr(), kem, bytes.as_ptr(), bytes.len()) })?;
        Ok(key)
    }
}

impl Drop for Key {
    fn drop(&mut self) {
        // SAFETY: this owns the key.
        unsafe { sys::EVP_HPKE_KEY_free(self.0.as_ptr()) }
    }
}

/// `EVP_HPKE_CTX_seal` or `EVP_HPKE_CTX_open`.
type Direction = unsafe extern "C" fn(
    *mut sys::EVP_HPKE_CTX,
    *mut u8,
    *mut usize,
    usize,
    *const u8,
    usize,
    *const u8,
    usize,
) -> i32;

/// A context. It reaches `apply` and `export` only after a successful set-up.
struct Ctx(NonNull<sys::EVP_HPKE_CTX>);

impl Ctx {
    fn new() -> Result<Self> {
        // SAFETY: it takes nothing, and returns null or a context that `drop` frees.
        NonNull::new(unsafe { sys::EVP_HPKE_CTX_new() })
            .map(Self)
            .context("out of memory")
    }

    fn apply(&mut self, direction: Direction, aad: &[u8], text: &[u8]) -> Result<Vec<u8>> {
        let (mut out, mut len) = (vec![0; text.len() + 16], 0);
        // SAFETY: the context is set up, and each buffer comes with its length.
        check(unsafe {
            direction(
                self.0.as_ptr(),
                out.as_mut_ptr(),
                &mut len,
                out.len(),
                text.as_ptr(),
                text.len(),
                aad.as_ptr(),
                aad.len(),
            )
        })?;
        out.truncate(len);
        Ok(out)
    }

    fn export(&self, label: &[u8], len: usize) -> Result<Vec<u8>> {
        filled(len, |out| {
            // SAFETY: as in `apply`.
            check(unsafe {
                sys::EVP_HPKE_CTX_export(
                    self.0.as_ptr(),
                    out.as_mut_ptr(),
                    out.len(),
                    label.as_ptr(),
                    label.len(),
                )
            })
        })
    }
}

impl Drop for Ctx {
    fn drop(&mut self) {
        // SAFETY: this owns the context.
        unsafe { sys::EVP_HPKE_CTX_free(self.0.as_ptr()) }
    }
}
