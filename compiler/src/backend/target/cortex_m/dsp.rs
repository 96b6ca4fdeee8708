//! Arm's M profile with the DSP extension, whose registers can be read as two halves of 16 bits.

use tosaka_ir::Scalar;

use super::dsp_helpers::{IN_C, IN_RUST};
use crate::backend::code::{Binary, Expr, Type};
use crate::backend::target::portable::scalar::{Extension, TIMING};
use crate::backend::target::{DotForm, Product, Requirements, Shortcuts, WordProducts, registers};

pub struct Dsp;

fn word(name: &str, operands: impl IntoIterator<Item = Expr>) -> Expr {
    Expr::intrinsic(Type::Scalar(Scalar::I32), name, operands)
}

impl Extension for Dsp {
    fn requirements(&self) -> Requirements {
        Requirements { includes: "#include <arm_acle.h>\n", helpers: IN_C, ..Requirements::default() }
    }

    fn rust_helpers(&self) -> &'static [(&'static str, &'static str)] {
        IN_RUST
    }

    fn dense_product(&self, input: Scalar, weight: Scalar) -> Option<Product> {
        (input.bytes() <= 2 && weight == Scalar::I8).then_some(Product {
            input: Scalar::I16,
            weight,
            accumulator: Scalar::I32,
            depth: 2,
            form: DotForm::Dual16 { stacked: false },
            timing: TIMING,
        })
    }

    fn is_single_issue(&self) -> bool {
        true
    }

    fn add_short_product(&self, sum: &Expr, a: &Expr, b: &Expr) -> Option<Expr> {
        (sum.element() == Scalar::I32).then(|| word("$_smlabb", [a, b, sum].map(Expr::clone)))
    }

    fn saturate(&self, value: &Expr, low: i64, high: i64) -> Option<Expr> {
        let count = u32::try_from(high + 1).ok().filter(|count| count.is_power_of_two())?;
        let (name, bits) = match low {
            _ if value.element() != Scalar::I32 => return None,
            0 => ("__usat", count.ilog2()),
            _ if low == !high => ("__ssat", count.ilog2() + 1),
            _ => return None,
        };
        let saturated =
            Expr::intrinsic(Type::Opaque("uint32_t"), name, [value.clone(), Expr::i32(bits.into())]);
        Some(saturated.to(Scalar::I32))
    }

    fn pin(&self, pointer: Expr) -> Expr {
        registers::pin(pointer)
    }

    fn shortcuts(&self) -> Option<&dyn Shortcuts> {
        Some(self)
    }
}

impl Shortcuts for Dsp {
    fn uses_floats(&self) -> bool {
        false
    }

    fn word_products(&self) -> Option<&dyn WordProducts> {
        Some(self)
    }

    fn rounds_toward_zero(&self) -> bool {
        false
    }

    fn multiply_add(&self, operands: [Expr; 3], _toward_zero: bool) -> Expr {
        Expr::intrinsic(Type::Scalar(Scalar::F32), "fmaf", operands)
    }

    fn mask_or(&self, [a, mask, b]: [Expr; 3]) -> Expr {
        a.binary(Binary::And, mask).binary(Binary::Or, b)
    }

    fn pair_products(&self, a: Expr, b: Expr) -> Expr {
        word("__smuad", [a, b])
    }
}

impl WordProducts for Dsp {
    fn widen_bytes(&self, bytes: Expr) -> [Expr; 2] {
        ["$_even_bytes", "$_odd_bytes"].map(|name| word(name, [bytes.clone()]))
    }

    fn zip_halves(&self, a: Expr, b: Expr) -> [Expr; 2] {
        [word("$_pkhbt", [a.clone(), b.clone()]), word("$_pkhtb", [b, a])]
    }

    fn add_pair_products(&self, operands: [Expr; 3]) -> Expr {
        word("$_smlad", operands)
    }

    fn add_high_product(&self, operands: [Expr; 3], rounded: bool) -> Expr {
        word(if rounded { "$_smmlar" } else { "$_smmla" }, operands)
    }
}
