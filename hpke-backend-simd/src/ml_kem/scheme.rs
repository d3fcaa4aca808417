//! K-PKE and ML-KEM of FIPS 203, sections 5 and 6, for any parameter set, on any lanes.

use super::encoding::{Bits, POLY_LEN, compress, decode, decompress, encode};
use super::field::{Poly, factor, multiply, reduce};
use super::ntt::{self, Multiplier};
use super::sampling::{self, Noise};
use crate::arch::{Lanes16, opaque_word, prefetch, public, release};
use crate::keccak::{Function, Hashing, LANES, Sponges};

const MAX_RANK: usize = 4;

/// A row of FIPS 203's table 2. η2 is always 2.
#[derive(Debug)]
pub(super) struct Parameters {
    pub(super) rank: usize,
    eta1: usize,
    du: Bits,
    dv: Bits,
}

impl Parameters {
    pub(super) const ALL: [Self; 3] = [
        Self::new(2, 3, Bits::Ten, Bits::Four),
        Self::new(3, 2, Bits::Ten, Bits::Four),
        Self::new(4, 2, Bits::Eleven, Bits::Five),
    ];

    const fn new(rank: usize, eta1: usize, du: Bits, dv: Bits) -> Self {
        Self { rank, eta1, du, dv }
    }

    /// The polynomials of a [`Public`].
    pub(super) const fn public_polys(&self) -> usize {
        (self.rank + 1) * self.rank
    }

    pub(super) const fn public_len(&self) -> usize {
        self.rank * POLY_LEN + 32
    }

    pub(super) const fn ciphertext_len(&self) -> usize {
        self.rank * self.du.poly_len() + self.dv.poly_len()
    }

    /// Of `count` polynomials drawn with η1, how many have η = 3.
    const fn broad(&self, count: usize) -> usize {
        if self.eta1 == 3 { count } else { 0 }
    }
}

/// An expanded encapsulation key.
#[derive(Clone, Copy)]
pub(super) struct Public<'a> {
    /// The rows of Â's transpose, and then t̂ as one more. At most q.
    pub(super) rows: &'a [Poly],
    /// H(ek).
    pub(super) hash: &'a [u8; 32],
}

/// Where a [`Public`] is written.
pub(super) struct NewPublic<'a> {
    pub(super) rows: &'a mut [Poly],
    pub(super) hash: &'a mut [u8; 32],
}

/// An expanded decapsulation key.
#[derive(Clone, Copy)]
pub(super) struct Private<'a> {
    /// ŝ. At most q.
    pub(super) s: &'a [Poly],
    pub(super) z: &'a [u8; 32],
    pub(super) public: Public<'a>,
}

pub(super) struct Encapsulation<'a> {
    pub(super) key: Public<'a>,
    pub(super) m: &'a [u8; 32],
    pub(super) ciphertext: &'a mut [u8],
    pub(super) secret: &'a mut [u8; 32],
}

pub(super) struct Decapsulation<'a> {
    pub(super) ciphertext: &'a [u8],
    pub(super) secret: &'a mut [u8; 32],
}

/// The two halves of an output of G.
pub(super) type Seeds = [[u8; 32]; 2];

/// (ρ, σ), the first step of key generation.
#[inline(always)]
pub(super) fn key_seeds<V: Lanes16>(parameters: &Parameters, d: &[u8; 32], seeds: &mut Seeds) {
    let mut sponges = Sponges::new();
    sponges.absorb(0, Function::SHA3_512, d, &[parameters.rank as u8]);
    sponges.permute::<V::Keccak>(&(0..1));
    sponges.read(0, seeds.as_flattened_mut());
    release::<{ public::MATRIX_SEED }, _>(&mut seeds[0]);
}

/// The rest of key generation. Its time depends on ρ, which is public.
#[inline(always)]
pub(super) fn generate<V: Lanes16>(
    parameters: &Parameters,
    seeds: &Seeds,
    s: &mut [Poly],
    public: NewPublic<'_>,
    bytes: &mut [u8],
) {
    let rank = parameters.rank;
    let (matrix, t) = public.rows.split_at_mut(rank * rank);
    let mut sponges = Sponges::new();
    sampling::matrix::<V>(&mut sponges, &seeds[0], rank, matrix);

    let seeds = core::slice::from_ref(seeds);
    let mut noise = Noise::new(seeds, 2 * rank, parameters.broad(2 * rank));
    let mut multipliers = [Multiplier::ZERO; MAX_RANK];
    for (s, multiplier) in s.iter_mut().zip(&mut multipliers) {
        noise.next::<V>(&mut sponges, s);
        ntt::forward::<V>(s);
        multiplier.set::<V>(s);
        for i in 0..V::PER_POLY {
            s.set(i, reduce(s.get::<V>(i)));
        }
    }
    let mut e = Poly::ZERO;
    let [scale, ratio] = const { factor(128) };
    for (row, t) in t.iter_mut().enumerate() {
        noise.next::<V>(&mut sponges, &mut e);
        ntt::forward::<V>(&mut e);
        ntt::dot::<V>(&matrix[row..], rank, &multipliers[..rank], t);
        for i in 0..V::PER_POLY {
            let product = multiply(t.get(i), [V::splat(scale), V::splat(ratio)]);
            // The sum is at most q + 26632.
            t.set(i, reduce(product.add(e.get(i))));
        }
        encode::<V>(t, &mut bytes[row * POLY_LEN..]);
    }
    bytes[rank * POLY_LEN..].copy_from_slice(&seeds[0][0]);
    let pieces = [&*bytes];
    sponges.hash_all::<V::Keccak>(&mut [Hashing::new(Function::SHA3_256, &pieces, public.hash)]);
}

