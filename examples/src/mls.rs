//! The public-key encryption of MLS: RFC 9420, section 5.1.3.

use anyhow::{Result, bail};
use hpke_kit::dynamic::{Enc, Hpke, PrivateKey, PublicKey, Suite};

/// The HPKE suite of an MLS cipher suite.
pub fn suite(cipher_suite: u16) -> Result<Suite> {
    let (kem, kdf, aead) = match cipher_suite {
        1 => (0x0020, 1, 1),
        2 => (0x0010, 1, 1),
        3 => (0x0020, 1, 3),
        4 => (0x0021, 3, 2),
        5 => (0x0012, 3, 2),
        6 => (0x0021, 3, 3),
        7 => (0x0011, 2, 2),
        _ => bail!("unknown MLS cipher suite {cipher_suite:#06x}"),
    };
    Ok(Suite::from_ids(kem, kdf, aead)?)
}

/// A label and a context, hashed once for any number of messages.
#[derive(Debug)]
pub struct WithLabel(Hpke);

impl WithLabel {
    /// Binds the `EncryptContext` of `label` and `context`.
    pub fn new(suite: Suite, label: &str, context: &[u8]) -> Result<Self> {
        let mut info = Vec::new();
        push_vector(&mut info, format!("MLS 1.0 {label}").as_bytes())?;
        push_vector(&mut info, context)?;
        Ok(Self(suite.with_info(&info)?))
    }

    /// `EncryptWithLabel`: the `kem_output` and the ciphertext.
    pub fn encrypt(&self, recipient: &PublicKey, plaintext: &[u8]) -> Result<(Enc, Vec<u8>)> {
        Ok(self.0.seal(recipient, b"", plaintext)?)
    }

    /// `EncryptWithLabel` for each recipient and its own plaintext, as in a Welcome.
    pub fn encrypt_each<'k>(
        &self,
        items: impl IntoIterator<Item = (&'k PublicKey, impl AsRef<[u8]>)>,
    ) -> Result<Vec<(Enc, Vec<u8>)>> {
        let items = items.into_iter().map(|(key, text)| (key, b"", text));
        Ok(self
            .0
            .seal_batch(items)
            .into_iter()
            .collect::<Result<_, _>>()?)
    }

    /// `DecryptWithLabel`.
    pub fn decrypt(
        &self,
        key: &PrivateKey,
        kem_output: &[u8],
        ciphertext: &[u8],
    ) -> Result<Vec<u8>> {
        Ok(self.0.open(key, kem_output, b"", ciphertext)?)
    }
}

/// Appends `bytes` after their length, whose top two bits say whether it takes 1, 2 or 4 bytes.
fn push_vector(out: &mut Vec<u8>, bytes: &[u8]) -> Result<()> {
    match bytes.len() {
        len @ ..0x40 => out.push(len as u8),
        len @ 0x40..0x4000 => out.extend((len as u16 | 0x4000).to_be_bytes()),
        len @ 0x4000..0x4000_0000 => out.extend((len as u32 | 0x8000_0000).to_be_bytes()),
        len => bail!("{len} bytes are too many for an MLS vector"),
    }
    out.extend(bytes);
    Ok(())
}
