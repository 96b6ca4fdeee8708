//! Arm's M profile with the DSP extension, whose registers can be read as two halves of 16 bits.

use tosaka_ir::Scalar;

use crate::backend::code::{Binary, Expr, Type};
use crate::backend::target::portable::scalar::{Extension, TIMING};
use crate::backend::target::{DotForm, Product, Requirements, Shortcuts, WordProducts, registers};

/// A helper that is one instruction, whose result is `%0` and whose operands follow.
macro_rules! instruction {
    ($name:literal, $text:literal, $first:ident $(, $other:ident)*) => {(
        concat!("$_", $name),
        concat!(
            "int32_t $_", $name, "(int32_t ", stringify!($first), $(", int32_t ", stringify!($other),)* ") {\n",
            "  int32_t result;\n",
            "  __asm__ volatile(\"", $text, "\" : \"=r\"(result) : \"r\"(", stringify!($first), ")",
            $(", \"r\"(", stringify!($other), ")",)* ");\n",
            "  return result;\n}",
        ),
    )};
}

/// The helper for [`registers::pin`], where it must also keep its place among other `volatile` ones.
pub const ORDERED_PIN: (&str, &str) = (
    registers::PIN.0,
    r#"const void *$_pin(const void *pointer) {
  __asm__ volatile("" : "+r"(pointer));
  return pointer;
}"#,
);

/// A tile fills the registers, so it spills as soon as a compiler moves a load up. These are `volatile`,
/// which keeps them in the order in which they are written.
const HELPERS: &[(&str, &str)] = &[
    ORDERED_PIN,
    // GCC spills less if each sum has to stay in its register.
    (
        "$_smlad",
        r#"int32_t $_smlad(int32_t a, int32_t b, int32_t sum) {
  __asm__ volatile("smlad %0, %1, %2, %0" : "+r"(sum) : "r"(a), "r"(b));
  return sum;
}"#,
    ),
    instruction!("even_bytes", "sxtb16 %0, %1", word),
    instruction!("odd_bytes", "sxtb16 %0, %1, ror #8", word),
    instruction!("pkhbt", "pkhbt %0, %1, %2, lsl #16", a, b),
    instruction!("pkhtb", "pkhtb %0, %1, %2, asr #16", a, b),
    instruction!("smlabb", "smlabb %0, %1, %2, %3", a, b, sum),
    instruction!("smmla", "smmla %0, %1, %2, %3", a, b, sum),
    instruction!("smmlar", "smmlar %0, %1, %2, %3", a, b, sum),
];

pub struct Dsp;

fn word(name: &str, operands: impl IntoIterator<Item = Expr>) -> Expr {
    Expr::intrinsic(Type::Scalar(Scalar::I32), name, operands)
}

impl Extension for Dsp {
    fn requirements(&self) -> Requirements {
        Requirements { includes: "#include <arm_acle.h>\n", helpers: HELPERS, ..Requirements::default() }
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
        Some(word(&format!("(int32_t){name}"), [value.clone(), Expr::i32(bits.into())]))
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
