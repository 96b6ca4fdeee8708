//! Sliding windows that change nothing, or that can do the pad before them.

use tosaka_ir::Op;
use tosaka_ir::op::{NanMode, ResizeMode};

use super::{Form, Match};
use crate::padding::widened;

pub(super) fn fold(m: &Match) -> Option<Form> {
    let (x, element) = (m.operand(0), m.values.scalar(m.op.result)?);
    let is_pixel = |value| matches!(m.dims(value), Some([_, Some(1), Some(1), _]));
    match &m.op.op {
        Op::MaxPool2d(_) if is_pixel(x) && is_pixel(m.op.result) => m.same(x),
        // Bilinear weights of 0 would make a NaN of a neighbouring infinity.
        Op::Resize(resize) if resize.mode == ResizeMode::Nearest => {
            let is_unscaled = resize.scale.chunks(2).all(|ratio| ratio[0] == ratio[1]);
            m.same(x).filter(|_| is_unscaled && resize.offset.iter().chain(&resize.border).all(|&n| n == 0))
        }
        _ => {
            let (Op::Pad(pad), source) = m.producer(x)? else { return None };
            let mut op = m.op.op.clone();
            match &mut op {
                Op::Conv2d(conv) | Op::Conv3d(conv) | Op::DepthwiseConv2d(conv) => {
                    conv.pad =
                        widened(&conv.pad, pad).filter(|_| pad.pad_const.to_f64() == conv.input_zp as f64)?;
                }
                Op::MaxPool2d(pool) => {
                    let never_wins = if element.is_float() {
                        // Where NaN is ignored, any fill beats it.
                        pad.pad_const.to_f64() == f64::NEG_INFINITY && pool.nan_mode == NanMode::Propagate
                    } else {
                        pad.pad_const.to_i64() == element.min_int()
                    };
                    pool.pad = widened(&pool.pad, pad).filter(|_| never_wins)?;
                }
                _ => return None,
            }
            Some(Form::Op(op, [&[source], &m.op.operands[1..]].concat()))
        }
    }
}
