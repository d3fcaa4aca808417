//! A peer whose suites are types, as a table of their functions by id.

use std::collections::HashMap;

use anyhow::{Context as _, Result};
use hpke_kit::dynamic::Suite;

use crate::case::{Case, Keys, Mode, ids};
use crate::peer::{Context, Peer};

pub(crate) struct Typed {
    pub(super) name: &'static str,
    pub(super) suites: HashMap<[u16; 3], Entry>,
}

pub(super) type NewSender = Result<(Vec<u8>, Context<'static>)>;

pub(super) struct Entry {
    pub(super) derive: fn(&[u8]) -> Result<Keys>,
    pub(super) sender: fn(&Case) -> NewSender,
    pub(super) receiver: fn(&Case, &[u8]) -> Result<Context<'static>>,
}

impl Typed {
    fn entry(&self, suite: Suite) -> Result<&Entry> {
        self.suites
            .get(&ids(suite))
            .context("the peer lacks this suite")
    }
}

impl Peer for Typed {
    fn name(&self) -> &str {
        self.name
    }

    fn supports(&self, suite: Suite, _: Mode) -> Result<bool> {
        Ok(self.suites.contains_key(&ids(suite)))
    }

    fn derive(&self, suite: Suite, ikm: &[u8]) -> Result<Option<Keys>> {
        (self.entry(suite)?.derive)(ikm).map(Some)
    }

    fn sender(&self, case: &Case) -> Result<(Vec<u8>, Context<'_>)> {
        (self.entry(case.suite)?.sender)(case)
    }

    fn receiver(&self, case: &Case, enc: &[u8]) -> Result<Context<'_>> {
        (self.entry(case.suite)?.receiver)(case, enc)
    }
}
