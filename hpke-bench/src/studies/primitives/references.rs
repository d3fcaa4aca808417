//! Algorithms that HPKE does not use, timed for scale.

use anyhow::{Result, ensure};
use ml_dsa::{
    Keypair, MlDsa44, MlDsa65, MlDsa87, MlDsaParams, Signature, Signer, SigningKey, Verifier,
};

use super::{LENGTHS, STUDY};
use crate::lab::{Comparison, Entry};
use crate::workload::{Workload, boxed, pattern};

pub(super) fn comparisons() -> Vec<Comparison> {
    let mut all = Vec::new();
    for step in ["generate", "sign", "verify"] {
        let entries = [
            Entry::new("ML-DSA-44", move || ml_dsa::<MlDsa44>(step)),
            Entry::new("ML-DSA-65", move || ml_dsa::<MlDsa65>(step)),
            Entry::new("ML-DSA-87", move || ml_dsa::<MlDsa87>(step)),
        ];
        all.push(Comparison::new(
            STUDY,
            "For reference: ML-DSA",
            step,
            entries,
        ));
    }
    for length in LENGTHS {
        let entry = Entry::new("BLAKE3", move || blake3(length));
        all.push(Comparison::new(STUDY, "For reference: BLAKE3", "hash", [entry]).bytes(length));
    }
    let entry = Entry::new("Argon2id", argon2id);
    all.push(Comparison::new(
        STUDY,
        "For reference: Argon2id",
        "19 MiB, 2 passes, 1 lane",
        [entry],
    ));
    all
}

fn ml_dsa<P: MlDsaParams + 'static>(step: &str) -> Result<Workload> {
    /// Signing retries a number of times that depends on the message, so it takes the mean of many.
    const MESSAGES: u8 = 32;
    let seed = [7; 32].into();
    let key = SigningKey::<P>::from_seed(&seed);
    let (public, signature) = (key.verifying_key(), key.try_sign(&[0])?);
    match step {
        "generate" => {
            let call = boxed(move |_, out| {
                let mut key = SigningKey::<P>::from_seed(std::hint::black_box(&seed));
                out.prove(&mut key, |key| Ok(key.try_sign(&[0])?.encode().to_vec()))
            });
            Workload::checked(call, Vec::new(), &|output| {
                Ok(public.verify(&[0], &Signature::try_from(output)?)?)
            })
        }
        "sign" => {
            let call = boxed(move |_, out| {
                (0..MESSAGES).try_for_each(|message| {
                    Ok(key.try_sign(&[message]).map(|it| out.put(it.encode()))?)
                })
            });
            let check = |output: &[u8]| {
                let mut signatures = output.chunks(output.len() / usize::from(MESSAGES)).zip(0..);
                signatures.try_for_each(|(bytes, message)| {
                    Ok(public.verify(&[message], &Signature::try_from(bytes)?)?)
                })
            };
            Ok(Workload::checked(call, Vec::new(), &check)?.handling(MESSAGES.into()))
        }
        _ => {
            ensure!(
                public.verify(&[1], &signature).is_err(),
                "a wrong message verified"
            );
            let call = boxed(move |message, out| {
                out.put([public.verify(message, &signature).is_ok().into()]);
                Ok(())
            });
            Workload::expecting(call, vec![0], &[1])
        }
    }
}

/// Checked against hashing in pieces too short for the vector code.
fn blake3(length: usize) -> Result<Workload> {
    let mut hasher = blake3::Hasher::new();
    pattern(length)
        .chunks(50)
        .for_each(|piece| _ = hasher.update(piece));
    let call = boxed(|input, out| {
        out.put(blake3::hash(input).as_bytes());
        Ok(())
    });
    Workload::expecting(call, pattern(length), hasher.finalize().as_bytes())
}

/// The crate's default cost, on memory that is already mapped. Checked against the allocating call.
fn argon2id() -> Result<Workload> {
    const SALT: &[u8] = &[5; 16];
    let (argon2, password, mut expected) = (argon2::Argon2::default(), pattern(16), [0; 32]);
    argon2.hash_password_into(&password, SALT, &mut expected)?;
    let mut memory = vec![argon2::Block::default(); argon2.params().block_count()];
    let call = boxed(move |password, out| {
        let mut hash = [0; 32];
        argon2.hash_password_into_with_memory(password, SALT, &mut hash, &mut memory)?;
        out.put(hash);
        Ok(())
    });
    Workload::expecting(call, password, &expected)
}
