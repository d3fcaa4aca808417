//! Batches: cutting an iterator into chunks for the KEM's batch hooks, on one core or several.

use alloc::vec::Vec;

use crate::context::{Setup, Symmetric};
use crate::error::Error;

/// The most items that a batch hook sees at once. It bounds the working memory.
const CHUNK: usize = 64;

/// `enc` and the ciphertext of one item.
pub(crate) type Sealed<E> = Result<(E, Vec<u8>), Error>;

/// Seals each item to its recipient, with the shared secrets that `encap` makes for a chunk.
pub fn seal<'k, K: Sync + 'k, E: Clone + Send, X: AsRef<[u8]>>(
    setup: &Setup<'_, impl Symmetric + Sync>,
    items: impl IntoIterator<Item = (&'k K, impl AsRef<[u8]>, impl AsRef<[u8]>)>,
    encap: impl Fn(&[&K]) -> Vec<Result<(E, X), Error>> + Sync,
) -> Vec<Sealed<E>> {
    in_windows(items, |window, out| {
        let window: Vec<_> = window
            .iter()
            .map(|(key, aad, pt)| (*key, aad.as_ref(), pt.as_ref()))
            .collect();
        in_chunks(&window, out, |chunk| {
            let recipients: Vec<_> = chunk.iter().map(|(key, ..)| *key).collect();
            crate::results::and_then(chunk, &encap(&recipients), |(_, aad, pt), (enc, secret)| {
                Ok((enc.clone(), setup.seal(secret.as_ref(), aad, pt)?))
            })
        });
    })
}

/// Opens each item, with the shared secrets that `decap` finds for a chunk.
pub fn open<X: AsRef<[u8]>>(
    setup: &Setup<'_, impl Symmetric + Sync>,
    items: impl IntoIterator<Item = (impl AsRef<[u8]>, impl AsRef<[u8]>, impl AsRef<[u8]>)>,
    decap: impl Fn(&[&[u8]]) -> Vec<Result<X, Error>> + Sync,
) -> Vec<Result<Vec<u8>, Error>> {
    in_windows(items, |window, out| {
        let window: Vec<_> = window
            .iter()
            .map(|(enc, aad, ct)| (enc.as_ref(), aad.as_ref(), ct.as_ref()))
            .collect();
        in_chunks(&window, out, |chunk| {
            let encs: Vec<_> = chunk.iter().map(|(enc, ..)| *enc).collect();
            crate::results::and_then(chunk, &decap(&encs), |(_, aad, ct), secret| {
                setup.open(secret.as_ref(), aad, ct)
            })
        });
    })
}

/// Pulls a bounded window of items at a time. They stay on this thread, so they need not be `Send`.
fn in_windows<I, O>(
    items: impl IntoIterator<Item = I>,
    mut process: impl FnMut(&[I], &mut Vec<O>),
) -> Vec<O> {
    let mut items = items.into_iter().fuse();
    let mut out = Vec::with_capacity(items.size_hint().0);
    let mut window = Vec::new();
    loop {
        window.extend(items.by_ref().take(CHUNK));
        if window.is_empty() {
            return out;
        }
        #[cfg(feature = "rayon")]
        if window.len() == CHUNK && rayon::current_num_threads() > 1 {
            // Several chunks per thread, so that threads seldom wait for each other at the end.
            window.extend(
                items
                    .by_ref()
                    .take(CHUNK * (4 * rayon::current_num_threads() - 1)),
            );
        }
        process(&window, &mut out);
        window.clear();
    }
}

fn in_chunks<I: Sync, O: Send>(
    window: &[I],
    out: &mut Vec<O>,
    process: impl Fn(&[I]) -> Vec<O> + Sync,
) {
    #[cfg(feature = "rayon")]
    {
        use rayon::prelude::*;

        /// A thread's share is a multiple of this, so that it fills the widest vector lanes.
        const LANES: usize = 8;

        // Below this size, waking another thread takes about as long as the work.
        if window.len() > 2 * LANES && rayon::current_num_threads() > 1 {
            let share = window.len().div_ceil(rayon::current_num_threads());
            let chunks = window.par_chunks(share.next_multiple_of(LANES).min(CHUNK));
            out.extend(
                chunks
                    .map(&process)
                    .collect::<Vec<_>>()
                    .into_iter()
                    .flatten(),
            );
            return;
        }
    }
    out.extend(window.chunks(CHUNK).flat_map(process));
}
