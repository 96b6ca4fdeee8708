//! The kernels of the Fourier transforms and of custom ops. All their operands and results are contiguous.

mod fourier;
mod scatter;
mod suppression;
mod top_k;

use tosaka_ir::op::Builtin;
use tosaka_ir::{Op, Scalar};

use super::contraction::blockwise;
use super::{Anchor, KERNEL_CYCLES, Rates, Routine};
use crate::backend::Status;
use crate::backend::code::{Builder, Compare, Expr, Kind, Type};
use crate::backend::target::{Isa, OneLane};

pub fn build(f: &mut Builder, isa: &'static dyn Isa, anchor: &Anchor, routine: &Routine) {
    let inputs: Vec<Expr> = anchor.operands.iter().map(|operand| f.input(&operand.view)).collect();
    let outputs: Vec<Expr> = routine.results.iter().map(|result| f.output(&result.view)).collect();
    let isa = float_lanes(isa, anchor);
    let Op::Custom(op) = &anchor.op else { return fourier::build(f, isa, anchor, &inputs, &outputs) };
    match op.builtin() {
        Some(Builtin::TopK) => top_k::build(f, anchor, &inputs[0], &outputs[0]),
        Some(Builtin::NonMaxSuppression) => suppression::build(f, anchor, &inputs, &outputs),
        Some(Builtin::Scatter(how)) => scatter::build(f, anchor, how, &inputs, &outputs[0]),
        Some(Builtin::BlockwiseMatmul) => blockwise::build(f, isa, anchor, &inputs[0], &outputs[0]),
        None => {
            let symbol = routine.symbol.clone().expect("a custom op has its function");
            let call =
                Expr::new(Type::Scalar(Scalar::I32), Kind::External(symbol, [inputs, outputs].concat()));
            let status = f.bind("status", call);
            f.either(status.compare(Compare::Equal, Expr::i32(0)), |_| {}, |f| f.fail(Status::CustomOp));
        }
    }
}

/// A rough estimate for one thread. Of a function that the user supplies, it counts the reading alone.
pub fn cycles(anchor: &Anchor, isa: &'static dyn Isa) -> u64 {
    let (rates, width) = (Rates::of(isa), float_lanes(isa, anchor).width() as f64);
    let read = anchor.operands.iter().map(|operand| operand.ty.count()).sum::<usize>() as f64;
    let per_element = match &anchor.op {
        Op::Custom(op) if op.builtin() == Some(Builtin::NonMaxSuppression) => 4.0 * anchor.channels() as f64,
        Op::Custom(op) if op.builtin() == Some(Builtin::BlockwiseMatmul) => {
            anchor.result.shape[0] as f64 / width / 4.0
        }
        Op::Custom(_) => 1.0,
        _ => 4.0 + 2.0 * (anchor.result.count() / anchor.result.shape[0]).ilog2() as f64 / width,
    };
    (KERNEL_CYCLES + read * per_element * rates.scalar_iteration) as u64
}

fn float_lanes(isa: &'static dyn Isa, anchor: &Anchor) -> &'static dyn Isa {
    if isa.has_float_lanes() && anchor.result.element == Scalar::F32 { isa } else { &OneLane }
}
