//! A call whose output has been checked, erased so that one harness can time any of them.

use std::hint::black_box;

use anyhow::{Result, ensure};

/// The work to measure. It gets an input and reports its output.
pub(crate) type Call = Box<dyn FnMut(&mut [u8], &mut Output) -> Result<()>>;

/// Appends the next input to a buffer, for calls that cannot take the same one twice.
pub(crate) type Feed = Box<dyn FnMut(&mut Vec<u8>) -> Result<()>>;

/// Wraps the part of a run that counts, to time it or to count its instructions.
pub type Meter<'a> = &'a mut dyn FnMut(&mut dyn FnMut() -> Result<()>) -> Result<()>;

/// Where a call puts its results: kept when it is checked, hidden from the optimizer when timed.
pub(crate) struct Output(Option<Vec<u8>>);

impl Output {
    /// All that `work` outputs.
    pub(crate) fn of(work: impl FnOnce(&mut Self) -> Result<()>) -> Result<Vec<u8>> {
        let mut output = Self(Some(Vec::new()));
        work(&mut output)?;
        Ok(output.0.unwrap_or_default())
    }

    /// Adds `bytes` to the output.
    #[inline]
    pub(crate) fn put(&mut self, bytes: impl AsRef<[u8]>) {
        match &mut self.0 {
            Some(kept) => kept.extend_from_slice(bytes.as_ref()),
            None => _ = black_box(bytes.as_ref()),
        }
    }

    /// For a result that is not bytes: `evidence` turns it into some, and runs only in the check.
    #[inline]
    pub(crate) fn prove<T>(
        &mut self,
        value: &mut T,
        evidence: impl FnOnce(&mut T) -> Result<Vec<u8>>,
    ) -> Result<()> {
        match &mut self.0 {
            Some(kept) => kept.extend(evidence(value)?),
            None => _ = black_box(value),
        }
        Ok(())
    }
}

impl std::io::Write for Output {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.put(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// Boxes `work`, and tells the compiler its signature.
pub(crate) fn boxed(work: impl FnMut(&mut [u8], &mut Output) -> Result<()> + 'static) -> Call {
    Box::new(work)
}

/// A checked call with its input. There is no way to make one that skips the check.
pub struct Workload {
    call: Call,
    input: Vec<u8>,
    feed: Option<Feed>,
    messages: usize,
}

impl Workload {
    /// Runs `call` once on `input`, and lets `check` judge the output.
    pub(crate) fn checked(
        mut call: Call,
        mut input: Vec<u8>,
        check: &dyn Fn(&[u8]) -> Result<()>,
    ) -> Result<Self> {
        check(&Output::of(|output| call(&mut input, output))?)?;
        Ok(Self {
            call,
            input,
            feed: None,
            messages: 1,
        })
    }

    /// A workload whose first output must be `expected`.
    pub(crate) fn expecting(call: Call, input: Vec<u8>, expected: &[u8]) -> Result<Self> {
        Self::checked(call, input, &|output| same(output, expected))
    }

    pub(crate) fn fed_by(self, feed: Feed) -> Self {
        Self {
            feed: Some(feed),
            ..self
        }
    }

    pub(crate) fn handling(self, messages: usize) -> Self {
        Self { messages, ..self }
    }

    /// The same workload, with `extra` work before each call.
    pub(crate) fn after(self, extra: fn()) -> Self {
        let mut call = self.call;
        let call = Box::new(move |input: &mut [u8], output: &mut Output| {
            extra();
            call(input, output)
        });
        Self { call, ..self }
    }

    /// The number of messages that one call handles.
    pub(crate) fn messages(&self) -> usize {
        self.messages
    }

    /// Makes `calls` calls under `meter`. Making their inputs stays outside it.
    pub fn run(&mut self, calls: u64, meter: Meter<'_>) -> Result<()> {
        /// Inputs made ahead stay within the second-level cache.
        const AHEAD: usize = 128 << 10;
        let Self { call, input, .. } = self;
        let mut output = Output(None);
        let Some(feed) = &mut self.feed else {
            return meter(&mut || (0..calls).try_for_each(|_| call(input, &mut output)));
        };
        let mut left = calls;
        while left > 0 {
            input.clear();
            let mut made = 0;
            while made < left && input.len() < AHEAD {
                feed(input)?;
                made += 1;
            }
            left -= made;
            let length = input.len() / made as usize;
            meter(&mut || {
                let mut inputs = input.chunks_exact_mut(length);
                inputs.try_for_each(|input| call(input, &mut output))
            })?;
        }
        Ok(())
    }
}

pub(crate) fn same(output: &[u8], expected: &[u8]) -> Result<()> {
    ensure!(output == expected, "the output is not the expected one");
    Ok(())
}

/// `length` bytes that are the same on every run.
pub(crate) fn pattern(length: usize) -> Vec<u8> {
    (0..length).map(|index| (index % 251) as u8).collect()
}
