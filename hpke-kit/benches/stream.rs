//! Streams against bare records, and their peak memory: `cargo bench -p hpke-kit --bench stream`.

use std::hint::black_box;
use std::io::{self, Read, Write};
use std::time::{Duration, Instant};

use hpke_kit::Suite;
use hpke_kit::aead::{Aes128Gcm, Aes256Gcm, ChaCha20Poly1305};
use hpke_kit::dynamic::{self, Receiver, Sender};
use hpke_kit::kdf::HkdfSha256;
use hpke_kit::kem::X25519;
use hpke_kit::stream::{DEFAULT_CHUNK_LEN as CHUNK, MAX_OVERHEAD, Opener, Reader, Step, Writer};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const CHUNKS: usize = 256;
const ROUNDS: usize = 200;
const PREFIX_LEN: usize = 4;
const FRAME: usize = PREFIX_LEN + CHUNK + 16;

fn main() -> Result {
    let aes128 = dynamic::Suite::of::<Suite<X25519, HkdfSha256, Aes128Gcm>>();
    let aes256 = dynamic::Suite::of::<Suite<X25519, HkdfSha256, Aes256Gcm>>();
    let chacha = dynamic::Suite::of::<Suite<X25519, HkdfSha256, ChaCha20Poly1305>>();

    // First, since a peak never falls.
    for mebibytes in [100, 1024] {
        pipe_through(aes128, mebibytes << 20)?;
        println!("Peak memory after {mebibytes} MiB: {}", peak_memory());
    }
    println!("\n| AEAD | Stream | GB/s | Bare records | GB/s | Ratio |\n|---|---|---|---|---|---|");
    throughput("AES-128-GCM", aes128)?;
    throughput("AES-256-GCM", aes256)?;
    throughput("ChaCha20Poly1305", chacha)
}

/// A sender, and a way to make any number of its receivers.
fn contexts(suite: dynamic::Suite) -> Result<(Sender, impl Fn() -> Result<Receiver>)> {
    let (key, hpke) = (suite.generate_key()?, suite.with_info(b"")?);
    let (enc, sender) = hpke.sender(key.public_key())?;
    Ok((sender, move || Ok(hpke.receiver(&key, enc.as_ref())?)))
}

fn pipe_through(suite: dynamic::Suite, len: u64) -> Result {
    let (sender, receiver) = contexts(suite)?;
    let (source, sink) = io::pipe()?;
    let writing = std::thread::spawn(move || {
        let mut writer = Writer::new(sender, sink);
        io::copy(&mut io::repeat(7).take(len), &mut writer)?;
        writer.try_finish()
    });
    assert_eq!(
        io::copy(&mut Reader::new(receiver()?, source), &mut io::sink())?,
        len
    );
    Ok(writing.join().expect("the writer does not panic")?)
}

fn peak_memory() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    peak.map_or("not measured, as it needs Linux", str::trim)
        .to_owned()
}

fn throughput(aead: &str, suite: dynamic::Suite) -> Result {
    let plaintext = vec![7; CHUNKS * CHUNK];
    let (mut sender, receiver) = contexts(suite)?;
    let mut writer = Writer::new(&mut sender, Vec::new());
    writer.write_all(&plaintext)?;
    let stream = writer.finish()?;
    let (mut frame, mut out) = (vec![0; CHUNK + MAX_OVERHEAD], vec![0; CHUNK]);

    // The best of interleaved rounds, so that a busy moment favours neither side.
    let mut best = [Duration::MAX; 7];
    let mut time = |case: usize, work: &mut dyn FnMut() -> Result| -> Result {
        // Otherwise the second case of each pair would find its input better cached.
        let input = if case < 2 { &plaintext } else { &stream };
        for _ in 0..3 {
            black_box(input.iter().fold(0, |sum, byte| sum ^ byte));
        }
        let start = Instant::now();
        work()?;
        best[case] = best[case].min(start.elapsed());
        Ok(())
    };
    for _ in 0..ROUNDS {
        time(0, &mut || {
            let mut writer = Writer::new(&mut sender, io::sink());
            writer.write_all(black_box(&plaintext))?;
            Ok(writer.try_finish()?)
        })?;
        time(1, &mut || {
            for chunk in black_box(&plaintext).chunks(CHUNK) {
                sender.seal_into(b"", chunk, &mut frame)?;
            }
            Ok(())
        })?;

        let mut context = receiver()?;
        time(2, &mut || {
            let mut reader = Reader::new(&mut context, black_box(&stream[..]));
            while reader.read(&mut out)? > 0 {}
            Ok(())
        })?;
        let mut context = receiver()?;
        time(3, &mut || {
            let mut source = black_box(&stream[..]);
            for _ in 0..CHUNKS {
                source.read_exact(&mut frame[..FRAME])?;
                context.open_into(b"", &frame[PREFIX_LEN..FRAME], &mut out)?;
            }
            Ok(())
        })?;

        let mut context = receiver()?;
        time(6, &mut || {
            let mut reader = Reader::new(&mut context, black_box(&stream[..])).zero_copy();
            while reader.read(&mut out)? > 0 {}
            Ok(())
        })?;

        let mut opener = Opener::new(receiver()?);
        time(4, &mut || {
            let mut input = black_box(&stream[..]);
            while let Step::Chunk { read, .. } = opener.open(input, true, &mut out)? {
                input = &input[read..];
            }
            Ok(())
        })?;
        let mut context = receiver()?;
        time(5, &mut || {
            for frame in black_box(&stream).chunks_exact(FRAME) {
                context.open_into(b"", &frame[PREFIX_LEN..], &mut out)?;
            }
            Ok(())
        })?;
    }

    let speeds = best.map(|time| plaintext.len() as f64 / time.as_secs_f64() / 1e9);
    for (stream, ours, bare, theirs) in [
        ("Writer", speeds[0], "`seal_into`", speeds[1]),
        ("Reader", speeds[2], "`read_exact`, `open_into`", speeds[3]),
        ("Reader", speeds[2], "`open_into`", speeds[5]),
        ("Reader::zero_copy", speeds[6], "`open_into`", speeds[5]),
        ("Opener", speeds[4], "`open_into`", speeds[5]),
    ] {
        let percent = 100.0 * ours / theirs;
        println!("| {aead} | `{stream}` | {ours:.2} | {bare} | {theirs:.2} | {percent:.0}% |");
    }
    Ok(())
}
