//! Any bytes as a stream, in reads of any size: the reader does what a plain parser does.
//!
//! No fuzzer can forge a real tag, so the context here has one that it can learn.

use std::io::{self, ErrorKind, Read, Write};
use std::num::NonZeroUsize;

use hpke_kit::Error;
use hpke_kit::stream::{Open, Reader, Seal, Writer};

use crate::input::{Input, field};

pub fn check(data: &[u8]) {
    let mut input = Input(data);
    let (limit, sizes, bytes) = (input.number(), input.field(), input.0);
    assert_eq!(read(bytes, limit, sizes), parse(bytes, limit));

    if let Some(chunk_len) = NonZeroUsize::new(limit) {
        let stream = write(bytes, chunk_len, sizes);
        assert_eq!(parse(&stream, limit), (bytes.to_vec(), true));
        assert_eq!(read(&stream, limit, sizes), (bytes.to_vec(), true));
    }
}

/// The plaintext that the reader yields, and whether it ends cleanly.
fn read(stream: &[u8], limit: usize, sizes: &[u8]) -> (Vec<u8>, bool) {
    let source = Uneven(stream, Sizes::new(sizes));
    let mut reader = Reader::with_limit(Forgeable(0), source, limit);
    let (mut plaintext, mut sizes) = (Vec::new(), Sizes::new(sizes));
    loop {
        let mut buffer = vec![0; sizes.next().unwrap_or(1)];
        match reader.read(&mut buffer) {
            Ok(0) => return (plaintext, true),
            Ok(len) => plaintext.extend(&buffer[..len]),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => {
                assert_eq!(error.kind(), ErrorKind::InvalidData);
                assert!(reader.read(&mut buffer).is_err(), "an error must last");
                return (plaintext, false);
            }
        }
    }
}

/// The same, from the format's description.
fn parse(mut stream: &[u8], limit: usize) -> (Vec<u8>, bool) {
    let (mut context, mut plaintext) = (Forgeable(0), Vec::new());
    let mut until_final = || loop {
        let prefix = stream.split_off(..1 << (stream.first()? >> 6))?;
        let digits = prefix[1..].iter().map(|&byte| usize::from(byte));
        let prefix = digits.fold(usize::from(prefix[0] & 0x3f), |sum, byte| sum << 8 | byte);
        let (sealed, aad) = match prefix {
            0 => (stream, &b"final"[..]),
            1..=16 => return None,
            len => (stream.split_off(..len)?, &b""[..]),
        };
        let mut chunk = vec![0; sealed.len().checked_sub(16).filter(|&len| len <= limit)?];
        context.open_chunk(aad, sealed, &mut chunk).ok()?;
        plaintext.extend(chunk);
        if prefix == 0 {
            return Some(());
        }
    };
    let whole = until_final().is_some();
    (plaintext, whole)
}

fn write(mut plaintext: &[u8], chunk_len: NonZeroUsize, sizes: &[u8]) -> Vec<u8> {
    let sink = Uneven(Vec::new(), Sizes::new(sizes));
    let mut writer = Writer::with_chunk_len(Forgeable(0), sink, chunk_len);
    let mut sizes = Sizes::new(sizes);
    while !plaintext.is_empty() {
        match sizes.next() {
            Some(len) => {
                let piece = plaintext.split_off(..len.min(plaintext.len())).unwrap();
                writer.write_all(piece).unwrap();
            }
            None => writer.flush().unwrap(),
        }
    }
    writer.finish().unwrap().0
}

/// A context at this sequence number. It does not encrypt, and its tag depends on no plaintext.
struct Forgeable(u8);

impl Forgeable {
    fn tag(&self, aad: &[u8]) -> [u8; 2] {
        [self.0, aad.len() as u8]
    }
}

impl Seal for Forgeable {
    fn seal_chunk(&mut self, aad: &[u8], plaintext: &[u8], out: &mut [u8]) -> Result<(), Error> {
        out.copy_from_slice(&[plaintext, &[0; 14], &self.tag(aad)].concat());
        self.0 = self.0.wrapping_add(1);
        Ok(())
    }
}

impl Open for Forgeable {
    fn open_chunk(&mut self, aad: &[u8], ciphertext: &[u8], out: &mut [u8]) -> Result<(), Error> {
        if !ciphertext.ends_with(&self.tag(aad)) {
            return Err(Error::Open);
        }
        out.copy_from_slice(&ciphertext[..ciphertext.len() - 16]);
        self.0 = self.0.wrapping_add(1);
        Ok(())
    }
}

/// The sizes of successive calls, over and over.
struct Sizes<'a> {
    sizes: &'a [u8],
    calls: usize,
}

impl<'a> Sizes<'a> {
    fn new(sizes: &'a [u8]) -> Self {
        Self { sizes, calls: 0 }
    }

    /// `None` stands for an interruption. Each round ends in a large size, so all work finishes.
    fn next(&mut self) -> Option<usize> {
        let size = self.sizes.get(self.calls % (self.sizes.len() + 1));
        self.calls += 1;
        Some(size.map_or(4096, |&size| size.into())).filter(|&size| size > 0)
    }
}

/// A source or a sink whose calls are short or interrupted.
struct Uneven<'a, T>(T, Sizes<'a>);

impl Read for Uneven<'_, &[u8]> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let len = self.1.next().ok_or(ErrorKind::Interrupted)?.min(out.len());
        self.0.read(&mut out[..len])
    }
}

impl Write for Uneven<'_, Vec<u8>> {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        let len = self.1.next().ok_or(ErrorKind::Interrupted)?.min(data.len());
        self.0.write(&data[..len])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn seeds() -> Vec<Vec<u8>> {
    // Chunk lengths on both sides of each change in the prefix's length.
    let shapes = [(1, 3), (47, 100), (48, 100), (300, 0), (16_368, 17_000)];
    let seed = |(chunk_len, len): (u16, usize)| {
        let chunks = NonZeroUsize::new(chunk_len.into()).unwrap();
        let stream = write(&vec![7; len], chunks, &[]);
        [&chunk_len.to_le_bytes()[..], &field(&[1, 0, 200]), &stream].concat()
    };
    shapes.map(seed).into()
}