#[inline(always)]
pub(super) fn import<V: Lanes16>(parameters: &Parameters, bytes: &[u8], public: NewPublic<'_>) {
    let rank = parameters.rank;
    let (matrix, t) = public.rows.split_at_mut(rank * rank);
    for (row, t) in t.iter_mut().enumerate() {
        decode::<V>(&bytes[row * POLY_LEN..], t);
    }
    let mut seed = [0; 32];
    seed.copy_from_slice(&bytes[rank * POLY_LEN..]);
    let pieces = [bytes];
    let mut sponges = Sponges::new();
    sponges.carry(Hashing::new(Function::SHA3_256, &pieces, public.hash));
    sampling::matrix::<V>(&mut sponges, &seed, rank, matrix);
    sponges.finish::<V::Keccak>();
}

#[inline(always)]
pub(super) fn encapsulate<V: Lanes16>(parameters: &Parameters, items: &mut [Encapsulation<'_>]) {
    let mut sponges = Sponges::new();
    let mut seeds = [[[0; 32]; 2]; LANES];
    let mut work = Workspace::ZERO;
    let mut last: &[Poly] = &[];
    for items in items.chunks_mut(LANES) {
        let lanes = sponges.begin::<V::Keccak>(items.len());
        for (lane, item) in lanes.clone().zip(&*items) {
            sponges.absorb(lane, Function::SHA3_512, item.m, item.key.hash);
        }
        let seeds = read_seeds::<V>(&mut sponges, lanes, &mut seeds);
        let mut noise = encryption_noise(parameters, seeds);
        for (item, [secret, _]) in items.iter_mut().zip(seeds) {
            let noise = (&mut noise, &mut sponges);
            let is_new = !core::ptr::eq(item.key.rows, last);
            last = item.key.rows;
            work.encrypt::<V>(
                parameters,
                (item.key, is_new),
                item.m,
                noise,
                item.ciphertext,
            );
            *item.secret = *secret;
        }
    }
}

#[inline(always)]
pub(super) fn decapsulate<V: Lanes16>(
    parameters: &Parameters,
    key: Private<'_>,
    items: &mut [Decapsulation<'_>],
) {
    let mut messages = [[0; 32]; LANES];
    let mut seeds = [[[0; 32]; 2]; LANES];
    let mut work = Workspace::ZERO;
    let mut again = [0; Parameters::ALL[2].ciphertext_len()];
    let again = &mut again[..parameters.ciphertext_len()];
    let mut groups = items.chunks_mut(LANES).peekable();
    while let Some(items) = groups.next() {
        let next = groups.peek().map_or(&[][..], |next| next);
        let count = items.len();
        let mut inputs = [[&key.z[..], &[]]; LANES];
        for ((item, m), input) in items.iter().zip(&mut messages).zip(&mut inputs) {
            work.decrypt::<V>(parameters, key.s, item.ciphertext, m);
            input[1] = item.ciphertext;
        }

        // Each item's secret starts as J(z | c), that of implicit rejection.
        let mut sponges = Sponges::new();
        if let [item] = items {
            sponges.carry(Hashing::new(Function::SHAKE256, &inputs[0], item.secret));
        } else {
            let mut hashings = [(); LANES].map(|()| Hashing::new(Function::SHAKE256, &[], &mut []));
            for ((hashing, input), item) in hashings.iter_mut().zip(&inputs).zip(&mut *items) {
                *hashing = Hashing::new(Function::SHAKE256, input, item.secret);
            }
            sponges.hash_all::<V::Keccak>(&mut hashings[..count]);
        }

        let lanes = sponges.begin::<V::Keccak>(count);
        for (lane, m) in lanes.clone().zip(&messages) {
            sponges.absorb(lane, Function::SHA3_512, m, key.public.hash);
        }
        let seeds = read_seeds::<V>(&mut sponges, lanes, &mut seeds);
        let mut noise = encryption_noise(parameters, seeds);
        let mut accepted = [0; LANES];
        for i in 0..count {
            if let Some(later) = next.get(i) {
                prefetch(later.ciphertext.as_chunks::<64>().0);
            }
            let noise = (&mut noise, &mut sponges);
            work.encrypt::<V>(parameters, (key.public, false), &messages[i], noise, again);
            accepted[i] = equal_mask(again, inputs[i][1]);
        }
        sponges.finish::<V::Keccak>();

        for ((item, [secret, _]), accepted) in items.iter_mut().zip(seeds).zip(accepted) {
            let words = item.secret.as_chunks_mut().0.iter_mut();
            for (word, secret) in words.zip(secret.as_chunks().0) {
                let (rejection, secret) = (u64::from_ne_bytes(*word), u64::from_ne_bytes(*secret));
                *word = (rejection ^ ((rejection ^ secret) & accepted)).to_ne_bytes();
            }
        }
    }
}

/// All ones if the ciphertexts are equal, and otherwise zero.
#[inline(always)]
pub(super) fn equal_mask(a: &[u8], b: &[u8]) -> u64 {
    let mut difference = 0;
    // Every ciphertext is a whole number of words.
    for (a, b) in a.as_chunks().0.iter().zip(b.as_chunks().0) {
        difference |= u64::from_ne_bytes(*a) ^ u64::from_ne_bytes(*b);
    }
    let difference = opaque_word(difference);
    let differs = (difference | difference.wrapping_neg()) >> 63;
    // Hidden again, or the optimizer would know that it has two values, and could branch on it.
    opaque_word(differs.wrapping_sub(1))
}

/// Finishes G in each of `lanes`.
#[inline(always)]
fn read_seeds<'a, V: Lanes16>(
    sponges: &mut Sponges<'_>,
    lanes: core::ops::Range<usize>,
    seeds: &'a mut [Seeds; LANES],
) -> &'a [Seeds] {
    sponges.permute::<V::Keccak>(&lanes);
    for (lane, seeds) in lanes.clone().zip(&mut *seeds) {
        sponges.read(lane, seeds.as_flattened_mut());
    }
    &seeds[..lanes.len()]
}

