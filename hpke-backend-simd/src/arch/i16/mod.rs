//! Vectors of signed 16-bit lanes.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(test)]
mod emulated;
mod lanes;
#[cfg(target_arch = "x86_64")]
mod packing;
#[cfg(target_arch = "x86_64")]
mod vbmi;

#[cfg(test)]
pub(crate) use emulated::Emulated16;
pub(crate) use lanes::Lanes16;
