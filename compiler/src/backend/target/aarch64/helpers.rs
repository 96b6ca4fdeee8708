//! Functions for what has no intrinsic: none without a compiler flag in C, or no stable one in Rust.

use crate::backend::target::registers::{PIN, RUST_PIN};

/// Each dot adds the products of two registers of bytes to a sum, by an instruction with its last operand and its
/// encoding. `fmin` and `fmax` give a NaN on either side, and order the zeros, so each extremum is a comparison.
#[rustfmt::skip]
macro_rules! helpers {
    (
        dots: [$($dot:literal $mnemonic:literal $operand:literal $encoding:literal,)*]
        extrema: [$($extremum:literal $comparison:literal,)*]
    ) => {
        pub const IN_C: &[(&str, &str)] = &[PIN, WORD, $((
            concat!("$_", $dot),
            concat!(
                "int32x4_t $_", $dot, "(int32x4_t sum, int8x16_t a, int8x16_t b) {\n",
                "  /* ", $mnemonic, " sum.4s, a.16b, b.", $operand, " */\n",
                "  __asm__($_numbers \".inst ", $encoding, " + .Ltosaka_%0 + 32 * .Ltosaka_%1 + 65536 * .Ltosaka_%2\"\n",
                "      : \"+w\"(sum) : \"w\"(a), \"w\"(b));\n",
                "  return sum;\n}"
            ),
        ),)* $((
            concat!("$_", $extremum),
            concat!(
                "float32x4_t $_", $extremum, "(float32x4_t a, float32x4_t b) {\n",
                "  return vbslq_f32(", $comparison, "(a, b), a, b);\n}"
            ),
        ),)*];

        pub const IN_RUST: &[(&str, &str)] = &[RUST_PIN, RUST_WORD, $((
            concat!("$_", $dot),
            concat!(
                "fn ", $dot, "(mut sum: int32x4_t, a: int8x16_t, b: int8x16_t) -> int32x4_t {\n",
                "    core::arch::asm!(\"", $mnemonic, " {:v}.4s, {:v}.16b, {:v}.", $operand, "\", ",
                "inlateout(vreg) sum, in(vreg) a, in(vreg) b,\n",
                "        options(pure, nomem, nostack, preserves_flags));\n",
                "    sum\n}"
            ),
        ),)* $((
            concat!("$_", $extremum),
            concat!(
                "fn ", $extremum, "(a: float32x4_t, b: float32x4_t) -> float32x4_t {\n",
                "    vbslq_f32(", $comparison, "(a, b), a, b)\n}"
            ),
        ),)*];
    };
}

helpers! {
    dots: [
        "dot" "sdot" "16b" "0x4E809400",
        "dot_0" "sdot" "4b[0]" "0x4F80E000",
        "dot_1" "sdot" "4b[1]" "0x4FA0E000",
        "dot_2" "sdot" "4b[2]" "0x4F80E800",
        "dot_3" "sdot" "4b[3]" "0x4FA0E800",
        "dot_halves" "smmla" "16b" "0x4E80A400",
    ]
    extrema: ["min" "vcltq_f32", "max" "vcgtq_f32",]
}

/// Only the first lane is wanted. With the intrinsic, GCC loads it by way of a general register.
const WORD: (&str, &str) = (
    "$_word",
    r#"int32x4_t $_word(int32_t word) {
#ifdef __clang__
  return vdupq_n_s32(word);
#else
  int32x4_t lanes;
  __asm__("" : "=w"(lanes) : "0"(word));
  return lanes;
#endif
}"#,
);

const RUST_WORD: (&str, &str) = (WORD.0, "fn word(word: i32) -> int32x4_t {\n    vdupq_n_s32(word)\n}");
