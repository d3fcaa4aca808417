//! Describing the machine and the build.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use hpke_bench_report::{Build, Machine};

const MEASURED_CRATES: &str = "aes-gcm argon2 aws-lc-rs aws-lc-sys blake3 chacha20poly1305 \
    curve25519-dalek fiat-crypto hkdf hmac hpke hpke-kit hpke-ng hpke-rs k256 libcrux-ml-kem ml-dsa ml-kem \
    p256 p384 p521 rayon ring rustls sha2 sha3 shake turboshake x25519-dalek";

pub(super) fn machine() -> Machine {
    let (cpu, os) = if cfg!(target_os = "macos") {
        let version = output("sw_vers", &["-productVersion"]);
        (
            output("sysctl", &["-n", "machdep.cpu.brand_string"]),
            version.map(|version| format!("macOS {version}")),
        )
    } else {
        let read = |path| fs::read_to_string(path).unwrap_or_default();
        let name = field(&read("/etc/os-release"), "PRETTY_NAME", '=');
        let both: Vec<_> = [name, output("uname", &["-sr"])]
            .into_iter()
            .flatten()
            .collect();
        (
            linux_cpu(&read("/proc/cpuinfo")),
            (!both.is_empty()).then(|| both.join(", ")),
        )
    };
    Machine {
        cpu: cpu.unwrap_or_else(|| "unknown".into()),
        arch: std::env::consts::ARCH.into(),
        cores: std::thread::available_parallelism().map_or(1, usize::from),
        features: features()
            .into_iter()
            .filter(|(_, present)| *present)
            .map(|(name, _)| name.into())
            .collect(),
        os: os.unwrap_or_else(|| std::env::consts::OS.into()),
    }
}

pub(super) fn build() -> Build {
    let describe = [
        "-C",
        env!("CARGO_MANIFEST_DIR"),
        "describe",
        "--always",
        "--dirty",
        "--abbrev=12",
        "--exclude=*",
    ];
    Build {
        compiler: env!("BUILD_COMPILER").into(),
        flags: concat!(env!("BUILD_FLAGS"), ", ", env!("BUILD_LTO")).into(),
        commit: output("git", &describe).unwrap_or_else(|| "unknown".into()),
        crates: versions(
            &fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../Cargo.lock"))
                .unwrap_or_default(),
        ),
    }
}

/// Names each peer with its version, or with the reason that it was not run or not masked.
#[cfg(feature = "peer-libraries")]
pub(super) fn note_peers(results: &mut hpke_bench_report::Results, partly_masked: bool) {
    let earlier = std::mem::take(&mut results.peers);
    for rival in crate::peers::all() {
        let known = earlier.iter().find(|peer| peer.name == rival.name);
        let mut peer = known.cloned().unwrap_or_default();
        peer.name = rival.name.into();
        match rival.peer() {
            Ok(loaded) => {
                let package = rival.name.split(' ').next().unwrap_or_default();
                // An older version in the lockfile is another crate's dependency.
                let locked = results
                    .build
                    .crates
                    .get(package)
                    .and_then(|all| all.last().cloned());
                peer.version = loaded.version.clone().or(locked).unwrap_or_default();
            }
            Err(error) => peer.not_run = Some(format!("{error:#}")),
        }
        if partly_masked && rival.kind == crate::peers::Kind::OnRustCrates {
            peer.not_masked = Some("it asks the CPU, and `cpuid` cannot be trapped here".into());
        }
        results.peers.push(peer);
    }
}

fn versions(lockfile: &str) -> BTreeMap<String, Vec<String>> {
    let mut crates = BTreeMap::<_, Vec<_>>::new();
    for package in lockfile.split("[[package]]") {
        if let Some((name, version)) =
            field(package, "name", '=').zip(field(package, "version", '='))
            && MEASURED_CRATES.split(' ').any(|measured| measured == name)
        {
            crates.entry(name).or_default().push(version);
        }
    }
    crates
}

/// Virtual machines often hide the model's name, and Arm has none, so the numbers come too.
fn linux_cpu(cpuinfo: &str) -> Option<String> {
    let numbers = ["cpu family", "model", "CPU implementer", "CPU part"];
    let numbers = numbers.map(|key| Some(format!("{key} {}", field(cpuinfo, key, ':')?)));
    let parts: Vec<_> = field(cpuinfo, "model name", ':')
        .into_iter()
        .chain(numbers.into_iter().flatten())
        .collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}

fn field(text: &str, key: &str, separator: char) -> Option<String> {
    let mut pairs = text.lines().filter_map(|line| line.split_once(separator));
    let (_, value) = pairs.find(|(name, _)| name.trim() == key)?;
    Some(value.trim().trim_matches('"').to_owned())
}

fn output(program: &str, args: &[&str]) -> Option<String> {
    let output = Command::new(program).args(args).output().ok()?;
    output
        .status
        .success()
        .then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

#[cfg(target_arch = "x86_64")]
fn features() -> Vec<(&'static str, bool)> {
    use std::arch::is_x86_feature_detected as has;
    vec![
        ("aes", has!("aes")),
        ("pclmulqdq", has!("pclmulqdq")),
        ("sha", has!("sha")),
        ("adx", has!("adx")),
        ("bmi2", has!("bmi2")),
        ("avx2", has!("avx2")),
        ("vaes", has!("vaes")),
        ("vpclmulqdq", has!("vpclmulqdq")),
        ("avx512f", has!("avx512f")),
        ("avx512vl", has!("avx512vl")),
        ("avx512ifma", has!("avx512ifma")),
    ]
}

#[cfg(target_arch = "aarch64")]
fn features() -> Vec<(&'static str, bool)> {
    use std::arch::is_aarch64_feature_detected as has;
    vec![
        ("neon", has!("neon")),
        ("aes", has!("aes")),
        ("pmull", has!("pmull")),
        ("sha2", has!("sha2")),
        ("sha3", has!("sha3")),
        ("dit", has!("dit")),
        ("sve", has!("sve")),
    ]
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn features() -> Vec<(&'static str, bool)> {
    Vec::new()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_a_cpu_of_either_architecture() {
        let x86 = "cpu family\t: 6\nmodel\t\t: 106\nmodel name\t: Some CPU @ 2.60GHz\n";
        assert_eq!(
            linux_cpu(x86).unwrap(),
            "Some CPU @ 2.60GHz, cpu family 6, model 106"
        );
        let arm = "CPU implementer\t: 0x41\nCPU part\t: 0xd0c\n";
        assert_eq!(
            linux_cpu(arm).unwrap(),
            "CPU implementer 0x41, CPU part 0xd0c"
        );
        assert_eq!(linux_cpu(""), None);
    }

    #[test]
    fn finds_the_locked_versions() {
        assert_eq!(build().crates["hpke-kit"], [env!("CARGO_PKG_VERSION")]);
    }
}
