//! The instructions that hash a group, and the check that they pass first.

use hex_literal::hex;

use super::group::{Authenticate, Group, MOST_LANES, Mac};
use crate::arch::{Avx2, Avx512, Cpu, SelfCheck, Sha};
use crate::path::{Selection, allowed};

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
        let fit = |engine: Self, check: &SelfCheck| {
            (messages >= engine.fewest() && check.passes(|| engine.gives_known_answers()))
                .then_some(engine)
        };
        match allowed::<S, Avx512>() {
            Some(cpu) => fit(Self::Avx512(cpu), &WIDE),
            // Eight lanes gain so little on the SHA instructions that only a long batch repays the set-up.
            None if messages < 32 && Sha::detect().is_some() => None,
            None => fit(Self::Avx2(allowed::<S, Avx2>()?), &NARROW),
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

    /// Cases 1 to 3 of RFC 4231, in every lane, with different ones in neighbouring lanes.
    pub(super) fn gives_known_answers(self) -> bool {
        const KEYS: [&[u8]; 3] = [&[0x0b; 20], b"Jefe", &[0xaa; 20]];
        const MESSAGES: [&[u8]; 3] = [b"Hi There", b"what do ya want for nothing?", &[0xdd; 50]];
        const MACS: [[u8; 32]; 3] = [
            hex!("b0344c61d8db38535ca8afceaf0bf12b881dc200c9833da726e9376c2e32cff7"),
            hex!("5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"),
            hex!("773ea91e36800e46854db8ebd09181a72959098b3ef8c122d9635514ced565fe"),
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
