//! One shape for every library, hpke-kit included.

use std::fmt;

use anyhow::Result;
use hpke_kit::dynamic::Suite;

use crate::case::{Case, Keys, Mode};

pub(crate) trait Peer {
    fn name(&self) -> &str;

    /// Whether it has the three algorithms, and the mode at least for the DHKEMs.
    fn supports(&self, suite: Suite, mode: Mode) -> Result<bool>;

    /// `DeriveKeyPair`, if it offers that.
    fn derive(&self, suite: Suite, ikm: &[u8]) -> Result<Option<Keys>>;

    /// `enc`, and a context that seals.
    fn sender(&self, case: &Case) -> Result<(Vec<u8>, Context<'_>)>;

    /// A context that opens.
    fn receiver(&self, case: &Case, enc: &[u8]) -> Result<Context<'_>>;

    fn takes_empty_plaintext(&self) -> bool {
        true
    }
}

pub(crate) type Context<'a> = Box<dyn Calls + 'a>;

pub(crate) trait Calls {
    /// Seals or opens the next message, as the context's role has it.
    fn next(&mut self, aad: &[u8], text: &[u8]) -> Result<Vec<u8>>;

    fn export(&self, context: &[u8], len: usize) -> Result<Vec<u8>>;
}

type Next<C> = fn(&mut C, &[u8], &[u8]) -> Result<Vec<u8>>;
type Export<C> = fn(&C, &[u8], usize) -> Result<Vec<u8>>;

/// A library's own context with its two calls.
pub(crate) fn context<'a, C: 'a>(inner: C, next: Next<C>, export: Export<C>) -> Context<'a> {
    Box::new((inner, next, export))
}

impl<C> Calls for (C, Next<C>, Export<C>) {
    fn next(&mut self, aad: &[u8], text: &[u8]) -> Result<Vec<u8>> {
        self.1(&mut self.0, aad, text)
    }

    fn export(&self, context: &[u8], len: usize) -> Result<Vec<u8>> {
        self.2(&self.0, context, len)
    }
}

/// Adapts an `export` that fills a buffer.
pub(crate) fn filled<E>(
    len: usize,
    fill: impl FnOnce(&mut [u8]) -> Result<(), E>,
) -> Result<Vec<u8>>
where
    anyhow::Error: From<E>,
{
    let mut out = vec![0; len];
    fill(&mut out)?;
    Ok(out)
}

/// The error for a call that the library's types rule out.
#[derive(Debug)]
pub(crate) struct DoesNotCompile;

impl fmt::Display for DoesNotCompile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the library's types rule this call out")
    }
}

impl std::error::Error for DoesNotCompile {}
