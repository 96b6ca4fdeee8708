//! The WebAssembly target, and the tools that run its code.

use super::Wasm;
use crate::backend::code::MemoryPolicy;
use crate::backend::target::description::{
    Architecture, CSupport, CrossCompiler, Description, Emulation, Emulator, Process, RustSupport,
};
use crate::backend::view::ALIGNMENT;

pub static SIMD128: Description = Description {
    name: "wasm-simd128",
    isa: &Wasm,
    architecture: &ARCHITECTURE,
    without_matrix_unit: None,
    emulation: Some(Emulation {
        compiler: &COMPILER,
        rust_target: "wasm32-unknown-unknown",
        board: None,
        cpu: None,
        process: Some(&NODE),
    }),
};

const ARCHITECTURE: Architecture = Architecture {
    runs_here: |_| false,
    most_bytes: i32::MAX as u64,
    memory_policy: MemoryPolicy::Ample,
    constant_alignment: ALIGNMENT,
    c: |_| CSupport { attributes: r#", target("simd128,bulk-memory")"#.into(), ..CSupport::default() },
    rust: Some(RustSupport {
        wrong_machine: "not(target_arch = \"wasm32\")",
        complaint: "is for WebAssembly; compile it for the portable target",
        imports: "use core::arch::wasm32::{v128 as v128_t, *};\n",
        spell: super::spelling::in_rust,
        ..RustSupport::PLAIN
    }),
};

const COMPILER: CrossCompiler = CrossCompiler {
    program: "clang-19",
    variable: "CC_WASM",
    package: "clang-19",
    library_package: None,
    linker_package: Some("lld-19"),
};

/// Node would start with its baseline compiler, whose code is several times slower.
const NODE: Process = Process {
    emulator: Emulator { program: "node", package: "nodejs" },
    emulator_flags: &["--no-liftoff", "--eval", include_str!("host.js"), "--"],
    compiler_flags: &[
        "--target=wasm32",
        "-mbulk-memory",
        "-nostdlib",
        "-Wl,--no-entry,--allow-undefined,--stack-first,-z,stack-size=1048576",
    ],
    support: Some(include_str!("support.c")),
};
