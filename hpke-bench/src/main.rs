//! The studies of this build. `cargo xtask bench` builds and runs it.

use hpke_bench::{lab, studies};

#[global_allocator]
static ALLOCATOR: lab::CountingAllocator = lab::CountingAllocator;

fn main() -> anyhow::Result<()> {
    studies::main()
}
