//! A provider or a peer, as something that turns tasks into workloads.

use anyhow::Result;

use crate::fixture::Fixture;
use crate::task::{Ids, Task};
use crate::workload::{Call, Output, Work, Workload};

/// Makes the call for a fixture's task, unless it is not one that it knows.
pub(crate) type Adapter = fn(&Fixture) -> Result<Option<Call>>;

/// A named column of the tables, with the suites that it can run.
#[derive(Clone)]
pub struct Contender {
    name: &'static str,
    /// Each with its suite, or with none if it takes any.
    adapters: Vec<(Option<Ids>, Adapter)>,
    libraries: Vec<(Ids, String)>,
}

impl Contender {
    /// A contender that can run nothing yet.
    pub fn new(name: &'static str) -> Self {
        Self {
            name,
            adapters: Vec::new(),
            libraries: Vec::new(),
        }
    }

    pub(crate) fn with(mut self, ids: Option<Ids>, adapter: Adapter) -> Self {
        self.adapters.push((ids, adapter));
        self
    }

    pub(crate) fn crediting(mut self, ids: Ids, libraries: String) -> Self {
        self.libraries.push((ids, libraries));
        self
    }

    pub(crate) fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    pub(crate) fn name(&self) -> &'static str {
        self.name
    }

    pub(crate) fn libraries(&self, ids: Ids) -> String {
        let found = self.libraries.iter().find(|(own, _)| *own == ids);
        found
            .map(|(_, libraries)| libraries.clone())
            .unwrap_or_default()
    }

    pub(crate) fn workload(&self, task: Task) -> Result<Option<Workload>> {
        if self.adapters(task.ids).next().is_none() {
            return Ok(None);
        }
        let fixture = Fixture::new(task)?;
        self.call(&fixture)?
            .map(|call| fixture.check(Work::Call(call)))
            .transpose()
    }

    pub(crate) fn call(&self, fixture: &Fixture) -> Result<Option<Call>> {
        let mut offers = self.adapters(fixture.task.ids).map(|adapt| adapt(fixture));
        offers.find_map(Result::transpose).transpose()
    }

    fn adapters(&self, ids: Ids) -> impl Iterator<Item = Adapter> {
        let fitting = self
            .adapters
            .iter()
            .filter(move |(own, _)| own.is_none_or(|own| own == ids));
        fitting.map(|(_, adapter)| *adapter)
    }
}

/// An adapter's answer when it has a call to offer.
pub(crate) fn call(
    work: impl FnMut(&mut [u8], &mut Output) -> Result<()> + 'static,
) -> Result<Option<Call>> {
    Ok(Some(Box::new(work)))
}
