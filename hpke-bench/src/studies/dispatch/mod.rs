//! What does the abstraction cost?

mod by_dyn;
mod by_enum;
mod by_hand;

use anyhow::{Context, Result, ensure};
use hpke_bench_report::Unit;
use hpke_kit::aead::{Aes128Gcm, ChaCha20Poly1305};
use hpke_kit::backend::{Dh, Point};
use hpke_kit::kdf::HkdfSha256;
use hpke_kit::{AwsLc, CipherSuite, Error, Provider, RustCrypto, Suite, kem};

use self::by_dyn::ByDyn;
use self::by_enum::ByEnum;
use super::rows::KIB;
use crate::callgrind::Counts;
use crate::contender::{Adapter, Contender};
use crate::lab::{Comparison, Measure};
use crate::task::{AES_128, Buffer, CHACHA, Named, Op, Task, X25519};

type Aes<P> = Suite<kem::X25519, HkdfSha256, Aes128Gcm, P>;
type ChaCha<P> = Suite<kem::X25519, HkdfSha256, ChaCha20Poly1305, P>;

pub(super) fn comparisons() -> Vec<Comparison> {
    let tables = [
        table::<Aes<AwsLc>, Aes<ByEnum<true>>, Aes<ByDyn<AwsLc>>>(
            "AWS-LC",
            AES_128,
            by_hand::AWS_LC_AES,
        ),
        table::<ChaCha<AwsLc>, ChaCha<ByEnum<true>>, ChaCha<ByDyn<AwsLc>>>(
            "AWS-LC",
            CHACHA,
            by_hand::AWS_LC_CHACHA,
        ),
        table::<Aes<RustCrypto>, Aes<ByEnum<false>>, Aes<ByDyn<RustCrypto>>>(
            "RustCrypto",
            AES_128,
            by_hand::RUSTCRYPTO_AES,
        ),
        table::<ChaCha<RustCrypto>, ChaCha<ByEnum<false>>, ChaCha<ByDyn<RustCrypto>>>(
            "RustCrypto",
            CHACHA,
            by_hand::RUSTCRYPTO_CHACHA,
        ),
    ];
    tables.into_iter().flatten().collect()
}

fn table<Static: CipherSuite, Enum: CipherSuite, Dyn: CipherSuite>(
    library: &str,
    aead: Named,
    by_hand: Adapter,
) -> Vec<Comparison> {
    let by_hand = Contender::new("by hand").with(None, by_hand);
    let others = [
        Contender::new("enum").suite::<Enum>(),
        Contender::new("dyn").suite::<Dyn>(),
        Contender::new("dynamic::Suite").dynamic::<Static>(),
    ];
    let monomorphized = Contender::new("Provider").suite::<Static>();
    let cases = [
        (Op::Seal, KIB, Some(1.01)),
        (Op::Open, KIB, Some(1.01)),
        (Op::SealRecord(Buffer::Callers), 64, Some(1.03)),
        (Op::Export, 32, None),
    ];
    let compare = |(op, length, target): (Op, usize, Option<f64>)| {
        let task = Task::new(X25519, aead, op, length);
        let entries = [by_hand.entry(task).rival(), monomorphized.entry(task)]
            .into_iter()
            .chain(others.iter().map(|other| other.entry(task)));
        let table = format!("{library}, {}, {}", aead.1, env!("BUILD_LTO"));
        let comparison = Comparison::new("dispatch", table, op, entries)
            .bytes(length)
            .by(Measure::TimeAndCounts(audit));
        match target {
            Some(ratio) => comparison.at_most(Unit::Instructions, ratio),
            None => comparison,
        }
    };
    cases.map(compare).into()
}

/// Checks, in what callgrind saw run, that the compiler kept the variants apart.
fn audit(variants: &[(&str, &Counts)]) -> Result<()> {
    let counts = |name| {
        variants
            .iter()
            .find(|(own, _)| *own == name)
            .map(|(_, counts)| *counts)
            .context("a variant is missing")
    };
    let ran = |counts: &Counts, text: &str| {
        counts
            .functions
            .iter()
            // The optimizer merges identical drop glue, and keeps either one's name.
            .filter(|function| !function.contains("drop_in_place"))
            .any(|function| function.contains(text))
    };
    for library in ["hpke_core", "hpke_kit", "hpke_backend"] {
        ensure!(
            !ran(counts("by hand")?, library),
            "the hand-written variant ran code of {library}"
        );
    }
    // Different code can take as many instructions by chance.
    let measures = |name| counts(name).map(|counts| (counts.instructions, counts.code_bytes));
    for variant in ["enum", "dyn"] {
        ensure!(
            measures(variant)? != measures("Provider")?,
            "`{variant}` may have become the static variant"
        );
    }
    ensure!(
        ran(counts("dyn")?, "BehindVtable"),
        "`dyn` made no virtual call"
    );
    Ok(())
}

type Impl<P, A> = <P as Provider<A>>::Impl;

/// `peer` as `D` wants it. The enum and `dyn` providers keep only a public key's bytes.
fn point<D: Dh<kem::X25519>>(
    peer: &Point<kem::X25519, ()>,
) -> Result<Point<kem::X25519, D::PublicKey>, Error> {
    Ok(Point::new(*peer.bytes(), D::public_key(peer.bytes())?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_audit_notices_each_collapse() {
        let counts = |instructions, function: &str| Counts {
            instructions,
            allocations: 0,
            functions: [function.to_owned()].into(),
            code_bytes: Some(1000),
        };
        let audit = |by_hand, by_enum, by_dyn| {
            audit(&[
                ("by hand", &counts(90, by_hand)),
                ("Provider", &counts(100, "")),
                ("enum", &counts(by_enum, "")),
                ("dyn", &counts(120, by_dyn)),
            ])
        };
        assert!(audit("by_hand", 105, "BehindVtable").is_ok());
        assert!(audit("hpke_core", 105, "BehindVtable").is_err());
        assert!(audit("by_hand", 100, "BehindVtable").is_err());
        assert!(audit("by_hand", 105, "inlined").is_err());
    }

    /// Inlining could hide a call from the audit.
    #[test]
    fn the_hand_written_variant_does_not_name_the_library() {
        let files = std::fs::read_dir(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/src/studies/dispatch/by_hand"
        ))
        .unwrap();
        let sources: Vec<_> = files
            .map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap())
            .collect();
        assert!(
            !sources.is_empty()
                && sources
                    .iter()
                    .all(|text| !text.contains("hpke_") && !text.contains("trait "))
        );
    }
}
