//! The x86-64 targets.

use super::{X86, cpu};
use crate::backend::code::MemoryPolicy;
use crate::backend::target::Target;
use crate::backend::target::description::{Architecture, Description, MOST_BYTES_64_BIT, RustSupport};
use crate::backend::view::ALIGNMENT;

pub static AVX2: Description = describe("x86-avx2", &WITH_AVX2);
pub static AVX_VNNI: Description = describe(
    "x86-avxvnni",
    &X86 { bytes: 32, vnni: true, amx: false, features: &["avx2", "fma", "avxvnni"] },
);
pub static AVX512_VNNI: Description = describe("x86-avx512vnni", &AVX512);
pub static AMX: Description = Description {
    without_matrix_unit: Some(Target::X86Avx512Vnni),
    ..describe("x86-amx", &X86 { amx: true, ..AVX512 })
};

/// Where a single table of costs is wanted, it has that of the commonest CPUs.
pub static ANY: Description = Description {
    architecture: &Architecture { runs_here: |_| cfg!(target_arch = "x86_64"), ..ARCHITECTURE },
    ..describe("x86-64", &WITH_AVX2)
};
pub const MEMBERS: [Target; 5] =
    [Target::Portable, Target::X86Avx2, Target::X86AvxVnni, Target::X86Avx512Vnni, Target::X86Amx];

const WITH_AVX2: X86 = X86 { bytes: 32, vnni: false, amx: false, features: &["avx2", "fma"] };
const AVX512: X86 = X86 {
    bytes: 64,
    vnni: true,
    amx: false,
    features: &["avx2", "fma", "avx512f", "avx512bw", "avx512dq", "avx512vl", "avx512vnni"],
};

const fn describe(name: &'static str, isa: &'static X86) -> Description {
    Description { name, isa, architecture: &ARCHITECTURE, without_matrix_unit: None, emulation: None }
}

const ARCHITECTURE: Architecture = Architecture {
    runs_here: cpu::runs_here,
    most_bytes: MOST_BYTES_64_BIT,
    memory_policy: MemoryPolicy::Ample,
    constant_alignment: ALIGNMENT,
    c: cpu::c_support,
    rust: Some(RustSupport {
        wrong_machine: "not(target_arch = \"x86_64\")",
        complaint: "is for x86-64; compile it for the portable target",
        imports: "use core::arch::x86_64::*;\n",
        cpu_test: cpu::rust_test,
        ..RustSupport::PLAIN
    }),
};
