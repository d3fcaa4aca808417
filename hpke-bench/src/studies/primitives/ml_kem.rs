//! ML-KEM on each provider, with libcrux's vector code against its portable code.

use super::STUDY;
use crate::contender::Contender;
use crate::lab::Comparison;
use crate::studies::lineup;
use crate::task::{AES_128, ML_KEM_512, ML_KEM_768, ML_KEM_1024, Op, Task};

pub(super) fn comparisons(providers: &[Contender]) -> Vec<Comparison> {
    let portable = lineup::libcrux_portable();
    let mut all = Vec::new();
    for kem in [ML_KEM_512, ML_KEM_768, ML_KEM_1024] {
        for op in [Op::Generate, Op::Encap, Op::Decap] {
            let entries = providers
                .iter()
                .chain([&portable])
                .map(|each| each.entry(Task::new(kem, AES_128, op, 0)));
            all.push(Comparison::new(STUDY, kem.1, op, entries));
        }
    }
    all
}
