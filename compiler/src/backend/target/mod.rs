//! The machines that code is made for.

mod aarch64;
mod dsp;
mod helium;
mod isa;
mod registers;
mod scalar;
mod x86;

use std::fmt;
use std::str::FromStr;

pub use isa::across_vector::AcrossLanes;
pub use isa::by_element::ElementProducts;
pub use isa::matrix_unit::{
    MATRICES_PER_SIDE, MATRIX_ROWS, MATRIX_WEIGHT_DEPTH, MatrixBlock, MatrixUnit, Strided,
};
pub use isa::shortcuts::{Shortcuts, WordProducts};
pub use isa::{DotForm, Isa, Narrowing, Piece, Product, Requirements, Timing};
pub use scalar::OneLane;
pub use x86::MATRIX_EFFECT;

use super::code::MemoryPolicy;

/// The instruction set that emitted code uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// Plain C99 for any machine.
    Portable,
    /// x86-64 with AVX2 and FMA.
    X86Avx2,
    /// x86-64 with AVX2, FMA and AVX-VNNI.
    X86AvxVnni,
    /// x86-64 with AVX-512 F, BW, DQ, VL and VNNI.
    X86Avx512Vnni,
    /// x86-64 with all of those and AMX, under Linux.
    X86Amx,
    /// AArch64 with Advanced SIMD alone.
    Aarch64Neon,
    /// AArch64 with the dot-product extension.
    Aarch64Dotprod,
    /// AArch64 with the dot-product and 8-bit matrix extensions.
    Aarch64I8mm,
    /// Arm's M profile with the DSP extension: Cortex-M4, M7 and M33.
    CortexM4,
    /// Arm's M profile with Helium: Cortex-M55 and M85.
    CortexM55,
}

/// The targets that share a toolchain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Any,
    X86,
    Aarch64,
    CortexM,
}

impl Target {
    /// Every target. Of those for one architecture, the later are faster.
    pub const ALL: &[Self] = &[
        Self::Portable,
        Self::X86Avx2,
        Self::X86AvxVnni,
        Self::X86Avx512Vnni,
        Self::X86Amx,
        Self::Aarch64Neon,
        Self::Aarch64Dotprod,
        Self::Aarch64I8mm,
        Self::CortexM4,
        Self::CortexM55,
    ];

    /// The fastest target that this machine runs.
    pub fn native() -> Self {
        Self::ALL.iter().copied().rfind(|target| target.runs_here()).unwrap_or(Self::Portable)
    }

    /// The name that `--target` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Portable => "portable",
            Self::X86Avx2 => "x86-avx2",
            Self::X86AvxVnni => "x86-avxvnni",
            Self::X86Avx512Vnni => "x86-avx512vnni",
            Self::X86Amx => "x86-amx",
            Self::Aarch64Neon => "aarch64-neon",
            Self::Aarch64Dotprod => "aarch64-dotprod",
            Self::Aarch64I8mm => "aarch64-i8mm",
            Self::CortexM4 => "cortex-m4",
            Self::CortexM55 => "cortex-m55",
        }
    }

    /// Whether this machine's CPU has the target's instructions. For AMX, this asks the system for leave to use them.
    pub fn runs_here(self) -> bool {
        let features = self.isa().requirements().features;
        match self.family() {
            Family::Any => true,
            Family::X86 => {
                features.iter().all(|feature| x86::detected(feature))
                    && (self.isa().matrix_unit().is_none() || x86::may_use_matrices())
            }
            Family::Aarch64 => aarch64::detected(features),
            Family::CortexM => false,
        }
    }

    pub(crate) fn family(self) -> Family {
        match self {
            Self::Portable => Family::Any,
            Self::X86Avx2 | Self::X86AvxVnni | Self::X86Avx512Vnni | Self::X86Amx => Family::X86,
            Self::Aarch64Neon | Self::Aarch64Dotprod | Self::Aarch64I8mm => Family::Aarch64,
            Self::CortexM4 | Self::CortexM55 => Family::CortexM,
        }
    }

    /// The most memory that its offsets reach. The compiler of `portable` code checks its own machine too.
    pub(crate) fn most_bytes(self) -> u64 {
        if self.family() == Family::CortexM { i32::MAX as u64 } else { 1 << 47 }
    }

    /// The most that its kernels spend on speed.
    pub(crate) fn memory_policy(self) -> MemoryPolicy {
        if self.family() == Family::CortexM { MemoryPolicy::Modest } else { MemoryPolicy::Ample }
    }

    pub(crate) fn isa(self) -> &'static dyn Isa {
        match self {
            Self::Portable => &OneLane,
            Self::X86Avx2 => &x86::AVX2,
            Self::X86AvxVnni => &x86::AVX_VNNI,
            Self::X86Avx512Vnni => &x86::AVX512_VNNI,
            Self::X86Amx => &x86::AMX,
            Self::Aarch64Neon => &aarch64::NEON,
            Self::Aarch64Dotprod => &aarch64::DOTPROD,
            Self::Aarch64I8mm => &aarch64::I8MM,
            Self::CortexM4 => &dsp::Dsp,
            Self::CortexM55 => &helium::Helium,
        }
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
        Self::ALL.iter().copied().find(|target| target.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|target| target.name()).collect();
            format!("unknown target; the targets are native, {}", names.join(", "))
        })
    }
}
