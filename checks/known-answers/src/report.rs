//! One printed line for each check, and the verdict.

use core::fmt::{self, Debug, Write};

use hpke_kit::{Algorithm, AnySuite, Error};

/// Prints and counts checks.
pub struct Report<'a> {
    out: &'a mut dyn Write,
    passed: u32,
    failed: u32,
}

impl<'a> Report<'a> {
    /// Runs `checks`, printing to `out`. True if there were some and all passed.
    pub fn run(out: &'a mut dyn Write, checks: impl FnOnce(&mut Self)) -> bool {
        let mut report = Self {
            out,
            passed: 0,
            failed: 0,
        };
        checks(&mut report);
        let Self { passed, failed, .. } = report;
        report.print(format_args!("{passed} passed, {failed} failed"));
        passed > 0 && failed == 0
    }

    /// Records the check `what` of the suite `S`.
    pub fn record<S: AnySuite, T: Debug + PartialEq>(
        &mut self,
        what: &str,
        found: Result<T, Error>,
        expected: T,
    ) {
        let name = format_args!("{what}: {} ({})", S::Kem::NAME, S::libraries());
        if found.as_ref() == Ok(&expected) {
            self.passed += 1;
            self.print(format_args!("ok    {name}"));
        } else {
            self.failed += 1;
            self.print(format_args!(
                "FAIL  {name}: expected {expected:x?}, found {found:x?}"
            ));
        }
    }

    fn print(&mut self, line: fmt::Arguments) {
        // The verdict does not depend on the console.
        let _ = writeln!(self.out, "{line}");
    }
}
