//! One task, with the laboratory's keys and inputs: `KEM seal|open LENGTH COUNT traced|warm|cold-keys|cold`.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use hpke_kit::{CipherSuite, Suite, aead::Aes128Gcm, kdf::HkdfSha256, kem};

type Aes<K> = Suite<K, HkdfSha256, Aes128Gcm>;
type Outcome = Result<(), Box<dyn Error>>;

const INFO: &[u8] = b"hpke-kit benchmarks";
const AAD: &[u8] = b"record header";

fn main() -> Outcome {
    let args = Vec::from_iter(std::env::args().skip(1));
    let [id, op, length, count, mode] = &args[..] else {
        return Err("expected five arguments".into());
    };
    let run = match id.parse()? {
        0x0010 => run::<Aes<kem::P256>>,
        0x0020 => run::<Aes<kem::X25519>>,
        0x0041 => run::<Aes<kem::MlKem768>>,
        0x647a => run::<Aes<kem::XWing>>,
        _ => return Err("no such KEM".into()),
    };
    run(op == "seal", length.parse()?, count.parse()?, mode)
}

/// The calls of a cold mode. Each has its own copies of the keys and ciphertexts.
const COLD_CALLS: usize = 20;

fn run<S: CipherSuite>(seals: bool, length: usize, count: usize, mode: &str) -> Outcome {
    let derive = |index: usize| S::derive_key(&[&[0x5E; 66][..], &index.to_be_bytes()].concat());
    let (message, mut inputs) = (vec![7; length], Vec::new());
    let is_cold = mode.starts_with("cold");
    for _ in 0..if is_cold { COLD_CALLS } else { 1 } {
        let (key, mut recipients, mut sent) = (derive(0)?, Vec::new(), Vec::new());
        for index in 0..count {
            recipients.push(S::public_key(derive(index)?.public_key().as_ref())?);
            sent.push(S::with_info(INFO)?.seal(key.public_key(), AAD, &message)?);
        }
        inputs.push((key, recipients, sent));
    }
    let call = |number: usize| -> Outcome {
        let (key, recipients, sent) = &inputs[number % inputs.len()];
        let hpke = S::with_info(black_box(INFO))?;
        let to_seal = recipients.iter().map(|to| (to, AAD, &message[..]));
        let to_open = sent
            .iter()
            .map(|(enc, text)| (enc.as_ref(), AAD, &text[..]));
        match (seals, count) {
            (true, 1) => _ = black_box(hpke.seal(&recipients[0], AAD, &message)?),
            (false, 1) => _ = black_box(hpke.open(key, sent[0].0.as_ref(), AAD, &sent[0].1)?),
            (true, _) => hpke.seal_batch(to_seal).into_iter().try_for_each(keep)?,
            (false, _) => hpke
                .open_batch(key, to_open)
                .into_iter()
                .try_for_each(keep)?,
        }
        Ok(())
    };
    call(0)?;
    match mode {
        "traced" => {
            mark();
            call(0)?;
            mark();
        }
        "warm" => println!("{}", least_time(200, 0, &call)?),
        "cold-keys" => println!("{}", least_time(COLD_CALLS, 1, &call)?),
        "cold" => println!("{}", least_time(COLD_CALLS, COLD_CALLS, &call)?),
        _ => return Err("no such mode".into()),
    }
    Ok(())
}

/// The nanoseconds of the fastest call. 128 MiB pass through the caches before each of the first `swept`.
fn least_time(
    calls: usize,
    swept: usize,
    call: &dyn Fn(usize) -> Outcome,
) -> Result<u128, Box<dyn Error>> {
    // Once it has freed a large block, glibc keeps its heap between calls, as in a server.
    drop(black_box(vec![1_u8; 16 << 20]));
    let other_work = vec![1_u8; if swept > 0 { 128 << 20 } else { 0 }];
    let mut least = u128::MAX;
    for number in 0..calls {
        if number < swept {
            for byte in other_work.iter().step_by(64) {
                black_box(*black_box(byte));
            }
        }
        let start = Instant::now();
        call(number)?;
        least = least.min(start.elapsed().as_nanos());
    }
    Ok(least)
}

fn keep<T>(result: Result<T, hpke_kit::Error>) -> Result<(), hpke_kit::Error> {
    result.map(|value| drop(black_box(value)))
}

/// Starts or ends the trace.
fn mark() {
    #[cfg(unix)]
    black_box(std::os::unix::process::parent_id());
}
