//! The instructions that hash a group, and the check that they pass first.

use hex_literal::hex;

use super::group::{Authenticate, Group, MOST_LANES, Mac};
use crate::arch::{Avx2, Avx512, Cpu, SelfCheck, Sha};
use crate::path::{Selection, allowed, wide_hashing};

#[derive(Clone, Copy)]
pub(super) enum Engine {
    Avx512(Avx512),
    Avx2(Avx2),
    #[cfg(test)]
    Emulated {
        lanes: usize,
    },
}

impl Engine {
    /// The engine, if one is fit for use and gains on this many messages.
    #[inline]
    pub(super) fn for_batch<S: Selection>(messages: usize) -> Option<Self> {
        static WIDE: SelfCheck = SelfCheck::new();
        static NARROW: SelfCheck = SelfCheck::new();
        let fit = |engine: &Self, check: &SelfCheck| {
            messages >= engine.fewest() && check.passes(|| engine.gives_known_answers())
        };
        // Eight lanes gain so little on the SHA instructions that only a long batch repays the set-up.
        let narrow_pays = messages >= 32 || Sha::detect().is_none();
        let wide = wide_hashing::<S>().map(Self::Avx512);
        match wide {
            Some(engine) if messages < engine.fewest() => None,
            Some(engine) if fit(&engine, &WIDE) => wide,
            _ => (allowed::<S, Avx2>().map(Self::Avx2))
                .filter(|engine| narrow_pays && fit(engine, &NARROW)),
        }
    }

    #[inline]
    pub(super) fn lanes(self) -> usize {
        match self {
            Self::Avx512(_) => 16,
            Self::Avx2(_) => 8,
            #[cfg(test)]
            Self::Emulated { lanes } => lanes,
        }
    }

    /// The fewest messages for which a run beats hashing them one by one.
    #[inline]
    pub(super) fn fewest(self) -> usize {
        match (self.lanes(), Sha::detect().is_some()) {
            (16, true) => 11,
            (_, true) => 8,
            (16, false) => 5,
            (_, false) => 4,
        }
    }

    #[inline(never)]
    pub(super) fn run(self, group: &mut Group, macs: &mut [Mac]) {
        let kernel = Authenticate(group, macs);
        match self {
            Self::Avx512(cpu) => cpu.run_u32(kernel),
            Self::Avx2(cpu) => cpu.run_u32(kernel),
            #[cfg(test)]
            Self::Emulated { lanes } => super::tests::emulate(lanes, kernel),
        }
    }

    /// Messages of two blocks in every lane, with different ones in neighbouring lanes.
    pub(super) fn gives_known_answers(self) -> bool {
        const KEYS: [&[u8]; 3] = [&[0x0b; 20], b"Jefe", &[0xaa; 64]];
        const MESSAGES: [&[u8]; 3] = [&[1; 56], &[2; 64], &[3; 119]];
        /// From Python's `hmac`.
        const MACS: [[u8; 32]; 3] = [
            hex!("6284b085ebd454b079f6d4a7d2968985948cc294d9f677101c33fc398dcff917"),
            hex!("2e0c9125167202e1180fc249b5fdb113edbb2c7678c8f85f6a246092f8304bb2"),
            hex!("9162ee01b673c954031cf98ce3acf6a8666e37f96511cf33f8581bf0ffa4704c"),
        ];
        let (mut group, mut macs) = (Group::EMPTY, [const { Mac::zeroed() }; MOST_LANES]);
        group.set_keys(&KEYS, self.lanes());
        for lane in 0..self.lanes() {
            group.push([MESSAGES[lane % 3]].into_iter(), lane);
        }
        self.run(&mut group, &mut macs);
        (0..self.lanes()).all(|lane| *macs[lane].array() == MACS[lane % 3])
    }
}
