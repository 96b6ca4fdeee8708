//! What the microcontrollers share that have neither vectors nor a signal processor's instructions.

use tosaka_ir::Scalar;

use crate::backend::code::Expr;
use crate::backend::target::{Shortcuts, registers};

/// A tile fills the registers, so it spills as soon as a compiler moves a load up or regroups a sum. This and the
/// helpers that add are `volatile`, which keeps them in the order in which they are written.
pub const ORDERED_PIN: (&str, &str) = (
    registers::PIN.0,
    r#"const void *$_pin(const void *pointer) {
  __asm__ volatile("" : "+r"(pointer));
  return pointer;
}"#,
);

/// The Rust twin of a helper that adds a term to a sum.
macro_rules! rust_sum {
    ($name:literal) => {
        (
            concat!("$_", $name),
            concat!(
                "fn ",
                $name,
                "(mut sum: i32, term: i32) -> i32 {\n",
                "    sum = sum.wrapping_add(term);\n",
                "    core::arch::asm!(\"/* {} */\", inout(reg) sum, options(nostack, preserves_flags));\n",
                "    sum\n}",
            ),
        )
    };
}
pub(crate) use rust_sum;

/// `sum + a * b` by such a `helper`, if these are `i32`.
pub fn add_product_by(helper: &str, sum: &Expr, a: &Expr, b: &Expr) -> Option<Expr> {
    (sum.element() == Scalar::I32).then(|| Expr::intrinsic(sum.ty(), helper, [sum.clone(), a * b]))
}

/// The shortcuts in plain integer arithmetic.
pub struct PlainShortcuts;

impl Shortcuts for PlainShortcuts {
    fn uses_floats(&self) -> bool {
        false
    }

    fn is_plain(&self) -> bool {
        true
    }

    fn rounds_toward_zero(&self) -> bool {
        false
    }

    fn multiply_add(&self, _operands: [Expr; 3], _toward_zero: bool) -> Expr {
        unreachable!("it is given only plain steps")
    }

    fn mask_or(&self, _operands: [Expr; 3]) -> Expr {
        unreachable!("it is given only plain steps")
    }

    fn pair_products(&self, _a: Expr, _b: Expr) -> Expr {
        unreachable!("it is given only plain steps")
    }
}
