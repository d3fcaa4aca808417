//! Sealing a stream through `std::io::Write`.

use core::fmt;
use core::num::NonZeroUsize;
use std::io::{self, Write};

use super::buffer::Buffer;
use super::{DEFAULT_CHUNK_LEN, MAX_OVERHEAD, Seal, Sealer};
use crate::{Error, StreamError};

/// Seals what is written to it, and writes the stream to `W`.
///
/// Call [`finish`](Self::finish) at the end. Dropping the writer writes nothing, so that a stream
/// abandoned after an error cannot pass for a whole one. `flush` ends the current chunk early.
///
/// # Errors
///
/// `Interrupted` is retried. Any other error of `W`, such as `WouldBlock`, is passed on and loses
/// nothing: repeat the call. An error of the context is an [`Error`] inside an [`io::Error`].
#[must_use = "a stream is whole only after `finish`"]
pub struct Writer<C, W> {
    sealer: Sealer<C>,
    sink: W,
    chunk_len: usize,
    /// At most one chunk, gathered from short writes.
    plaintext: Buffer,
    /// What the sink has not yet taken of the last chunk.
    sealed: Buffer,
}

impl<C: Seal, W: Write> Writer<C, W> {
    /// Makes chunks of [`DEFAULT_CHUNK_LEN`] bytes of plaintext, which every reader accepts.
    pub fn new(context: C, sink: W) -> Self {
        let chunk_len = const { NonZeroUsize::new(DEFAULT_CHUNK_LEN).unwrap() };
        Self::with_chunk_len(context, sink, chunk_len)
    }

    /// Makes chunks of `chunk_len` bytes of plaintext. The reader's limit must be as high.
    pub fn with_chunk_len(context: C, sink: W, chunk_len: NonZeroUsize) -> Self {
        Self {
            sealer: Sealer::new(context),
            sink,
            chunk_len: chunk_len.get(),
            plaintext: Buffer::default(),
            sealed: Buffer::for_chunks(),
        }
    }

    /// The sink.
    pub fn get_ref(&self) -> &W {
        &self.sink
    }

    /// The sink, for example to set a timeout. Writing to it damages the stream.
    pub fn get_mut(&mut self) -> &mut W {
        &mut self.sink
    }

    /// Writes the final chunk, flushes the sink and returns it.
    pub fn finish(mut self) -> io::Result<W> {
        self.try_finish()?;
        Ok(self.sink)
    }

    /// Like [`finish`](Self::finish), but keeps the writer, so the call can be repeated after an
    /// error.
    pub fn try_finish(&mut self) -> io::Result<()> {
        self.make_room()?;
        if !self.sealer.is_finished() {
            self.seal_gathered(Sealer::seal_final)?;
        }
        self.flush()
    }

    /// Leaves `sealed` empty, and `plaintext` short of a chunk.
    fn make_room(&mut self) -> io::Result<()> {
        self.drain()?;
        if self.plaintext.len() == self.chunk_len {
            self.seal_gathered(Sealer::seal)?;
            self.drain()?;
        }
        Ok(())
    }

    fn seal_gathered(
        &mut self,
        seal: impl FnOnce(&mut Sealer<C>, &[u8], &mut [u8]) -> Result<usize, Error>,
    ) -> io::Result<()> {
        let chunk = self.plaintext.bytes();
        let out = self.sealed.room(chunk.len() + MAX_OVERHEAD)?;
        let len = seal(&mut self.sealer, chunk, out).map_err(io::Error::other)?;
        self.sealed.commit(len);
        self.plaintext.consume(chunk.len());
        Ok(())
    }

    /// `write_all` would not say how much the sink took before an error.
    fn drain(&mut self) -> io::Result<()> {
        while !self.sealed.is_empty() {
            match retry(|| self.sink.write(self.sealed.bytes()))? {
                0 => return Err(io::ErrorKind::WriteZero.into()),
                len => self.sealed.consume(len),
            }
        }
        Ok(())
    }
}

impl<C: Seal, W: Write> Write for Writer<C, W> {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        if self.sealer.is_finished() {
            return Err(io::Error::other(Error::from(StreamError::Finished)));
        }
        // The sink is used before any of `data` is taken, so an error means that none was.
        self.make_room()?;
        let data = &data[..data.len().min(self.chunk_len - self.plaintext.len())];
        if data.len() == self.chunk_len {
            // A whole chunk is sealed from where it lies, which saves a copy.
            let out = self.sealed.room(data.len() + MAX_OVERHEAD)?;
            let len = self.sealer.seal(data, out).map_err(io::Error::other)?;
            self.sealed.commit(len);
        } else {
            self.plaintext.room(data.len())?.copy_from_slice(data);
            self.plaintext.commit(data.len());
        }
        Ok(data.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.drain()?;
        if !self.plaintext.is_empty() {
            self.seal_gathered(Sealer::seal)?;
            self.drain()?;
        }
        retry(|| self.sink.flush())
    }
}

impl<C, W> fmt::Debug for Writer<C, W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writer")
            .field("chunk_len", &self.chunk_len)
            .finish_non_exhaustive()
    }
}

fn retry<T>(mut call: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    loop {
        match call() {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}
