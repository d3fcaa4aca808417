//! Constant-time base64 that leaves no unwiped copy.

use alloc::string::String;
use alloc::vec;

use base64ct::Encoding;
use zeroize::Zeroizing;

use super::parts::Wiped;
use crate::KeyFileError;

/// Decodes `text`, padded or not. `E` is an unpadded encoding.
pub(super) fn decode<E: Encoding>(text: &str) -> Result<Wiped, KeyFileError> {
    let mut bytes = Zeroizing::new(vec![0; text.len()]);
    let decoded = E::decode(text.trim_end_matches('='), &mut bytes);
    let len = decoded.map_err(|_| KeyFileError::Malformed)?.len();
    bytes.truncate(len);
    Ok(bytes)
}

pub(super) fn encode<E: Encoding>(bytes: &[u8]) -> Zeroizing<String> {
    Zeroizing::new(E::encode_string(bytes))
}
