//! A matrix product whose right side is not constant, and so is packed at run time.
//!
//! Both sides lose their zero points and take 16 bits, unless the target multiplies bytes. Then the zero points' part
//! comes from the sums of the left side's rows and of the right side's columns.

use tosaka_ir::Scalar;

use super::gemm::{Gemm, RowStarts, Starts};
use super::microkernel::Dots;
use super::weight_code::WeightCode;
use super::weights::zero_points;
use crate::backend::code::{Binary, Builder, Expr};
use crate::backend::kernels::common::epilogue::Epilogue;
use crate::backend::kernels::common::step::combine;
use crate::backend::kernels::common::tile::Span;
use crate::backend::kernels::{Anchor, Kernel};
use crate::backend::target::{Isa, Piece};

/// `finishing` has the lanes of the kernel's formula.
pub fn build(f: &mut Builder, finishing: &dyn Isa, kernel: &Kernel, anchor: &Anchor, gemm: &Gemm) {
    let (a, b, depth, channels) =
        (&anchor.operands[0], &anchor.operands[1], anchor.depth(), anchor.channels());
    let Dots { isa, product, .. } = gemm.dots;
    let ([_, b_zp], in_bytes) = (zero_points(&anchor.op).unwrap_or_default(), product.input.bytes() == 1);
    let epilogue = Epilogue::new(f, finishing, kernel, channels);
    let (left, right, staged) = (f.input(&a.view), f.input(&b.view), gemm.scratch(f));
    let (span, [right_batch_pitch, right_row_pitch, _]) =
        (isa.interleave_width(product, b.ty.element), b.strides());
    let step_length = channels.next_multiple_of(span) * product.depth;
    let element = if in_bytes { product.weight } else { product.input };
    let packed = f.scratch("packed", element, depth.div_ceil(product.depth) * step_length);
    let terms = in_bytes.then(|| ZeroPointTerms {
        gemm,
        b_zp,
        columns: f.scratch("columns", Scalar::I32, step_length / product.depth),
        rows: f.scratch("rows", Scalar::I32, if b_zp == 0 { 0 } else { gemm.band_pixels() * isa.width() }),
    });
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
                isa.interleave(
                    f,
                    &to + &channel * product.depth,
                    &rows,
                    size,
                    if in_bytes { 0 } else { -b_zp },
                );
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
        let starts =
            terms.as_ref().map_or(Starts::Zero, |terms| terms.of_columns(f, &packed, step_length, channels));
        let is_large = b.ty.element == Scalar::I16 && finishing.width() < isa.width();
        let code = if is_large { WeightCode::Words } else { WeightCode::Plain };
        let panels = (|_: &mut Builder, channel: &Expr| &packed + channel * product.depth, step_length, code);
        gemm.run(f, &epilogue, (&left, &staged), &image, starts, panels);
    });
}

/// What the zero points add to the products of the bytes as they are.
struct ZeroPointTerms<'a> {
    gemm: &'a Gemm,
    b_zp: i64,
    columns: Expr,
    /// For each row of a band, a vector of what its sums lose. The depth is then a multiple of the product's.
    rows: Expr,
}

impl ZeroPointTerms<'_> {
    /// Sums the columns of one packed matrix.
    fn of_columns(&self, f: &mut Builder, packed: &Expr, step_length: usize, channels: usize) -> Starts<'_> {
        let (Dots { isa, product, run_length, .. }, a_zp) = (&self.gemm.dots, self.gemm.inputs.encoding.zero);
        let (isa, width) = (*isa, isa.width());
        f.range("c", 0, channels, width, |f, channel| {
            let (total, zero) =
                (f.mutable("total", isa.splat(Expr::i32(0))), isa.splat(Expr::of(product.input, a_zp)));
            f.repeat("k", if a_zp == 0 { 0 } else { self.gemm.dots.steps() }, |f, step| {
                let at = packed + (step * step_length + &channel * product.depth);
                let column = isa.load(f, at, width * product.depth, product.weight);
                isa.dot(f, *product, &total, zero, column);
            });
            let both = isa.splat(Expr::i32(*run_length as i64 * a_zp * self.b_zp));
            let value = combine(isa, Binary::Sub, both, total);
            isa.store(f, Piece { pointer: &self.columns + channel, count: width, value });
        });
        if self.b_zp == 0 { Starts::ByChannel(&self.columns) } else { Starts::ByRow(self) }
    }
}

impl RowStarts for ZeroPointTerms<'_> {
    fn for_band(&self, f: &mut Builder, band: &Expr, rows: &Expr) {
        let Dots { isa, product, tile, .. } = self.gemm.dots;
        let (width, pitch) = (isa.width(), Expr::index(self.gemm.row_pitch()));
        let zero = f.bind("zero", isa.splat(Expr::of(product.weight, self.b_zp)));
        f.cover("p", rows, tile.rows, |f, first| {
            let totals = Vec::from_iter((0..tile.rows).map(|_| f.mutable("total", isa.splat(Expr::i32(0)))));
            f.repeat("k", self.gemm.dots.steps(), |f, step| {
                let inputs = f.bind("x", band + (&first * &pitch + step * product.depth));
                for (row, total) in totals.iter().enumerate() {
                    isa.dot(f, product, total, isa.broadcast(product, &inputs + &pitch * row), zero.clone());
                }
            });
            for (row, value) in totals.into_iter().enumerate() {
                isa.store(f, Piece { pointer: &self.rows + (&first + row) * width, count: width, value });
            }
        });
    }

    fn of_tile(&self, f: &mut Builder, row: &Expr, channels: &Span) -> Vec<Expr> {
        let (isa, width) = (self.gemm.dots.isa, self.gemm.dots.isa.width());
        let mut load = |pointer: Expr, count: usize| {
            let loaded = isa.load(f, pointer, count, Scalar::I32);
            f.bind("start", loaded)
        };
        let columns = channels
            .vectors(width)
            .map(|(first, count)| load(&self.columns + (&channels.start + first), count));
        let columns: Vec<Expr> = columns.collect();
        let rows = (0..self.gemm.dots.tile.rows).map(|index| load(&self.rows + (row + index) * width, width));
        rows.flat_map(|row| {
            columns.iter().map(move |column| combine(isa, Binary::Sub, column.clone(), row.clone()))
        })
        .collect()
    }
}
