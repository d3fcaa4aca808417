//! What the library allocates, and what it leaves in memory that it frees.

#![expect(
    unsafe_code,
    reason = "an allocator is the only place to watch the heap from"
)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use hpke_kit::aead::{Aes128Gcm, Aes256Gcm, ChaCha20Poly1305};
use hpke_kit::kdf::{HkdfSha256, HkdfSha512, Shake256};
use hpke_kit::kem::*;
use hpke_kit::{
    AwsLc, CipherSuite, Libcrux, Psk, Receiver, Ring, RustCrypto, Sender, Suite, dynamic, provide,
};

struct Watching;

#[global_allocator]
static ALLOCATOR: Watching = Watching;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
    /// The bytes to look for in freed blocks, and whether a block had them.
    static NEEDLE: Cell<Option<([u8; 12], bool)>> = const { Cell::new(None) };
}

// SAFETY: every block comes from `System` and goes back to it with the same layout.
unsafe impl GlobalAlloc for Watching {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises about `layout` are the ones that `System` needs.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if let Some((needle, false)) = NEEDLE.get() {
            // SAFETY: the block is still allocated. Volatile reads take padding as it is.
            let byte = |at: usize| unsafe { block.add(at).read_volatile() };
            let mut starts = 0..(layout.size() + 1).saturating_sub(needle.len());
            NEEDLE.set(Some((
                needle,
                starts.any(|at| (at..).zip(needle).all(|(at, wanted)| byte(at) == wanted)),
            )));
        }
        // SAFETY: as for `alloc`.
        unsafe { System.dealloc(block, layout) }
    }
}

fn allocations(work: impl FnOnce()) -> usize {
    let before = ALLOCATIONS.get();
    work();
    ALLOCATIONS.get() - before
}

/// Whether `work` frees a block that still holds the start of `secret`.
fn leaves(secret: &[u8], work: impl FnOnce()) -> bool {
    NEEDLE.set(Some((*secret.first_chunk().unwrap(), false)));
    work();
    NEEDLE.take().unwrap().1
}

/// Boxes `value`, so that its own bytes pass through the allocator when it is dropped.
fn drop_leaves<T>(secret: &[u8], value: T) -> bool {
    leaves(secret, || drop(std::hint::black_box(Box::new(value))))
}

struct Mixed;
provide!(Mixed: Ring => HkdfSha256, Aes128Gcm, ChaCha20Poly1305);
provide!(Mixed: RustCrypto => X25519);
provide!(Mixed: Libcrux => MlKem768);

#[test]
fn the_allocator_sees_what_it_should() {
    assert_eq!(allocations(|| drop(std::hint::black_box(vec![1]))), 1);
    assert!(drop_leaves(&[7; 32], [7_u8; 32]));
}

#[test]
fn records_never_allocate() {
    fn check<S: CipherSuite>() {
        let (key, hpke) = (S::generate_key().unwrap(), S::with_info(b"").unwrap());
        let (enc, mut sender) = hpke.sender(key.public_key()).unwrap();
        let mut receiver = hpke.receiver(&key, &enc).unwrap();
        let (mut sealed, mut buffer) = ([0; 1040], [1; 1024]);
        let count = allocations(|| {
            sender.seal_into(b"aad", &buffer, &mut sealed).unwrap();
            receiver.open_into(b"aad", &sealed, &mut buffer).unwrap();
            let tag = sender.seal_in_place(b"aad", &mut buffer).unwrap();
            receiver
                .open_in_place_at(1, b"aad", &mut buffer.clone(), &tag)
                .unwrap();
            receiver.open_in_place(b"aad", &mut buffer, &tag).unwrap();
        });
        assert_eq!((count, buffer), (0, [1; 1024]));
    }
    check::<Suite<X25519, HkdfSha256, Aes128Gcm, AwsLc>>();
    check::<Suite<X25519, HkdfSha256, ChaCha20Poly1305, AwsLc>>();
    check::<Suite<X25519, HkdfSha256, Aes256Gcm, RustCrypto>>();
    check::<Suite<X25519, HkdfSha256, ChaCha20Poly1305, RustCrypto>>();
    check::<Suite<X25519, HkdfSha256, Aes128Gcm, Mixed>>();
    check::<Suite<X25519, HkdfSha256, ChaCha20Poly1305, Mixed>>();
}

