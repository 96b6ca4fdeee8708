//! The values that parameters may have, given the element types.

use super::Operands;
use crate::Number;
use crate::Scalar::{self, *};
use crate::op::{
    AvgPool, Clamp, Const, Conv, Encoding, Matmul, Mul, Negate, Quantize, Rescale, Resize, ResizeMode,
    RoundingMode, TransposeConv,
};

type Checked = Result<(), String>;

pub(crate) fn conv(conv: &Conv, operands: &Operands, result: Scalar) -> Checked {
    zero_point("input_zp", conv.input_zp, operands.element(0))?;
    zero_point("weight_zp", conv.weight_zp, operands.element(1))?;
    accumulator(conv.acc_type, result)
}

pub(crate) fn transpose_conv(conv: &TransposeConv, operands: &Operands, result: Scalar) -> Checked {
    zero_point("input_zp", conv.input_zp, operands.element(0))?;
    zero_point("weight_zp", conv.weight_zp, operands.element(1))?;
    accumulator(conv.acc_type, result)
}

pub(crate) fn matmul(matmul: &Matmul, operands: &Operands, _: Scalar) -> Checked {
    zero_point("a_zp", matmul.a_zp, operands.element(0))?;
    zero_point("b_zp", matmul.b_zp, operands.element(1))
}

pub(crate) fn avg_pool(pool: &AvgPool, _: &Operands, element: Scalar) -> Checked {
    zero_point("input_zp", pool.input_zp, element)?;
    zero_point("output_zp", pool.output_zp, element)?;
    accumulator(pool.acc_type, if element.is_float() { element } else { I32 })
}

pub(crate) fn negate(negate: &Negate, _: &Operands, element: Scalar) -> Checked {
    zero_point("input1_zp", negate.input1_zp, element)?;
    zero_point("output_zp", negate.output_zp, element)
}

pub(crate) fn clamp(&Clamp { min_val, max_val, .. }: &Clamp, _: &Operands, element: Scalar) -> Checked {
    for (name, bound) in [("min_val", min_val), ("max_val", max_val)] {
        match bound {
            Number::Int(value) if !element.is_float() => {
                within(name, value, element.min_int(), element.max_int())?
            }
            Number::Float(_) if element.is_float() && !bound.to_f64().is_nan() => {}
            _ => return Err(format!("{name} must be a number of type {element}, found {bound}")),
        }
    }
    // A float cannot tell all 64-bit integers apart.
    if max_val.to_f64() < min_val.to_f64() || (!element.is_float() && max_val.to_i64() < min_val.to_i64()) {
        return Err(format!("max_val must be at least min_val {min_val}, found {max_val}"));
    }
    Ok(())
}

pub(crate) fn mul(&Mul { shift }: &Mul, operands: &Operands, _: Scalar) -> Checked {
    match operands.element(0) {
        I32 => within("shift", shift, 0, 63),
        _ if shift == 0 => Ok(()),
        other => Err(format!("shift must be 0 for {other}, found {shift}")),
    }
}

pub(crate) fn resize(resize: &Resize, operands: &Operands, result: Scalar) -> Checked {
    let expected = match (resize.mode, operands.element(0)) {
        (ResizeMode::Bilinear, I8) => I32,
        (ResizeMode::Bilinear, I16) => I48,
        (_, input) => input,
    };
    if result == expected {
        return Ok(());
    }
    Err(format!("in this mode the result's element type must be {expected}, found {result}"))
}

pub(crate) fn constant(constant: &Const, _: &Operands, result: Scalar) -> Checked {
    match constant.values.element() {
        element if element == result => Ok(()),
        element => Err(format!("the result must have the element type {element} of values, found {result}")),
    }
}

pub(crate) fn quantize(quantize: &Quantize, operands: &Operands, result: Scalar) -> Checked {
    encoding(&quantize.encoding, operands, result)
}

pub(crate) fn encoding(encoding: &Encoding, operands: &Operands, _: Scalar) -> Checked {
    let (ty, count) = (&operands.types[0], encoding.channels().len());
    match (encoding.axis(), ty.to_static()) {
        (Some(axis), Some(known)) if encoding.channel_shape(&known.shape).is_none() => {
            Err(format!("{count} scales do not fit axis {axis} of {ty}"))
        }
        _ => Ok(()),
    }
}

pub(crate) fn rescale(rescale: &Rescale, operands: &Operands, output: Scalar) -> Checked {
    let input = operands.element(0);
    if rescale.input_unsigned && rescale.output_unsigned {
        return Err("input_unsigned and output_unsigned cannot both be true".into());
    }
    for (flag, set) in
        [("input_unsigned", rescale.input_unsigned), ("output_unsigned", rescale.output_unsigned)]
    {
        if set && input.bits().max(output.bits()) > 16 {
            return Err(format!("{flag} needs 8 or 16 bits on both sides, found {input} to {output}"));
        }
    }
    rescale_side("input", input, rescale.input_unsigned, rescale.input_zp)?;
    rescale_side("output", output, rescale.output_unsigned, rescale.output_zp)?;
    if rescale.scale32 && input == I48 {
        return Err("scale32 must be false for an i48 input".into());
    }
    if !rescale.scale32 && rescale.rounding_mode == RoundingMode::Double {
        return Err("DOUBLE_ROUND needs scale32 = true".into());
    }
    let greatest = if rescale.scale32 { I32 } else { I16 }.max_int();
    rescale.multiplier.iter().try_for_each(|&multiplier| within("multiplier", multiplier, 0, greatest))?;
    rescale.shift.iter().try_for_each(|&shift| within("shift", shift, 2, 62))
}

fn rescale_side(side: &str, element: Scalar, unsigned: bool, zero: i64) -> Checked {
    let name = format!("{side}_zp");
    match (unsigned, element.bits()) {
        (false, _) if element.is_unsigned() => {
            Err(format!("{side}_unsigned must be true for an {side} of {element}"))
        }
        (false, _) => zero_point(&name, zero, element),
        (true, 8) => within(&name, zero, 0, 255),
        (true, _) if zero == 0 || zero == 32768 => Ok(()),
        (true, _) => Err(format!("zero point {name} must be 0 or 32768 for unsigned 16 bits, found {zero}")),
    }
}

fn zero_point(name: &str, value: i64, element: Scalar) -> Checked {
    match element {
        I8 => within(name, value, -128, 127),
        _ if value == 0 => Ok(()),
        _ => Err(format!("zero point {name} must be 0 for {element}, found {value}")),
    }
}

/// Floats other than `f32` may also be summed in `f32`.
fn accumulator(acc_type: Scalar, sum: Scalar) -> Checked {
    if acc_type == sum || (acc_type == F32 && sum.is_float()) {
        return Ok(());
    }
    Err(format!(
        "acc_type must be {sum}{}, found {acc_type}",
        if matches!(sum, F16 | F64) { " or f32" } else { "" }
    ))
}

fn within(name: &str, value: i64, least: i64, greatest: i64) -> Checked {
    if (least..=greatest).contains(&value) {
        return Ok(());
    }
    Err(format!("{name} must be from {least} to {greatest}, found {value}"))
}
