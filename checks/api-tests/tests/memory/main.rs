//! What the library allocates, and what it leaves in memory that it frees.

mod allocations;
mod heap;
mod wiping;

use hpke_backend_simd::Simd;
use hpke_kit::aead::{Aes128Gcm, ChaCha20Poly1305};
use hpke_kit::kdf::HkdfSha256;
use hpke_kit::kem::{MlKem768, X25519};
use hpke_kit::{Libcrux, Ring, RustCrypto, provide};

struct Mixed;
provide!(Mixed: Ring => HkdfSha256, Aes128Gcm, ChaCha20Poly1305);
provide!(Mixed: RustCrypto => X25519);
provide!(Mixed: Libcrux => MlKem768);

struct OnLanes;
provide!(OnLanes: Simd<RustCrypto> => Aes128Gcm, ChaCha20Poly1305);
provide!(OnLanes: RustCrypto => X25519, HkdfSha256);
