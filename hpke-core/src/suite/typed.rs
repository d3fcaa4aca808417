//! A typed suite as the contexts see it.

use core::marker::PhantomData;

use super::traits::AnySuite;
use crate::algorithm::kdf::KdfAlgorithm;
use crate::bytes::ByteArray;
use crate::context::{Parameters, Symmetric};
use crate::error::{Error, Field};
use crate::labeled::SuiteId;
use crate::primitive::{Aead, AeadFor};
use crate::schedule::KdfFor;

pub(super) struct Typed<S>(pub(super) PhantomData<fn() -> S>);

impl<S> Clone for Typed<S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Typed<S> {}

impl<S: AnySuite> Symmetric for Typed<S> {
    type Schedule = <S::Kdf as KdfFor<S::Provider>>::Schedule;
    type Cipher = <S::Aead as AeadFor<S::Provider>>::Cipher;
    type OwnedCipher = Self::Cipher;
    type ExporterSecret = <S::Kdf as KdfAlgorithm>::Output;

    #[inline]
    fn id(self) -> SuiteId {
        SuiteId(S::KEM_ID, S::KDF_ID, S::AEAD_ID)
    }

    #[inline]
    fn shared_secret_len(self) -> usize {
        S::SHARED_SECRET_LEN
    }

    #[inline]
    fn hash_len(self) -> usize {
        S::HASH_LEN
    }

    #[inline]
    fn aead(self) -> Parameters {
        const { Parameters::of::<S::Aead>() }
    }

    #[inline]
    fn schedule(self) -> &'static Self::Schedule {
        <S::Kdf as KdfFor<S::Provider>>::SCHEDULE
    }

    #[inline]
    fn cipher(self, key: &[u8]) -> Result<Self::Cipher, Error> {
        Aead::new(ByteArray::view(Field::AeadKey, key)?)
    }
}
