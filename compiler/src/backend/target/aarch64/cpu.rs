//! Asks an AArch64 CPU for a target's features: in this process, in emitted C and in emitted Rust.
//!
//! Emitted Rust carries `features.rs` word for word, comments included.

use crate::backend::target::Isa;
use crate::backend::target::description::{CSupport, RustCpuTest};

#[cfg(target_arch = "aarch64")]
pub fn detected(features: &[&str]) -> bool {
    features.iter().all(|&feature| match feature {
        "dotprod" => std::arch::is_aarch64_feature_detected!("dotprod"),
        "i8mm" => std::arch::is_aarch64_feature_detected!("i8mm"),
        _ => false,
    }) && cfg!(target_endian = "little")
}

#[cfg(not(target_arch = "aarch64"))]
pub fn detected(_features: &[&str]) -> bool {
    false
}

pub fn rust_test(isa: &dyn Isa) -> Option<RustCpuTest> {
    let tests =
        isa.requirements().features.iter().map(|name| format!("cpu::has(&cpu::{})", name.to_uppercase()));
    let test = tests.reduce(|all, next| format!("{all} && {next}"))?;
    Some(RustCpuTest { body: vec![test], modules: vec![("cpu", include_str!("features.rs"))] })
}

pub fn c_support(isa: &dyn Isa) -> CSupport {
    let features = isa.requirements().features;
    let mut support = CSupport { preamble: GUARD.into(), ..CSupport::default() };
    if !features.is_empty() {
        support.preamble += REGISTER_NUMBERS;
        support.cpu_query = QUERY.into();
        support.cpu_tests =
            features.iter().map(|feature| format!("$_cpu_has({})", reported_at(feature))).collect();
    }
    support
}

const GUARD: &str = r#"#ifdef __AARCH64EB__
#error "This code is for little-endian machines."
#endif
"#;

/// A `target` attribute would stop GCC from inlining intrinsics under a newer `-march`, and an `.arch` directive
/// would last to the end of the user's file. So the extensions' instructions are written as numbers.
const REGISTER_NUMBERS: &str = r#"/* Gives the assembler each vector register's number, with which an instruction is encoded. */
#define $_numbers ".ifndef .Ltosaka_v0\n" \
  ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n" \
  ".set .Ltosaka_v\\n, \\n\n.endr\n.endif\n\t"
"#;

const QUERY: &str = r#"#if defined(__linux__)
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
#define $_cpu_has(word, bit, key) {unasked}
#endif

"#;

/// Where Linux and Apple's systems report a feature.
fn reported_at(feature: &str) -> &'static str {
    match feature {
        "dotprod" => r#"AT_HWCAP, 20, "DotProd""#,
        "i8mm" => r#"AT_HWCAP2, 13, "I8MM""#,
        _ => unreachable!("no target needs {feature}"),
    }
}
