//! Lists with one result per item of a batch.
//!
//! Results hold secrets, so these functions never move one out of a list, nor let a list grow:
//! either would leave a copy in freed memory that nothing wipes.

use alloc::vec::Vec;

use crate::error::Error;

/// Runs `batch` on the valid `inputs`, and puts its results between the errors of the others.
pub fn on_valid<I, O: Clone>(
    inputs: impl ExactSizeIterator<Item = Result<I, Error>> + Clone,
    batch: impl FnOnce(&[I]) -> Vec<Result<O, Error>>,
) -> Vec<Result<O, Error>> {
    let mut valid = Vec::with_capacity(inputs.len());
    valid.extend(inputs.clone().flatten());
    let outputs = one_each(valid.len(), batch(&valid));
    if valid.len() == inputs.len() {
        return outputs;
    }
    let mut outputs = outputs.iter().cloned();
    let mut merged = Vec::with_capacity(inputs.len());
    merged.extend(inputs.map(|input| input.and_then(|_| outputs.next().unwrap_or(Err(MISCOUNT)))));
    merged
}

/// Maps each item and its successful result through `next`.
pub fn and_then<I, T, O>(
    items: &[I],
    results: &[Result<T, Error>],
    mut next: impl FnMut(&I, &T) -> Result<O, Error>,
) -> Vec<Result<O, Error>> {
    let pairs = items.iter().zip(results);
    pairs
        .map(|(item, result)| next(item, result.as_ref().map_err(|error| *error)?))
        .collect()
}

/// Replaces each result that fails `check` with that error.
pub(crate) fn retain<T>(results: &mut [Result<T, Error>], check: impl Fn(&T) -> Result<(), Error>) {
    for result in results {
        if let Ok(Err(error)) = result.as_ref().map(&check) {
            *result = Err(error);
        }
    }
}

/// Fails every item if a batch hook gave the wrong number of results, since none can be matched.
pub(crate) fn one_each<T>(items: usize, results: Vec<Result<T, Error>>) -> Vec<Result<T, Error>> {
    if results.len() == items {
        return results;
    }
    (0..items).map(|_| Err(MISCOUNT)).collect()
}

const MISCOUNT: Error = Error::Backend {
    library: "the provider",
    operation: "a batch hook, which must give one result per item",
};
