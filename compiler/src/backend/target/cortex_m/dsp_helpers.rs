//! The DSP extension's instructions as functions of C and of Rust.
//!
//! A tile fills the registers, so it spills as soon as a compiler moves a load up. These are `volatile`, or in Rust
//! not `pure`, which keeps them in the order in which they are written.

use crate::backend::target::portable::bare_core::ORDERED_PIN;
use crate::backend::target::registers::PIN;

/// Each is one instruction, whose result comes first, then the registers that are listed, and then any shift.
#[rustfmt::skip]
macro_rules! instructions {
    ($($name:literal $mnemonic:literal [$first:ident $($other:ident $index:literal)*] $shift:literal,)*) => {
        pub const IN_C: &[(&str, &str)] = &[ORDERED_PIN, SMLAD, $((
            concat!("$_", $name),
            concat!(
                "int32_t $_", $name, "(int32_t ", stringify!($first), $(", int32_t ", stringify!($other),)* ") {\n",
                "  int32_t result;\n",
                "  __asm__ volatile(\"", $mnemonic, " %0, %1", $(", %", $index,)* $shift, "\" : \"=r\"(result) : \"r\"(",
                stringify!($first), ")", $(", \"r\"(", stringify!($other), ")",)* ");\n",
                "  return result;\n}",
            ),
        )),*];

        pub const IN_RUST: &[(&str, &str)] = &[RUST_PIN, RUST_SMLAD, RUST_SMUAD, RUST_SSAT, RUST_USAT, $((
            concat!("$_", $name),
            concat!(
                "fn ", $name, "(", stringify!($first), ": i32", $(", ", stringify!($other), ": i32",)* ") -> i32 {\n",
                "    let result;\n",
                "    core::arch::asm!(\"", $mnemonic, " {0}, {1}", $(", {", $index, "}",)* $shift, "\", lateout(reg) result, in(reg) ",
                stringify!($first), $(", in(reg) ", stringify!($other),)* ", options(nostack));\n",
                "    result\n}",
            ),
        )),*];
    };
}

instructions! {
    "even_bytes" "sxtb16" [word] "",
    "odd_bytes" "sxtb16" [word] ", ror #8",
    "pkhbt" "pkhbt" [a b 2] ", lsl #16",
    "pkhtb" "pkhtb" [a b 2] ", asr #16",
    "smlabb" "smlabb" [a b 2 sum 3] "",
    "smmla" "smmla" [a b 2 sum 3] "",
    "smmlar" "smmlar" [a b 2 sum 3] "",
}

/// GCC spills less if each sum has to stay in its register.
const SMLAD: (&str, &str) = (
    "$_smlad",
    r#"int32_t $_smlad(int32_t a, int32_t b, int32_t sum) {
  __asm__ volatile("smlad %0, %1, %2, %0" : "+r"(sum) : "r"(a), "r"(b));
  return sum;
}"#,
);

const RUST_SMLAD: (&str, &str) = (
    SMLAD.0,
    r#"fn smlad(a: i32, b: i32, mut sum: i32) -> i32 {
    core::arch::asm!("smlad {0}, {1}, {2}, {0}", inlateout(reg) sum, in(reg) a, in(reg) b, options(nostack));
    sum
}"#,
);

const RUST_PIN: (&str, &str) = (
    PIN.0,
    r#"fn pin<T>(mut pointer: *const T) -> *const T {
    core::arch::asm!("/* {} */", inout(reg) pointer, options(nostack, preserves_flags));
    pointer
}"#,
);

// C has these as intrinsics.
const RUST_SMUAD: (&str, &str) = (
    "__smuad",
    r#"fn __smuad(a: i32, b: i32) -> i32 {
    let result;
    core::arch::asm!("smuad {}, {}, {}", lateout(reg) result, in(reg) a, in(reg) b, options(pure, nomem, nostack));
    result
}"#,
);

const RUST_SSAT: (&str, &str) = (
    "__ssat",
    r#"fn __ssat(value: i32, bits: u32) -> u32 {
    value.min((1 << (bits - 1)) - 1).max(-1 << (bits - 1)) as u32
}"#,
);

const RUST_USAT: (&str, &str) = (
    "__usat",
    r#"fn __usat(value: i32, bits: u32) -> u32 {
    value.min(i32::MAX >> (31 - bits)).max(0) as u32
}"#,
);
