//! The files that hold compiled-in tables: 64-bit words, little-endian, in the order of the arrays.

/// A row, indexed by coordinate, limb and entry.
type Row<const COORDINATES: usize, const LIMBS: usize, const ENTRIES: usize> =
    [[[u64; ENTRIES]; LIMBS]; COORDINATES];

pub(crate) const fn read_row<const C: usize, const L: usize, const E: usize>(
    file: &[u8],
    index: usize,
) -> Row<C, L, E> {
    let (words, mut row, mut i) = (file.as_chunks().0, [[[0; E]; L]; C], 0);
    while i < C * L * E {
        row[i / (L * E)][i / E % L][i % E] = u64::from_le_bytes(words[index * C * L * E + i]);
        i += 1;
    }
    row
}

/// Fails unless the table from this file in `src/` has the generated rows. `HPKE_WRITE_TABLES=1`
/// writes them to it first.
#[cfg(test)]
pub(crate) fn assert_table<const C: usize, const L: usize, const E: usize>(
    file: &str,
    compiled_in: impl IntoIterator<Item = Row<C, L, E>>,
    generated: &[Row<C, L, E>],
) {
    if std::env::var_os("HPKE_WRITE_TABLES").is_some() {
        let words = generated.iter().flatten().flatten().flatten();
        let bytes: std::vec::Vec<_> = words.flat_map(|word| word.to_le_bytes()).collect();
        let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
        std::fs::write(folder.join(file), bytes).unwrap();
    }
    assert!(
        compiled_in.into_iter().eq(generated.iter().copied()),
        "{file} differs: set HPKE_WRITE_TABLES=1 to write it"
    );
}
