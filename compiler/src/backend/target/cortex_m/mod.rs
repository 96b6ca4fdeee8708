//! The targets of Arm's M profile, and the tools and boards that run their code.

mod dsp;
mod dsp_helpers;
mod helium;
mod thumb;

use super::Isa;
use super::description::{
    Architecture, Board, CSupport, CrossCompiler, Description, Emulation, Emulator, RustSupport,
};

pub static M0: Description =
    describe("cortex-m0", &thumb::Thumb, &BASELINE, &MPS2_AS_M0, "thumbv6m-none-eabi");
pub static M4: Description =
    describe("cortex-m4", &dsp::Dsp, &WITH_DSP, &MPS2_AN386, "thumbv7em-none-eabihf");
pub static M55: Description =
    describe("cortex-m55", &helium::Helium, &WITH_HELIUM, &MPS3_AN547, "thumbv8m.main-none-eabihf");

const fn describe(
    name: &'static str,
    isa: &'static dyn Isa,
    architecture: &'static Architecture,
    board: &'static Board,
    rust_target: &'static str,
) -> Description {
    let emulation =
        Some(Emulation { compiler: &COMPILER, rust_target, board: Some(board), cpu: None, process: None });
    Description { name, isa, architecture, without_matrix_unit: None, emulation }
}

const BASELINE: Architecture = Architecture {
    c: |_| CSupport { preamble: BASELINE_GUARD.into(), ..CSupport::default() },
    rust: Some(RustSupport {
        wrong_machine: "not(all(target_arch = \"arm\", target_endian = \"little\"))",
        complaint: "is for a little-endian Cortex-M; compile it for the portable target",
        ..RustSupport::PLAIN
    }),
    ..Architecture::MICROCONTROLLER
};

const WITH_DSP: Architecture =
    Architecture { c: |_| CSupport { preamble: DSP_GUARD.into(), ..CSupport::default() }, ..BASELINE };

/// Stable Rust has neither intrinsics nor registers for Helium.
const WITH_HELIUM: Architecture = Architecture { rust: None, ..WITH_DSP };

const BASELINE_GUARD: &str = r#"
#if !defined(__arm__) || defined(__ARM_BIG_ENDIAN)
#error "This code needs a little-endian Arm core. Check the compiler, or use the portable target."
#endif
"#;

const DSP_GUARD: &str = r#"
#if !defined(__ARM_FEATURE_SIMD32) || defined(__ARM_BIG_ENDIAN)
#error "This code needs a little-endian core with the DSP extension. Check -mcpu, or use the cortex-m0 target."
#endif
"#;

const COMPILER: CrossCompiler = CrossCompiler {
    program: "arm-none-eabi-gcc",
    variable: "CC_CORTEX_M",
    package: "gcc-arm-none-eabi",
    library_package: Some("libnewlib-arm-none-eabi"),
    linker_package: None,
};

const MPS2_AN386: Board = Board {
    name: "mps2-an386",
    emulator: Emulator { program: "qemu-system-arm", package: "qemu-system-arm" },
    emulator_flags: &[],
    startup: include_str!("board.c"),
    macros: &[("CLOCK_HERTZ", 25_000_000), ("FPGA_REGISTERS", 0x4002_8000)],
    compiler_flags: &["-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-nostartfiles"],
    stack_address: 0x2000_0000,
    ram_address: 0x2100_0000,
    ram_bytes: 16 << 20,
};

/// QEMU's only board with a Cortex-M0 has 16 KB of RAM. This one's core is told to fault on unaligned accesses too.
const MPS2_AS_M0: Board =
    Board { compiler_flags: &["-mcpu=cortex-m0plus", "-mthumb", "-nostartfiles"], ..MPS2_AN386 };

const MPS3_AN547: Board = Board {
    name: "mps3-an547",
    macros: &[("CLOCK_HERTZ", 32_000_000), ("FPGA_REGISTERS", 0x4930_2000)],
    compiler_flags: &["-mcpu=cortex-m55", "-mthumb", "-mfloat-abi=hard", "-nostartfiles"],
    ram_address: 0x6000_0000,
    ram_bytes: 1 << 30,
    ..MPS2_AN386
};
