//! Why a stream was refused.

use core::fmt;

/// A fault in a stream's framing. A chunk that fails authentication is a failed open instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StreamError {
    /// The input ended before the final chunk: it was cut, or its writer was never finished.
    Truncated,
    /// A chunk holds more plaintext than the reader allows.
    ChunkTooLong {
        /// The most bytes of plaintext that the reader accepts in one chunk.
        limit: usize,
    },
    /// The stream was used after its final chunk.
    Finished,
}

impl fmt::Display for StreamError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Truncated => f.write_str("the stream is truncated, or was never finished"),
            Self::ChunkTooLong { limit } => {
                write!(f, "a chunk is longer than the limit of {limit} bytes")
            }
            Self::Finished => f.write_str("the stream is already finished"),
        }
    }
}

impl core::error::Error for StreamError {}
