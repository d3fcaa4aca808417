//! ML-KEM-512, -768 and -1024 of FIPS 203, on 32 lanes with AVX-512 or on 16 with AVX2.

mod encoding;
#[cfg(any(target_arch = "x86_64", test))]
mod engine;
mod field;
#[cfg(any(target_arch = "x86_64", test))]
mod keys;
mod ntt;
#[cfg(target_arch = "x86_64")]
pub mod probes;
#[cfg(target_arch = "x86_64")]
mod provider;
mod sampling;
mod scheme;
#[cfg(any(target_arch = "x86_64", test))]
mod self_check;
#[cfg(test)]
mod tests;

use hpke_core::primitive::Provider;
use hpke_pq::{MlKem512, MlKem768, MlKem1024};

use crate::path::Selection;
use crate::provider::Simd;

macro_rules! provide {
    ($($kem:ty),+) => {$(
        impl<P: Provider<$kem> + 'static, S: Selection> Provider<$kem> for Simd<P, S> {
            #[cfg(target_arch = "x86_64")]
            type Impl = provider::Impl<P, S>;
            #[cfg(not(target_arch = "x86_64"))]
            type Impl = P::Impl;
        }
    )+};
}

provide!(MlKem512, MlKem768, MlKem1024);
