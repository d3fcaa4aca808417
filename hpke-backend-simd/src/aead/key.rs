//! A key on the path that was chosen for it, and the check that each path passes first.

use alloc::boxed::Box;

use hex_literal::hex;
use hpke_core::{Error, Secret};

use super::chacha20_poly1305::{self, Crypt as ChaCha, FirstPass};
use super::gcm::{self, Crypt, Expand, Schedule};
use super::record::{Record, Tag};
use crate::arch::{Ifma, SelfCheck, Text, Vaes256, Vaes512};
use crate::path::{Selection, allowed};

/// A key and the instructions that work with it. It is written where it stays, on the heap, so that
/// moving a context leaves no copy of it.
pub(super) enum Key {
    Gcm512(Vaes512, Box<Schedule>),
    Gcm256(Vaes256, Box<Schedule>),
    ChaCha(Ifma, Box<Secret<[u8; 32]>>),
}

impl Key {
    /// For a key of 16 or 32 bytes. `None` if no path is fit for use.
    #[inline]
    pub(super) fn gcm<S: Selection>(key: &[u8]) -> Option<Self> {
        static WIDE: SelfCheck = SelfCheck::new();
        static NARROW: SelfCheck = SelfCheck::new();
        if let Some(cpu) = allowed::<S, Vaes512>()
            && WIDE.passes(|| gives_known_answers(&GCM_ANSWERS, &|key| Self::gcm_512(cpu, key)))
        {
            return Some(Self::gcm_512(cpu, key));
        }
        let cpu = allowed::<S, Vaes256>()?;
        NARROW
            .passes(|| gives_known_answers(&GCM_ANSWERS, &|key| Self::gcm_256(cpu, key)))
            .then(|| Self::gcm_256(cpu, key))
    }

    /// For a key of 32 bytes. `None` if no path is fit for use.
    #[inline]
    pub(super) fn chacha<S: Selection>(key: &[u8]) -> Option<Self> {
        static CHECK: SelfCheck = SelfCheck::new();
        let cpu = allowed::<S, Ifma>()?;
        CHECK
            .passes(|| gives_known_answers(&CHACHA_ANSWERS, &|key| Self::chacha_on(cpu, key)))
            .then(|| Self::chacha_on(cpu, key))
    }

    #[inline(never)]
    pub(super) fn gcm_512(cpu: Vaes512, key: &[u8]) -> Self {
        let mut schedule = Schedule::boxed();
        cpu.run_u32(Expand(key.as_chunks().0, &mut schedule));
        Self::Gcm512(cpu, schedule)
    }

    #[inline(never)]
    pub(super) fn gcm_256(cpu: Vaes256, key: &[u8]) -> Self {
        let mut schedule = Schedule::boxed();
        cpu.run_u32(Expand(key.as_chunks().0, &mut schedule));
        Self::Gcm256(cpu, schedule)
    }

    #[inline]
    pub(super) fn chacha_on(cpu: Ifma, key: &[u8]) -> Self {
        let mut copy = Box::new(Secret::<[u8; 32]>::zeroed());
        copy.array_mut().copy_from_slice(key);
        Self::ChaCha(cpu, copy)
    }

    #[inline]
    pub(super) fn seal(&self, nonce: &[u8; 12], aad: &[u8], text: &mut Text<'_>) -> [u8; 16] {
        let mut tag = [0; 16];
        self.crypt(&mut Record {
            nonce,
            aad,
            text,
            counter: self.first_counter(),
            tag: Tag::Write(&mut tag),
        });
        tag
    }

    /// Zeroes the output unless the tag is right.
    #[inline]
    pub(super) fn open(
        &self,
        nonce: &[u8; 12],
        aad: &[u8],
        text: &mut Text<'_>,
        claimed: &[u8; 16],
    ) -> Result<(), Error> {
        let mut matches = false;
        self.crypt(&mut Record {
            nonce,
            aad,
            text,
            counter: self.first_counter(),
            tag: Tag::Verify {
                claimed,
                matches: &mut matches,
            },
        });
        if matches {
            return Ok(());
        }
        text.written().fill(0);
        zeroize::optimization_barrier(text.written());
        Err(Error::Open)
    }

    #[inline]
    fn first_counter(&self) -> u32 {
        match self {
            Self::Gcm512(..) | Self::Gcm256(..) => gcm::FIRST_COUNTER,
            Self::ChaCha(..) => chacha20_poly1305::FIRST_COUNTER,
        }
    }

    #[inline(never)]
    pub(super) fn crypt(&self, record: &mut Record<'_, '_>) {
        match self {
            Self::Gcm512(cpu, schedule) => cpu.run_u32(Crypt(schedule, record)),
            Self::Gcm256(cpu, schedule) => cpu.run_u32(Crypt(schedule, record)),
            Self::ChaCha(cpu, key) => match FirstPass::of(record) {
                FirstPass::Four => cpu.run_u32(ChaCha::<1>(key.array(), record)),
                FirstPass::Eight => cpu.run_u32(ChaCha::<2>(key.array(), record)),
                FirstPass::Sixteen => cpu.run_u32(ChaCha::<4>(key.array(), record)),
                FirstPass::Twenty => cpu.run_u32(ChaCha::<5>(key.array(), record)),
            },
        }
    }
}

/// The lengths of a key and of a text, and the tag. All inputs are starts of [`INPUT`].
pub(super) type Answer = (usize, usize, [u8; 16]);

pub(super) const INPUT: [u8; 2700] = {
    let (mut bytes, mut at) = ([0; _], 0);
    while at < bytes.len() {
        bytes[at] = (at % 251) as u8;
        at += 1;
    }
    bytes
};
pub(super) const AAD_LEN: usize = 21;

/// Between them, the lengths reach every kernel and its main loops.
pub(super) const GCM_ANSWERS: [Answer; 2] = [
    (16, 639, hex!("97d17b7c5a0bef60f64d796cae16e717")),
    (32, 520, hex!("1d4a578843e39de17cf1cc4c5dd6c5f2")),
];
pub(super) const CHACHA_ANSWERS: [Answer; 4] = [
    (32, 150, hex!("69f95ac9ef422957048e093081cac199")),
    (32, 400, hex!("0f154729bb0e816821c141f866199698")),
    (32, 1100, hex!("0c3fc5592f312ff30796f110ad0b452a")),
    (32, 2700, hex!("7278927bf7d79c1609c50b528b66de28")),
];

pub(super) fn gives_known_answers(answers: &[Answer], new: &dyn Fn(&[u8]) -> Key) -> bool {
    let (nonce, aad) = (&INPUT.as_chunks().0[0], &INPUT[..AAD_LEN]);
    answers.iter().all(|&(key_len, len, ref tag)| {
        let (key, mut buffer) = (new(&INPUT[..key_len]), INPUT);
        key.seal(nonce, aad, &mut Text::in_place(&mut buffer[..len])) == *tag
            && key
                .open(nonce, aad, &mut Text::in_place(&mut buffer[..len]), tag)
                .is_ok()
            && buffer == INPUT
            && key
                .open(nonce, aad, &mut Text::in_place(&mut []), tag)
                .is_err()
    })
}
