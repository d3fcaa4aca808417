//! AWS-LC's own HPKE, `EVP_HPKE_*`, through thin wrappers.
#![allow(unsafe_code, reason = "this peer has only a C interface")]

use std::mem::MaybeUninit;
use std::ptr;

use anyhow::{Result, ensure};
use aws_lc_sys as sys;

use crate::contender::{Contender, call};
use crate::fixture::{AAD, EXPORT_CONTEXT, Fixture, INFO, TAG};
use crate::task::{Buffer, Ids, Mode, Op};
use crate::workload::Call;

pub(super) fn contender() -> Contender {
    Contender::new("AWS-LC C").with(None, adapt)
}

fn adapt(fixture: &Fixture) -> Result<Option<Call>> {
    let Some(suite) = Suite::new(fixture.task.ids) else {
        return Ok(None);
    };
    let key = Key::import(suite, &fixture.recipient.private)?;
    let (public, enc) = (fixture.recipient.public.clone(), fixture.enc.clone());
    let mut buffer = vec![0; fixture.task.length + TAG];
    match fixture.task.op {
        Op::Generate => call(move |_, out| out.prove(&mut Key::generate(suite)?, Key::export)),
        Op::Sender(mode @ (Mode::Base | Mode::Auth)) => {
            let sender = Key::import(suite, &fixture.sender.private)?;
            call(move |message, out| {
                let (mut context, mut enc) = (Context::new(), Enc::new());
                context.send(suite, &public, mode.has_auth().then_some(&sender), &mut enc)?;
                out.put(enc.bytes());
                out.prove(&mut context, |context| context.apply_to_new(SEAL, message))
            })
        }
        Op::Receiver(mode @ (Mode::Base | Mode::Auth)) => {
            let sender = mode.has_auth().then(|| fixture.sender.public.clone());
            call(move |sealed, out| {
                let mut context = Context::new();
                context.receive(suite, &key, &enc, sender.as_deref())?;
                out.prove(&mut context, |context| context.apply_to_new(OPEN, sealed))
            })
        }
        Op::Seal => call(move |message, out| {
            let mut enc = Enc::new();
            let sealed = suite.seal(&public, message, &mut enc)?;
            out.put(enc.bytes());
            out.put(sealed);
            Ok(())
        }),
        Op::Open => {
            call(move |sealed, out| suite.open(&key, &enc, sealed).map(|plain| out.put(plain)))
        }
        Op::RoundTrip => call(move |message, out| {
            let mut enc = Enc::new();
            let sealed = suite.seal(&public, message, &mut enc)?;
            suite
                .open(&key, enc.bytes(), &sealed)
                .map(|plain| out.put(plain))
        }),
        Op::SealRecord(place) => {
            let (mut context, mut enc) = (Box::new(Context::new()), Enc::new());
            context.send(suite, &public, None, &mut enc)?;
            let enc = enc.bytes().to_vec();
            buffer[..fixture.task.length].copy_from_slice(&fixture.message);
            call(move |message, out| {
                out.put(&enc);
                match place {
                    Buffer::Allocated => out.put(context.apply_to_new(SEAL, message)?),
                    Buffer::Callers => out.put(context.apply_into(SEAL, message, &mut buffer)?),
                    Buffer::InPlace => {
                        out.put(context.apply_in_place(SEAL, &mut buffer, message.len())?)
                    }
                }
                Ok(())
            })
        }
        Op::OpenRecord(place) => {
            let mut context = Box::new(Context::new());
            context.receive(suite, &key, &enc, None)?;
            call(move |sealed, out| {
                match place {
                    Buffer::Allocated => out.put(context.apply_to_new(OPEN, sealed)?),
                    Buffer::Callers => out.put(context.apply_into(OPEN, sealed, &mut buffer)?),
                    Buffer::InPlace => {
                        out.put(context.apply_in_place(OPEN, sealed, sealed.len())?)
                    }
                }
                Ok(())
            })
        }
        Op::Export => {
            let mut context = Box::new(Context::new());
            context.receive(suite, &key, &enc, None)?;
            call(move |secret, out| context.export(secret).map(|()| out.put(secret)))
        }
        _ => Ok(None),
    }
}

fn check(status: i32) -> Result<()> {
    ensure!(status == 1, "AWS-LC reported a failure");
    Ok(())
}

