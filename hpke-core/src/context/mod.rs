//! The encryption context of RFC 9180, section 5.2, written once for typed and runtime suites.

mod keyed;
mod setup;

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use keyed::{Keyed, Nonce};
pub use keyed::{Parameters, Symmetric, Tag};
#[cfg(feature = "alloc")]
pub use keyed::{aead_open, aead_seal};
#[cfg(feature = "alloc")]
pub(crate) use setup::Message;
pub use setup::Setup;

use crate::bytes::{ByteArray, Secret};
use crate::error::{Error, Field};
use crate::schedule::KeySchedule;
use crate::wiping::{Boxed, CALL_STACK, scrubbed};

/// One side's context. `Sender` and `Receiver` each expose their half of it.
pub struct Context<S: Symmetric>(Boxed<State<S>>);

struct State<S: Symmetric> {
    aead: Keyed<S>,
    base_nonce: Secret<Nonce>,
    /// `None` in a context that was made from a key and a nonce.
    exporter_secret: Option<Secret<S::ExporterSecret>>,
    seq: u64,
}

impl<S: Symmetric> Context<S> {
    /// A context under a key and a base nonce that were derived elsewhere.
    pub fn from_key(suite: S, key: &[u8], base_nonce: &[u8]) -> Result<Self, Error> {
        suite.aead().require_sealing()?;
        scrubbed::<CALL_STACK, _>(|| {
            Ok(Self(Boxed::new(State {
                aead: Keyed::new(suite, key)?,
                base_nonce: Secret::from(Nonce::view(Field::Nonce, base_nonce)?),
                exporter_secret: None,
                seq: 0,
            })))
        })
    }

    /// The suite.
    pub fn suite(&self) -> S {
        self.0.aead.suite
    }

    /// The sequence number of the next message.
    pub fn sequence(&self) -> u64 {
        self.0.seq
    }

    /// Seals the next message.
    #[cfg(feature = "alloc")]
    #[inline]
    pub fn seal(&mut self, aad: &[u8], plaintext: &[u8]) -> Result<Vec<u8>, Error> {
        self.next(|aead, nonce| aead.seal(nonce, aad, plaintext))
    }

    /// Seals the next message into `out`.
    #[inline]
    pub fn seal_into(
        &mut self,
        aad: &[u8],
        plaintext: &[u8],
        out: &mut [u8],
    ) -> Result<usize, Error> {
        self.next(|aead, nonce| aead.seal_into(nonce, aad, plaintext, out))
    }

    /// Seals the next message in place.
    #[inline]
    pub fn seal_in_place(&mut self, aad: &[u8], buffer: &mut [u8]) -> Result<Tag, Error> {
        self.next(|aead, nonce| aead.seal_in_place(nonce, aad, buffer))
    }

    /// Opens the next message.
    #[cfg(feature = "alloc")]
    #[inline]
    pub fn open(&mut self, aad: &[u8], ciphertext: &[u8]) -> Result<Vec<u8>, Error> {
        self.next(|aead, nonce| aead.open(nonce, aad, ciphertext))
    }

    /// Opens the next message into `out`.
    #[inline]
    pub fn open_into(
        &mut self,
        aad: &[u8],
        ciphertext: &[u8],
        out: &mut [u8],
    ) -> Result<usize, Error> {
        self.next(|aead, nonce| aead.open_into(nonce, aad, ciphertext, out))
    }

    /// Opens the next message in place.
    #[inline]
    pub fn open_in_place(
        &mut self,
        aad: &[u8],
        buffer: &mut [u8],
        tag: &[u8],
    ) -> Result<(), Error> {
        self.next(|aead, nonce| aead.open_in_place(nonce, aad, buffer, tag))
    }

    /// Opens message number `seq`.
    #[cfg(feature = "alloc")]
    #[inline]
    pub fn open_at(&self, seq: u64, aad: &[u8], ciphertext: &[u8]) -> Result<Vec<u8>, Error> {
        let nonce = self.0.compute_nonce(seq);
        self.0.aead.open(nonce.array(), aad, ciphertext)
    }

    /// Opens message number `seq` in place.
    #[inline]
    pub fn open_in_place_at(
        &self,
        seq: u64,
        aad: &[u8],
        buffer: &mut [u8],
        tag: &[u8],
    ) -> Result<(), Error> {
        let nonce = self.0.compute_nonce(seq);
        self.0.aead.open_in_place(nonce.array(), aad, buffer, tag)
    }

    /// Fills `out` with the secret exported for `context`.
    #[inline]
    pub fn export(&self, context: &[u8], out: &mut [u8]) -> Result<(), Error> {
        let suite = self.suite();
        let exporter_secret = self.0.exporter_secret.as_ref().ok_or(Error::NoExporter)?;
        suite.schedule().export(
            suite.id(),
            &exporter_secret[..suite.hash_len()],
            context,
            out,
        )
    }

