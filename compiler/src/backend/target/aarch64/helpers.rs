//! C functions for what has no intrinsic, or none without a compiler flag.

use crate::backend::target::registers::PIN;

/// Adds the products of two registers of bytes to a sum, by the instruction with this encoding.
#[rustfmt::skip]
macro_rules! dot {
    ($name:literal, $instruction:literal, $encoding:literal) => {(
        concat!("$_", $name),
        concat!(
            "int32x4_t $_", $name, "(int32x4_t sum, int8x16_t a, int8x16_t b) {\n",
            "  /* ", $instruction, " */\n",
            "  __asm__($_numbers \".inst ", $encoding, " + .Ltosaka_%0 + 32 * .Ltosaka_%1 + 65536 * .Ltosaka_%2\"\n",
            "      : \"+w\"(sum) : \"w\"(a), \"w\"(b));\n",
            "  return sum;\n}"
        ),
    )};
}

/// `fmin` and `fmax` give a NaN on either side, and order the zeros.
macro_rules! extremum {
    ($name:literal, $comparison:literal) => {
        (
            concat!("$_", $name),
            concat!(
                "float32x4_t $_",
                $name,
                "(float32x4_t a, float32x4_t b) {\n",
                "  return vbslq_f32(",
                $comparison,
                "(a, b), a, b);\n}"
            ),
        )
    };
}

pub const HELPERS: &[(&str, &str)] = &[
    PIN,
    // Only the first lane is wanted. With the intrinsic, GCC loads it by way of a general register.
    (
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
    ),
    dot!("dot", "sdot sum.4s, a.16b, b.16b", "0x4E809400"),
    dot!("dot_0", "sdot sum.4s, a.16b, b.4b[0]", "0x4F80E000"),
    dot!("dot_1", "sdot sum.4s, a.16b, b.4b[1]", "0x4FA0E000"),
    dot!("dot_2", "sdot sum.4s, a.16b, b.4b[2]", "0x4F80E800"),
    dot!("dot_3", "sdot sum.4s, a.16b, b.4b[3]", "0x4FA0E800"),
    dot!("dot_halves", "smmla sum.4s, a.16b, b.16b", "0x4E80A400"),
    extremum!("min", "vcltq_f32"),
    extremum!("max", "vcgtq_f32"),
];
