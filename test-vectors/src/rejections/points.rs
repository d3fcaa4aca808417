//! Bad points and scalars for each built-in curve.

use hpke_kit::Algorithm;
use hpke_kit::kem::{
    Curve, MlKem512, MlKem768, MlKem768P256, MlKem1024, MlKem1024P384, P256, P384, P521, Secp256k1,
    X448, X25519, XWing,
};

/// What a built-in KEM's public key is made of. An outside KEM has neither part.
pub(super) struct Parts {
    /// Whether it starts with an ML-KEM key.
    pub(super) ml_kem: bool,
    /// The curve whose point ends it, and ends `enc` too.
    pub(super) group: Option<Group>,
}

pub(super) enum Group {
    X25519,
    X448,
    Weierstrass { order: Vec<u8> },
}

impl Parts {
    pub(super) fn of(kem_id: u16) -> Self {
        let (ml_kem, group) = match kem_id {
            X25519::ID => (false, Some(Group::X25519)),
            X448::ID => (false, Some(Group::X448)),
            P256::ID => (false, weierstrass::<P256>()),
            P384::ID => (false, weierstrass::<P384>()),
            P521::ID => (false, weierstrass::<P521>()),
            Secp256k1::ID => (false, weierstrass::<Secp256k1>()),
            MlKem512::ID | MlKem768::ID | MlKem1024::ID => (true, None),
            XWing::ID => (true, Some(Group::X25519)),
            MlKem768P256::ID => (true, weierstrass::<P256>()),
            MlKem1024P384::ID => (true, weierstrass::<P384>()),
            _ => (false, None),
        };
        Self { ml_kem, group }
    }
}

fn weierstrass<C: Curve>() -> Option<Group> {
    C::ORDER.map(|order| Group::Weierstrass {
        order: order.as_ref().to_vec(),
    })
}

impl Group {
    pub(super) fn point_len(&self) -> usize {
        match self {
            Self::X25519 => 32,
            Self::X448 => 56,
            Self::Weierstrass { order } => 1 + 2 * order.len(),
        }
    }

    /// Encodings that import, but whose Diffie-Hellman result is zero whatever the private key.
    pub(super) fn low_order(&self) -> Vec<Vec<u8>> {
        let len = self.point_len();
        let small = |u: u8| [vec![u], vec![0; len - 1]].concat();
        match self {
            Self::X25519 => {
                let near_p = |low: u8| [&[low][..], &[0xff; 30], &[0x7f]].concat();
                let order_8 = [
                    "e0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800",
                    "5f9c95bca3508c24b1d0b1559c83ef5b04445cc4581c8e86d8224eddd09f1157",
                ];
                // 0, 1, p - 1, p, p + 1 and the two of order 8, with and without the ignored top bit.
                [small(0), small(1), near_p(0xec), near_p(0xed), near_p(0xee)]
                    .into_iter()
                    .chain(order_8.into_iter().flat_map(hex::decode))
                    .flat_map(|u| [[&u[..31], &[u[31] | 0x80]].concat(), u])
                    .collect()
            }
            Self::X448 => {
                let near_p = |low: u8| [&[low][..], &[0xff; 27], &[0xfe], &[0xff; 27]].concat();
                let p_plus_1 = [[0; 28], [0xff; 28]].concat();
                vec![small(0), small(1), near_p(0xfe), near_p(0xff), p_plus_1]
            }
            Self::Weierstrass { .. } => Vec::new(),
        }
    }

    /// Corruptions of the point `valid` that must not import.
    pub(super) fn invalid(&self, valid: &[u8]) -> Vec<Vec<u8>> {
        let Self::Weierstrass { order } = self else {
            return Vec::new();
        };
        let len = valid.len();
        let with = |index: usize, byte: u8| {
            let mut point = valid.to_vec();
            point[index] = byte;
            point
        };
        let filled = |byte: u8| [vec![0x04], vec![byte; len - 1]].concat();
        let mut points = vec![vec![0; len], filled(0), filled(0xff)];
        points.push(with(len - 1, valid[len - 1] ^ 1));
        // The tags of infinity, compressed points and hybrid points.
        points.extend([0x00, 0x02, 0x03, 0x06, 0x07].map(|tag| with(0, tag)));
        if order[0] == 0x01 {
            // P-521 has seven spare bits above each coordinate, which must not be masked away.
            points.extend([1, 1 + order.len()].map(|top| with(top, valid[top] | 0x80)));
        }
        points
    }
}
