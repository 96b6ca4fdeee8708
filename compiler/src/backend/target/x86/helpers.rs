//! Instructions that add to a sum in place. With the intrinsics, GCC copies every sum to another register and
//! back around each dot product, and LLVM regroups the sums until they no longer fit in the registers.

use crate::backend::target::registers::{PIN, RUST_PIN};

#[rustfmt::skip]
macro_rules! in_place {
    ($($name:literal $bits:literal: $constraint:literal $class:literal $c:literal $rust:literal,)*) => {
        pub const IN_C: &[(&str, &str)] = &[PIN, $((
            concat!("$_", $name, "_", $bits),
            concat!(
                "__m", $bits, "i $_", $name, "_", $bits, "(__m", $bits, "i sum, __m", $bits, "i a, __m", $bits, "i b) {\n",
                "  __asm__(\"", $c, " {%2, %1, %0|%0, %1, %2}\" : ",
                "\"+", $constraint, "\"(sum) : \"", $constraint, "\"(a), \"", $constraint, "\"(b));\n",
                "  return sum;\n}"
            ),
        )),*];

        /// With `inout`, a sum that is also an operand would take two registers, and tiles would spill.
        pub const IN_RUST: &[(&str, &str)] = &[RUST_PIN, $((
            concat!("$_", $name, "_", $bits),
            concat!(
                "fn ", $name, "_", $bits, "(mut sum: __m", $bits, "i, a: __m", $bits, "i, b: __m", $bits, "i) -> __m", $bits, "i {\n",
                "    core::arch::asm!(\"", $rust, " {}, {}, {}\", inlateout(", $class, ") sum, in(", $class, ") a, in(", $class, ") b,\n",
                "        options(pure, nomem, nostack, preserves_flags));\n",
                "    sum\n}"
            ),
        )),*];
    };
}

// The name and width, the registers as C and Rust call them, and the mnemonic likewise.
in_place! {
    "dot_bytes" 512: "v" "zmm_reg" "vpdpbusd" "vpdpbusd",
    "dot_words" 512: "v" "zmm_reg" "vpdpwssd" "vpdpwssd",
    "dot_bytes" 256: "x" "ymm_reg" "%{vex%} vpdpbusd" "{{vex}} vpdpbusd",
    "dot_words" 256: "x" "ymm_reg" "%{vex%} vpdpwssd" "{{vex}} vpdpwssd",
    "add" 256: "x" "ymm_reg" "vpaddd" "vpaddd",
}
