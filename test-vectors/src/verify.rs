//! Comparisons that describe a mismatch instead of panicking.

use hpke_kit::Error;

/// The result of one case, or of a step in it.
pub(crate) type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// Requires the same bytes.
pub(crate) fn same(what: &str, actual: impl AsRef<[u8]>, expected: impl AsRef<[u8]>) -> Outcome {
    let (actual, expected) = (actual.as_ref(), expected.as_ref());
    if actual == expected {
        return Ok(());
    }
    let at = actual
        .iter()
        .zip(expected)
        .take_while(|(a, b)| a == b)
        .count();
    let rest = |bytes: &[u8]| hex::encode(&bytes[at..bytes.len().min(at + 16)]);
    Err(format!(
        "{what} differs at byte {at}: `{}` of {} bytes, expected `{}` of {}",
        rest(actual),
        actual.len(),
        rest(expected),
        expected.len()
    )
    .into())
}

/// Requires exactly this error.
pub(crate) fn refused<T>(what: &str, result: Result<T, Error>, expected: Error) -> Outcome {
    match result {
        Err(error) if error == expected => Ok(()),
        Err(error) => Err(format!("{what} gave {error:?}, expected {expected:?}").into()),
        Ok(_) => Err(format!("{what} was accepted, expected {expected:?}").into()),
    }
}

/// Requires a condition, whose absence `otherwise` describes.
pub(crate) fn require(condition: bool, otherwise: &str) -> Outcome {
    if condition {
        Ok(())
    } else {
        Err(otherwise.into())
    }
}