/// y, e1 and e2 for each message.
#[inline(always)]
fn encryption_noise<'a>(parameters: &Parameters, seeds: &'a [Seeds]) -> Noise<'a> {
    let rank = parameters.rank;
    Noise::new(seeds, 2 * rank + 1, parameters.broad(rank))
}

/// The polynomials that K-PKE works on, which a batch sets up once.
struct Workspace {
    vector: [Multiplier; MAX_RANK],
    sum: Poly,
    term: Poly,
}

impl Workspace {
    const ZERO: Self = Self {
        vector: [Multiplier::ZERO; _],
        sum: Poly::ZERO,
        term: Poly::ZERO,
    };

    #[inline(always)]
    fn encrypt<V: Lanes16>(
        &mut self,
        &Parameters { rank, du, dv, .. }: &Parameters,
        (key, may_be_cold): (Public<'_>, bool),
        m: &[u8; 32],
        (noise, sponges): (&mut Noise<'_>, &mut Sponges<'_>),
        ciphertext: &mut [u8],
    ) {
        let y = &mut self.vector[..rank];
        for (i, y) in y.iter_mut().enumerate() {
            if may_be_cold {
                // A part at a time, since the CPU waits once too many lines are on their way.
                prefetch(&key.rows[i * (rank + 1)..][..rank + 1]);
            }
            noise.next::<V>(sponges, &mut self.term);
            ntt::forward::<V>(&mut self.term);
            y.set::<V>(&self.term);
        }
        // The rows of u, and then v. A sum is at most 26632 + 2 + 1665.
        for row in 0..rank + 1 {
            ntt::dot::<V>(&key.rows[row * rank..], 1, y, &mut self.sum);
            noise.next::<V>(sponges, &mut self.term);
            ntt::inverse::<V>(&mut self.sum);
            self.sum.add::<V>(&self.term);
            if row == rank {
                decompress::<V>(Bits::One, m, &mut self.term);
                self.sum.add::<V>(&self.term);
            }
            let bits = if row == rank { dv } else { du };
            compress::<V>(bits, &self.sum, &mut ciphertext[row * du.poly_len()..]);
        }
    }

    #[inline(always)]
    fn decrypt<V: Lanes16>(
        &mut self,
        &Parameters { rank, du, dv, .. }: &Parameters,
        s: &[Poly],
        ciphertext: &[u8],
        m: &mut [u8; 32],
    ) {
        let u = &mut self.vector[..rank];
        for (row, u) in u.iter_mut().enumerate() {
            decompress::<V>(du, &ciphertext[row * du.poly_len()..], &mut self.term);
            ntt::forward::<V>(&mut self.term);
            u.set::<V>(&self.term);
        }
        ntt::dot::<V>(s, 1, u, &mut self.term);
        decompress::<V>(dv, &ciphertext[rank * du.poly_len()..], &mut self.sum);
        ntt::inverse::<V>(&mut self.term);
        // At most q + 26632.
        self.sum.sub::<V>(&self.term);
        compress::<V>(Bits::One, &self.sum, m);
    }
}