/// Pointers to AWS-LC's static algorithm tables.
#[derive(Clone, Copy)]
struct Suite {
    kem: *const sys::EVP_HPKE_KEM,
    kdf: *const sys::EVP_HPKE_KDF,
    aead: *const sys::EVP_HPKE_AEAD,
}

impl Suite {
    fn new(ids: Ids) -> Option<Self> {
        // SAFETY: these take nothing and return pointers to statics.
        unsafe {
            Some(Self {
                kem: match ids.kem {
                    0x0020 => sys::EVP_hpke_x25519_hkdf_sha256(),
                    0x0040 => sys::EVP_hpke_mlkem512(),
                    0x0041 => sys::EVP_hpke_mlkem768(),
                    0x0042 => sys::EVP_hpke_mlkem1024(),
                    _ => return None,
                },
                kdf: (ids.kdf == 1).then(|| sys::EVP_hpke_hkdf_sha256())?,
                aead: match ids.aead {
                    1 => sys::EVP_hpke_aes_128_gcm(),
                    2 => sys::EVP_hpke_aes_256_gcm(),
                    3 => sys::EVP_hpke_chacha20_poly1305(),
                    _ => return None,
                },
            })
        }
    }

    fn seal(self, public: &[u8], message: &[u8], enc: &mut Enc) -> Result<Vec<u8>> {
        let mut context = Context::new();
        context.send(self, public, None, enc)?;
        context.apply_to_new(SEAL, message)
    }

    fn open(self, key: &Key, enc: &[u8], sealed: &[u8]) -> Result<Vec<u8>> {
        let mut context = Context::new();
        context.receive(self, key, enc, None)?;
        context.apply_to_new(OPEN, sealed)
    }
}

/// Room for any `enc`, left uninitialized as a C caller would leave it.
struct Enc {
    room: MaybeUninit<[u8; Self::MAX]>,
    length: usize,
}

impl Enc {
    const MAX: usize = sys::EVP_HPKE_MAX_ENC_LENGTH as usize;

    fn new() -> Self {
        Self {
            room: MaybeUninit::uninit(),
            length: 0,
        }
    }

    fn bytes(&self) -> &[u8] {
        // SAFETY: only a set-up changes `length`, to the number of bytes that it wrote.
        unsafe { std::slice::from_raw_parts(self.room.as_ptr().cast(), self.length) }
    }
}

struct Key(sys::EVP_HPKE_KEY);

impl Key {
    fn generate(suite: Suite) -> Result<Self> {
        let mut key = Self(Default::default());
        // SAFETY: the key is in the zero state, and the KEM is a static.
        check(unsafe { sys::EVP_HPKE_KEY_generate(&mut key.0, suite.kem) }).map(|()| key)
    }

    fn import(suite: Suite, bytes: &[u8]) -> Result<Self> {
        let mut key = Self(Default::default());
        // SAFETY: as in `generate`, and the pointer and length are one slice's.
        let status =
            unsafe { sys::EVP_HPKE_KEY_init(&mut key.0, suite.kem, bytes.as_ptr(), bytes.len()) };
        check(status).map(|()| key)
    }

    fn export(&mut self) -> Result<Vec<u8>> {
        let mut both = Vec::new();
        for half in [sys::EVP_HPKE_KEY_private_key, sys::EVP_HPKE_KEY_public_key] {
            let (mut room, mut length) = ([0; sys::EVP_HPKE_MAX_PUBLIC_KEY_LENGTH as usize], 0);
            // SAFETY: the key is initialized, and the call writes at most `room.len()` bytes.
            check(unsafe { half(&self.0, room.as_mut_ptr(), &mut length, room.len()) })?;
            both.extend_from_slice(&room[..length]);
        }
        Ok(both)
    }
}

