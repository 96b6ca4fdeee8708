//! The RISC-V target, and the tools and the board that run its code.

mod isa;

use super::description::{Architecture, Board, CSupport, CrossCompiler, Description, Emulation, Emulator};

pub static RV32IMC: Description = Description {
    name: "rv32imc",
    isa: &isa::Rv32,
    architecture: &Architecture {
        c: |_| CSupport { preamble: GUARD.into(), ..CSupport::default() },
        ..Architecture::MICROCONTROLLER
    },
    without_matrix_unit: None,
    emulation: Some(Emulation {
        compiler: &COMPILER,
        rust_target: "riscv32imc-unknown-none-elf",
        board: Some(&VIRT),
        cpu: None,
        process: None,
    }),
};

const GUARD: &str = r#"
#if !defined(__riscv) || __riscv_xlen != 32 || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "This code needs a little-endian 32-bit RISC-V core. Check -march, or use the portable target."
#endif
"#;

const COMPILER: CrossCompiler = CrossCompiler {
    program: "riscv64-unknown-elf-gcc",
    variable: "CC_RISCV",
    package: "gcc-riscv64-unknown-elf",
    library_package: Some("picolibc-riscv64-unknown-elf"),
    linker_package: None,
};

/// The core starts at the first byte of RAM, and QEMU puts a device tree near the last.
const VIRT: Board = Board {
    name: "virt",
    emulator: Emulator { program: "qemu-system-riscv32", package: "qemu-system-misc" },
    emulator_flags: &["-m", "1G", "-bios", "none"],
    compiler_flags: &["--specs=picolibc.specs", "-march=rv32imc", "-mabi=ilp32", "-nostartfiles"],
    startup: include_str!("board.c"),
    macros: &[],
    stack_address: 0xBF00_0000,
    ram_address: 0x8000_0000,
    ram_bytes: 1000 << 20,
};
