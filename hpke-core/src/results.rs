//! Lists with one result per item of a batch.
//!
//! Results hold secrets, and moving one out of a list, or letting a list grow, leaves a copy in
//! memory that is later freed. So lists are made at their full size, and wiped after a move.

use alloc::vec::Vec;
use core::mem::MaybeUninit;

use crate::error::Error;

/// One result per item, in order.
pub type Results<T> = Vec<Result<T, Error>>;

/// Runs `stage` on the valid `inputs`, and puts its results between the errors of the others.
/// If the stage fails as a whole, each of its items gets that error.
pub fn on_valid<I, O>(
    inputs: impl ExactSizeIterator<Item = Result<I, Error>> + Clone,
    stage: impl FnOnce(&[I]) -> Result<Results<O>, Error>,
) -> Results<O> {
    let mut valid = Vec::with_capacity(inputs.len());
    valid.extend(inputs.clone().flatten());
    let mut outputs = match (!valid.is_empty()).then(|| stage(&valid)) {
        Some(Ok(outputs)) => one_each(valid.len(), outputs),
        Some(Err(error)) => all_fail(valid.len(), error),
        None => Vec::new(),
    };
    if valid.len() == inputs.len() {
        return outputs;
    }
    let mut merged = Vec::with_capacity(inputs.len());
    let mut next = outputs.drain(..);
    merged.extend(inputs.map(|input| input.and_then(|_| next.next().unwrap_or(Err(MISCOUNT)))));
    drop(next);
    wipe_vacated(outputs);
    merged
}

/// Runs `stage` on each item whose previous stage succeeded, paired with that stage's result.
pub fn next_stage<I, T, O>(
    items: &[I],
    previous: &[Result<T, Error>],
    stage: impl FnOnce(&[(&I, &T)]) -> Result<Results<O>, Error>,
) -> Results<O> {
    let pairs = items.iter().zip(previous);
    on_valid(
        pairs.map(|(item, result)| Ok((item, borrow(result)?))),
        stage,
    )
}

/// Maps each successful result through `next`, which copies what it needs.
pub fn map<T, O>(results: &[Result<T, Error>], next: impl Fn(&T) -> O) -> Results<O> {
    results
        .iter()
        .map(|result| borrow(result).map(&next))
        .collect()
}

/// The value by reference, or a copy of the error.
#[inline]
pub fn borrow<T>(result: &Result<T, Error>) -> Result<&T, Error> {
    result.as_ref().map_err(|error| *error)
}

/// `error` for each of `items`.
pub fn all_fail<T>(items: usize, error: Error) -> Results<T> {
    (0..items).map(|_| Err(error)).collect()
}

/// Moves `more` to the end of `list`. The input claims that `claimed` items are still to come.
pub(crate) fn append<T>(list: &mut Vec<T>, mut more: Vec<T>, claimed: usize) {
    /// The most by which a claim that proves false can oversize the list.
    const TRUST: usize = 16;

    if list.is_empty() {
        *list = more;
        return;
    }
    let needed = list.len() + more.len();
    if needed > list.capacity() {
        // Steps that end at the claimed size, so that a true claim wastes nothing.
        let mut capacity = needed.saturating_add(claimed);
        while capacity.div_ceil(TRUST) >= needed.max(2) {
            capacity = capacity.div_ceil(TRUST);
        }
        let mut old = core::mem::replace(list, Vec::with_capacity(capacity.max(2 * list.len())));
        list.append(&mut old);
        wipe_vacated(old);
    }
    list.append(&mut more);
    wipe_vacated(more);
}

/// Frees a list whose items were moved out, without their bytes.
fn wipe_vacated<T>(mut list: Vec<T>) {
    let vacated = list.spare_capacity_mut();
    vacated.fill_with(MaybeUninit::zeroed);
    zeroize::optimization_barrier(vacated);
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
pub(crate) fn one_each<T>(items: usize, results: Results<T>) -> Results<T> {
    if results.len() == items {
        return results;
    }
    all_fail(items, MISCOUNT)
}

const MISCOUNT: Error = Error::Backend {
    library: "the provider",
    operation: "a batch hook, which must give one result per item",
};
