//! No call needs more than 64 KiB of stack: `cargo run --release -p hpke-stack [--features all]`.
//! With `--profile size` in place of `--release`, it checks a build for size.
//!
//! Each call is measured once, so the figures include whatever a first call builds.

mod probe;

use std::hint::black_box;
use std::process::ExitCode;

use hpke_backend_simd::{Auto, Avx2, Selection, Simd, switches};
use hpke_kit::aead::{Aes256Gcm, ChaCha20Poly1305};
use hpke_kit::kdf::{HkdfSha256, HkdfSha384, HkdfSha512, Shake256};
use hpke_kit::kem::*;
use hpke_kit::{AwsLc, CipherSuite, DefaultProvider, Error, Provider, RustCrypto, Suite, dynamic};

/// A thread with 64 KiB spends the rest on its own storage and first frames.
const LIMIT: usize = 60 << 10;
/// The one exception: `ml-kem`'s key generation for ML-KEM-1024 is past the limit by itself.
const LIMIT_OF_RUSTCRYPTO_1024: usize = 88 << 10;
/// Long enough for every kernel, with one item to spare.
const BATCH: usize = 33;

/// Runs [`typed`] and then [`erased`] for each of a provider's KEMs.
macro_rules! check {
    ($report:ident, $provider:ty: $($kem:ty),+) => {$(
        typed::<Suite<$kem, HkdfSha256, Aes256Gcm, $provider>>(&mut $report);
        erased(&mut $report, dynamic::Suite::of::<Suite<$kem, HkdfSha256, Aes256Gcm, $provider>>());
    )+};
}

/// The same calls on a typed suite's items and on a runtime suite's, which share no trait.
macro_rules! calls {
    ($report:ident, $($suite:tt)+) => {
        let key = $report.call("generate_key", || $($suite)+ generate_key());
        let (private, public) = (key.to_bytes(), key.public_key());
        $report.call("derive_key", || $($suite)+derive_key(&[7; 66]));
        $report.call("private_key", || $($suite)+private_key(&private));
        $report.call("public_key", || $($suite)+public_key(public.as_ref()));
        $report.call("key_pair", || $($suite)+key_pair(&private, public.as_ref()));
        let mut copy = Some($report.call("clone", || Ok(public.clone())));
        let prepared = $report.call("prepared", || Ok(copy.take().unwrap().prepared()));
        let hpke = $report.call("with_info", || $($suite)+with_info(b"info"));
        let (enc, sealed) = *$report.call("seal", || hpke.seal(public, b"", &[1; 1024]));
        $report.call("seal, prepared", || hpke.seal(&prepared, b"", b""));
        $report.call("open", || hpke.open(&key, &enc, b"", &sealed));
        $report.call("seal_batch", || hpke.seal_batch([(public, b"", b""); BATCH]).swap_remove(0));
        $report.call("open_batch", || hpke.open_batch(&key, [(&enc, b"", &sealed); BATCH]).swap_remove(0));
        $report.call("sender_batch", || hpke.sender_batch([&*prepared; BATCH]).swap_remove(0));
        $report.call("receiver_batch", || hpke.receiver_batch(&key, [&enc; BATCH]).swap_remove(0));
        // The default provider makes an ML-KEM key anew after a few uses, which the batches did above.
        let key = $($suite)+private_key(&private).unwrap();
        for _ in 0..5 {
            $report.call("seal, again", || hpke.seal(key.public_key(), b"", b""));
            $report.call("open, again", || hpke.open(&key, &enc, b"", &sealed));
        }
    };
}

/// [`Simd`] over the default provider, which alone serves the hashes of P-384 and X448.
struct OnLanes<S>(S);

impl<S> Provider<HkdfSha384> for OnLanes<S> {
    type Impl = <DefaultProvider as Provider<HkdfSha384>>::Impl;
}

impl<S> Provider<HkdfSha512> for OnLanes<S> {
    type Impl = <DefaultProvider as Provider<HkdfSha512>>::Impl;
}

macro_rules! from_simd {
    ($($algorithm:ty),+) => {$(
        impl<S: Selection> Provider<$algorithm> for OnLanes<S> {
            type Impl = <Simd<DefaultProvider, S> as Provider<$algorithm>>::Impl;
        }
    )+};
}

from_simd!(
    X25519,
    X448,
    P256,
    P384,
    MlKem768,
    MlKem1024,
    HkdfSha256,
    Shake256,
    Aes256Gcm,
    ChaCha20Poly1305
);

fn main() -> ExitCode {
    let planted = probe::depth(&mut || _ = black_box(&mut [1u8; LIMIT + 1024]));
    assert!(planted > LIMIT, "the probe missed a large frame");

    switches::absent_paths().for_each(|path| println!("SKIPPED the kernels that need {path}"));
    let mut report = Report {
        calls: Vec::new(),
        limit: LIMIT,
        too_deep: 0,
    };
    check!(report, RustCrypto: X25519, X448, P256, P384, P521, Secp256k1, XWing);
    check!(report, AwsLc: P256, P521, MlKem1024, XWing);
    for kem in dynamic::Kem::enabled() {
        let suite = dynamic::Suite::from_ids(kem.id(), 1, 2);
        erased(&mut report, suite.expect("the KEM is enabled"));
    }
    check!(report, DefaultProvider: XWing, MlKem1024P384);
    key_files(&mut report);
    on_lanes::<Auto>(&mut report);
    on_lanes::<Avx2>(&mut report);
    #[cfg(feature = "all")]
    all_the_rest(&mut report);

    report.limit = LIMIT_OF_RUSTCRYPTO_1024;
    check!(report, RustCrypto: MlKem1024P384);

    println!("{} calls are past their limit", report.too_deep);
    ExitCode::from(u8::from(report.too_deep > 0))
}

