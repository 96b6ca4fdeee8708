//! Single instructions that have no intrinsic, or that compilers would move about.
//!
//! Dot products are volatile so that loads stay between them: there are only eight vector registers.

use crate::backend::target::portable::bare_core::ORDERED_PIN;

macro_rules! dots {
    ($lanes:literal, $ty:literal) => {
        [
            (
                concat!("$_dot_", $lanes),
                concat!(
                    "int32_t $_dot_",
                    $lanes,
                    "(",
                    $ty,
                    " a, ",
                    $ty,
                    " b) {\n  int32_t sum;\n",
                    "  __asm__ volatile(\"vmladav.",
                    $lanes,
                    " %0, %q1, %q2\" : \"=Te\"(sum) : \"w\"(a), \"w\"(b));\n  return sum;\n}"
                ),
            ),
            (
                concat!("$_add_dot_", $lanes),
                concat!(
                    "int32_t $_add_dot_",
                    $lanes,
                    "(int32_t sum, ",
                    $ty,
                    " a, ",
                    $ty,
                    " b) {\n",
                    "  __asm__ volatile(\"vmladava.",
                    $lanes,
                    " %0, %q1, %q2\" : \"+Te\"(sum) : \"w\"(a), \"w\"(b));\n  return sum;\n}"
                ),
            ),
        ]
    };
}

/// A load whose base is in a register of this class. Only the low ones serve a widening load, which GCC 12 finds out
/// too late to choose one.
macro_rules! ordered_load {
    ($class:literal, $from:literal, $size:literal, $lanes:literal, $ty:literal) => {
        (
            concat!("$_vldr", $size, "q_", $lanes),
            concat!(
                $ty,
                " $_vldr",
                $size,
                "q_",
                $lanes,
                "(const ",
                $from,
                " *base, int offset) {\n",
                "#if defined(__OPTIMIZE__) && !defined(__clang__)\n  ",
                $ty,
                " lanes;\n",
                "  __asm__ volatile(\"vldr",
                $size,
                ".",
                $lanes,
                " %q0, [%1, %2]\"\n",
                "      : \"=w\"(lanes) : \"",
                $class,
                "\"(base), \"i\"(offset * (int)sizeof *base) : \"memory\");\n",
                "  return lanes;\n#else\n  return vldr",
                $size,
                "q_",
                $lanes,
                "(base + offset);\n#endif\n}"
            ),
        )
    };
}

const DOTS: [[(&str, &str); 2]; 3] =
    [dots!("s8", "int8x16_t"), dots!("s16", "int16x8_t"), dots!("s32", "int32x4_t")];

pub const HELPERS: &[(&str, &str)] = &[
    DOTS[0][0],
    DOTS[0][1],
    DOTS[1][0],
    DOTS[1][1],
    DOTS[2][0],
    DOTS[2][1],
    ordered_load!("l", "int8_t", "b", "s16", "int16x8_t"),
    ordered_load!("l", "int8_t", "b", "s32", "int32x4_t"),
    ordered_load!("l", "int16_t", "h", "s32", "int32x4_t"),
    ordered_load!("r", "int32_t", "w", "s32", "int32x4_t"),
    (
        "$_even_lanes",
        r#"int32x4_t $_even_lanes(int32_t a, int32_t b) {
  int32x4_t lanes;
  __asm__ volatile("vmov %q0[2], %q0[0], %1, %2" : "=w"(lanes) : "r"(a), "r"(b));
  return lanes;
}"#,
    ),
    (
        "$_odd_lanes",
        r#"int32x4_t $_odd_lanes(int32x4_t lanes, int32_t a, int32_t b) {
  __asm__ volatile("vmov %q0[3], %q0[1], %1, %2" : "+w"(lanes) : "r"(a), "r"(b));
  return lanes;
}"#,
    ),
    (
        "$_saturate_words",
        r#"int32x4_t $_saturate_words(int32x4_t a) {
  __asm__("vqmovnb.s32 %q0, %q0" : "+w"(a));
  return a;
}"#,
    ),
    (
        "$_saturate_halves",
        r#"int32x4_t $_saturate_halves(int32x4_t a) {
  __asm__("vqmovnb.s16 %q0, %q0" : "+w"(a));
  return a;
}"#,
    ),
    ORDERED_PIN,
    (
        "$_moved",
        r#"void *$_moved(const void *pointer, ptrdiff_t bytes) {
  void *moved = (void *)((uintptr_t)pointer + (uintptr_t)bytes);
  __asm__("" : "+r"(moved));
  return moved;
}"#,
    ),
];
