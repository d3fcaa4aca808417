//! Opening a stream, without I/O.

use core::fmt;

use super::frame::{self, CHUNK_AAD, FINAL_AAD, FINAL_PREFIX, TAG_LEN};
use super::{DEFAULT_CHUNK_LEN, Open};
use crate::{Error, StreamError};

/// Opens a stream chunk by chunk, between buffers that the caller owns.
pub struct Opener<C> {
    context: C,
    limit: usize,
    /// The error that every further call returns, once the stream has failed or ended.
    stopped: Option<Error>,
}

/// What one call of [`Opener::open`] did, or needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[must_use = "only `Step::End` shows that the stream is whole"]
pub enum Step {
    /// Nothing was done. Call again when the input is this long in all, or has ended.
    NeedInput(usize),
    /// Nothing was done. Call again with an output buffer at least this long.
    NeedOutput(usize),
    /// A chunk was opened, and more follow.
    Chunk {
        /// How many bytes to drop from the front of the input.
        read: usize,
        /// How many bytes of plaintext start the output. Never zero.
        written: usize,
    },
    /// The final chunk was opened: the stream is whole.
    End {
        /// How many bytes of plaintext start the output.
        written: usize,
    },
}

impl<C: Open> Opener<C> {
    /// Accepts chunks of up to [`DEFAULT_CHUNK_LEN`] bytes of plaintext.
    pub fn new(context: C) -> Self {
        Self::with_limit(context, DEFAULT_CHUNK_LEN)
    }

    /// Accepts chunks of up to `limit` bytes of plaintext.
    pub fn with_limit(context: C, limit: usize) -> Self {
        Self {
            context,
            limit,
            stopped: None,
        }
    }

    /// Opens the chunk that starts `input` into `out`. `at_end` says that nothing follows `input`.
    ///
    /// # Errors
    ///
    /// [`StreamError::Truncated`], [`StreamError::ChunkTooLong`] or a failed open. `out` then
    /// holds no plaintext from this chunk, and every further call returns the same error.
    /// After [`Step::End`], [`StreamError::Finished`].
    pub fn open(&mut self, input: &[u8], at_end: bool, out: &mut [u8]) -> Result<Step, Error> {
        if let Some(error) = self.stopped {
            return Err(error);
        }
        let step = match self.step(input, at_end, out) {
            Ok(Step::NeedInput(_)) if at_end => Err(StreamError::Truncated.into()),
            step => step,
        };
        self.stopped = match step {
            Ok(Step::End { .. }) => Some(StreamError::Finished.into()),
            step => step.err(),
        };
        step
    }

    fn step(&mut self, input: &[u8], at_end: bool, out: &mut [u8]) -> Result<Step, Error> {
        let Some((prefix, prefix_len)) = frame::read_prefix(input) else {
            return Ok(Step::NeedInput(input.len() + 1));
        };
        let rest = &input[prefix_len..];
        let is_final = prefix == FINAL_PREFIX;
        let sealed_len = match is_final {
            true => rest.len(),
            false => usize::try_from(prefix).map_err(|_| self.too_long())?,
        };
        let plaintext_len = sealed_len.saturating_sub(TAG_LEN);
        if plaintext_len > self.limit {
            return Err(self.too_long());
        }

        if is_final && (!at_end || sealed_len < TAG_LEN) {
            // One byte more than the longest final chunk would settle it too.
            let excess = self.limit.saturating_add(prefix_len + TAG_LEN + 1);
            return Ok(Step::NeedInput(excess));
        }
        if !is_final && plaintext_len == 0 {
            // The draft counts an empty chunk as a decryption error, unless it is the final one.
            return Err(Error::Open);
        }
        let Some(sealed) = rest.get(..sealed_len) else {
            return Ok(Step::NeedInput(sealed_len.saturating_add(prefix_len)));
        };
        let Some(out) = out.get_mut(..plaintext_len) else {
            return Ok(Step::NeedOutput(plaintext_len));
        };

        let written = plaintext_len;
        Ok(if is_final {
            self.context.open_chunk(FINAL_AAD, sealed, out)?;
            Step::End { written }
        } else {
            self.context.open_chunk(CHUNK_AAD, sealed, out)?;
            Step::Chunk {
                read: prefix_len + sealed_len,
                written,
            }
        })
    }

    fn too_long(&self) -> Error {
        StreamError::ChunkTooLong { limit: self.limit }.into()
    }
}

impl<C> fmt::Debug for Opener<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Opener")
            .field("limit", &self.limit)
            .finish_non_exhaustive()
    }
}
