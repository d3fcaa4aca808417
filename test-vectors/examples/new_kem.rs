//! A KEM from outside the library, used both typed and through `dynamic`.
//!
//! It joins ML-KEM-1024 and X448. No standard defines it and its id is unregistered, so it shows the
//! traits and belongs on no wire.
//!
//! `cargo run -p test-vectors --example new_kem`

use std::marker::PhantomData;

use hpke_kit::aead::Aes256Gcm;
use hpke_kit::backend::{ByteArray, Domain, Encapsulation, Kem, KemFor, Xof};
use hpke_kit::kdf::{HkdfSha512, Shake256};
use hpke_kit::kem::{KemAlgorithm, MlKem1024, X448};
use hpke_kit::{Algorithm, Entropy, Error, Field, Provider, Secret, Suite, dynamic, provide};
use hpke_kit::{AwsLc, RustCrypto};
use test_vectors::{check, provider};

/// An ML-KEM-1024 public key and a ciphertext both have this length, and X448's part follows it.
const ML_KEM_LEN: usize = 1568;
const JOINED_LEN: usize = ML_KEM_LEN + 56;

/// The marker: an id, a name and four lengths.
struct MlKem1024X448;

impl Algorithm for MlKem1024X448 {
    const ID: u16 = 0xff01;
    const NAME: &'static str = "MLKEM1024-X448";
}

impl KemAlgorithm for MlKem1024X448 {
    type PublicKey = [u8; JOINED_LEN];
    type PrivateKey = [u8; 32];
    type Enc = [u8; JOINED_LEN];
    type SharedSecret = [u8; 32];
}

/// Any provider that has the three parts has the KEM.
impl<P> KemFor<P> for MlKem1024X448
where
    MlKem1024: KemFor<P>,
    X448: KemFor<P>,
    P: Provider<Shake256, Impl: Xof<Shake256>>,
{
    type Kem = Joined<<MlKem1024 as KemFor<P>>::Kem, <X448 as KemFor<P>>::Kem, P::Impl>;
}

/// The operations, over the post-quantum KEM `Q`, the classical KEM `C` and the XOF `X`.
struct Joined<Q, C, X>(PhantomData<(Q, C, X)>);

#[derive(Clone)]
struct JoinedKey<Q, C> {
    bytes: [u8; JOINED_LEN],
    post_quantum: Q,
    classical: C,
}

impl<Q, C> AsRef<[u8]> for JoinedKey<Q, C> {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl<Q: Kem<MlKem1024>, C: Kem<X448>, X: Xof<Shake256>> Kem<MlKem1024X448> for Joined<Q, C, X> {
    type PublicKey = JoinedKey<Q::PublicKey, C::PublicKey>;
    type PrivateKey = (Q::PrivateKey, C::PrivateKey);
    type Role = C::Role;
    type Generator = C::Generator;
    const LIBRARIES: &'static [&'static str] = &[
        Q::LIBRARIES[0],
        C::LIBRARIES[0],
        C::LIBRARIES[1],
        X::LIBRARY,
    ];

    fn public_key(bytes: &[u8; JOINED_LEN]) -> Result<Self::PublicKey, Error> {
        let (post_quantum, classical) = split(Field::PublicKey, bytes)?;
        Ok(JoinedKey {
            bytes: *bytes,
            post_quantum: Q::public_key(post_quantum)?,
            classical: C::public_key(classical)?,
        })
    }

    fn key_pair(seed: &[u8; 32]) -> Result<(Self::PrivateKey, Self::PublicKey), Error> {
        let (first, post_quantum) = Q::key_pair(derive::<X, _>(&[seed], b"ml_kem", &[])?.array())?;
        let (second, classical) = C::key_pair(derive::<X, _>(&[seed], b"x448", &[])?.array())?;
        let bytes = join(post_quantum.as_ref(), classical.as_ref());
        Ok((
            (first, second),
            JoinedKey {
                bytes,
                post_quantum,
                classical,
            },
        ))
    }

