//! A bar on a terminal, and a line at every tenth of the way in a log.

use std::time::Instant;

use anyhow::Result;
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

pub(super) struct Progress {
    pub(super) bar: ProgressBar,
    start: Instant,
    done_before: u64,
}

impl Progress {
    /// One run can span several passes, whose rows come before and after this one's.
    pub(super) fn new(done_before: u64, own: u64, left_after: u64) -> Result<Self> {
        let style = ProgressStyle::with_template("{bar:24} {pos}/{len} {prefix} {wide_msg}")?;
        let bar = ProgressBar::new(done_before + own + left_after);
        Ok(Self {
            bar: bar.with_style(style).with_position(done_before),
            start: Instant::now(),
            done_before,
        })
    }

    pub(super) fn step(&self) {
        self.bar.inc(1);
        let (done, total) = (self.bar.position(), self.bar.length().unwrap_or(1));
        let left = self
            .start
            .elapsed()
            .mul_f64((total - done) as f64 / (done - self.done_before) as f64);
        let left = format!("about {} left", HumanDuration(left));
        if self.bar.is_hidden() && done * 10 / total > (done - 1) * 10 / total {
            eprintln!("{done}/{total}, {left}");
        }
        self.bar.set_prefix(left);
    }
}
