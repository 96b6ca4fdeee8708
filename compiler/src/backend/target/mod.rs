//! The machines that code is made for. Each architecture has a folder, which describes its targets.

mod aarch64;
mod bundle;
mod cortex_m;
mod description;
mod isa;
mod portable;
mod registers;
mod riscv;
mod wasm;
mod x86;

use std::fmt;
use std::str::FromStr;

pub use bundle::Bundle;
use description::{Architecture, Description};
pub use description::{
    Board, CSupport, CrossCompiler, Emulation, Emulator, Process, RustCpuTest, RustSupport,
};
pub use isa::across_vector::AcrossLanes;
pub use isa::by_element::ElementProducts;
pub use isa::matrix_unit::{
    MATRICES_PER_SIDE, MATRIX_ROWS, MATRIX_WEIGHT_DEPTH, MatrixBlock, MatrixUnit, Strided,
};
pub use isa::saturating::{SAFE_INPUT_PAIR, SAFE_WEIGHT_PAIR, SaturatingProducts};
pub use isa::shortcuts::{Shortcuts, WordProducts};
pub use isa::{DotForm, Isa, Narrowing, Piece, Product, Requirements, Timing};
pub use portable::scalar::OneLane;
pub use x86::MATRIX_EFFECT;

use super::code::MemoryPolicy;

/// Declares [`Target`] from a list of its variants, each with its [`Description`], and then the like for bundles.
macro_rules! targets {
    (
        $($(#[$doc:meta])* $variant:ident => $description:path,)*;
        $($(#[$bundle_doc:meta])* $bundle:ident => $bundle_description:path,)*
    ) => {
        /// The instruction set that emitted code uses, or a bundle of several from which it picks at run time.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Target {
            $($(#[$doc])* $variant,)*
            $($(#[$bundle_doc])* $bundle,)*
        }

        impl Target {
            /// Every target but the bundles. Of those for one architecture that CPUs report, the later are faster.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The targets that run on every CPU of an architecture, with the best kernels for each.
            pub const BUNDLES: &[Self] = &[$(Self::$bundle),*];

            pub(crate) fn description(self) -> &'static Description {
                match self {
                    $(Self::$variant => &$description,)*
                    $(Self::$bundle => &$bundle_description,)*
                }
            }
        }
    };
}

targets! {
    /// Plain C99 for any machine.
    Portable => portable::PORTABLE,
    /// x86-64 with AVX2 and FMA.
    X86Avx2 => x86::AVX2,
    /// x86-64 with AVX2, FMA and AVX-VNNI.
    X86AvxVnni => x86::AVX_VNNI,
    /// x86-64 with AVX-512 F, BW, DQ, VL and VNNI.
    X86Avx512Vnni => x86::AVX512_VNNI,
    /// x86-64 with all of those and AMX, under Linux.
    X86Amx => x86::AMX,
    /// AArch64 with Advanced SIMD alone.
    Aarch64Neon => aarch64::NEON,
    /// AArch64 with the dot-product extension.
    Aarch64Dotprod => aarch64::DOTPROD,
    /// AArch64 with the dot-product and 8-bit matrix extensions.
    Aarch64I8mm => aarch64::I8MM,
    /// Arm's M profile with the DSP extension: Cortex-M4, M7 and M33.
    CortexM4 => cortex_m::M4,
    /// Arm's M profile with Helium: Cortex-M55 and M85.
    CortexM55 => cortex_m::M55,
    /// Arm's M profile with no extension: Cortex-M0, M0+ and M23.
    CortexM0 => cortex_m::M0,
    /// 32-bit RISC-V with multiplication, as in an ESP32-C3.
    Rv32imc => riscv::RV32IMC,
    /// WebAssembly with 128-bit SIMD.
    WasmSimd128 => wasm::SIMD128,
    ;
    /// Any x86-64 CPU: all the x86 targets, and `portable` for one without AVX2.
    X86_64 => x86::ANY,
    /// Any AArch64 CPU: all the AArch64 targets.
    Aarch64 => aarch64::ANY,
}

impl Target {
    /// The fastest target that this machine runs.
    pub fn native() -> Self {
        Self::ALL.iter().copied().rfind(|target| target.runs_here()).unwrap_or(Self::Portable)
    }

    /// The name that `--target` takes.
    pub fn name(self) -> &'static str {
        self.description().name
    }

    /// Whether this machine's CPU has the target's instructions. For AMX, this also asks the system for permission.
    pub fn runs_here(self) -> bool {
        (self.architecture().runs_here)(self.isa())
    }

    pub(crate) fn architecture(self) -> &'static Architecture {
        self.description().architecture
    }

    pub(crate) fn most_bytes(self) -> u64 {
        self.architecture().most_bytes
    }

    pub(crate) fn memory_policy(self) -> MemoryPolicy {
        self.architecture().memory_policy
    }

    pub(crate) fn is_microcontroller(self) -> bool {
        self.memory_policy() != MemoryPolicy::Ample
    }

    pub(crate) fn isa(self) -> &'static dyn Isa {
        self.description().isa
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Target {
    type Err = String;

    /// Reads a target's name, or `native`.
    fn from_str(name: &str) -> Result<Self, String> {
        if name == "native" {
            return Ok(Self::native());
        }
        let known = || Self::ALL.iter().chain(Self::BUNDLES).copied();
        known().find(|target| target.name() == name).ok_or_else(|| {
            let names: Vec<_> = known().map(Self::name).collect();
            format!("unknown target; the targets are native, {}", names.join(", "))
        })
    }
}
