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
            put!(out, "#ifdef __AARCH64EB__\n#error \"This code is for little-endian machines.\"\n#endif");
            if !features.is_empty() {
                out.push_str(&target_names(AARCH64_REGISTERS, name));
            }
        }
        Family::CortexM => out.push_str(CORTEX_M_GUARD),
        Family::Any => {}
    }
    String::new()
}

/// The condition that the CPU lacks one of the target's features, if it can. Prints what that calls.
pub fn unsupported(out: &mut String, name: &str, target: Target) -> Option<String> {
    let (features, mut tests) = (target.isa().requirements().features, Vec::new());
    match target.family() {
        Family::X86 => {
            out.push_str(&target_names(&x86_query(features), name));
            tests.push(format!("!{name}_isa_cpu_suffices()"));
        }
        Family::Aarch64 if !features.is_empty() => {
            out.push_str(&target_names(AARCH64_QUERY, name));
            tests.extend(features.iter().map(|it| format!("!{name}_isa_cpu_has({})", aarch64_feature(it))));
        }
        _ => {}
    }
    if target.isa().matrix_unit().is_some() {
        out.push_str(&target_names(MATRIX_PERMISSION, name));
        tests.push(format!("!{name}_isa_may_use_matrices()"));
    }
    (!tests.is_empty()).then(|| tests.join(" ||\n      "))
}

fn x86_query(features: &[&str]) -> String {
    let all = |test: &dyn Fn(&str) -> String| {
        Vec::from_iter(features.iter().map(|it| test(it))).join(" &&\n      ")
    };
    let saved = if features.contains(&"avx512f") { "0xE6" } else { "0x06" };
    X86_QUERY
        .replace("{saved}", saved)
        .replace("{reported}", &all(&|feature| format!("$_cpuid_has({})", x86_feature(feature))))
        .replace("{supported}", &all(&|feature| format!("__builtin_cpu_supports(\"{feature}\")")))
}

const X86_QUERY: &str = r#"#ifdef _MSC_VER
/* Microsoft's runtime keeps no list of features. CPUID is slow in a virtual machine, so its answer is kept. */
static int $_cpuid_has(unsigned leaf, unsigned part, int word, int bit) {
  unsigned last, found[4];
  __asm__("cpuid" : "=a"(last), "=b"(found[1]), "=c"(found[2]), "=d"(found[3]) : "a"(0), "c"(0));
  __asm__("cpuid" : "=a"(found[0]), "=b"(found[1]), "=c"(found[2]), "=d"(found[3]) : "a"(leaf), "c"(part));
  return leaf <= last && (found[word] >> bit & 1);
}

static int $_cpu_suffices(void) {
  static int known;
  int answer = __atomic_load_n(&known, __ATOMIC_RELAXED);
  if (!answer) {
    unsigned saved = 0, high;
    if ($_cpuid_has(1, 0, 2, 27)) __asm__ __volatile__("xgetbv" : "=a"(saved), "=d"(high) : "c"(0));
    answer = (saved & {saved}) == {saved} && {reported} ? 1 : -1;
    __atomic_store_n(&known, answer, __ATOMIC_RELAXED);
  }
  return answer > 0;
}
#else
static int $_cpu_suffices(void) {
  return {supported};
}
#endif

"#;

/// The leaf and subleaf of CPUID, and the register and bit that report it.
fn x86_feature(feature: &str) -> &'static str {
    match feature {
        "fma" => "1, 0, 2, 12",
        "avx2" => "7, 0, 1, 5",
        "avxvnni" => "7, 1, 0, 4",
        "avx512f" => "7, 0, 1, 16",
        "avx512dq" => "7, 0, 1, 17",
        "avx512bw" => "7, 0, 1, 30",
        "avx512vl" => "7, 0, 1, 31",
        "avx512vnni" => "7, 0, 2, 11",
        _ => unreachable!("no target needs {feature}"),
    }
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

/// A `target` attribute would stop GCC from inlining intrinsics under a newer `-march`, and an `.arch` directive
/// would last to the end of the user's file. So the extensions' instructions are written as numbers.
const AARCH64_REGISTERS: &str = r#"/* Gives the assembler each vector register's number, with which an instruction is encoded. */
#define $_numbers ".ifndef .Ltosaka_v0\n" \
  ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n" \
  ".set .Ltosaka_v\\n, \\n\n.endr\n.endif\n\t"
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