impl Drop for Key {
    fn drop(&mut self) {
        // SAFETY: the key is initialized or in the zero state.
        unsafe { sys::EVP_HPKE_KEY_cleanup(&mut self.0) }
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
const SEAL: Direction = sys::EVP_HPKE_CTX_seal;
const OPEN: Direction = sys::EVP_HPKE_CTX_open;

/// A context. This file always sets one up, where it will stay, before using it.
struct Context(sys::EVP_HPKE_CTX);

impl Context {
    fn new() -> Self {
        Self(Default::default())
    }

    fn send(
        &mut self,
        suite: Suite,
        public: &[u8],
        sender: Option<&Key>,
        enc: &mut Enc,
    ) -> Result<()> {
        let Suite { kem, kdf, aead } = suite;
        let (room, length) = (enc.room.as_mut_ptr().cast(), ptr::from_mut(&mut enc.length));
        let (key, key_len, info) = (public.as_ptr(), public.len(), INFO.as_ptr());
        // SAFETY: each pointer comes with its own buffer's length, and the tables are statics.
        check(unsafe {
            match sender {
                None => sys::EVP_HPKE_CTX_setup_sender(
                    &mut self.0,
                    room,
                    length,
                    Enc::MAX,
                    kem,
                    kdf,
                    aead,
                    key,
                    key_len,
                    info,
                    INFO.len(),
                ),
                Some(sender) => sys::EVP_HPKE_CTX_setup_auth_sender(
                    &mut self.0,
                    room,
                    length,
                    Enc::MAX,
                    &sender.0,
                    kdf,
                    aead,
                    key,
                    key_len,
                    info,
                    INFO.len(),
                ),
            }
        })
    }

    fn receive(
        &mut self,
        suite: Suite,
        key: &Key,
        enc: &[u8],
        sender: Option<&[u8]>,
    ) -> Result<()> {
        let Suite { kdf, aead, .. } = suite;
        let (enc, enc_len, info) = (enc.as_ptr(), enc.len(), INFO.as_ptr());
        // SAFETY: as in `send`.
        check(unsafe {
            match sender {
                None => sys::EVP_HPKE_CTX_setup_recipient(
                    &mut self.0,
                    &key.0,
                    kdf,
                    aead,
                    enc,
                    enc_len,
                    info,
                    INFO.len(),
                ),
                Some(sender) => sys::EVP_HPKE_CTX_setup_auth_recipient(
                    &mut self.0,
                    &key.0,
                    kdf,
                    aead,
                    enc,
                    enc_len,
                    info,
                    INFO.len(),
                    sender.as_ptr(),
                    sender.len(),
                ),
            }
        })
    }

    /// Returns the number of bytes written.
    ///
    /// # Safety
    /// `input` is readable and `output` writable, and they start together or do not overlap.
    #[inline]
    unsafe fn apply(
        &mut self,
        direction: Direction,
        input: *const [u8],
        output: *mut [u8],
    ) -> Result<usize> {
        let mut length = 0;
        // SAFETY: the caller vouches for the buffers, and the context is set up.
        let status = unsafe {
            direction(
                &mut self.0,
                output.cast(),
                &mut length,
                output.len(),
                input.cast(),
                input.len(),
                AAD.as_ptr(),
                AAD.len(),
            )
        };
        check(status).map(|()| length)
    }

    #[inline]
    fn apply_into<'a>(
        &mut self,
        direction: Direction,
        input: &[u8],
        output: &'a mut [u8],
    ) -> Result<&'a [u8]> {
        // SAFETY: a shared and a unique slice cannot overlap.
        let length = unsafe { self.apply(direction, input, output) }?;
        Ok(&output[..length])
    }

    #[inline]
    fn apply_in_place<'a>(
        &mut self,
        direction: Direction,
        buffer: &'a mut [u8],
        used: usize,
    ) -> Result<&'a [u8]> {
        assert!(used <= buffer.len());
        let whole = ptr::from_mut(buffer);
        // SAFETY: the input is the start of the output.
        let length = unsafe {
            self.apply(
                direction,
                ptr::slice_from_raw_parts(whole.cast(), used),
                whole,
            )
        }?;
        Ok(&buffer[..length])
    }

    #[inline]
    fn apply_to_new(&mut self, direction: Direction, input: &[u8]) -> Result<Vec<u8>> {
        let mut output = Vec::with_capacity(input.len() + TAG);
        let room = ptr::slice_from_raw_parts_mut(output.as_mut_ptr(), output.capacity());
        // SAFETY: the room is a new allocation, and the call initializes the length that it returns.
        unsafe {
            let length = self.apply(direction, input, room)?;
            output.set_len(length);
        }
        Ok(output)
    }

    fn export(&self, secret: &mut [u8]) -> Result<()> {
        let label = EXPORT_CONTEXT;
        // SAFETY: each pointer comes with its own slice's length, and the context is set up.
        check(unsafe {
            sys::EVP_HPKE_CTX_export(
                &self.0,
                secret.as_mut_ptr(),
                secret.len(),
                label.as_ptr(),
                label.len(),
            )
        })
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: the context is set up or in the zero state.
        unsafe { sys::EVP_HPKE_CTX_cleanup(&mut self.0) }
    }
}
