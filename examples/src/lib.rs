//! The glue between hpke-kit and real protocols. Each module stands alone: copy the one you need.

pub mod device;
pub mod ohttp;
