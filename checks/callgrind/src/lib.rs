//! Counting what one call does, by running this same program again under callgrind.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

const CALLS: u64 = 4;
/// The first is dropped: callgrind adds to it the calls made before counting began. The lesser of
/// the others leaves out rare work, such as reseeding a generator.
const REPEATS: usize = 3;

/// The `GLIBC_TUNABLES` that keep `memset` and `memcpy` to their vector loops. Callgrind counts a `rep` once for each byte.
pub const NO_REP: &str =
    "glibc.cpu.x86_rep_stosb_threshold=1000000000:glibc.cpu.x86_rep_movsb_threshold=1000000000";

/// What one call did.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Counts {
    /// Under valgrind, the CPU has no AVX-512.
    pub instructions: u64,
    /// Calls to the C allocator, so those of C libraries count as well as Rust's.
    pub allocations: u64,
    /// The mangled names of the functions that ran.
    pub functions: BTreeSet<String>,
    /// The size of those that are this program's own, where the laboratory could look it up.
    pub code_bytes: Option<u64>,
}

/// Whether valgrind can be started.
pub fn installed() -> bool {
    Command::new("valgrind")
        .arg("--version")
        .output()
        .is_ok_and(|output| output.status.success())
}

/// Runs this program with `args`, which must make it [`expose`] its calls.
pub fn count(args: &[impl AsRef<OsStr>]) -> Result<BTreeMap<String, Counts>> {
    let program = env::current_exe()?;
    let folder = program.with_file_name(format!("callgrind-{}", std::process::id()));
    fs::create_dir_all(&folder)?;
    let counts = count_in(&folder, &program, args);
    fs::remove_dir_all(&folder)?;
    counts
}

fn count_in(
    folder: &Path,
    program: &Path,
    args: &[impl AsRef<OsStr>],
) -> Result<BTreeMap<String, Counts>> {
    let output = Command::new("valgrind")
        .args([
            "--tool=callgrind",
            "--quiet",
            "--callgrind-out-file=dump",
            "--collect-atstart=no",
        ])
        .args([
            "--toggle-collect=hpke_callgrind_counted_region",
            "--dump-after=hpke_callgrind_counted_region",
        ])
        .args([
            "--demangle=no",
            "--compress-strings=no",
            "--compress-pos=no",
        ])
        .arg(program)
        .args(args)
        .env("GLIBC_TUNABLES", NO_REP)
        .current_dir(folder)
        .stderr(Stdio::inherit())
        .output()
        .context("cannot start valgrind, which counts instructions: is it installed?")?;
    ensure!(
        output.status.success(),
        "the run under callgrind failed: {}",
        output.status
    );
    let mut all = BTreeMap::new();
    for (index, name) in String::from_utf8(output.stdout)?.lines().enumerate() {
        let mut repeats = Vec::new();
        for dump in index * REPEATS + 2..=(index + 1) * REPEATS {
            let text = fs::read_to_string(folder.join(format!("dump.{dump}")));
            repeats.push(parse(&text.with_context(|| {
                format!("callgrind wrote no counts for `{name}`")
            })?));
        }
        let least = repeats.into_iter().min_by_key(|counts| counts.instructions);
        let least = least.filter(|counts| counts.instructions > 0);
        all.insert(
            name.to_owned(),
            least.with_context(|| format!("callgrind counted nothing in `{name}`"))?,
        );
    }
    Ok(all)
}

/// Wraps the part of a run that counts.
pub type Meter<'a> = &'a mut dyn FnMut(&mut dyn FnMut() -> Result<()>) -> Result<()>;

/// Announces `name`, and has `run` make so many calls under the meter, where callgrind counts.
pub fn expose(name: &str, mut run: impl FnMut(u64, Meter<'_>) -> Result<()>) -> Result<()> {
    run(CALLS, &mut |calls| calls())?;
    for _ in 0..REPEATS {
        let mut regions = 0;
        run(CALLS, &mut |calls| {
            regions += 1;
            hpke_callgrind_counted_region(calls)
        })?;
        ensure!(
            regions == 1,
            "the inputs of `{name}` are too long to count in one piece"
        );
    }
    println!("{name}");
    Ok(())
}

#[inline(never)]
#[allow(unsafe_code, reason = "`--dump-after` needs the exact symbol")]
// SAFETY: the name starts with this crate's, so no other symbol has it.
#[unsafe(no_mangle)]
fn hpke_callgrind_counted_region(calls: &mut dyn FnMut() -> Result<()>) -> Result<()> {
    // Using the result rules out a tail call, which callgrind might not see return.
    std::hint::black_box(calls())
}

fn parse(dump: &str) -> Counts {
    const ALLOCATORS: [&str; 5] = [
        "malloc",
        "calloc",
        "realloc",
        "posix_memalign",
        "aligned_alloc",
    ];
    let mut counts = Counts::default();
    let (mut function, mut callee) = ("", "");
    let mut lines = dump.lines();
    while let Some(line) = lines.next() {
        let number = |text: Option<&str>| text.and_then(|text| text.parse().ok()).unwrap_or(0_u64);
        match line.split_once('=') {
            // A name may end in a symbol version or a recursion depth.
            Some(("fn", name)) => function = name.split(['@', '\'']).next().unwrap_or(name),
            Some(("cfn", name)) => callee = name.split(['@', '\'']).next().unwrap_or(name),
            Some(("calls", rest)) => {
                if ALLOCATORS.contains(&callee) && !ALLOCATORS.contains(&function) {
                    counts.allocations += number(rest.split(' ').next());
                }
                // The next line is the callee's cost, which its own entry repeats.
                lines.next();
            }
            None if line.starts_with(|first: char| first.is_ascii_digit()) => {
                let cost = number(line.split(' ').nth(1));
                counts.instructions += cost;
                if cost > 0 {
                    counts.functions.insert(function.to_owned());
                }
            }
            _ => {}
        }
    }
    counts.instructions = counts.instructions.div_ceil(CALLS);
    counts.allocations = counts.allocations.div_ceil(CALLS);
    counts
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_dump_gives_own_costs_and_allocations_per_call() {
        let dump = "events: Ir\nsummary: 440\n\
                    fn=main\ncfn=seal\ncalls=4 0\n0 440\n\
                    fn=seal'2\n0 40\ncfn=realloc@@GLIBC\ncalls=8 0\n0 400\n\
                    fn=realloc\n0 100\ncfn=malloc\ncalls=8 0\n0 300\n\
                    fn=malloc\n0 300\ntotals: 440\n";
        let counts = super::parse(dump);
        assert_eq!((counts.instructions, counts.allocations), (110, 2));
        assert!(counts.functions.iter().eq(["malloc", "realloc", "seal"]));
    }
}
