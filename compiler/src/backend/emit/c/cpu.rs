//! How a file gets a target's extensions from the C compiler without a flag, and asks the CPU for them.

use super::{put, target_names};
use crate::backend::Target;
use crate::backend::target::Family;

/// Prints what the target's helpers rely on, and gives the end of each function's list of attributes.
pub fn enable(out: &mut String, name: &str, target: Target) -> String {
    let features = target.isa().requirements().features;
    match target.family() {
        Family::X86 => return format!(", target(\"{}\")", features.join(",")),
        Family::Aarch64 => {
            put!(out, "\n#ifdef __AARCH64EB__\n#error \"This code is for little-endian machines.\"\n#endif");
            if !features.is_empty() {
                out.push_str(&target_names(AARCH64_BASE, name));
            }
        }
        Family::CortexM => out.push_str(CORTEX_M_GUARD),
        Family::Any => {}
    }
    String::new()
}

/// The condition that the CPU lacks one of the target's features, if it can. Prints what that calls.
pub fn unsupported(out: &mut String, name: &str, target: Target) -> Option<String> {
    let features = target.isa().requirements().features;
    let test = |feature: &&str| match target.family() {
        Family::X86 => Some(format!("!__builtin_cpu_supports(\"{feature}\")")),
        Family::Aarch64 => Some(format!("!{name}_isa_cpu_has({})", aarch64_feature(feature))),
        Family::Any | Family::CortexM => None,
    };
    let mut tests: Vec<String> = features.iter().filter_map(test).collect();
    if target.family() == Family::Aarch64 && !tests.is_empty() {
        out.push_str(&target_names(AARCH64_QUERY, name));
    }
    if target.isa().matrix_unit().is_some() {
        out.push_str(&target_names(MATRIX_PERMISSION, name));
        tests.push(format!("!{name}_isa_may_use_matrices()"));
    }
    (!tests.is_empty()).then(|| tests.join(" ||\n      "))
}

/// Strict C has no `syscall`. The answer is not kept, since the code has no mutable static data.
const MATRIX_PERMISSION: &str = r#"/* Asks Linux to save the matrix registers for this process. It refuses if the CPU has none. */
static int $_may_use_matrices(void) {
  long status = -1;
#ifdef __linux__
  /* arch_prctl(ARCH_REQ_XCOMP_PERM, XFEATURE_XTILEDATA) */
  __asm__ __volatile__("syscall" : "=a"(status) : "a"(158L), "D"(0x1023L), "S"(18L) : "rcx", "r11");
#endif
  return status == 0;
}

"#;

const CORTEX_M_GUARD: &str = r#"
#if !defined(__ARM_FEATURE_SIMD32) || defined(__ARM_BIG_ENDIAN)
#error "This code needs a little-endian core with the DSP extension. Check -mcpu, or use the portable target."
#endif
"#;

/// A `target` attribute would stop GCC from inlining intrinsics under a newer `-march`, so the extensions'
/// instructions are written in assembly, after this.
const AARCH64_BASE: &str = r#"/* GNU as takes the extensions only from Armv8.2 on. A later version must stay as it is. */
#if defined(__clang__) || defined(__ARM_FEATURE_DOTPROD) || defined(__ARM_FEATURE_JCVT) || defined(__ARM_FEATURE_SVE)
#define $_armv8_2 ""
#else
#define $_armv8_2 ".arch armv8.2-a\n\t"
#endif
"#;

const AARCH64_QUERY: &str = r#"#if defined(__linux__)
#include <sys/auxv.h>
#define $_cpu_has(word, bit, key) (getauxval(word) >> bit & 1)
#elif defined(__APPLE__)
#include <sys/sysctl.h>
static int $_sysctl(const char *key) {
  int value = 0;
  size_t size = sizeof value;
  return sysctlbyname(key, &value, &size, NULL, 0) == 0 && value;
}
#define $_cpu_has(word, bit, key) $_sysctl("hw.optional.arm.FEAT_" key)
#else
/* There is no way to ask. */
#define $_cpu_has(word, bit, key) 1
#endif

"#;

/// Where Linux and Apple's systems report it.
fn aarch64_feature(feature: &str) -> &'static str {
    match feature {
        "dotprod" => r#"AT_HWCAP, 20, "DotProd""#,
        "i8mm" => r#"AT_HWCAP2, 13, "I8MM""#,
        _ => unreachable!("no target needs {feature}"),
    }
}
