//! Arm's M profile with no extension: eight handy registers, and products of 32 bits.

use tosaka_ir::Scalar;

use crate::backend::code::{Binary, Builder, Expr};
use crate::backend::target::portable::bare_core::{ORDERED_PIN, PlainShortcuts, add_product_by, rust_sum};
use crate::backend::target::portable::scalar::{Extension, TIMING};
use crate::backend::target::{DotForm, Product, Requirements, Shortcuts, Timing, registers};

/// The high registers can hold sums too. One more points at the weights.
const TILE_REGISTERS: usize = 12;
/// Only an unsigned byte can be loaded at a constant offset, and that has five bits.
const REACH: usize = 32;

/// `r8` to `r12`.
const HIGH_SUMS: usize = 5;
/// The low registers that addresses and a product leave for factors.
const LOW_OPERANDS: usize = 4;

/// Adds to a sum in a register of this class. Left to itself, GCC moves sums between the classes at every step.
/// It keeps away from the high registers when it optimises for size.
macro_rules! sum_in {
    ($name:literal, $class:literal) => {(
        concat!("$_", $name),
        concat!(
            "int32_t $_", $name, "(int32_t sum, int32_t term) {\n",
            "#if defined(__thumb__) && !defined(__thumb2__) && defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__) && !defined(__clang__)\n",
            "  __asm__ volatile(\".syntax unified\\n\\tadd %0, %1\" : \"+", $class, "\"(sum) : \"l\"(term));\n",
            "#else\n",
            "  sum = (int32_t)((uint32_t)sum + (uint32_t)term);\n",
            "  __asm__ volatile(\"\" : \"+r\"(sum));\n",
            "#endif\n",
            "  return sum;\n}",
        ),
    )};
}

const IN_C: &[(&str, &str)] = &[ORDERED_PIN, sum_in!("add_high", "h"), sum_in!("add_low", "l")];
const IN_RUST: &[(&str, &str)] = &[registers::RUST_PIN, rust_sum!("add_high"), rust_sum!("add_low")];

pub struct Thumb;

impl Extension for Thumb {
    fn requirements(&self) -> Requirements {
        Requirements { helpers: IN_C, ..Requirements::default() }
    }

    fn dense_product(&self, input: Scalar, weight: Scalar) -> Option<Product> {
        (input.bytes() <= 2 && weight == Scalar::I8).then_some(Product {
            input,
            weight: Scalar::U8,
            accumulator: Scalar::I32,
            depth: 1,
            form: DotForm::Scalars { reach: REACH, overwrites_factor: true },
            timing: Timing { registers: TILE_REGISTERS, ..TIMING },
        })
    }

    fn timing(&self) -> Timing {
        Timing { registers: HIGH_SUMS + LOW_OPERANDS, ..TIMING }
    }

    /// From the four products of their halves, the low ones unsigned. No sum here overflows.
    fn high_product(&self, f: &mut Builder, a: &Expr, b: &Expr) -> Option<Expr> {
        let low = |word: &Expr| word.binary(Binary::And, Expr::i32(0xFFFF));
        let high = |word: &Expr| word.binary(Binary::Shr, Expr::i32(16));
        let [a, b] = [a, b].map(|word| f.bind("v", word.clone()));
        let carry = (low(&a) * low(&b)).binary(Binary::UnsignedShr, Expr::i32(16));
        let first = f.bind("v", high(&a) * low(&b) + carry);
        let second = f.bind("v", low(&a) * high(&b) + low(&first));
        Some(high(&a) * high(&b) + high(&first) + high(&second))
    }

    fn rust_helpers(&self) -> &'static [(&'static str, &'static str)] {
        IN_RUST
    }

    fn add_short_product(&self, sum: &Expr, a: &Expr, b: &Expr) -> Option<Expr> {
        add_product_by("$_add_high", sum, a, b)
    }

    fn add_tile_product(&self, place: usize, sum: &Expr, a: &Expr, b: &Expr) -> Option<Expr> {
        add_product_by(if place < HIGH_SUMS { "$_add_high" } else { "$_add_low" }, sum, a, b)
    }

    fn is_single_issue(&self) -> bool {
        true
    }

    fn pin(&self, pointer: Expr) -> Expr {
        registers::pin(pointer)
    }

    fn shortcuts(&self) -> Option<&dyn Shortcuts> {
        Some(&PlainShortcuts)
    }
}
