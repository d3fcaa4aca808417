//! A forked copy of this process, under `ptrace`.

#![allow(unsafe_code)]

use std::arch::x86_64::__cpuid_count;
use std::ffi::{CStr, c_long, c_uint};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;
use std::{io, mem, ptr};

pub(super) use libc::user_regs_struct as Registers;

use super::Fault;
use crate::case::mark;

const NT_X86_XSTATE: u64 = 0x202;
const XMM_OFFSET: usize = 160;
/// Where the upper halves of `ymm0` to `ymm15`, and the mask registers, are in an XSAVE area.
static YMM_OFFSET: LazyLock<usize> = LazyLock::new(|| __cpuid_count(0xd, 2).ebx as usize);
static MASK_OFFSET: LazyLock<usize> = LazyLock::new(|| __cpuid_count(0xd, 5).ebx as usize);

/// Stopped whenever none of its methods is running, and killed on drop.
pub(super) struct Child(libc::pid_t);

impl Child {
    /// Runs `work` up to its first mark. Its result is left at one last mark.
    pub(super) fn fork(work: impl FnOnce() -> u64) -> Result<Self, Fault> {
        // SAFETY: this program has one thread, so the child inherits no held lock.
        match unsafe { libc::fork() } {
            -1 => Err(failure("fork")),
            0 => {
                // SAFETY: neither call takes a pointer.
                let is_traced = unsafe {
                    libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                    libc::ptrace(libc::PTRACE_TRACEME, 0, 0u64, 0u64) == 0
                };
                if !is_traced {
                    eprintln!("ptrace: {}", io::Error::last_os_error());
                } else if let Ok(result) = catch_unwind(AssertUnwindSafe(work)) {
                    mark(result);
                }
                // SAFETY: ends the child without running the parent's destructors.
                unsafe { libc::_exit(1) }
            }
            pid => {
                let mut child = Self(pid);
                child.wait()?;
                Ok(child)
            }
        }
    }

    pub(super) fn step(&mut self) -> Result<Registers, Fault> {
        self.request(libc::PTRACE_SINGLESTEP, 0, 0)?;
        self.wait()?;
        self.registers()
    }

    pub(super) fn run_to_mark(&mut self) -> Result<Registers, Fault> {
        self.request(libc::PTRACE_CONT, 0, 0)?;
        self.wait()?;
        self.registers()
    }

    /// Runs until the instruction at `address` is next.
    pub(super) fn run_to(&mut self, address: u64) -> Result<Registers, Fault> {
        const INT3: u64 = 0xcc;
        let code = self.read(address)?;
        self.request(libc::PTRACE_POKETEXT, address, code & !0xff | INT3)?;
        let mut registers = self.run_to_mark()?;
        if registers.rip != address + 1 {
            return Err(Fault::Child("the child stopped in the wrong place".into()));
        }
        registers.rip = address;
        self.request(libc::PTRACE_POKETEXT, address, code)?;
        let rip = mem::offset_of!(Registers, rip) as u64;
        self.request(libc::PTRACE_POKEUSER, rip, address)?;
        Ok(registers)
    }

    pub(super) fn read(&self, address: u64) -> Result<u64, Fault> {
        // SAFETY: `errno` is this thread's. Only it tells a failure from a word of all ones.
        unsafe { *libc::__errno_location() = 0 };
        Ok(self.request(libc::PTRACE_PEEKTEXT, address, 0)? as u64)
    }

    pub(super) fn registers(&self) -> Result<Registers, Fault> {
        // SAFETY: its fields are all integers.
        let mut registers: Registers = unsafe { mem::zeroed() };
        let out = ptr::from_mut(&mut registers).expose_provenance();
        self.request(libc::PTRACE_GETREGS, 0, out as u64)?;
        Ok(registers)
    }

    pub(super) fn vectors(&self) -> Result<Vectors, Fault> {
        let mut area = [0; 2048];
        let mut buffer = libc::iovec {
            iov_base: area.as_mut_ptr().cast(),
            iov_len: area.len(),
        };
        let out = ptr::from_mut(&mut buffer).expose_provenance();
        self.request(libc::PTRACE_GETREGSET, NT_X86_XSTATE, out as u64)?;
        Ok(Vectors(area))
    }

    fn request(&self, request: c_uint, address: u64, data: u64) -> Result<c_long, Fault> {
        // SAFETY: only `registers` and `vectors` make requests that write to this process, each
        // into a live buffer of the size that the request takes.
        match unsafe { libc::ptrace(request as _, self.0, address, data) } {
            -1 if io::Error::last_os_error().raw_os_error() != Some(0) => Err(failure("ptrace")),
            answer => Ok(answer),
        }
    }

    fn wait(&mut self) -> Result<(), Fault> {
        let mut status = 0;
        // SAFETY: `status` outlives the call.
        if unsafe { libc::waitpid(self.0, &mut status, 0) } == -1 {
            return Err(failure("waitpid"));
        }
        if !libc::WIFSTOPPED(status) {
            // Its id is free again, and must not be killed.
            self.0 = 0;
            return Err(Fault::Child("the child ended early".into()));
        }
        match libc::WSTOPSIG(status) {
            libc::SIGTRAP => Ok(()),
            signal => Err(Fault::Child(format!("the child got signal {signal}"))),
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if self.0 > 0 {
            // SAFETY: the id is that of our own child, not yet reaped, and the status may be null.
            unsafe {
                libc::kill(self.0, libc::SIGKILL);
                libc::waitpid(self.0, ptr::null_mut(), 0);
            }
        }
    }
}

/// The start of an XSAVE area.
pub(super) struct Vectors([u8; 2048]);

impl Vectors {
    pub(super) fn mask(&self, number: usize) -> u64 {
        u64::from_le_bytes(self.0[*MASK_OFFSET..].as_chunks().0[number])
    }

    pub(super) fn ymm(&self, number: usize) -> impl Iterator<Item = u8> {
        [XMM_OFFSET, *YMM_OFFSET]
            .into_iter()
            .flat_map(move |offset| self.0[offset..].as_chunks::<16>().0[number])
    }
}

/// Parent and children take turns, which is several times faster on one CPU than across two.
pub(super) fn stay_on_this_cpu() {
    // SAFETY: an empty set is all zeros, and it outlives the calls. A failure only costs time.
    unsafe {
        let mut set = mem::zeroed();
        libc::CPU_SET(libc::sched_getcpu().max(0) as usize, &mut set);
        libc::sched_setaffinity(0, size_of_val(&set), &set);
    }
}

/// An address in a child's code, as the arguments that make `addr2line` name its function.
pub(super) fn describe(address: u64) -> String {
    // SAFETY: `dladdr` only looks the address up. If it succeeds, the name is a live C string.
    unsafe {
        let mut info: libc::Dl_info = mem::zeroed();
        if libc::dladdr(ptr::without_provenance(address as usize), &mut info) == 0 {
            return format!("{address:#x}");
        }
        let file = CStr::from_ptr(info.dli_fname).to_string_lossy();
        let offset = address - info.dli_fbase as u64;
        format!("`addr2line -Cfie {file} {offset:#x}`")
    }
}

fn failure(call: &str) -> Fault {
    Fault::Child(format!("{call}: {}", io::Error::last_os_error()))
}
