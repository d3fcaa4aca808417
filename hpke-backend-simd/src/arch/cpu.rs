//! Proof that the CPU has an instruction set, and the switches that hide one.

use core::sync::atomic::{AtomicBool, Ordering};

/// A group of instructions that can be switched off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Feature {
    /// AVX2 with BMI1, BMI2 and POPCNT. Every x86 path needs it.
    Avx2,
    /// AVX-512 F, BW, VL and DQ. Every path on 512 bits needs it.
    Avx512,
    /// AVX-512 IFMA.
    Ifma,
    /// AVX-512 VBMI, VBMI2 and VNNI.
    Vbmi,
    /// VAES and VPCLMULQDQ.
    Vaes,
    /// The x86 SHA extensions.
    Sha,
    /// NEON.
    Neon,
}

impl Feature {
    /// A set of features, as one bit each.
    pub(crate) const fn set(features: &[Self]) -> u8 {
        match features {
            [] => 0,
            [first, rest @ ..] => 1 << *first as u8 | Self::set(rest),
        }
    }
}

/// A flag each, since some targets can only load and store.
static SWITCHED_OFF: [AtomicBool; 8] = [const { AtomicBool::new(false) }; 8];

/// Makes the whole process act as if the CPU lacked `feature`, or undoes that. It cannot add a
/// feature, and a key that exists already may keep its path.
pub fn set_enabled(feature: Feature, enabled: bool) {
    SWITCHED_OFF[feature as usize].store(!enabled, Ordering::Relaxed);
}

/// The names of the x86 instruction sets whose paths cannot run here, for tests to report.
pub fn absent_paths() -> impl Iterator<Item = &'static str> {
    fn unless<C: Cpu>() -> Option<&'static str> {
        C::in_hardware().is_none().then_some(C::NAME)
    }
    let narrow = [unless::<Avx2>(), unless::<Vaes256>()];
    let wide = [
        unless::<Avx512>(),
        unless::<Ifma>(),
        unless::<Vbmi>(),
        unless::<Vaes512>(),
    ];
    narrow.into_iter().chain(wide).flatten()
}

/// A token: a value that exists only if the CPU has certain instructions.
pub(crate) trait Cpu: Copy {
    const NAME: &str;
    /// The set of features that the token stands for.
    const FEATURES: u8;

    /// The token, whatever the switches say.
    fn in_hardware() -> Option<Self>;

    /// Makes a real call to `body`, which is `#[inline(always)]`, with the token's target features.
    ///
    /// # Safety
    /// A token of this type has been made.
    unsafe fn call<R>(body: impl FnOnce() -> R) -> R;

    /// The token, if the CPU has its features and none is switched off.
    #[inline]
    fn detect() -> Option<Self> {
        let hidden = |bit: usize| {
            Self::FEATURES >> bit & 1 == 1 && SWITCHED_OFF[bit].load(Ordering::Relaxed)
        };
        Self::in_hardware().filter(|_| !(0..SWITCHED_OFF.len()).any(hidden))
    }
}

/// One list of target features serves both detection and compilation, so they cannot disagree.
macro_rules! x86_token {
    ($token:ident, $name:literal, [$($feature:ident),*], [$($target:tt),*]) => {
        x86_token!(@all $token, $name, [Avx2 $(, $feature)*], ["avx2", "bmi1", "bmi2", "popcnt" $(, $target)*]);
    };
    (@all $token:ident, $name:literal, [$($feature:ident),+], [$($target:tt),+]) => {
        #[doc = concat!("Proof that the CPU has ", $name, ".")]
        #[derive(Clone, Copy, Debug)]
        pub(crate) struct $token(());

        impl Cpu for $token {
            const NAME: &str = $name;
            const FEATURES: u8 = Feature::set(&[$(Feature::$feature),+]);

            #[inline]
            fn in_hardware() -> Option<Self> {
                #[cfg(target_arch = "x86_64")]
                {
                    cpufeatures::new!(detected, $($target),+);
                    detected::get().then_some(Self(()))
                }
                #[cfg(not(target_arch = "x86_64"))]
                None
            }

            // The compiler does not honour this on a function that has target features.
            #[inline(never)]
            unsafe fn call<R>(body: impl FnOnce() -> R) -> R {
                $(#[cfg_attr(target_arch = "x86_64", target_feature(enable = $target))])+
                unsafe fn with_features<R>(body: impl FnOnce() -> R) -> R {
                    align_frame();
                    body()
                }
                // SAFETY: the caller has a token, so these features were detected.
                unsafe { with_features(body) }
            }
        }
    };
}

x86_token!(Avx2, "AVX2", [], []);
x86_token!(Sha, "the SHA extensions", [Sha], ["sha"]);
x86_token!(
    Vaes256,
    "VAES",
    [Vaes],
    ["aes", "pclmulqdq", "vaes", "vpclmulqdq"]
);
x86_token!(
    Avx512,
    "AVX-512",
    [Avx512],
    ["avx512f", "avx512bw", "avx512vl", "avx512dq"]
);
x86_token!(
    Ifma,
    "AVX-512 IFMA",
    [Avx512, Ifma],
    ["avx512f", "avx512bw", "avx512vl", "avx512dq", "avx512ifma"]
);
x86_token!(
    Vbmi,
    "AVX-512 VBMI2",
    [Avx512, Vbmi],
    [
        "avx512f",
        "avx512bw",
        "avx512vl",
        "avx512dq",
        "avx512vbmi",
        "avx512vbmi2",
        "avx512vnni"
    ]
);
x86_token!(
    Vaes512,
    "AVX-512 with VAES",
    [Avx512, Vaes],
    [
        "avx512f",
        "avx512bw",
        "avx512vl",
        "avx512dq",
        "aes",
        "pclmulqdq",
        "vaes",
        "vpclmulqdq"
    ]
);

/// One aligned local makes the compiler align the frame, and with it the spilled vectors.
#[inline(always)]
fn align_frame() {
    #[repr(align(64))]
    struct CacheLine(#[expect(dead_code, reason = "it gives the type a size")] u8);
    core::hint::black_box(&core::mem::MaybeUninit::<CacheLine>::uninit());
}

/// Proof that the CPU has NEON.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Neon(());

impl Cpu for Neon {
    const NAME: &str = "NEON";
    const FEATURES: u8 = Feature::set(&[Feature::Neon]);

    #[inline]
    fn in_hardware() -> Option<Self> {
        cfg!(all(
            target_arch = "aarch64",
            target_feature = "neon",
            target_endian = "little"
        ))
        .then_some(Self(()))
    }

    #[inline(never)]
    unsafe fn call<R>(body: impl FnOnce() -> R) -> R {
        body()
    }
}
