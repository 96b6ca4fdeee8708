//! C functions for what has no intrinsic, or none without a compiler flag.

use crate::backend::target::registers::PIN;

/// Adds the products of two registers of bytes to a sum, by an instruction of `extension`.
macro_rules! dot {
    ($name:literal, $extension:literal, $mnemonic:literal, $lanes:literal) => {
        (
            concat!("$_", $name),
            concat!(
                "int32x4_t $_",
                $name,
                "(int32x4_t sum, int8x16_t a, int8x16_t b) {\n",
                "  __asm__($_armv8_2 \".arch_extension ",
                $extension,
                "\\n\\t",
                $mnemonic,
                " %0.4s, %1.16b, %2.",
                $lanes,
                "\" : \"+w\"(sum) : \"w\"(a), \"w\"(b));\n",
                "  return sum;\n}"
            ),
        )
    };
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
    dot!("dot", "dotprod", "sdot", "16b"),
    dot!("dot_0", "dotprod", "sdot", "4b[0]"),
    dot!("dot_1", "dotprod", "sdot", "4b[1]"),
    dot!("dot_2", "dotprod", "sdot", "4b[2]"),
    dot!("dot_3", "dotprod", "sdot", "4b[3]"),
    dot!("dot_halves", "i8mm", "smmla", "16b"),
    extremum!("min", "vcltq_f32"),
    extremum!("max", "vcgtq_f32"),
];
