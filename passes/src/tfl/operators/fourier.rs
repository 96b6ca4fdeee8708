//! The Fourier transform, and the parts of its complex results.

use tosaka_ir::{Op, OpBuilder, TensorType, Value};

use super::unary::main_input;
use super::{Operator, operator};
use crate::tfl::{Result, Writer};

pub(super) const OPERATORS: &[Operator] = &[
    operator("complex_abs", "complex", "", magnitude),
    operator("imag", "complex", "", |g| Ok(vec![g.complex_input(0)?[1]])),
    operator("real", "complex", "", |g| Ok(vec![g.complex_input(0)?[0]])),
    operator("rfft2d", "f32", "The lengths must be constant.", rfft2d),
];

fn rfft2d(g: &mut Writer) -> Result<Vec<Value>> {
    let (x, lengths) = (main_input(g)?, g.sizes(1, "the lengths", 1)?);
    let (&[height, width], [batches @ .., rows, columns]) = (&lengths[..], &x.ty.shape[..]) else {
        return Err("there must be two lengths, and an input with at least two axes".into());
    };
    let count = batches.iter().product();
    let matrices = g.reshape(x.value, &[count, *rows, *columns])?;
    let fitted = (1..3).try_fold(matrices, |x, axis| g.window_of(x, axis, 0, lengths[axis - 1]))?;
    let ty = TensorType::new(&[count, height, width / 2 + 1], x.ty.element);
    let parts = g.site.node(Op::Rfft2d, &[fitted], &[ty.clone(), ty.clone()])?;
    let spectrum = g.complex([parts[0], parts[1]])?;
    Ok(vec![g.reshape(spectrum, &[batches, &ty.shape[1..], &[2]].concat())?])
}

fn magnitude(g: &mut Writer) -> Result<Vec<Value>> {
    let [real, imaginary] = g.complex_input(0)?.map(|part| g.binary(Op::MUL, part, part));
    let power = g.binary(Op::Add, real?, imaginary?)?;
    Ok(vec![g.square_root(power)?])
}
