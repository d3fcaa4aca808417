//! Sealing in place: through a context, and by each library's own call.

use aes_gcm::aead::{AeadInOut, KeyInit};
use anyhow::{Result, anyhow};
use hpke_kit::dynamic;

use super::{LENGTHS, STUDY};
use crate::contender::Contender;
use crate::fixture::AAD;
use crate::lab::{Comparison, Entry};
use crate::task::{AES_128, AES_256, Buffer, CHACHA, Named, Op, Task, X25519};
use crate::workload::{Call, Workload, boxed, pattern};

/// Nothing sealed here is kept, so one nonce serves.
const NONCE: [u8; 12] = [9; 12];

type Direct = fn(Named, &[u8]) -> Result<Call>;

pub(super) fn comparisons(providers: &[Contender]) -> Vec<Comparison> {
    let libraries: [(&str, Direct); 3] = [
        ("AWS-LC", aws_lc),
        ("RustCrypto", rustcrypto),
        ("ring", ring),
    ];
    let mut all = Vec::new();
    for aead in [AES_128, AES_256, CHACHA] {
        for length in LENGTHS {
            let task = Task::new(X25519, aead, Op::SealRecord(Buffer::InPlace), length);
            let mut entries = Vec::new();
            for (library, direct) in libraries {
                let provider = providers
                    .iter()
                    .filter(|provider| provider.name() == library);
                entries.extend(provider.map(|provider| provider.entry(task)));
                entries.push(Entry::new(format!("{library}, direct"), move || {
                    workload(direct, aead, length)
                }));
            }
            let simd = providers
                .iter()
                .filter(|provider| provider.name() == "simd");
            entries.extend(simd.map(|simd| simd.entry(task)));
            all.push(Comparison::new(STUDY, "AEADs", aead.1, entries).bytes(length));
        }
    }
    all
}

fn workload(direct: Direct, aead: Named, length: usize) -> Result<Workload> {
    let (key, message) = (
        pattern(if aead == AES_128 { 16 } else { 32 }),
        pattern(length),
    );
    let expected =
        dynamic::Suite::from_ids(X25519.0, 1, aead.0)?.aead_seal(&key, &NONCE, AAD, &message)?;
    Workload::expecting(direct(aead, &key)?, message, &expected)
}

fn aws_lc(aead: Named, key: &[u8]) -> Result<Call> {
    use aws_lc_rs::aead::{
        AES_128_GCM, AES_256_GCM, Aad, CHACHA20_POLY1305, LessSafeKey, Nonce, UnboundKey,
    };
    let algorithm = [&AES_128_GCM, &AES_256_GCM, &CHACHA20_POLY1305][usize::from(aead.0) - 1];
    let key = LessSafeKey::new(UnboundKey::new(algorithm, key)?);
    Ok(boxed(move |text, out| {
        let tag = key.seal_in_place_separate_tag(
            Nonce::assume_unique_for_key(NONCE),
            Aad::from(AAD),
            text,
        )?;
        out.put(text);
        out.put(tag);
        Ok(())
    }))
}

fn ring(aead: Named, key: &[u8]) -> Result<Call> {
    use ring::aead::{
        AES_128_GCM, AES_256_GCM, Aad, CHACHA20_POLY1305, LessSafeKey, Nonce, UnboundKey,
    };
    let failure = |error| anyhow!("ring: {error}");
    let algorithm = [&AES_128_GCM, &AES_256_GCM, &CHACHA20_POLY1305][usize::from(aead.0) - 1];
    let key = LessSafeKey::new(UnboundKey::new(algorithm, key).map_err(failure)?);
    Ok(boxed(move |text, out| {
        let tag = key
            .seal_in_place_separate_tag(Nonce::assume_unique_for_key(NONCE), Aad::from(AAD), text)
            .map_err(failure)?;
        out.put(text);
        out.put(tag);
        Ok(())
    }))
}

fn rustcrypto(aead: Named, key: &[u8]) -> Result<Call> {
    fn keyed<A: AeadInOut + KeyInit + 'static>(key: &[u8]) -> Result<Call> {
        let (cipher, nonce) = (A::new_from_slice(key)?, NONCE[..].try_into()?);
        Ok(boxed(move |text, out| {
            let tag = cipher.encrypt_inout_detached(&nonce, AAD, text.into())?;
            out.put(text);
            out.put(tag);
            Ok(())
        }))
    }
    match aead {
        AES_128 => keyed::<aes_gcm::Aes128Gcm>(key),
        AES_256 => keyed::<aes_gcm::Aes256Gcm>(key),
        _ => keyed::<chacha20poly1305::ChaCha20Poly1305>(key),
    }
}
