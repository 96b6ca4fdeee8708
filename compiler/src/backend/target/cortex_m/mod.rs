//! The targets of Arm's M profile, and the tools and boards that run their code.

mod dsp;
mod helium;

use super::Isa;
use super::description::{Architecture, Board, CSupport, CrossCompiler, Description, Emulation, Emulator};
use crate::backend::code::MemoryPolicy;

pub static M4: Description = describe("cortex-m4", &dsp::Dsp, &MPS2_AN386);
pub static M55: Description = describe("cortex-m55", &helium::Helium, &MPS3_AN547);

const fn describe(name: &'static str, isa: &'static dyn Isa, board: &'static Board) -> Description {
    let emulation = Some(Emulation { compiler: &COMPILER, board, cpu: None, linux: None });
    Description { name, isa, architecture: &ARCHITECTURE, without_matrix_unit: None, emulation }
}

const ARCHITECTURE: Architecture = Architecture {
    runs_here: |_| false,
    most_bytes: i32::MAX as u64,
    memory_policy: MemoryPolicy::Modest,
    // Flash is scarce.
    constant_alignment: size_of::<i64>(),
    c: |_| CSupport { preamble: GUARD.into(), ..CSupport::default() },
    rust: None,
};

const GUARD: &str = r#"
#if !defined(__ARM_FEATURE_SIMD32) || defined(__ARM_BIG_ENDIAN)
#error "This code needs a little-endian core with the DSP extension. Check -mcpu, or use the portable target."
#endif
"#;

const COMPILER: CrossCompiler = CrossCompiler {
    program: "arm-none-eabi-gcc",
    variable: "CC_CORTEX_M",
    package: "gcc-arm-none-eabi",
    library_package: "libnewlib-arm-none-eabi",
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

const MPS3_AN547: Board = Board {
    name: "mps3-an547",
    macros: &[("CLOCK_HERTZ", 32_000_000), ("FPGA_REGISTERS", 0x4930_2000)],
    compiler_flags: &["-mcpu=cortex-m55", "-mthumb", "-mfloat-abi=hard", "-nostartfiles"],
    ram_address: 0x6000_0000,
    ram_bytes: 1 << 30,
    ..MPS2_AN386
};
