//! HPKE over any provider of primitives.
