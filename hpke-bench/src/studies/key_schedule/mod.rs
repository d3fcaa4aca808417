//! Is a one-stage schedule worth it?

mod experimental;

use std::hint::black_box;

use anyhow::Result;
use hpke_kit::aead::ChaCha20Poly1305;
use hpke_kit::{CipherSuite, Psk, Suite, dynamic, kdf, kem};

use self::experimental::{Inputs, VARIANTS, Variant};
use crate::contender::Contender;
use crate::fixture::Fixture;
use crate::lab::{Comparison, Entry};
use crate::ours::ids;
use crate::task::{CHACHA, ML_KEM_768, Mode, Named, Op, Task, X25519};
use crate::workload::{Workload, boxed, same};

const STUDY: &str = "key-schedule";

/// The published study's inputs.
const LONG: Inputs<'static> = Inputs {
    suite_id: *b"HPKE\0\x01\x02\x03\x04\x05",
    shared_secret: &[0xA0; 64],
    info: &[0xB0; 1024],
    psk: &[0xC0; 64],
    psk_id: &[0xD0; 1024],
};
const SHORT: Inputs<'static> = Inputs {
    shared_secret: &[0xA0; 32],
    info: b"info",
    psk: &[],
    psk_id: &[],
    ..LONG
};
const ALONE: [(&str, &Inputs<'static>); 2] = [
    ("alone, short inputs", &SHORT),
    ("alone, long inputs", &LONG),
];
const SET_UPS: [(Named, &str, Op); 4] = [
    (X25519, "sender", Op::Sender(Mode::Base)),
    (X25519, "receiver", Op::Receiver(Mode::Base)),
    (ML_KEM_768, "sender", Op::Sender(Mode::Base)),
    (ML_KEM_768, "receiver", Op::Receiver(Mode::Base)),
];

type Classical<F> = Suite<kem::X25519, F, ChaCha20Poly1305>;
type PostQuantum<F> = Suite<kem::MlKem768, F, ChaCha20Poly1305>;

pub(super) fn comparisons() -> Vec<Comparison> {
    let standard = [
        standard::<Classical<kdf::HkdfSha256>, PostQuantum<kdf::HkdfSha256>>("HKDF-SHA256"),
        standard::<Classical<kdf::Shake128>, PostQuantum<kdf::Shake128>>("SHAKE128"),
        standard::<Classical<kdf::Shake256>, PostQuantum<kdf::Shake256>>("SHAKE256"),
        standard::<Classical<kdf::TurboShake128>, PostQuantum<kdf::TurboShake128>>("TurboSHAKE128"),
        standard::<Classical<kdf::TurboShake256>, PostQuantum<kdf::TurboShake256>>("TurboSHAKE256"),
    ];
    let experimental = VARIANTS.map(experimental);
    let cases = ALONE
        .map(|(case, _)| case.to_owned())
        .into_iter()
        .chain(SET_UPS.map(|(kem, side, _)| format!("{} {side}", kem.1)));
    let mut all = Vec::new();
    for (table, subjects) in [
        ("Standard schedules", &standard[..]),
        ("Experimental schedules", &experimental),
    ] {
        for (index, case) in cases.clone().enumerate() {
            all.push(Comparison::new(
                STUDY,
                table,
                case,
                subjects.iter().map(|entries| entries[index].clone()),
            ));
        }
    }
    all
}

/// An entry for each of `ALONE`, then for each of `SET_UPS`.
fn standard<C: CipherSuite, Q: CipherSuite>(name: &'static str) -> Vec<Entry> {
    let contender = Contender::new(name).single_shots::<C>().single_shots::<Q>();
    let alone = ALONE.map(|(_, inputs)| Entry::new(name, move || standard_alone::<C>(inputs)));
    let set_ups = SET_UPS.map(|(kem, _, op)| {
        let mut task = Task::new(kem, CHACHA, op, 64);
        task.ids.kdf = ids::<C>().kdf;
        contender.entry(task)
    });
    alone.into_iter().chain(set_ups).collect()
}

fn standard_alone<S: CipherSuite>(inputs: &'static Inputs<'static>) -> Result<Workload> {
    let shared_secret = &inputs.shared_secret[..32];
    let call = boxed(move |shared_secret, out| {
        let mut hpke = S::with_info(black_box(inputs.info))?;
        if !inputs.psk.is_empty() {
            hpke = hpke.with_psk(Psk::new(inputs.psk, inputs.psk_id)?)?;
        }
        out.prove(&mut hpke.receiver_from_secret(shared_secret)?, |receiver| {
            let mut exported = vec![0; 32];
            receiver.export(&[], &mut exported)?;
            Ok(exported)
        })
    });
    let ids = ids::<S>();
    let mut hpke = dynamic::Suite::from_ids(ids.kem, ids.kdf, ids.aead)?.with_info(inputs.info)?;
    if !inputs.psk.is_empty() {
        hpke = hpke.with_psk(Psk::new(inputs.psk, inputs.psk_id)?)?;
    }
    let mut expected = [0; 32];
    hpke.receiver_from_secret(shared_secret)?
        .export(&[], &mut expected)?;
    Workload::expecting(call, shared_secret.to_vec(), &expected)
}

/// An entry for each of `ALONE`, then for each of `SET_UPS`.
fn experimental(variant: Variant) -> Vec<Entry> {
    let alone = ALONE.map(|(_, inputs)| {
        Entry::new(variant.name, move || {
            let call = boxed(move |_, out| {
                out.put((variant.derive)(black_box(inputs)));
                Ok(())
            });
            Workload::expecting(call, Vec::new(), &(variant.reference)(inputs))
        })
    });
    let set_ups = SET_UPS.map(|(kem, _, op)| {
        let set_up = match kem {
            X25519 => experimental_set_up::<Classical<kdf::HkdfSha256>>,
            _ => experimental_set_up::<PostQuantum<kdf::HkdfSha256>>,
        };
        Entry::new(variant.name, move || {
            set_up(variant, Task::new(kem, CHACHA, op, 0))
        })
    });
    alone.into_iter().chain(set_ups).collect()
}

/// The library's raw KEM, followed by `variant`.
fn experimental_set_up<S: CipherSuite>(variant: Variant, task: Task) -> Result<Workload> {
    let fixture = Fixture::new(task)?;
    let key = S::private_key(&fixture.recipient.private)?;
    let mut suite_id = *b"HPKE\0\0\0\0\0\x03";
    [suite_id[4], suite_id[5]] = task.ids.kem.to_be_bytes();
    suite_id[7] = variant.kdf_id;
    let derive = move |shared_secret: &[u8]| {
        (variant.derive)(&Inputs {
            suite_id,
            shared_secret,
            ..SHORT
        })
    };
    let call = boxed(move |enc, out| {
        if let Op::Sender(_) = task.op {
            let (enc, shared_secret) = S::encap(key.public_key())?;
            out.put(enc);
            out.put(derive(shared_secret.as_ref()));
        } else {
            out.put(&*enc);
            out.put(derive(S::decap(&key, enc)?.as_ref()));
        }
        Ok(())
    });
    Workload::checked(call, fixture.enc.clone(), &|output| {
        let (enc, keys) = output.split_at(fixture.enc.len());
        same(
            keys,
            &(variant.reference)(&Inputs {
                suite_id,
                shared_secret: &fixture.decap(enc)?,
                ..SHORT
            }),
        )
    })
}
