//! The public API's behaviour on every provider. One binary, because linking is slow.

mod contexts;
mod failing_parts;
mod faults;
mod load;
mod misuse;
mod runtime_suites;
mod secrecy;
mod support;
