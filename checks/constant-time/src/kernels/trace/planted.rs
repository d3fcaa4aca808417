//! The tracer's own check: it must catch a fault of each kind, and pass code that has none.
//!
//! The faults are in assembly, so that no optimizer can mend them.

#![allow(unsafe_code)]

use std::arch::asm;

use hpke_kit::aead::ChaCha20Poly1305;
use hpke_kit::kdf::HkdfSha512;
use hpke_kit::kem::X25519;
use hpke_kit::{RustCrypto, Suite};

use super::stretch::Stride;
use super::{Fault, check, check_in_strides};
use crate::case::{Case, Needs, Secrets, Traced, traced};
use crate::{can_run, report};

static TABLE: [u8; 512] = [1; 512];

/// Runs `$code` with a secret byte in `rax` and the table's address in `rsi`.
macro_rules! plant {
    ($($code:literal),+) => {
        |secrets| {
            let secret = secrets.bytes::<8>();
            traced(|| {
                // SAFETY: each plant reads within the table, writes only registers that a call may
                // clobber, and runs only if the CPU meets its needs.
                unsafe {
                    asm!(
                        $($code),+,
                        in("rax") u64::from(secret[0]),
                        in("rsi") &TABLE,
                        clobber_abi("sysv64"),
                    );
                }
                secret
            })
        }
    };
}

pub(crate) fn check_the_tracer() -> bool {
    let is_address = |fault: &Fault| matches!(fault, Fault::Address(_));
    let is_mask = |fault: &Fault| matches!(fault, Fault::Mask(_));
    let is_refused = |fault: &Fault| matches!(fault, Fault::Refused(..));
    let results = [
        catches(
            "a branch",
            Needs::Nothing,
            plant!("test al, 1", "jz 2f", "nop", "2:"),
            |fault| matches!(fault, Fault::Branch(_)),
        ),
        catches(
            "a table index",
            Needs::Nothing,
            plant!("and eax, 1", "mov al, [rsi + rax]"),
            is_address,
        ),
        catches(
            "a prefetch",
            Needs::Nothing,
            plant!("add rsi, rax", "prefetcht0 [rsi]"),
            is_address,
        ),
        catches(
            "a load mask",
            Needs::Avx512,
            plant!("kmovw k1, eax", "vmovdqu64 zmm0 {{k1}}, [rsi]"),
            is_mask,
        ),
        catches(
            "a load mask on a blend",
            Needs::Avx512,
            plant!(
                "shl eax, 7",
                "kmovw k7, eax",
                "vpblendmq zmm0 {{k7}}, zmm1, [rsi]"
            ),
            is_mask,
        ),
        catches(
            "a load mask on the last of 64 bytes",
            Needs::Avx512,
            plant!(
                "shl rax, 63",
                "kmovq k1, rax",
                "vmovdqu8 zmm0 {{k1}}, [rsi]"
            ),
            is_mask,
        ),
        catches(
            "a load mask in a vector's upper half",
            Needs::Avx2,
            plant!(
                "vmovd xmm1, eax",
                "vpslld xmm1, xmm1, 31",
                "vperm2i128 ymm1, ymm1, ymm1, 8",
                "vpmaskmovd ymm0, ymm1, [rsi]"
            ),
            is_mask,
        ),
        catches(
            "a division",
            Needs::Nothing,
            plant!("mov cl, 3", "div cl"),
            is_refused,
        ),
        catches(
            "a gather",
            Needs::Avx2,
            plant!(
                "vpxor xmm1, xmm1, xmm1",
                "vpxor xmm2, xmm2, xmm2",
                "vpgatherdd xmm0, [rsi + xmm1], xmm2"
            ),
            is_refused,
        ),
        catches("a path not taken", Needs::Avx2, plant!("nop"), |fault| {
            matches!(fault, Fault::PathNotTaken(_))
        }),
        catches(
            "an unused secret",
            Needs::Nothing,
            |_| traced(|| [0]),
            |fault| matches!(fault, Fault::SecretsUnused),
        ),
        stretches_match_single_steps(),
    ];
    !results.contains(&false)
}

fn catches(
    name: &str,
    needs: Needs,
    run: fn(&mut Secrets) -> Traced,
    is_expected: fn(&Fault) -> bool,
) -> bool {
    let name = format!("trace, planted, {name}");
    if !can_run(&name, needs) {
        return true;
    }
    let case = Case { name, needs, run };
    match check(&case) {
        Err(fault) if is_expected(&fault) => report(&format!("{}: caught", case.name), true),
        Err(fault) => report(&format!("{}: {fault}", case.name), false),
        Ok(_) => report(&format!("{}: missed", case.name), false),
    }
}

/// One child stops at every instruction, and its trace must be that of the others.
fn stretches_match_single_steps() -> bool {
    let case = Case {
        name: "trace, single steps give the same trace as stretches".into(),
        needs: Needs::Nothing,
        run: (|secrets| {
            let secret = secrets.bytes::<32>();
            let hpke = Suite::<X25519, HkdfSha512, ChaCha20Poly1305, RustCrypto>::with_info(b"");
            let receiver = hpke.unwrap().receiver_from_secret(&secret).unwrap();
            traced(|| {
                let mut exported = vec![0; 16];
                receiver.export(b"", &mut exported).unwrap();
                exported
            })
        }) as fn(&mut Secrets) -> Traced,
    };
    let mut strides = [Stride::Stretch; 4];
    strides[0] = Stride::Instruction;
    match check_in_strides(&case, strides) {
        Ok(summary) => report(&format!("{}: {summary}", case.name), true),
        Err(fault) => report(&format!("{}: {fault}", case.name), false),
    }
}
