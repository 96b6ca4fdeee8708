//! Matrix products, on the convolution's loops. A right side that is not constant is packed at run time.

use tosaka_ir::Scalar;
use tosaka_ir::op::Matmul;

use super::conv::with_constant_weights;
use super::gemm::Gemm;
use super::input_layout::Inputs;
use super::staging::Encoding;
use super::weights::Weights;
use crate::backend::code::{Builder, Expr};
use crate::backend::kernels::common::epilogue::Epilogue;
use crate::backend::kernels::common::window::{Axis, Window};
use crate::backend::kernels::{Anchor, Kernel};
use crate::backend::target::Isa;

pub fn build(f: &mut Builder, isa: &dyn Isa, kernel: &Kernel, anchor: &Anchor, matmul: &Matmul) {
    let (a, b) = (&anchor.operands[0], &anchor.operands[1]);
    let ([batch, rows, depth], [batch_pitch, row_pitch, _], channels) =
        (a.ty.dims(), a.strides(), anchor.channels());
    let window = Window {
        images: Axis::plain(batch, batch_pitch),
        rows: Axis::plain(rows, row_pitch),
        columns: Axis::plain(1, depth as i64),
        channels: depth,
    };
    if let Some(weights) = Weights::of(anchor) {
        return with_constant_weights(f, isa, kernel, anchor, &window, &weights, matmul.a_zp);
    }

    let isa = kernel.lanes_on(isa);
    // Bytes without their zero points need 16 bits.
    let centred = if a.ty.element.is_float() { a.ty.element } else { Scalar::I16 };
    let product = isa.product(centred, centred, kernel.formula.accumulator_lane());
    let epilogue = Epilogue::new(f, isa, kernel, channels);
    let left =
        Inputs { window, stored: a.ty.element, encoding: Encoding::centred(matmul.a_zp, product.input) };
    let gemm = Gemm::new(f, isa, product, left, channels, Epilogue::cost(isa, kernel));

    let (left, right, staged) = (f.input(&a.view), f.input(&b.view), gemm.scratch(f));
    let (span, [right_batch_pitch, right_row_pitch, _]) =
        (isa.interleave_width(product, b.ty.element), b.strides());
    let step_length = channels.next_multiple_of(span) * product.depth;
    let packed = f.scratch("packed", product.input, depth.div_ceil(product.depth) * step_length);
    gemm.for_each_image(f, |f, image| {
        let matrix = f.bind("matrix", &right + &image * Expr::index(right_batch_pitch));
        let pack_step = |f: &mut Builder, step: Expr, present: usize| {
            let to = f.bind("to", &packed + &step * step_length);
            let size = span.min(channels);
            f.cover("c", channels, size, |f, channel| {
                let row = |tap: usize| {
                    &matrix
                        + ((&step * product.depth + tap.min(present - 1)) * Expr::index(right_row_pitch)
                            + &channel)
                };
                let rows: Vec<Expr> = (0..product.depth).map(row).collect();
                isa.interleave(f, &to + &channel * product.depth, &rows, size, -matmul.b_zp);
            });
            // The left side is read past the end of its row, and must meet zeros there.
            for tap in present..product.depth {
                f.repeat("c", channels, |f, channel| {
                    f.store(&to + (channel * product.depth + tap), Expr::i32(0))
                });
            }
        };
        f.repeat("k", depth / product.depth, |f, step| pack_step(f, step, product.depth));
        if let remainder @ 1.. = depth % product.depth {
            pack_step(f, (depth / product.depth).into(), remainder);
        }
        let panels = (|channel: &Expr| &packed + channel * product.depth, step_length);
        gemm.run(f, &epilogue, (&left, &staged), &image, None, panels);
    });
}
