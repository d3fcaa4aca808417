//! Every test that needs the backends, in one binary, since linking is slow.

mod kit;
mod providers;
