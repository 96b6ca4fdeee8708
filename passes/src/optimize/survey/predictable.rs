//! Where TOSA gives an elementwise op a result. The interpreter has an answer beyond that, which
//! must not be baked into a program that others may run.

use tosaka_ir::op::Rescale;
use tosaka_ir::{Op, Scalar, Tensor, TensorType, evaluate};

/// The result of an op on vectors, unless any element faults, is unpredictable or is NaN.
pub(crate) fn evaluate_predictably(op: &Op, operands: &[&Tensor], ty: &TensorType) -> Option<Tensor> {
    let result = evaluate(op, operands, ty).ok()?;
    let is_predictable =
        if operands.iter().any(|operand| operand.element().is_float()) || ty.element.is_float() {
            !operands.iter().copied().chain([&result]).flat_map(Tensor::floats).any(f64::is_nan)
        } else {
            let second = operands.get(1).unwrap_or(&operands[0]);
            match op {
                Op::Table if ty.element == Scalar::I8 => true,
                Op::Table => operands[0].ints().all(|a| slope_fits(second, a)),
                _ => (0..ty.count()).all(|index| {
                    let [a, b] = [operands[0], second]
                        .map(|operand| operand.get(index % operand.ty().count()).to_i64());
                    is_defined(op, a.into(), b.into(), operands[0].element(), ty.element)
                }),
            }
        };
    is_predictable.then_some(result)
}

fn is_defined(op: &Op, a: i128, b: i128, input: Scalar, result: Scalar) -> bool {
    match op {
        Op::Abs => fits(a.abs(), result),
        Op::Add => fits(a + b, result),
        Op::Sub => fits(a - b, result),
        Op::IntDiv => fits(a / b, result),
        Op::Negate(_) => fits(-a, Scalar::I32),
        Op::Mul(mul) => mul.shift == 0 || fits(shift_rounding(a * b, mul.shift), result),
        Op::ArithmeticRightShift(_) | Op::LogicalLeftShift | Op::LogicalRightShift => {
            (0..input.bits().into()).contains(&b)
        }
        Op::Rescale(rescale) => {
            rescales(rescale, if rescale.input_unsigned { a & ((1 << input.bits()) - 1) } else { a })
        }
        _ => true,
    }
}

fn rescales(rescale: &Rescale, input: i128) -> bool {
    let (value, shift) = (input - i128::from(rescale.input_zp), rescale.shift[0]);
    let scaled = shift_rounding(value * i128::from(rescale.multiplier[0]), shift);
    (!rescale.scale32 || (-1 << (shift - 1)..1 << (shift - 1)).contains(&value))
        && fits(scaled, Scalar::I32)
        && fits(scaled + i128::from(rescale.output_zp), Scalar::I32)
}

/// Whether the two entries around a 16-bit input are near enough to interpolate.
fn slope_fits(table: &Tensor, input: i64) -> bool {
    let index = (input - Scalar::I16.min_int()) as usize >> 7;
    fits((table.get(index + 1).to_i64() - table.get(index).to_i64()).into(), Scalar::I16)
}

fn shift_rounding(value: i128, shift: i64) -> i128 {
    (value + (1 << (shift - 1))) >> shift
}

fn fits(value: i128, scalar: Scalar) -> bool {
    (scalar.min_int().into()..=scalar.max_int().into()).contains(&value)
}
