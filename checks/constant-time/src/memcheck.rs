//! Secrets as undefined memory: valgrind's memcheck reports each branch or address that depends on
//! one.

use std::hint::black_box;

const RUNNING_ON_VALGRIND: usize = 0x1001;
const COUNT_ERRORS: usize = 0x1201;
const MAKE_MEM_UNDEFINED: usize = 0x4d43_0001;
const MAKE_MEM_DEFINED: usize = 0x4d43_0002;
const GET_VBITS: usize = 0x4d43_0008;

pub(crate) fn is_running() -> bool {
    request(RUNNING_ON_VALGRIND, [0; 3]) != 0
}

pub(crate) fn mark_secret(bytes: &mut [u8]) {
    request(
        MAKE_MEM_UNDEFINED,
        [bytes.as_mut_ptr() as usize, bytes.len(), 0],
    );
}

pub(crate) fn mark_public(bytes: &mut [u8]) {
    request(
        MAKE_MEM_DEFINED,
        [bytes.as_mut_ptr() as usize, bytes.len(), 0],
    );
}

/// Fails unless every byte depends on a secret. That shows that the marks went all the way through
/// the code under test, so that its silence means something.
#[track_caller]
pub(crate) fn assert_secret(bytes: &[u8]) {
    let mut undefined = vec![0u8; bytes.len()];
    request(
        GET_VBITS,
        [
            bytes.as_ptr() as usize,
            undefined.as_mut_ptr() as usize,
            bytes.len(),
        ],
    );
    assert!(
        !bytes.is_empty() && !undefined.contains(&0),
        "the result is not marked as secret"
    );
}

/// Runs `work`, and says whether memcheck had nothing to report.
pub(crate) fn is_clean(work: impl FnOnce()) -> bool {
    let before = request(COUNT_ERRORS, [0; 3]);
    work();
    request(COUNT_ERRORS, [0; 3]) == before
}

/// Leaks of each kind, which memcheck must report.
pub(crate) const PLANTED: &[(&str, fn())] = &[
    ("a branch on a secret", || {
        if planted_secret()[0] & 1 == 1 {
            std::thread::yield_now();
        }
    }),
    ("an index by a secret", || {
        black_box(black_box(&[0u8; 256])[usize::from(planted_secret()[0])]);
    }),
    ("a zero check that stops early", || {
        let mut secret = planted_secret();
        mark_public(&mut secret[16..17]);
        black_box(secret.iter().all(|&byte| black_box(byte) == 0));
    }),
];

fn planted_secret() -> [u8; 32] {
    let mut secret = [1; 32];
    mark_secret(&mut secret);
    secret
}

/// A client request, as `valgrind.h` defines them. Gives 0 outside valgrind.
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
fn request(code: usize, [a, b, c]: [usize; 3]) -> usize {
    let mut answer = 0;
    // SAFETY: on a CPU this does nothing, as the rotations add up to 128 bits. Under valgrind, only
    // `GET_VBITS` writes to memory, and its one caller passes a buffer of the right length.
    unsafe {
        std::arch::asm!(
            "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
            in("rax") &[code, a, b, c, 0, 0],
            inout("rdx") answer,
            options(nostack),
        );
    }
    answer
}

#[cfg(not(target_arch = "x86_64"))]
fn request(_: usize, _: [usize; 3]) -> usize {
    0
}
