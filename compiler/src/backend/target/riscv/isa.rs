//! 32-bit RISC-V with multiplication: many registers, and no vectors.

use tosaka_ir::Scalar;

use crate::backend::code::{Expr, Stmt, Type};
use crate::backend::target::portable::bare_core::{ORDERED_PIN, PlainShortcuts, add_product_by, rust_sum};
use crate::backend::target::portable::scalar::{Extension, TIMING};
use crate::backend::target::{DotForm, Product, Requirements, Shortcuts, Timing, registers};

/// Of 28, one holds a product, one points at the weights, and one ends the loop.
const TILE_REGISTERS: usize = 25;
/// A load adds 12 bits, with a sign, to its pointer.
const REACH: usize = 2048;
const LEAST_COPIED_BY_WORDS: i64 = 16;

const IN_C: &[(&str, &str)] = &[
    ORDERED_PIN,
    // GCC spills less if each sum has to stay in its register.
    (
        "$_add",
        r#"int32_t $_add(int32_t sum, int32_t term) {
  __asm__ volatile("add %0, %0, %1" : "+r"(sum) : "r"(term));
  return sum;
}"#,
    ),
    // The C libraries for small cores copy byte by byte.
    (
        "$_copy",
        r#"void $_copy(void *destination, const void *source, ptrdiff_t bytes) {
  char *to = (char *)destination, *end = to + bytes, *whole = to + bytes / 16 * 16;
  const char *from = (const char *)source;
  if (((uintptr_t)to | (uintptr_t)from) % 4 == 0) {
    for (; to != whole; to += 16, from += 16) {
      __builtin_memcpy(__builtin_assume_aligned(to, 4), __builtin_assume_aligned(from, 4), 16);
      __asm__("" : "+r"(from));
    }
  }
  if (to != end) __builtin_memcpy(to, from, (size_t)(end - to));
}"#,
    ),
];

const IN_RUST: &[(&str, &str)] = &[
    registers::RUST_PIN,
    rust_sum!("add"),
    (
        "$_copy",
        r#"fn copy<T, U>(to: *mut T, from: *const U, bytes: isize) {
    to.cast::<u8>().copy_from(from.cast(), bytes as usize);
}"#,
    ),
];

pub struct Rv32;

impl Extension for Rv32 {
    fn requirements(&self) -> Requirements {
        Requirements { helpers: IN_C, ..Requirements::default() }
    }

    fn dense_product(&self, input: Scalar, weight: Scalar) -> Option<Product> {
        (input.bytes() <= 2 && weight == Scalar::I8).then_some(Product {
            input,
            weight,
            accumulator: Scalar::I32,
            depth: 1,
            form: DotForm::Scalars { reach: REACH, overwrites_factor: false },
            timing: Timing { registers: TILE_REGISTERS, ..TIMING },
        })
    }

    fn rust_helpers(&self) -> &'static [(&'static str, &'static str)] {
        IN_RUST
    }

    fn add_short_product(&self, sum: &Expr, a: &Expr, b: &Expr) -> Option<Expr> {
        add_product_by("$_add", sum, a, b)
    }

    fn copy(&self, to: &Expr, from: &Expr, bytes: Expr) -> Option<Stmt> {
        (bytes.as_int().is_none_or(|bytes| bytes >= LEAST_COPIED_BY_WORDS)).then(|| {
            Stmt::Effect(Expr::intrinsic(Type::Opaque("void"), "$_copy", [to.clone(), from.clone(), bytes]))
        })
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
