//! A matrix product whose right side is not constant, and so is packed at run time.

use super::gemm::Gemm;
use super::microkernel::Dots;
use super::weight_code::WeightCode;
use super::weights::zero_points;
use crate::backend::code::{Builder, Expr};
use crate::backend::kernels::common::epilogue::Epilogue;
use crate::backend::kernels::{Anchor, Kernel};

pub fn build(f: &mut Builder, kernel: &Kernel, anchor: &Anchor, gemm: &Gemm) {
    let (a, b, depth, channels) =
        (&anchor.operands[0], &anchor.operands[1], anchor.depth(), anchor.channels());
    let Dots { isa, product, .. } = gemm.dots;
    let [_, b_zp] = zero_points(&anchor.op).unwrap_or_default();
    let epilogue = Epilogue::new(f, isa, kernel, channels);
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
                isa.interleave(f, &to + &channel * product.depth, &rows, size, -b_zp);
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
        let panels = (
            |_: &mut Builder, channel: &Expr| &packed + channel * product.depth,
            step_length,
            WeightCode::Plain,
        );
        gemm.run(f, &epilogue, (&left, &staged), &image, None, panels);
    });
}
