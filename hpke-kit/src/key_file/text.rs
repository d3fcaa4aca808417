//! Undoes what editors and shells do to a text file's encoding.

use alloc::string::String;

use zeroize::Zeroizing;

/// The characters of `file` that `keep` accepts, without byte-order marks.
///
/// A file is UTF-8 unless a byte-order mark says UTF-16, as Windows PowerShell's `>` writes it.
/// Bytes that do not decode become U+FFFD, which is harmless in a comment and an error in a key.
pub(super) fn decode(file: &[u8], keep: impl Fn(char) -> bool) -> Zeroizing<String> {
    // Room for the worst case, since growing would leave an unwiped copy.
    let capacity = file.len() * char::REPLACEMENT_CHARACTER.len_utf8();
    let mut text = Zeroizing::new(String::with_capacity(capacity));
    let mut push = |character: char| {
        if character != '\u{feff}' && keep(character) {
            text.push(character);
        }
    };
    match file {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes).for_each(push),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes).for_each(push),
        _ => {
            for chunk in file.utf8_chunks() {
                chunk.valid().chars().for_each(&mut push);
                if !chunk.invalid().is_empty() {
                    push(char::REPLACEMENT_CHARACTER);
                }
            }
        }
    }
    text
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> impl Iterator<Item = char> {
    let units = bytes.as_chunks().0.iter().copied().map(unit);
    char::decode_utf16(units).map(|decoded| decoded.unwrap_or(char::REPLACEMENT_CHARACTER))
}
