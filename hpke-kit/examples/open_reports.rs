//! An aggregator opens 100,000 reports under one key, a few of them corrupt, and prints the rate.
//!
//! ```sh
//! cargo run --release -p hpke-kit --features simd --example open_reports
//! ```

use std::time::Instant;

use hpke_kit::{Error, Suite, aead::Aes128Gcm, kdf::HkdfSha256, kem::X25519};

type Reports = Suite<X25519, HkdfSha256, Aes128Gcm>;

const COUNT: usize = 100_000;
const AAD: &[u8] = b"task 7";

fn main() -> Result<(), Error> {
    let key = Reports::generate_key()?;
    let hpke = Reports::with_info(b"reports v1")?;

    // What the clients would send: each report holds a vote, under an ephemeral key of its own.
    let votes = (0..COUNT).map(|client| (key.public_key(), AAD, [u8::from(client % 3 == 0); 64]));
    let mut reports = Vec::new();
    for sealed in hpke.seal_batch(votes) {
        let (enc, ciphertext) = sealed?;
        reports.push((enc.as_ref().to_vec(), ciphertext));
    }
    reports[17].1[0] ^= 1;
    reports[40_000].0.fill(0);
    reports[99_999].0.pop();

    let start = Instant::now();
    let opened = hpke.open_batch(
        &key,
        reports
            .iter()
            .map(|(enc, ciphertext)| (enc, AAD, ciphertext)),
    );
    let seconds = start.elapsed().as_secs_f64();

    let (mut accepted, mut in_favour) = (0, 0);
    for (index, report) in opened.iter().enumerate() {
        match report {
            Ok(vote) => {
                accepted += 1;
                in_favour += u32::from(vote[0]);
            }
            Err(error) => println!("report {index} refused: {error}"),
        }
    }
    println!("{accepted} of {COUNT} reports opened, {in_favour} in favour");
    println!("{:.0} reports a second", COUNT as f64 / seconds);
    #[cfg(feature = "simd")]
    println!(
        "X25519 ran on {}",
        hpke_kit::simd::Simd::<hpke_kit::DefaultProvider>::batch_path()
    );
    Ok(())
}
