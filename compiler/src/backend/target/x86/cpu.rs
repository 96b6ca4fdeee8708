//! Asks an x86 CPU for a target's features: in this process, in emitted C and in emitted Rust.
//!
//! Emitted Rust carries `cpuid.rs` and `permission.rs` word for word, comments included.

use super::permission::may_use_matrices;
use crate::backend::target::Isa;
use crate::backend::target::description::{CSupport, RustCpuTest};

pub fn runs_here(isa: &dyn Isa) -> bool {
    isa.requirements().features.iter().all(|feature| detected(feature))
        && (isa.matrix_unit().is_none() || may_use_matrices())
}

#[cfg(target_arch = "x86_64")]
fn detected(feature: &str) -> bool {
    match feature {
        "avx2" => is_x86_feature_detected!("avx2"),
        "fma" => is_x86_feature_detected!("fma"),
        "avxvnni" => is_x86_feature_detected!("avxvnni"),
        "avx512f" => is_x86_feature_detected!("avx512f"),
        "avx512bw" => is_x86_feature_detected!("avx512bw"),
        "avx512dq" => is_x86_feature_detected!("avx512dq"),
        "avx512vl" => is_x86_feature_detected!("avx512vl"),
        "avx512vnni" => is_x86_feature_detected!("avx512vnni"),
        _ => false,
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn detected(_feature: &str) -> bool {
    false
}

pub fn rust_test(isa: &dyn Isa) -> Option<RustCpuTest> {
    let features = isa.requirements().features.iter().copied().chain(isa.matrix_unit().map(|_| "amx_tile"));
    let wanted: Vec<String> = features.map(|name| format!("cpu::{}", name.to_uppercase())).collect();
    let mut test = format!("ANSWER.has(&[{}])", wanted.join(", "));
    let mut modules = vec![("cpu", include_str!("cpuid.rs"))];
    if isa.matrix_unit().is_some() {
        test += " && permission::may_use_matrices()";
        modules.push(("permission", include_str!("permission.rs")));
    }
    let body = vec!["static ANSWER: cpu::Answer = cpu::Answer::unknown();".into(), test];
    Some(RustCpuTest { body, modules })
}

pub fn c_support(isa: &dyn Isa) -> CSupport {
    let features = isa.requirements().features;
    let mut support = CSupport {
        preamble: String::new(),
        attributes: format!(", target(\"{}\")", features.join(",")),
        cpu_query: c_query(features),
        cpu_tests: vec!["$_cpu_suffices()".into()],
    };
    if isa.matrix_unit().is_some() {
        support.cpu_query += MATRIX_PERMISSION;
        support.cpu_tests.push("$_may_use_matrices()".into());
    }
    support
}

fn c_query(features: &[&str]) -> String {
    let all = |test: &dyn Fn(&str) -> String| {
        Vec::from_iter(features.iter().map(|it| test(it))).join(" &&\n      ")
    };
    let saved = if features.contains(&"avx512f") { "0xE6" } else { "0x06" };
    QUERY
        .replace("{saved}", saved)
        .replace("{reported}", &all(&|feature| format!("$_cpuid_has({})", reported_at(feature))))
        .replace("{supported}", &all(&|feature| format!("__builtin_cpu_supports(\"{feature}\")")))
}

const QUERY: &str = r#"#ifdef _MSC_VER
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

/// The leaf and subleaf of CPUID, and the register and bit that report a feature.
fn reported_at(feature: &str) -> &'static str {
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
#if defined(__linux__) && !defined(__clang__) && __GNUC__ >= 11
  if (!__builtin_cpu_supports("amx-tile")) return 0; /* This is much quicker than the refusal. */
#endif
#ifdef __linux__
  /* arch_prctl(ARCH_REQ_XCOMP_PERM, XFEATURE_XTILEDATA) */
  __asm__ __volatile__("syscall" : "=a"(status) : "a"(158L), "D"(0x1023L), "S"(18L) : "rcx", "r11");
#endif
  return status == 0;
}

"#;

#[cfg(target_arch = "x86_64")]
#[test]
fn the_cpu_has_what_std_says() {
    use super::cpuid;

    let has = |feature| cpuid::Answer::unknown().has(&[feature]);
    assert_eq!(has(cpuid::FMA), is_x86_feature_detected!("fma"));
    assert_eq!(has(cpuid::AVX2), is_x86_feature_detected!("avx2"));
    assert_eq!(has(cpuid::AVXVNNI), is_x86_feature_detected!("avxvnni"));
    assert_eq!(has(cpuid::AVX512F), is_x86_feature_detected!("avx512f"));
    assert_eq!(has(cpuid::AVX512DQ), is_x86_feature_detected!("avx512dq"));
    assert_eq!(has(cpuid::AVX512BW), is_x86_feature_detected!("avx512bw"));
    assert_eq!(has(cpuid::AVX512VL), is_x86_feature_detected!("avx512vl"));
    assert!(has(cpuid::AMX_TILE) || !may_use_matrices());
    assert_eq!(has(cpuid::AVX512VNNI), is_x86_feature_detected!("avx512vnni"));
}