#[test]
fn set_up_on_rustcrypto_never_allocates() {
    fn check<S: CipherSuite>() {
        let key = S::generate_key().unwrap();
        let count = allocations(|| {
            let hpke = S::with_info(b"info")
                .unwrap()
                .with_psk(Psk::new(&[1; 32], b"id").unwrap())
                .unwrap();
            let (enc, sender) = hpke.sender(key.public_key()).unwrap();
            sender.export(b"", &mut [0; 100]).unwrap();
            hpke.receiver(&key, &enc).unwrap();
        });
        assert_eq!(count, 0, "{}", dynamic::Suite::of::<S>());
    }
    check::<Suite<X25519, HkdfSha256, Aes128Gcm, RustCrypto>>();
    check::<Suite<X448, HkdfSha512, ChaCha20Poly1305, RustCrypto>>();
    check::<Suite<P256, Shake256, Aes256Gcm, RustCrypto>>();
    check::<Suite<P384, HkdfSha256, Aes128Gcm, RustCrypto>>();
    check::<Suite<P521, HkdfSha256, Aes128Gcm, RustCrypto>>();
    check::<Suite<Secp256k1, HkdfSha256, Aes128Gcm, RustCrypto>>();
    check::<Suite<MlKem768, HkdfSha256, Aes128Gcm, RustCrypto>>();
    check::<Suite<XWing, Shake256, Aes128Gcm, RustCrypto>>();
}

#[test]
fn a_chacha_context_on_rustcrypto_fits_128_bytes() {
    type App = Suite<X25519, HkdfSha256, ChaCha20Poly1305, RustCrypto>;
    assert!(size_of::<Sender<App>>() <= 128 && size_of::<Receiver<App>>() <= 128);
}

#[test]
fn keys_and_shared_secrets_are_wiped() {
    fn check<S: CipherSuite>() {
        let key = S::generate_key().unwrap();
        let bytes = key.to_bytes();
        let (enc, secret) = S::encap(key.public_key()).unwrap();
        assert!(!drop_leaves(&secret, secret.clone()));
        assert!(!drop_leaves(&bytes, key.to_bytes()));
        // Libraries keep a scalar's bytes in either order, and ML-KEM's `z` is the seed's end.
        let reversed: Vec<u8> = bytes.iter().rev().copied().collect();
        for needle in [&bytes[..], &bytes[bytes.len() - 16..], &reversed] {
            assert!(
                !drop_leaves(needle, S::private_key(&bytes).unwrap()),
                "{}",
                S::libraries()
            );
        }

        let suite = dynamic::Suite::of::<S>();
        for needle in [&bytes[..], &secret] {
            assert!(!leaves(needle, || {
                let key = suite.private_key(&key.to_bytes()).unwrap();
                drop((key.to_bytes(), suite.decap(&key, &enc)));
                let items = [(&enc[..], b"", [0; 16]), (&enc[1..], b"", [0; 16])];
                drop(suite.with_info(b"").unwrap().open_batch(&key, items));
            }));
        }
    }
    check::<Suite<X25519, HkdfSha256, Aes128Gcm, AwsLc>>();
    check::<Suite<P256, HkdfSha256, Aes128Gcm, AwsLc>>();
    check::<Suite<XWing, HkdfSha256, Aes128Gcm, AwsLc>>();
    check::<Suite<X25519, HkdfSha256, Aes128Gcm, RustCrypto>>();
    check::<Suite<X448, HkdfSha256, Aes128Gcm, RustCrypto>>();
    check::<Suite<P256, HkdfSha256, Aes128Gcm, RustCrypto>>();
    check::<Suite<MlKem768, HkdfSha256, Aes128Gcm, RustCrypto>>();
    check::<Suite<MlKem768, HkdfSha256, Aes128Gcm, Mixed>>();
}

