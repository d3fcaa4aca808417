//! The kernels as the provider uses them: each on a CPU that has given its known answers.

use hex_literal::hex;

use super::kernel::{Batch, Single};
use super::{Bytes, LANES};
use crate::arch::{Ifma, SelfCheck, cycle};

// Section 6.2 of RFC 7748.
const ALICE: Bytes = hex!(
    "9a8f4925d1519f5775cf46b04b5800d4ee9ee8bae8bc5565d498c28d"
    "d9c9baf574a9419744897391006382a6f127ab1d9ac2d8c0a598726b"
);
const ALICE_PUBLIC: Bytes = hex!(
    "9b08f7cc31b7e3e67d22d5aea121074a273bd2b83de09c63faa73d2c"
    "22c5d9bbc836647241d953d40c5b12da88120d53177f80e532c41fa0"
);
const BOB: Bytes = hex!(
    "1c306a7ac2a0e2e0990b294470cba339e6453772b075811d8fad0d1d"
    "6927c120bb5ee8972b0d3e21374c9c921b09d1b0366f10b65173992d"
);
const BOB_PUBLIC: Bytes = hex!(
    "3eb7a829b0cd20f5bcfc0b599b6feccf6da4627107bdb0d4f345b430"
    "27d8b972fc3e34fb4232a13ca706dcb57aec3dae07bdc1c67bf33609"
);
const SHARED: Bytes = hex!(
    "07fff4181ac6cc95ec1c16a94a0f74d12da232ce40a77552281d282b"
    "b60c0b56fd2464c335543936521c24403085d59a449a5037514a879d"
);

/// The kernel for one item.
#[derive(Clone, Copy)]
pub(super) struct Singles(Ifma);

impl Singles {
    pub(super) fn checked(cpu: Ifma) -> Option<Self> {
        static CHECK: SelfCheck = SelfCheck::new();
        let engine = Self(cpu);
        let passes = CHECK.passes(|| {
            let (mut public, mut shared) = ([0; 56], [0; 56]);
            engine.multiply(&ALICE, None, &mut public);
            engine.multiply(&ALICE, Some(&BOB_PUBLIC), &mut shared);
            (public, shared) == (ALICE_PUBLIC, SHARED)
        });
        passes.then_some(engine)
    }

    #[inline(never)]
    pub(super) fn multiply(self, scalar: &Bytes, point: Option<&Bytes>, product: &mut Bytes) {
        self.0.run_u64(Single {
            scalar,
            point,
            product,
        });
    }
}

/// The kernel for batches.
#[derive(Clone, Copy)]
pub(super) struct Batches(Ifma);

impl Batches {
    pub(super) fn checked(cpu: Ifma) -> Option<Self> {
        static CHECK: SelfCheck = SelfCheck::new();
        let engine = Self(cpu);
        let passes = CHECK.passes(|| {
            let (mut public, mut shared) = ([[1; 56]; LANES], [[1; 56]; LANES]);
            let scalars = &cycle([ALICE, BOB]);
            let (mut points, mut expected) = (cycle([&BOB_PUBLIC, &ALICE_PUBLIC]), [SHARED; LANES]);
            (points[5], expected[5]) = (&[0; 56], [0; 56]);
            engine.multiply(scalars, None, &mut public);
            engine.multiply(scalars, Some(&points), &mut shared);
            (public, shared) == (cycle([ALICE_PUBLIC, BOB_PUBLIC]), expected)
        });
        passes.then_some(engine)
    }

    #[inline(never)]
    pub(super) fn multiply(
        self,
        scalars: &[Bytes],
        points: Option<&[&Bytes]>,
        products: &mut [Bytes],
    ) {
        self.0.run_u64(Batch {
            scalars,
            points,
            products,
        });
    }
}
