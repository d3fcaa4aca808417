//! What a file in `cases/` is written with.

use std::hash::{DefaultHasher, Hasher};
use std::hint::black_box;

pub(crate) use fastrand::Rng;

/// The library that comparisons trust. `cargo xtask ct --million` makes it AWS-LC.
#[cfg(feature = "aws-lc")]
pub(crate) type Reference = hpke_backend_awslc::AwsLc;
#[cfg(not(feature = "aws-lc"))]
pub(crate) type Reference = hpke_kit::RustCrypto;

#[derive(Default)]
pub(crate) struct Cases {
    pub(crate) traces: Vec<TraceCase>,
    pub(crate) comparisons: Vec<Comparison>,
}

pub(crate) struct Case<Run> {
    pub(crate) name: String,
    pub(crate) needs: Needs,
    pub(crate) run: Run,
}

pub(crate) type Comparison = Case<fn(&mut Rng) -> usize>;
pub(crate) type TraceCase = Case<fn(&mut Secrets) -> Traced>;

impl Cases {
    /// `run` gets a process of its own for each set of secrets. It prepares its inputs, and ends
    /// with [`traced`]. The trace must hold an instruction from `needs`, so that a case cannot pass
    /// on a path other than the one it names.
    pub(crate) fn trace(&mut self, name: &str, needs: Needs, run: fn(&mut Secrets) -> Traced) {
        let name = name.into();
        self.traces.push(Case { name, needs, run });
    }

    /// `run` compares some random inputs, panics at a difference, and says how many they were.
    pub(crate) fn compare(&mut self, name: &str, needs: Needs, run: fn(&mut Rng) -> usize) {
        let name = name.into();
        self.comparisons.push(Case { name, needs, run });
    }
}

/// The instructions that mark a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Needs {
    Nothing,
    Avx2,
    Avx512,
    /// AVX-512 alone, on a path that only a CPU with IFMA takes.
    Avx512WithIfma,
    Ifma,
    Vbmi,
    Vaes,
    /// VAES, on a path that also uses AVX-512.
    Vaes512,
}

impl Needs {
    #[cfg(target_arch = "x86_64")]
    pub(crate) fn is_met(self) -> bool {
        use std::arch::is_x86_feature_detected as has;
        match self {
            Self::Nothing => true,
            Self::Avx2 => has!("avx2"),
            Self::Avx512 => has!("avx512vl") && has!("avx512bw"),
            Self::Ifma | Self::Avx512WithIfma => Self::Avx512.is_met() && has!("avx512ifma"),
            Self::Vbmi => Self::Avx512.is_met() && has!("avx512vbmi") && has!("avx512vbmi2"),
            Self::Vaes => has!("vaes") && has!("vpclmulqdq"),
            Self::Vaes512 => Self::Avx512.is_met() && Self::Vaes.is_met(),
        }
    }

    #[cfg(not(target_arch = "x86_64"))]
    pub(crate) fn is_met(self) -> bool {
        self == Self::Nothing
    }
}

/// The bytes that differ between the traces of one case.
pub(crate) enum Secrets {
    Repeated(u8),
    Random(Rng),
}

impl Secrets {
    pub(crate) const fn sets() -> [Self; 4] {
        [
            Self::Random(Rng::with_seed(1)),
            Self::Random(Rng::with_seed(2)),
            Self::Repeated(0),
            Self::Repeated(0xff),
        ]
    }

    pub(crate) fn fill(&mut self, out: &mut [u8]) {
        match self {
            Self::Repeated(byte) => out.fill(*byte),
            Self::Random(rng) => rng.fill(out),
        }
    }

    pub(crate) fn bytes<const N: usize>(&mut self) -> [u8; N] {
        let mut bytes = [0; N];
        self.fill(&mut bytes);
        bytes
    }
}

/// A digest of what the traced work gave.
pub(crate) struct Traced(pub(crate) u64);

/// Runs `work` once to get its self-checks over with, and again under the tracer. Its result must
/// depend on the secrets, which shows that they reached it.
pub(crate) fn traced<R: AsRef<[u8]>>(mut work: impl FnMut() -> R) -> Traced {
    // Through a hidden pointer, so that no part of it can move past the marks.
    let work = black_box::<&mut dyn FnMut() -> R>(&mut work);
    work();
    assert_no_kernel_stepped_aside();
    mark(0);
    let result = work();
    mark(0);
    let mut digest = DefaultHasher::new();
    digest.write(result.as_ref());
    Traced(digest.finish())
}

/// The wrapped provider would pass the check in its place.
pub(crate) fn assert_no_kernel_stepped_aside() {
    let failed = hpke_backend_simd::switches::a_self_check_failed();
    assert!(!failed, "a kernel failed its self-check");
}

/// Stops this process, for its tracer to find `value` in `rax`.
#[allow(unsafe_code)]
pub(crate) fn mark(value: u64) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: raises a signal, and changes nothing.
    unsafe {
        std::arch::asm!("int3", in("rax") value, options(nostack, preserves_flags));
    }
    black_box(value);
}
