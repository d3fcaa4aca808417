//! What HPKE replaces: a random AEAD key, wrapped with RSA-OAEP. It runs on AWS-LC.

use std::sync::OnceLock;

use anyhow::{Context, Result};
use aws_lc_rs::aead::{
    AES_256_GCM, Aad, Algorithm, CHACHA20_POLY1305, LessSafeKey, Nonce, UnboundKey,
};
use aws_lc_rs::rsa::{
    KeySize, OAEP_SHA256_MGF1SHA256, OaepPrivateDecryptingKey, OaepPublicEncryptingKey,
    PrivateDecryptingKey,
};

use crate::fixture::{AAD, INFO, TAG};
use crate::lab::Entry;
use crate::task::{AES_256, Named, Op};
use crate::workload::{Workload, boxed, pattern, same};

pub(super) struct Size {
    pub(super) name: &'static str,
    size: KeySize,
    /// Making a key takes up to seconds, so each is made once.
    key: OnceLock<Option<PrivateDecryptingKey>>,
}

pub(super) static SIZES: [Size; 3] = [
    Size {
        name: "RSA-2048",
        size: KeySize::Rsa2048,
        key: OnceLock::new(),
    },
    Size {
        name: "RSA-3072",
        size: KeySize::Rsa3072,
        key: OnceLock::new(),
    },
    Size {
        name: "RSA-4096",
        size: KeySize::Rsa4096,
        key: OnceLock::new(),
    },
];

impl Size {
    pub(super) fn bytes(&self) -> usize {
        self.size.len()
    }

    fn scheme(&self, aead: Named) -> Result<Scheme> {
        let key = self
            .key
            .get_or_init(|| PrivateDecryptingKey::generate(self.size).ok());
        let key = key.clone().context("cannot make an RSA key")?;
        Ok(Scheme {
            public: OaepPublicEncryptingKey::new(key.public_key())?,
            private: OaepPrivateDecryptingKey::new(key)?,
            aead: if aead == AES_256 {
                &AES_256_GCM
            } else {
                &CHACHA20_POLY1305
            },
        })
    }
}

/// `op` is a set-up or a round trip.
pub(super) fn entries(aead: Named, op: Op, length: usize) -> impl Iterator<Item = Entry> {
    SIZES
        .iter()
        .map(move |size| Entry::new(size.name, move || workload(size, aead, op, pattern(length))))
}

fn workload(size: &Size, aead: Named, op: Op, message: Vec<u8>) -> Result<Workload> {
    let (scheme, other_party) = (size.scheme(aead)?, size.scheme(aead)?);
    match op {
        Op::Sender(_) => {
            let call = boxed(move |message, out| {
                let (wrapped, mut key) = scheme.send()?;
                out.put(wrapped);
                out.prove(&mut key, |key| seal(key, message))
            });
            Workload::checked(call, message.clone(), &|output| {
                let (wrapped, sealed) = output.split_at(size.bytes());
                same(&open(&other_party.receive(wrapped)?, sealed)?, &message)
            })
        }
        Op::Receiver(_) => {
            let (wrapped, key) = other_party.send()?;
            let call = boxed(move |sealed, out| {
                out.prove(&mut scheme.receive(&wrapped)?, |key| open(key, sealed))
            });
            Workload::expecting(call, seal(&key, &message)?, &message)
        }
        _ => {
            let call = boxed(move |message, out| {
                let (wrapped, key) = scheme.send()?;
                let sealed = seal(&key, message)?;
                open(&scheme.receive(&wrapped)?, &sealed).map(|plain| out.put(plain))
            });
            Workload::expecting(call, message.clone(), &message)
        }
    }
}

struct Scheme {
    public: OaepPublicEncryptingKey,
    private: OaepPrivateDecryptingKey,
    aead: &'static Algorithm,
}

impl Scheme {
    fn send(&self) -> Result<(Vec<u8>, LessSafeKey)> {
        let (mut key, mut wrapped) = ([0; 32], vec![0; self.public.ciphertext_size()]);
        aws_lc_rs::rand::fill(&mut key)?;
        self.public
            .encrypt(&OAEP_SHA256_MGF1SHA256, &key, &mut wrapped, Some(INFO))?;
        Ok((wrapped, LessSafeKey::new(UnboundKey::new(self.aead, &key)?)))
    }

    fn receive(&self, wrapped: &[u8]) -> Result<LessSafeKey> {
        let mut room = vec![0; self.private.min_output_size()];
        let key = self
            .private
            .decrypt(&OAEP_SHA256_MGF1SHA256, wrapped, &mut room, Some(INFO))?;
        Ok(LessSafeKey::new(UnboundKey::new(self.aead, key)?))
    }
}

/// Each key seals one message.
fn nonce() -> Nonce {
    Nonce::assume_unique_for_key([0; 12])
}

fn seal(key: &LessSafeKey, message: &[u8]) -> Result<Vec<u8>> {
    let mut sealed = vec![0; message.len() + TAG];
    let (body, tag) = sealed.split_at_mut(message.len());
    key.seal_out_of_place_scatter(nonce(), Aad::from(AAD), message, body, &[], tag)?;
    Ok(sealed)
}

fn open(key: &LessSafeKey, sealed: &[u8]) -> Result<Vec<u8>> {
    let (body, tag) = sealed.split_at(sealed.len() - TAG);
    let mut plain = vec![0; body.len()];
    key.open_separate_gather(nonce(), Aad::from(AAD), body, tag, &mut plain)?;
    Ok(plain)
}
