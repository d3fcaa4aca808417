//! Every test that needs the backends, in one binary, since linking is slow.

mod any_bytes;
mod broken;
mod hkdf_crate;
mod hpke_crate;
mod kit;
mod providers;
mod support;
mod typed;
