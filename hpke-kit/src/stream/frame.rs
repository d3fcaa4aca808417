//! The bytes around a chunk: a QUIC variable-length integer (RFC 9000, section 16), and a tag.

pub(super) use hpke_core::algorithm::aead::TAG_LEN;

pub(super) const MAX_PREFIX_LEN: usize = 8;

pub(super) const CHUNK_AAD: &[u8] = b"";
pub(super) const FINAL_AAD: &[u8] = b"final";
/// The prefix of the final chunk, which runs to the end of the stream.
pub(super) const FINAL_PREFIX: u64 = 0;

/// The length of the shortest prefix that holds `value`.
pub(super) fn prefix_len(value: u64) -> usize {
    match value {
        0..0x40 => 1,
        0x40..0x4000 => 2,
        0x4000..0x4000_0000 => 4,
        _ => 8,
    }
}

/// Fills `out`, which is [`prefix_len`] long. No AEAD seals a chunk as long as 2^62 bytes.
pub(super) fn write_prefix(value: u64, out: &mut [u8]) {
    out.copy_from_slice(&value.to_be_bytes()[MAX_PREFIX_LEN - out.len()..]);
    out[0] |= (out.len().ilog2() as u8) << 6;
}

/// The value and length of the prefix that starts `input`, if all of it is there.
pub(super) fn read_prefix(input: &[u8]) -> Option<(u64, usize)> {
    let first = *input.first()?;
    let len = 1 << (first >> 6);
    let append = |value: u64, &byte: &u8| value << 8 | u64::from(byte);
    let value = input
        .get(1..len)?
        .iter()
        .fold(u64::from(first & 0x3f), append);
    Some((value, len))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_prefix_length_is_used_up_to_its_last_value() {
        let cases: [(u64, &[u8]); 7] = [
            (0, &[0]),
            (63, &[0x3f]),
            (64, &[0x40, 0x40]),
            (16_383, &[0x7f, 0xff]),
            (16_384, &[0x80, 0, 0x40, 0]),
            ((1 << 30) - 1, &[0xbf, 0xff, 0xff, 0xff]),
            (1 << 30, &[0xc0, 0, 0, 0, 0x40, 0, 0, 0]),
        ];
        for (value, bytes) in cases {
            let out = &mut [0xaa; MAX_PREFIX_LEN][..prefix_len(value)];
            write_prefix(value, out);
            assert_eq!(out, bytes);
            assert_eq!(read_prefix(bytes), Some((value, bytes.len())));
            assert_eq!(read_prefix(&bytes[..bytes.len() - 1]), None);
        }
    }
}