#[test]
fn a_failed_open_frees_no_plaintext() {
    fn check<S: CipherSuite>() {
        let (key, nonce, plaintext) = (vec![1; S::KEY_LEN], [2; 12], [0xa5; 100]);
        let sealed = S::aead_seal(&key, &nonce, b"aad", &plaintext).unwrap();
        assert!(!leaves(&plaintext, || assert!(
            S::aead_open(&key, &nonce, b"bad", &sealed).is_err()
        )));
    }
    check::<Suite<X25519, HkdfSha256, Aes128Gcm, AwsLc>>();
    check::<Suite<X25519, HkdfSha256, ChaCha20Poly1305, AwsLc>>();
    check::<Suite<X25519, HkdfSha256, Aes128Gcm, RustCrypto>>();
    check::<Suite<X25519, HkdfSha256, Aes128Gcm, Mixed>>();
}

#[test]
fn contexts_and_psk_copies_are_wiped() {
    /// The AEAD key, the base nonce and the exporter secret, by the RFC's formulas.
    fn schedule<S: CipherSuite<Kdf = HkdfSha256>>(shared_secret: &[u8]) -> [Vec<u8>; 3] {
        let ids = [S::KEM_ID, S::KDF_ID, S::AEAD_ID].map(u16::to_be_bytes);
        let label = |label: &[u8]| [b"HPKE-v1HPKE", ids.as_flattened(), label].concat();
        let extract = |salt: &[u8], name: &[u8]| S::extract(salt, &label(name)).unwrap();
        let context = [
            &[0][..],
            &extract(b"", b"psk_id_hash"),
            &extract(b"", b"info_hash"),
        ]
        .concat();
        [(&b"key"[..], S::KEY_LEN), (b"base_nonce", 12), (b"exp", 32)].map(|(name, len)| {
            let (mut out, info) = (
                vec![0; len],
                [&[0, len as u8], &label(name)[..], &context].concat(),
            );
            S::expand(&extract(shared_secret, b"secret"), &info, &mut out).unwrap();
            out
        })
    }
    fn check<S: CipherSuite<Kdf = HkdfSha256>>() {
        let receiver = || {
            S::with_info(b"")
                .unwrap()
                .receiver_from_secret(&[3; 32])
                .unwrap()
        };
        let secrets = schedule::<S>(&[3; 32]);
        let sealed = S::aead_seal(&secrets[0], &secrets[1], b"", b"hi").unwrap();
        assert_eq!(
            receiver().open(b"", &sealed).unwrap(),
            b"hi",
            "these are the context's secrets"
        );
        for secret in secrets {
            assert!(
                !drop_leaves(&secret, receiver()),
                "{}",
                dynamic::Suite::of::<S>()
            );
        }
    }
    check::<Suite<X25519, HkdfSha256, Aes128Gcm, AwsLc>>();
    check::<Suite<X25519, HkdfSha256, Aes128Gcm, RustCrypto>>();
    check::<Suite<X25519, HkdfSha256, ChaCha20Poly1305, RustCrypto>>();

    let psk = Psk::new(&[0x5a; 32], b"id").unwrap();
    assert!(!leaves(&[0x5a; 32], || {
        let hpke = Suite::<X25519, Shake256, Aes128Gcm>::with_info(b"").unwrap();
        drop(hpke.with_psk(psk.clone()).unwrap().into_owned().clone());
        drop(
            dynamic::Suite::from_ids(0x20, 1, 1)
                .unwrap()
                .with_info(b"")
                .unwrap()
                .with_psk(psk),
        );
    }));
}
