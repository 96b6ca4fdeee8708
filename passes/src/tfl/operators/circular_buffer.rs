//! TFLite Micro's memory of a streaming layer's latest inputs.

use tosaka_ir::{Number, Op, OpBuilder, Scalar, Tensor, TensorType, Value};

use super::{Operator, operator};
use crate::tfl::settings::Settings;
use crate::tfl::{Result, Writer};

pub(super) const OPERATORS: &[Operator] = &[operator(
    "CIRCULAR_BUFFER",
    "i8",
    "TFLite Micro's. In a call that it would end early, no later state changes, and the outputs mean nothing.",
    circular_buffer,
)];

fn circular_buffer(g: &mut Writer) -> Result<Vec<Value>> {
    let (newest, ty) = (g.data(0)?, g.fixed_output(0)?);
    let (Scalar::I8, &[1, slots @ (1..), _, _]) = (ty.element, &ty.shape[..]) else {
        return Err(format!("the output must be one image of i8, found {ty}").into());
    };
    let zero_point = g.output(0)?.encoding.and_then(|encoding| encoding.zero_point()).unwrap_or(0);
    let mut state = |ty: TensorType, first: i64| g.declare_state(Tensor::splat(ty, Number::Int(first)));
    let (memory, counter) = (state(ty.clone(), zero_point), state(TensorType::new(&[], Scalar::I32), 0));
    let all = [g.read_variable(&memory), newest];
    let latest = g.concat(&all, 1).and_then(|all| g.slice_axis(all, 1, 1, slots))?;
    g.write_variable(&memory, latest)?;

    let (period, before) = (period(g, &ty)?, g.read_variable(&counter));
    let (calls, end, zero) = (g.with_int(Op::Add, before, 1)?, g.like(before, period), g.like(before, 0));
    let is_due = g.op(Op::Equal, &[calls, end], Scalar::Bool)?;
    let calls = g.op(Op::Select, &[is_due, zero, calls], Scalar::I32)?;
    g.write_variable(&counter, calls)?;
    if g.output_count() == 2 {
        return Ok(vec![latest, g.reshape(is_due, &g.fixed_output(1)?.shape)?]);
    }
    if period > 1 {
        let known = g.declarations.borrow().is_running.clone();
        let gate = known.unwrap_or_else(|| {
            g.declare_state(Tensor::splat(TensorType::new(&[], Scalar::I8), Number::Int(0)))
        });
        let goes_on = g.cast(is_due, Scalar::I8)?;
        g.write_variable(&gate, goes_on)?;
        g.declarations.borrow_mut().is_running = Some(gate);
    }
    Ok(vec![latest])
}

/// The rest of the model runs once in so many calls. Where the file does not say, the kernel goes by the shape.
fn period(g: &Writer, ty: &TensorType) -> Result<i64> {
    if let given @ 1.0.. = Settings::read(&g.custom_options()?)?.number("cycles_max", Some(0.0))? {
        return Ok(given.min(i32::MAX.into()) as i64);
    }
    let count = &mut g.declarations.borrow_mut().circular_buffers;
    let is_last = matches!((*count, ty.dims()), (_, [_, 5 | 13 | 25, _, _]) | (4, [_, _, 2, 96]));
    *count = if is_last { 0 } else { *count + 1 };
    Ok(if is_last { 1 } else { 2 })
}
