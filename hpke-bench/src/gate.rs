//! The hot paths of the regression gate.
//!
//! One commit's `xtask` reads another's output, so its form is fixed: the line `gate 1`, then for
//! each path its name, instructions and allocations, with tabs between. Paths match by name.

use std::hint::black_box;

use anyhow::{Context, Result};
use hpke_kit::aead::{Aes128Gcm, ChaCha20Poly1305};
use hpke_kit::kdf::HkdfSha256;
use hpke_kit::{RustCrypto, Suite, kem};

use crate::callgrind;
use crate::contender::Contender;
use crate::task::{
    AES_128, Buffer, CHACHA, Handover, ML_KEM_768, Many, Mode, Named, Op, P256, Task, X_WING,
    X25519,
};
use crate::workload::Workload;

/// Prints the counts. With `--slowed`, prints those of one path that was slowed on purpose.
pub fn main() -> Result<()> {
    let flags = xflags::parse_or_exit! {
        /// Count only the first path, with work added to it.
        optional --slowed
        /// Make the calls, as the run that callgrind watches.
        optional --under-callgrind
    };
    match (flags.under_callgrind, flags.slowed) {
        (false, slowed) => {
            let args = ["--under-callgrind", "--slowed"];
            let counts = callgrind::count(&args[..1 + usize::from(slowed)])?;
            println!("gate 1");
            for (name, counts) in counts {
                println!("{name}\t{}\t{}", counts.instructions, counts.allocations);
            }
            Ok(())
        }
        (true, false) => paths()
            .into_iter()
            .try_for_each(|path| callgrind::expose(&path.name, &mut path.workload()?)),
        (true, true) => {
            let path = paths().swap_remove(0);
            callgrind::expose(
                &path.name,
                &mut path.workload()?.after(|| drop(black_box(Box::new(0_u8)))),
            )
        }
    }
}

struct Path {
    name: String,
    contender: Contender,
    task: Task,
}

impl Path {
    fn workload(&self) -> Result<Workload> {
        self.contender
            .workload(self.task)?
            .with_context(|| format!("nothing implements `{}`", self.name))
    }
}

fn paths() -> Vec<Path> {
    type Main = Suite<kem::X25519, HkdfSha256, Aes128Gcm>;
    let default = Contender::new("default")
        .suite::<Main>()
        .batches::<Main>()
        .suite::<Suite<kem::X25519, HkdfSha256, ChaCha20Poly1305>>()
        .single_shots::<Suite<kem::P256, HkdfSha256, Aes128Gcm>>()
        .single_shots::<Suite<kem::MlKem768, HkdfSha256, Aes128Gcm>>()
        .single_shots::<Suite<kem::XWing, HkdfSha256, Aes128Gcm>>();
    let rustcrypto =
        Contender::new("RustCrypto")
            .suite::<Suite<kem::X25519, HkdfSha256, ChaCha20Poly1305, RustCrypto>>();
    let dynamic = Contender::new("dynamic").dynamic_by_ids();

    let mut paths = Vec::new();
    let mut add = |contender: &Contender, kem: Named, aead: Named, length: usize, ops: &[Op]| {
        paths.extend(ops.iter().map(|&op| {
            let kind = match op {
                Op::SealRecord(_) | Op::OpenRecord(_) => "record ",
                Op::SealMany(_) | Op::OpenMany(_) => "batch ",
                _ => "",
            };
            Path {
                name: format!(
                    "{} {} {} {kind}{op} {length}",
                    contender.name(),
                    kem.1,
                    aead.1
                ),
                contender: contender.clone(),
                task: Task::new(kem, aead, op, length),
            }
        }));
    };
    let records = [
        Op::SealRecord(Buffer::Callers),
        Op::OpenRecord(Buffer::InPlace),
    ];
    let single_shots = [Op::Seal, Op::Open];
    let batch = Many {
        count: 8,
        how: Handover::Batch,
    };
    add(&default, X25519, AES_128, 64, &records);
    add(
        &default,
        X25519,
        AES_128,
        16 << 10,
        &[Op::SealRecord(Buffer::Allocated)],
    );
    add(&default, X25519, CHACHA, 64, &records[..1]);
    add(&default, X25519, AES_128, 32, &[Op::Export]);
    add(
        &default,
        X25519,
        AES_128,
        64,
        &[Op::Sender(Mode::Psk), Op::Receiver(Mode::Psk)],
    );
    add(
        &default,
        X25519,
        AES_128,
        1024,
        &[Op::SealMany(batch), Op::OpenMany(batch)],
    );
    for kem in [X25519, P256, ML_KEM_768, X_WING] {
        add(&default, kem, AES_128, 1024, &single_shots);
    }
    add(&rustcrypto, X25519, CHACHA, 1024, &single_shots);
    add(&rustcrypto, X25519, CHACHA, 64, &records[..1]);
    add(&dynamic, X25519, AES_128, 1024, &single_shots[1..]);
    add(&dynamic, X25519, AES_128, 64, &records[..1]);
    paths
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_path_passes_its_check_under_its_own_name() {
        let paths = super::paths();
        for path in &paths {
            path.workload().unwrap();
            assert_eq!(
                paths.iter().filter(|other| other.name == path.name).count(),
                1
            );
        }
    }
}
