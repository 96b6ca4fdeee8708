//! The AArch64 targets, and the tools and the board that run their code on other machines.

use super::{Aarch64, cpu};
use crate::backend::code::MemoryPolicy;
use crate::backend::target::Target;
use crate::backend::target::description::{
    Architecture, Board, CrossCompiler, Description, Emulation, Emulator, MOST_BYTES_64_BIT, Process,
    RustSupport,
};
use crate::backend::view::ALIGNMENT;

pub static NEON: Description = describe("aarch64-neon", &Aarch64 { features: &[] }, "cortex-a53");
pub static DOTPROD: Description =
    describe("aarch64-dotprod", &Aarch64 { features: &["dotprod"] }, "neoverse-n1");
pub static I8MM: Description =
    describe("aarch64-i8mm", &Aarch64 { features: &["dotprod", "i8mm"] }, "max,sve=off");

/// Where a single table of costs is wanted, it has that of the commonest CPUs.
pub static ANY: Description = Description {
    architecture: &Architecture { runs_here: |_| cpu::detected(&[]), ..ARCHITECTURE },
    ..describe("aarch64", &Aarch64 { features: &["dotprod"] }, "max,sve=off")
};
pub const MEMBERS: [Target; 3] = [Target::Aarch64Neon, Target::Aarch64Dotprod, Target::Aarch64I8mm];

const fn describe(name: &'static str, isa: &'static Aarch64, cpu: &'static str) -> Description {
    let emulation = Some(Emulation {
        compiler: &COMPILER,
        rust_target: "aarch64-unknown-linux-gnu",
        board: Some(&VIRT),
        cpu: Some(cpu),
        process: Some(&LINUX),
    });
    Description { name, isa, architecture: &ARCHITECTURE, without_matrix_unit: None, emulation }
}

const ARCHITECTURE: Architecture = Architecture {
    runs_here: |isa| cpu::detected(isa.requirements().features),
    most_bytes: MOST_BYTES_64_BIT,
    memory_policy: MemoryPolicy::Ample,
    constant_alignment: ALIGNMENT,
    c: cpu::c_support,
    rust: Some(RustSupport {
        wrong_machine: "not(all(target_arch = \"aarch64\", target_endian = \"little\"))",
        complaint: "is for little-endian AArch64; compile it for the portable target",
        imports: "use core::arch::aarch64::*;\n",
        cpu_test: cpu::rust_test,
        ..RustSupport::PLAIN
    }),
};

const COMPILER: CrossCompiler = CrossCompiler {
    program: "aarch64-linux-gnu-gcc",
    variable: "CC_AARCH64",
    package: "gcc-aarch64-linux-gnu",
    library_package: Some("libc6-dev-arm64-cross"),
    linker_package: None,
};

const LINUX: Process = Process {
    emulator: Emulator { program: "qemu-aarch64", package: "qemu-user" },
    emulator_flags: &[],
    compiler_flags: &["-static"],
    support: None,
};

/// QEMU puts a device tree at the start of its gigabyte, which the stack may overwrite but no section overlap.
const VIRT: Board = Board {
    name: "virt",
    emulator: Emulator { program: "qemu-system-aarch64", package: "qemu-system-arm" },
    emulator_flags: &["-m", "1G"],
    startup: include_str!("board.c"),
    macros: &[],
    compiler_flags: &[
        "-static",
        "-nostdlib",
        "-mno-outline-atomics",
        "-U_FORTIFY_SOURCE",
        "-Wl,--build-id=none",
    ],
    stack_address: 0x4000_0000,
    ram_address: 0x4020_0000,
    ram_bytes: 1022 << 20,
};
