//! The counts that `cargo xtask bench --check` compares between two commits.

fn main() -> anyhow::Result<()> {
    hpke_bench::gate::main()
}