    /// Runs `message` with the next nonce, and does `IncrementSeq` only if it succeeds.
    #[inline]
    fn next<T>(
        &mut self,
        message: impl FnOnce(&Keyed<S>, &Nonce) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let state = &mut *self.0;
        let next = state.seq.checked_add(1).ok_or(Error::MessageLimit)?;
        let output = message(&state.aead, state.compute_nonce(state.seq).array())?;
        state.seq = next;
        Ok(output)
    }
}

impl<S: Symmetric> State<S> {
    #[inline]
    fn compute_nonce(&self, seq: u64) -> Secret<Nonce> {
        // As eight bytes and then four, which is how it is copied. A load across two fresh stores stalls.
        let mut nonce = self.base_nonce.clone();
        let [head @ .., _, _, _, _] = nonce.array_mut();
        *head = (u64::from_be_bytes(*head) ^ (seq >> 32)).to_be_bytes();
        let [_, _, _, _, _, _, _, _, tail @ ..] = nonce.array_mut();
        *tail = (u32::from_be_bytes(*tail) ^ seq as u32).to_be_bytes();
        nonce
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::algorithm::aead::Aes128Gcm;
    use crate::labeled::SuiteId;
    use crate::primitive::Cipher;

    /// A suite whose tag is its nonce.
    #[derive(Clone, Copy)]
    struct Echo;

    impl Cipher for Echo {
        fn seal_in_place(&self, nonce: &Nonce, _: &[u8], _: &mut [u8]) -> Result<[u8; 16], Error> {
            let mut tag = [0; 16];
            tag[4..].copy_from_slice(nonce);
            Ok(tag)
        }

        fn open_in_place(
            &self,
            nonce: &Nonce,
            _: &[u8],
            _: &mut [u8],
            tag: &[u8; 16],
        ) -> Result<(), Error> {
            if tag[4..] == *nonce {
                Ok(())
            } else {
                Err(Error::Open)
            }
        }
    }

    impl Symmetric for Echo {
        type Schedule = dyn KeySchedule;
        type Cipher = Self;
        type OwnedCipher = Self;
        type ExporterSecret = [u8; 0];

        fn id(self) -> SuiteId {
            unreachable!()
        }

        fn shared_secret_len(self) -> usize {
            unreachable!()
        }

        fn hash_len(self) -> usize {
            unreachable!()
        }

        fn aead(self) -> Parameters {
            Parameters {
                max_plaintext_len: 4,
                ..Parameters::of::<Aes128Gcm>()
            }
        }

        fn schedule(self) -> &'static dyn KeySchedule {
            unreachable!()
        }

        fn cipher(self, _: &[u8]) -> Result<Self, Error> {
            Ok(Self)
        }

        #[cfg(feature = "alloc")]
        fn single_shots(
            self,
            _: &[crate::primitive::SingleShot<'_>],
            _: &mut [Result<Vec<u8>, Error>],
        ) {
            unreachable!()
        }
    }

    const BASE: u128 = 0x5555_5555_5555_5555_5555_5555;

    fn context_at(seq: u64) -> Context<Echo> {
        let mut context = Context::from_key(Echo, &[], &[0x55; 12]).unwrap();
        context.0.seq = seq;
        context
    }

    fn nonce_for(seq: u64) -> [u8; 16] {
        (BASE ^ u128::from(seq)).to_be_bytes()
    }

    #[test]
    fn the_counter_does_not_wrap_at_32_bits() {
        let mut sender = context_at((1 << 32) - 1);
        assert_eq!(
            *sender.seal_in_place(&[], &mut []).unwrap(),
            nonce_for((1 << 32) - 1)
        );
        assert_eq!(
            *sender.seal_in_place(&[], &mut []).unwrap(),
            nonce_for(1 << 32)
        );
    }

    #[test]
    fn at_the_counters_end_every_further_call_fails() {
        let (mut sender, mut receiver) = (context_at(u64::MAX - 1), context_at(u64::MAX - 1));
        assert_eq!(
            *sender.seal_in_place(&[], &mut []).unwrap(),
            nonce_for(u64::MAX - 1)
        );
        assert_eq!(
            receiver.open_in_place(&[], &mut [], &nonce_for(u64::MAX - 1)),
            Ok(())
        );
        for seq in [u64::MAX, 0] {
            assert_eq!(sender.seal_in_place(&[], &mut []), Err(Error::MessageLimit));
            assert_eq!(
                sender.seal_into(&[], &[], &mut [0; 16]),
                Err(Error::MessageLimit)
            );
            assert_eq!(
                receiver.open_in_place(&[], &mut [], &nonce_for(seq)),
                Err(Error::MessageLimit)
            );
        }
    }

    #[test]
    fn one_byte_past_the_aeads_limit_is_an_error() {
        let mut context = context_at(0);
        let too_long = Error::TooLong {
            field: crate::Field::Plaintext,
            max: 4,
            actual: 5,
        };
        assert_eq!(context.seal_in_place(&[], &mut [0; 5]), Err(too_long));
        assert_eq!(
            context.open_in_place(&[], &mut [0; 5], &nonce_for(0)),
            Err(Error::Open)
        );
        assert_eq!(
            context.open_in_place(&[], &mut [0; 4], &nonce_for(0)),
            Ok(())
        );
    }
}