/// Every kernel, through runtime suites.
fn on_lanes<S: Selection>(report: &mut Report) {
    for suite in [
        dynamic::Suite::of::<Suite<X25519, HkdfSha256, Aes256Gcm, OnLanes<S>>>(),
        dynamic::Suite::of::<Suite<X448, Shake256, ChaCha20Poly1305, OnLanes<S>>>(),
        dynamic::Suite::of::<Suite<P256, HkdfSha256, Aes256Gcm, OnLanes<S>>>(),
        dynamic::Suite::of::<Suite<P384, HkdfSha256, Aes256Gcm, OnLanes<S>>>(),
        dynamic::Suite::of::<Suite<XWing, HkdfSha256, Aes256Gcm, OnLanes<S>>>(),
        dynamic::Suite::of::<Suite<MlKem768P256, Shake256, ChaCha20Poly1305, OnLanes<S>>>(),
        dynamic::Suite::of::<Suite<MlKem1024, Shake256, ChaCha20Poly1305, OnLanes<S>>>(),
        dynamic::Suite::of::<Suite<MlKem1024P384, HkdfSha256, Aes256Gcm, OnLanes<S>>>(),
    ] {
        erased(report, suite);
    }
}

#[cfg(feature = "all")]
fn all_the_rest(mut report: &mut Report) {
    use hpke_kit::{Libcrux, Ring, provide};

    struct WithLibcrux;
    provide!(WithLibcrux: Libcrux => MlKem512, MlKem768, MlKem1024);
    provide!(WithLibcrux: RustCrypto => X25519, P256, P384);
    provide!(WithLibcrux: Ring => HkdfSha256, Aes256Gcm);

    check!(report, RustCrypto: MlKem512, MlKem768, MlKem768P256);
    check!(report, AwsLc: X25519, P384, Secp256k1, MlKem512, MlKem768, MlKem768P256, MlKem1024P384);
    check!(report, DefaultProvider: X25519, X448, P256, MlKem512, MlKem768, MlKem1024, MlKem768P256);
    check!(report, WithLibcrux: MlKem512, MlKem768, MlKem1024, XWing, MlKem768P256, MlKem1024P384);

    fn send_only<K: hpke_kit::backend::KemFor<Ring>>(report: &mut Report) {
        let suite = dynamic::Suite::of::<Suite<K, HkdfSha256, Aes256Gcm, Ring>>();
        let key = dynamic::Suite::from_ids(K::ID, 1, 2).and_then(dynamic::Suite::generate_key);
        let key = key.expect("the default provider receives");
        report.call("seal", || {
            suite.with_info(b"")?.seal(key.public_key(), b"", b"")
        });
        report.finish("dynamic", suite);
    }
    send_only::<X25519>(report);
    send_only::<P256>(report);
    send_only::<P384>(report);
}

/// The files whose keys take the most stack. One with both forms of ML-KEM's has its seed expanded twice.
fn key_files(report: &mut Report) {
    let folder = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../hpke-kit/tests/fixtures/key_files"
    );
    for name in [
        "mlkem768.both.pem",
        "mlkem1024.both.pem",
        "xwing.pem",
        "xwing.jwk",
        "mlkem1024p384.jwk",
    ] {
        let file = std::fs::read(format!("{folder}/{name}")).expect("the fixture is there");
        let key = if name.ends_with("pem") {
            let key = report.call("from_pem", || dynamic::PrivateKey::from_pem(&file));
            report.call("to_pem", || key.to_pem());
            key
        } else {
            report.call("from_jwk", || dynamic::PrivateKey::from_jwk(&file))
        };
        report.call("to_jwk", || key.to_jwk());
        let suite = dynamic::Suite::from_ids(key.kem_id(), 1, 2);
        report.finish("files", suite.expect("the key was read"));
    }
}

#[inline(never)]
fn typed<S: CipherSuite>(report: &mut Report) {
    calls!(report, S::);
    report.finish("typed", dynamic::Suite::of::<S>());
}

fn erased(report: &mut Report, suite: dynamic::Suite) {
    calls!(report, suite.);
    report.finish("dynamic", suite);
}

struct Report {
    /// The depth and the name of each call on the current suite.
    calls: Vec<(usize, &'static str)>,
    limit: usize,
    too_deep: usize,
}

impl Report {
    fn call<T>(
        &mut self,
        name: &'static str,
        mut call: impl FnMut() -> Result<T, Error>,
    ) -> Box<T> {
        let mut result = None;
        let depth = probe::depth(&mut || result = call().ok().map(Box::new));
        self.calls.push((depth, name));
        result.unwrap_or_else(|| panic!("{name} failed"))
    }

    /// Prints the suite's deepest call, and any other that is past the limit.
    fn finish(&mut self, form: &str, suite: dynamic::Suite) {
        self.calls.sort_unstable();
        for (rank, (depth, name)) in self.calls.drain(..).rev().enumerate() {
            self.too_deep += usize::from(depth > self.limit);
            if rank == 0 || depth > self.limit {
                let verdict = if depth > self.limit { "FAILED" } else { "ok" };
                let (kib, kem) = (depth.div_ceil(1024), suite.kem());
                let libraries = suite.libraries().kem.join(" and ");
                println!("{verdict:<7}{kib:>4} KiB  {kem:<15}{form:<8}{name:<15}{libraries}");
            }
        }
    }
}
