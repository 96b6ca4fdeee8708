//! What the rest of the compiler knows of a target. Each architecture's folder fills these in.

use super::{Isa, Target};
use crate::backend::code::MemoryPolicy;

/// The facts of one target.
pub struct Description {
    /// What `--target` takes.
    pub name: &'static str,
    pub isa: &'static dyn Isa,
    pub architecture: &'static Architecture,
    /// The target that suffices for code that never uses this one's matrix unit.
    pub without_matrix_unit: Option<Target>,
    /// `None` if its code runs only on a CPU of its own.
    pub emulation: Option<Emulation>,
}

/// The facts that the targets of one architecture share.
pub struct Architecture {
    /// Whether this machine's CPU has a target's instructions.
    pub runs_here: fn(&dyn Isa) -> bool,
    /// The most memory that offsets can reach.
    pub most_bytes: u64,
    /// The most memory that kernels may spend on speed.
    pub memory_policy: MemoryPolicy,
    /// Constants start at a multiple of this: a cache line where there are caches, and otherwise the widest element.
    pub constant_alignment: usize,
    pub c: fn(&dyn Isa) -> CSupport,
    /// `None` if its code cannot be emitted as Rust.
    pub rust: Option<RustSupport>,
}

impl Architecture {
    /// What the 32-bit cores without caches share.
    pub const MICROCONTROLLER: Self = Self {
        runs_here: |_| false,
        most_bytes: i32::MAX as u64,
        memory_policy: MemoryPolicy::Modest,
        // Flash is scarce.
        constant_alignment: size_of::<i64>(),
        c: |_| CSupport::default(),
        rust: Some(RustSupport::PLAIN),
    };
}

/// The address space of a 64-bit process.
pub const MOST_BYTES_64_BIT: u64 = 1 << 47;

/// How a C file gets a target's extensions from the compiler without a flag, and asks the CPU for them.
/// A `$` in the texts stands for the model's prefix.
#[derive(Default)]
pub struct CSupport {
    /// Comes before the kernels: it rejects the wrong compiler settings, and defines what the helpers rely on.
    pub preamble: String,
    /// Ends each function's list of attributes.
    pub attributes: String,
    /// Defines what `cpu_tests` call. `{unasked}` stands for their answer on a system that cannot be asked.
    pub cpu_query: String,
    /// Calls that all give true on a CPU that can run the code.
    pub cpu_tests: Vec<String>,
}

/// How a Rust module uses a target's instructions, and rejects a machine that it is not for.
#[derive(Clone, Copy)]
pub struct RustSupport {
    /// The `cfg` condition under which the module must not compile.
    pub wrong_machine: &'static str,
    /// The error in that case, after "this model".
    pub complaint: &'static str,
    /// Whole lines that bring the intrinsics into scope.
    pub imports: &'static str,
    /// The call of an intrinsic, from its name in C and its arguments, if Rust writes it in another way.
    pub spell: fn(&str, &[String]) -> Option<String>,
    /// `None` if every CPU that the module compiles for can run it.
    pub cpu_test: fn(&dyn Isa) -> Option<RustCpuTest>,
}

impl RustSupport {
    /// For code that has no intrinsics.
    pub const PLAIN: Self = Self {
        wrong_machine: "target_endian = \"big\"",
        complaint: "is for little-endian machines",
        imports: "",
        spell: |_, _| None,
        cpu_test: |_| None,
    };
}

/// How a module asks the CPU for a target's features.
pub struct RustCpuTest {
    /// The lines of a function that gives true if the CPU has them all.
    pub body: Vec<String>,
    /// The name and source of each module that the body uses.
    pub modules: Vec<(&'static str, &'static str)>,
}

/// How a target's code is built and run on a machine of another architecture.
#[derive(Debug)]
pub struct Emulation {
    pub compiler: &'static CrossCompiler,
    /// What `rustc` calls the machine.
    pub rust_target: &'static str,
    /// Where instructions are counted. Without a board, the code is timed.
    pub board: Option<&'static Board>,
    /// QEMU's `-cpu`, if the board has a choice. It should have as little as possible beyond the target, so that a
    /// stray instruction faults.
    pub cpu: Option<&'static str>,
    /// Runs the code when nothing is counted. Without it, every run uses the board.
    pub process: Option<&'static Process>,
}

/// A program that runs another machine's programs, which talk through its standard input and output.
#[derive(Debug)]
pub struct Process {
    pub emulator: Emulator,
    pub emulator_flags: &'static [&'static str],
    pub compiler_flags: &'static [&'static str],
    /// The C that the driver stands on, where there is no POSIX, and so no threads.
    pub support: Option<&'static str>,
}

/// A C compiler for another machine, and the Debian packages of it and of its parts.
#[derive(Debug)]
pub struct CrossCompiler {
    pub program: &'static str,
    /// The environment variable with which a user names another.
    pub variable: &'static str,
    pub package: &'static str,
    /// `None` if programs are built without a C library.
    pub library_package: Option<&'static str>,
    /// `None` if it comes with the compiler.
    pub linker_package: Option<&'static str>,
}

/// A program that stands in for a machine, and its Debian package.
#[derive(Debug)]
pub struct Emulator {
    pub program: &'static str,
    pub package: &'static str,
}

/// A board that QEMU emulates, on which a program runs with no operating system.
#[derive(Debug)]
pub struct Board {
    /// QEMU's `-machine`.
    pub name: &'static str,
    pub emulator: Emulator,
    pub emulator_flags: &'static [&'static str],
    pub compiler_flags: &'static [&'static str],
    /// C for its start-up and its clock.
    pub startup: &'static str,
    /// The macros that `startup` needs.
    pub macros: &'static [(&'static str, u32)],
    pub stack_address: u32,
    /// Where its largest memory starts. That holds code, weights and tensors alike.
    pub ram_address: u32,
    pub ram_bytes: usize,
}
