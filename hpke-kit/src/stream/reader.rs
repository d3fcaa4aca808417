//! Opening a stream through `std::io::Read`.

use core::fmt;
use std::io::{self, BufRead, Read};

use super::buffer::Buffer;
use super::frame::MAX_PREFIX_LEN;
use super::{DEFAULT_CHUNK_LEN, MAX_OVERHEAD, Open, Opener, Step};

/// Reads a stream from `R`, and yields its plaintext one authenticated chunk at a time.
///
/// The stream must run to the end of `R`. Only a read of zero bytes shows that it was whole.
///
/// # Errors
///
/// An error of `R`, such as `Interrupted` or `WouldBlock`, is passed on and loses nothing.
/// A bad stream gives [`io::ErrorKind::InvalidData`] around an [`Error`](crate::Error), on this
/// and every later read. So does a truncated one: callers of `read_exact` often take
/// `UnexpectedEof` for a clean end.
pub struct Reader<C, R> {
    chunks: Chunks<C, R>,
    /// Authenticated bytes that did not fit the caller's buffer.
    plaintext: Buffer,
}

impl<C: Open, R: Read> Reader<C, R> {
    /// Accepts chunks of up to [`DEFAULT_CHUNK_LEN`] bytes of plaintext.
    pub fn new(context: C, source: R) -> Self {
        Self::with_limit(context, source, DEFAULT_CHUNK_LEN)
    }

    /// Accepts chunks of up to `limit` bytes of plaintext.
    pub fn with_limit(context: C, source: R, limit: usize) -> Self {
        let mut sealed = Buffer::for_chunks();
        sealed.room(limit.min(DEFAULT_CHUNK_LEN) + MAX_OVERHEAD + MAX_PREFIX_LEN);
        let chunks = Chunks {
            opener: Opener::with_limit(context, limit),
            source,
            sealed,
            source_ended: false,
            stream_ended: false,
        };
        Self {
            chunks,
            plaintext: Buffer::default(),
        }
    }

    /// The source.
    pub fn get_ref(&self) -> &R {
        &self.chunks.source
    }

    /// The source, for example to set a timeout. Reading from it damages the stream.
    pub fn get_mut(&mut self) -> &mut R {
        &mut self.chunks.source
    }

    /// Opens the next chunk into `out` and returns its length or, if it does not fit there,
    /// opens it into `self.plaintext` and returns zero.
    fn open_next(&mut self, out: &mut [u8]) -> io::Result<usize> {
        match self.chunks.open(out)? {
            Opened::Written(len) => Ok(len),
            Opened::NeedsRoom(len) => {
                if let Opened::Written(len) = self.chunks.open(self.plaintext.room(len))? {
                    self.plaintext.commit(len);
                }
                Ok(0)
            }
        }
    }
}

impl<C: Open, R: Read> Read for Reader<C, R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.plaintext.is_empty() && !out.is_empty() {
            let len = self.open_next(out)?;
            if len > 0 {
                return Ok(len);
            }
        }
        let len = self.plaintext.bytes().read(out)?;
        self.plaintext.consume(len);
        Ok(len)
    }
}

impl<C: Open, R: Read> BufRead for Reader<C, R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.plaintext.is_empty() {
            self.open_next(&mut [])?;
        }
        Ok(self.plaintext.bytes())
    }

    fn consume(&mut self, len: usize) {
        self.plaintext.consume(len);
    }
}

impl<C, R> fmt::Debug for Reader<C, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").finish_non_exhaustive()
    }
}

/// An [`Opener`] that fetches its own input.
struct Chunks<C, R> {
    opener: Opener<C>,
    source: R,
    sealed: Buffer,
    source_ended: bool,
    stream_ended: bool,
}

enum Opened {
    /// Zero only at the end of a whole stream.
    Written(usize),
    NeedsRoom(usize),
}

impl<C: Open, R: Read> Chunks<C, R> {
    fn open(&mut self, out: &mut [u8]) -> io::Result<Opened> {
        while !self.stream_ended {
            let step = self
                .opener
                .open(self.sealed.bytes(), self.source_ended, out);
            match step.map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))? {
                Step::NeedInput(len) => self.fetch(len - self.sealed.len())?,
                Step::NeedOutput(len) => return Ok(Opened::NeedsRoom(len)),
                Step::Chunk { read, written } => {
                    self.sealed.consume(read);
                    return Ok(Opened::Written(written));
                }
                Step::End { written } => {
                    self.stream_ended = true;
                    return Ok(Opened::Written(written));
                }
            }
        }
        Ok(Opened::Written(0))
    }

    fn fetch(&mut self, missing: usize) -> io::Result<()> {
        // Memory follows the bytes that have arrived, not the length that a prefix claims.
        let trusted = self.sealed.len().max(DEFAULT_CHUNK_LEN + MAX_OVERHEAD);
        // Asking for the next prefix as well makes it one read a chunk, with little to move after.
        let room = self.sealed.room(missing.min(trusted) + MAX_PREFIX_LEN);
        let len = self.source.read(room)?;
        self.sealed.commit(len);
        self.source_ended = len == 0;
        Ok(())
    }
}