    fn derive_private_key(ikm: &[u8]) -> Result<Secret<[u8; 32]>, Error> {
        derive::<X, _>(&[ikm], b"DeriveKeyPair", &[])
    }

    fn encap_with_rng(
        recipient: &Self::PublicKey,
        rng: &mut dyn Entropy,
    ) -> Result<Encapsulation<MlKem1024X448>, Error> {
        let (ciphertext, first) = Q::encap_with_rng(&recipient.post_quantum, rng)?;
        let (point, second) = C::encap_with_rng(&recipient.classical, rng)?;
        let enc = join(&ciphertext, &point);
        Ok((
            enc,
            derive::<X, _>(&[&first, &second], b"secret", &[&enc, &recipient.bytes])?,
        ))
    }

    fn decap(
        (key, recipient): (&Self::PrivateKey, &Self::PublicKey),
        enc: &[u8; JOINED_LEN],
    ) -> Result<Secret<[u8; 32]>, Error> {
        let (ciphertext, point) = split(Field::Enc, enc)?;
        let first = Q::decap((&key.0, &recipient.post_quantum), ciphertext)?;
        let second = C::decap((&key.1, &recipient.classical), point)?;
        derive::<X, _>(&[&first, &second], b"secret", &[enc, &recipient.bytes])
    }
}

/// `LabeledDerive` with SHAKE256, under this KEM's id.
fn derive<X: Xof<Shake256>, B: ByteArray>(
    ikm: &[&[u8]],
    label: &[u8],
    context: &[&[u8]],
) -> Result<Secret<B>, Error> {
    let mut out = Secret::zeroed();
    Domain::kem(MlKem1024X448::ID).derive::<Shake256, X>(ikm, label, context, out.as_mut())?;
    Ok(out)
}

fn split(field: Field, bytes: &[u8]) -> Result<(&[u8; ML_KEM_LEN], &[u8; 56]), Error> {
    let (first, second) = bytes.split_at(ML_KEM_LEN);
    Ok((
        ByteArray::view(field, first)?,
        ByteArray::view(field, second)?,
    ))
}

fn join(first: &[u8], second: &[u8]) -> [u8; JOINED_LEN] {
    let mut joined = [0; JOINED_LEN];
    joined[..ML_KEM_LEN].copy_from_slice(first);
    joined[ML_KEM_LEN..].copy_from_slice(second);
    joined
}

/// A provider with just the parts. `DefaultProvider` would do as well.
struct Parts;
provide!(Parts: AwsLc => MlKem1024, Shake256, HkdfSha512, Aes256Gcm);
provide!(Parts: RustCrypto => X448);

type App = Suite<MlKem1024X448, HkdfSha512, Aes256Gcm, Parts>;

fn main() -> Result<(), Error> {
    let secret = App::generate_key()?;
    let (enc, ciphertext) = App::with_info(b"new KEM")?.seal(secret.public_key(), b"", b"hello")?;

    // `from_ids` knows only the built-in algorithms, so a program matches its own id first.
    let suite = dynamic::Suite::of::<App>();
    let secret = dynamic::PrivateKey::from(secret);
    assert_eq!(
        suite
            .with_info(b"new KEM")?
            .open(&secret, &enc, b"", &ciphertext)?,
        b"hello"
    );
    println!("{suite} ({})", suite.libraries());

    let parts = provider!(Parts).with(suite);
    check(&parts, &parts).assert_passed();
    Ok(())
}

#[test]
fn the_kem_works_typed_and_dynamic_and_passes_the_kit() {
    main().unwrap();
    let suite = dynamic::Suite::of::<App>();
    assert_eq!(suite.to_string(), "MLKEM1024-X448/HKDF-SHA512/AES-256-GCM");

    let other = dynamic::Suite::of::<Suite<X448, HkdfSha512, Aes256Gcm, Parts>>();
    let refused = suite.encap(other.generate_key().unwrap().public_key());
    let (expected, actual) = (0xff01, 0x0021);
    assert_eq!(refused.err(), Some(Error::KemMismatch { expected, actual }));
}
