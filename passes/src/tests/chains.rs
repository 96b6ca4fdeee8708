//! Generators for the rules that merge elementwise ops, and the chains that must stay apart.

use tosaka_ir::op::{Extremum, Mul, NanMode, Rescale, RightShift, RoundingMode};
use tosaka_ir::{Location, Number, Op, OpKind, Scalar, Tensor, TensorType, Value};

use super::sketch::Sketch;
use super::{kinds, optimize_checked};

/// Two or three rescales between any types, often by 1 or by a power of two.
pub(super) fn rescales(s: &mut Sketch) -> Value {
    let types = [Scalar::I8, Scalar::I8, Scalar::I16, Scalar::I32];
    let element = s.pick(&types);
    let x = s.input(&[256, 2], element);
    (0..s.rng.u8(2..=3)).fold(x, |x, _| {
        let element = s.pick(&types);
        any_rescale(s, x, element)
    })
}

pub(super) fn any_rescale(s: &mut Sketch, x: Value, output: Scalar) -> Value {
    let input = s.graph.ty(x).element;
    let unsigned_side = if input.bits().max(output.bits()) <= 16 { s.rng.u8(..6) } else { 2 };
    let [input_zp, output_zp] = [(input, 0), (output, 1)].map(|(element, side)| match element {
        Scalar::I8 => s.number(element) + if side == unsigned_side { 128 } else { 0 },
        Scalar::I16 if side == unsigned_side => s.pick(&[0, 32768]),
        _ => 0,
    });
    let channels = if s.rng.u8(..5) == 0 { 2 } else { 1 };
    let (any, shift) = (s.rng.i64(1 << 30..1 << 31), s.rng.i64(20..40));
    let scales = [(1 << 30, 30), (1 << 30, 30), (1 << 30, shift), (any, shift), (i32::MAX.into(), 31)];
    let (multiplier, shift): (Vec<i64>, Vec<i64>) = (0..channels).map(|_| s.pick(&scales)).unzip();
    let rescale = Rescale {
        multiplier: multiplier.into(),
        shift: shift.into(),
        input_zp,
        output_zp,
        scale32: true,
        rounding_mode: s.pick(&[RoundingMode::Single, RoundingMode::Double]),
        per_channel: channels > 1,
        input_unsigned: unsigned_side == 0,
        output_unsigned: unsigned_side == 1,
    };
    s.op(Op::Rescale(rescale), &[x], output)
}

/// From `i8` to `i8` through a few wider ops that share operands.
pub(super) fn eight_bit_function(s: &mut Sketch) -> Value {
    let x = s.input(&[256, 2], Scalar::I8);
    let mut values = vec![any_rescale(s, x, Scalar::I32), s.op(Op::Cast, &[x], Scalar::I32)];
    for _ in 0..s.rng.u8(1..5) {
        let number = s.number(Scalar::I8);
        let constant = splat(s, number);
        let (a, earlier) = (values[values.len() - 1], s.pick(&values));
        let b = s.pick(&[earlier, constant]);
        let ops = [
            Op::Add,
            Op::Sub,
            Op::Mul(Mul { shift: s.pick(&[0, 7]) }),
            Op::Minimum(Extremum { nan_mode: NanMode::Propagate }),
            Op::ArithmeticRightShift(RightShift { round: true }),
        ];
        values.push(match ops.get(s.rng.usize(..=ops.len())) {
            Some(op) => s.op(op.clone(), &[a, b], Scalar::I32),
            None => {
                let condition = s.op(Op::Greater, &[a, constant], Scalar::Bool);
                s.op(Op::Select, &[condition, a, b], Scalar::I32)
            }
        });
    }
    let mut y = any_rescale(s, values[values.len() - 1], Scalar::I8);
    if s.rng.bool() {
        y = s.transpose(y, &[1, 0]);
    }
    (0..s.rng.u8(..3)).fold(y, |y, _| {
        let [a, b] = [(); 2].map(|()| s.number(Scalar::I8));
        s.clamp(y, a.min(b), a.max(b))
    })
}

fn splat(s: &mut Sketch, value: i64) -> Value {
    let tensor = Tensor::splat(TensorType::new(&[1, 1], Scalar::I32), Number::Int(value));
    s.graph.add_constant(tensor, Location::Unknown)
}

#[test]
fn a_chain_is_a_table_only_if_every_entry_is_defined() {
    let shift = || Op::ArithmeticRightShift(RightShift { round: false });
    let most = i64::from(i32::MAX);
    for (op, operand, is_defined) in
        [(Op::Add, most - 127, true), (Op::Add, most - 126, false), (shift(), 3, true), (shift(), 32, false)]
    {
        let mut s = Sketch::new(1);
        let (x, operand) = (s.input(&[64, 4], Scalar::I8), splat(&mut s, operand));
        let wide = s.op(Op::Cast, &[x], Scalar::I32);
        let changed = s.op(op, &[wide, operand], Scalar::I32);
        let y = s.op(Op::Cast, &[changed], Scalar::I8);
        let (program, inputs) = s.finish(&[y]);
        let expected = if is_defined { vec![OpKind::Table] } else { kinds(&program) };
        assert_eq!(kinds(&optimize_checked(&program, &inputs, &[]).program), expected);
    }
}
