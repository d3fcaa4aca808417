//! `EncryptWithLabel` against the MLS working group's vectors, and the cost of a Welcome.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::{Context, Result};
use hpke_kit::backend::Hmac;
use hpke_kit::{DefaultProvider, Error, Implements, Provider, dynamic, provide};
use hpke_kit::{aead::Aes128Gcm, kdf::HkdfSha256, kem::X25519};
use recipes::mls::{self, WithLabel};

#[test]
fn opens_the_official_vectors() -> Result<()> {
    let Some(file) = test_vectors::load("mls-crypto-basics.json")? else {
        return Ok(());
    };
    let mut seen = Vec::new();
    for vector in file.as_array().context("a list")? {
        let id = vector["cipher_suite"].as_u64().context("a cipher suite")?;
        let (suite, case) = (mls::suite(id.try_into()?)?, &vector["encrypt_with_label"]);
        let bytes = |name| test_vectors::bytes(case, name);
        let label = case["label"].as_str().context("a label")?;

        let key = suite.private_key(&bytes("priv")?)?;
        assert_eq!(key.public_key().as_ref(), bytes("pub")?, "{suite}");
        let labeled = WithLabel::new(suite, label, &bytes("context")?)?;
        let opened = labeled.decrypt(&key, &bytes("kem_output")?, &bytes("ciphertext")?)?;
        assert_eq!(opened, bytes("plaintext")?, "{suite}");

        let (kem_output, ciphertext) = labeled.encrypt(key.public_key(), &opened)?;
        assert_eq!(labeled.decrypt(&key, &kem_output, &ciphertext)?, opened);
        seen.push(id);
    }
    assert_eq!(seen, [1, 2, 3, 4, 5, 6, 7]);
    Ok(())
}

#[test]
fn a_context_takes_the_shortest_length_prefix() -> Result<()> {
    let suite = mls::suite(1)?;
    let key = suite.generate_key()?;
    let prefixes: [(usize, &[u8]); 5] = [
        (0, b"\x00"),
        (63, b"\x3f"),
        (64, b"\x40\x40"),
        (16383, b"\x7f\xff"),
        (16384, b"\x80\x00\x40\x00"),
    ];
    for (len, prefix) in prefixes {
        let context = vec![5; len];
        let (enc, ciphertext) =
            WithLabel::new(suite, "x", &context)?.encrypt(key.public_key(), b"hi")?;
        let hpke = suite.with_info(&[b"\x09MLS 1.0 x", prefix, &context].concat())?;
        assert_eq!(hpke.open(&key, &enc, b"", &ciphertext)?, b"hi", "{len}");
    }
    Ok(())
}

#[test]
fn a_welcome_hashes_its_group_info_once() -> Result<()> {
    // More than all the other input of 1,000 key schedules, so the quotient counts its passes.
    const GROUP_INFO_LEN: usize = 2_000_000;
    let counted = dynamic::Suite::of::<hpke_kit::Suite<X25519, HkdfSha256, Aes128Gcm, Counting>>();
    let plain = mls::suite(1)?;
    let group_info = vec![7; GROUP_INFO_LEN];
    let members = (0..1000)
        .map(|_| plain.generate_key())
        .collect::<Result<Vec<_>, _>>()?;
    let secrets = (0u32..).map(u32::to_be_bytes);

    let keys = members.iter().map(|member| member.public_key());
    let sealed =
        WithLabel::new(counted, "Welcome", &group_info)?.encrypt_each(keys.zip(secrets.clone()))?;
    assert_eq!(HASHED.load(Relaxed) / GROUP_INFO_LEN, 1);

    assert_eq!(sealed.len(), members.len());
    let welcome = WithLabel::new(plain, "Welcome", &group_info)?;
    for ((member, (kem_output, ciphertext)), secret) in members.iter().zip(&sealed).zip(secrets) {
        assert_eq!(welcome.decrypt(member, kem_output, ciphertext)?, secret);
    }
    Ok(())
}

/// The message bytes that have passed through [`Counting`]'s HMAC.
static HASHED: AtomicUsize = AtomicUsize::new(0);

struct Counting;
provide!(Counting: DefaultProvider => X25519, Aes128Gcm);

impl Provider<HkdfSha256> for Counting {
    type Impl = CountingHmac;
}

struct CountingHmac(<DefaultProvider as Provider<HkdfSha256>>::Impl);

impl Implements<HkdfSha256> for CountingHmac {
    const LIBRARY: &'static str = "a counter";
}

impl Hmac<HkdfSha256> for CountingHmac {
    fn new(key: &[u8]) -> Result<Self, Error> {
        Hmac::<HkdfSha256>::new(key).map(Self)
    }

    fn mac<'a>(
        &mut self,
        pieces: impl Iterator<Item = &'a [u8]>,
        out: &mut [u8; 32],
    ) -> Result<(), Error> {
        let counted = pieces.inspect(|piece| {
            HASHED.fetch_add(piece.len(), Relaxed);
        });
        Hmac::<HkdfSha256>::mac(&mut self.0, counted, out)
    }
}
