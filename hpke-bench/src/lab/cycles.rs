//! The CPU's own cycle counter. Many virtual machines have none, and macOS does not offer it.

use anyhow::Result;

#[cfg(target_os = "linux")]
pub(super) struct CycleCounter(perf_event::Counter);

#[cfg(target_os = "linux")]
impl CycleCounter {
    pub(super) fn open() -> Option<Self> {
        let cycles = perf_event::events::Hardware::CPU_CYCLES;
        let mut counter = perf_event::Builder::new().kind(cycles).build().ok()?;
        counter.enable().ok()?;
        (counter.read().ok()? > 0).then_some(Self(counter))
    }

    pub(super) fn read(&mut self) -> Result<u64> {
        Ok(self.0.read()?)
    }
}

#[cfg(not(target_os = "linux"))]
pub(super) enum CycleCounter {}

#[cfg(not(target_os = "linux"))]
impl CycleCounter {
    pub(super) fn open() -> Option<Self> {
        None
    }

    pub(super) fn read(&mut self) -> Result<u64> {
        match *self {}
    }
}
