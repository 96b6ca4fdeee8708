//! A matrix product with a scale for each block of a row. A tile sums one block in integers, and its totals in floats.

use tosaka_ir::{Number, Scalar, Tensor, TensorType};

use super::microkernel::{Dots, Factors};
use super::staging::{Encoding, convert};
use super::sums::{load_starts, start_sums};
use super::tiling::{Problem, TileShape, choose_tile};
use super::weight_code::WeightCode;
use crate::backend::code::{Binary, Builder, Expr};
use crate::backend::kernels::Anchor;
use crate::backend::kernels::common::step::combine;
use crate::backend::kernels::common::tile::{Span, Tile, block_index, block_starts};
use crate::backend::target::{Isa, OneLane, Piece, Product, Timing};
use crate::backend::view::{Access, StridedDim};

/// Wider tiles only add code.
const MOST_VECTORS: usize = 8;

pub fn build(f: &mut Builder, isa: &dyn Isa, anchor: &Anchor, input: &Expr, output: &Expr) {
    let constant = |index: usize| anchor.operands[index].view.to_tensor().expect("the weights are constant");
    let (weights, scales, [rows, depth]) = (constant(1), constant(2), anchor.operands[0].ty.dims());
    let [channels, blocks] = anchor.operands[2].ty.dims();
    let (length, of_bytes) =
        (depth / blocks, |isa: &dyn Isa| isa.product(Scalar::I8, Scalar::I8, Scalar::I32));
    // The first half of a block goes in the low bits of its bytes, and the second in the high ones.
    let is_packed = weights.element() == Scalar::I4 && length.is_multiple_of(2);
    let (codes, gain) = match is_packed {
        true => ([false, true].map(|is_high| WeightCode::Nibble { is_high }).into(), 16.0),
        false => (vec![WeightCode::Plain], 1.0),
    };
    let run = length / codes.len();
    let isa = if run.is_multiple_of(of_bytes(isa).depth) { isa } else { &OneLane };
    let (product, width) = (of_bytes(isa), isa.width());
    let problem = Problem {
        shares_weights: f.budget().shares_weights,
        rows,
        run: None,
        channels: channels.min(MOST_VECTORS * width),
        steps: length / product.depth,
        epilogue: 3,
        widening: 0,
    };
    let (shape, _) =
        choose_tile(&problem, width, Timing { registers: product.timing.registers / 2, ..product.timing });
    let shape = TileShape { channels: shape.channels.next_multiple_of(width).min(channels), ..shape };
    let dots = |runs| Dots {
        isa,
        product,
        tile: shape,
        runs: Access::new([StridedDim::new(runs, run as i64)]),
        run_length: run,
    };
    let (one_run, weight) =
        (dots(1), |channel: usize, index: usize| weights.get(channel * depth + index).to_i64());
    let stored = |channel, index: usize| {
        let first = index / run * length + index % run;
        Number::Int(if is_packed {
            weight(channel, first + run) << 4 | weight(channel, first) & 0xF
        } else {
            weight(channel, first)
        })
    };
    let packed = f.constant("weights", dots(blocks).pack(channels, Scalar::I8, stored));

    let scale = |channel: usize, block: usize| scales.get(channel * blocks + block).to_f64();
    let by_tile = block_starts(channels, shape.channels).flat_map(|start| {
        (0..blocks)
            .flat_map(move |block| (start..start + shape.channels).map(move |channel| scale(channel, block)))
    });
    let by_tile: Vec<f64> = by_tile.collect();
    let (by_tile, code) = WeightCode::encode(
        Tensor::from_floats(TensorType::new(&[by_tile.len()], Scalar::F32), by_tile),
        true,
    );
    let by_tile = f.constant("scales", by_tile);
    let encoding = Encoding::nearest(Scalar::I8, 0, product.input);
    let excess = |channel| {
        (0..depth).map(|index| weight(channel, index) as f64 * scale(channel, index / length)).sum::<f64>()
    };
    let starts = (0..channels).map(|channel| {
        Number::float(if encoding.zero == 0 { 0.0 } else { -encoding.zero as f64 * gain * excess(channel) })
    });
    let starts = f.constant("bias", Tensor::from_numbers(TensorType::new(&[channels], Scalar::F32), starts));
    let mut staged = input.clone();
    if product.input != Scalar::I8 {
        staged = f.scratch("staged", product.input, rows * depth);
        convert(f, isa, encoding, [&staged, input], (rows * depth).into(), rows * depth);
    }

    f.share_cover("c", channels, shape.channels, |f, channel| {
        let first_panel = f.bind("panel", block_index(&channel, shape.channels) * blocks);
        f.cover("p", rows, shape.rows, |f, row| {
            let tile = Tile {
                rows: Span::covering(row.clone(), shape.rows, rows),
                channels: Span::covering(channel.clone(), shape.channels, channels),
            };
            let vectors: Vec<(usize, usize)> = tile.channels.vectors(width).collect();
            let starts = load_starts(f, isa, Product { accumulator: Scalar::F32, ..product }, &tile, &starts);
            let totals: Vec<Expr> = (0..shape.rows)
                .flat_map(|_| &starts)
                .map(|start| f.mutable("total", start.clone()))
                .collect();
            f.repeat("block", blocks, |f, block| {
                let panel = f.bind("panel", &first_panel + &block);
                let weights = &packed + &panel * (one_run.steps() * one_run.step_length());
                let first = f.bind("x", &staged + (&row * depth + block * length));
                let sums = start_sums(f, isa, product, &tile, None);
                for (part, &code) in codes.iter().enumerate() {
                    let inputs: Vec<Expr> =
                        (0..shape.rows).map(|row| &first + (row * depth + part * run)).collect();
                    let (input_step, weight_step) = (depth as i64, one_run.step_length());
                    one_run.accumulate(
                        f,
                        &sums,
                        &Factors { inputs: &inputs, input_step, weights: &weights, weight_step, code },
                    );
                }
                for (vector, &(first, count)) in vectors.iter().enumerate() {
                    let scale =
                        code.load(f, isa, &by_tile + (&panel * shape.channels + first), count, Scalar::F32);
                    let scale = f.bind("scale", scale);
                    for (total, sum) in totals.iter().zip(&sums).skip(vector).step_by(vectors.len()) {
                        let real =
                            combine(isa, Binary::Mul, isa.convert(sum.clone(), Scalar::F32), scale.clone());
                        f.set(total, combine(isa, Binary::Add, total.clone(), real));
                    }
                }
            });
            for (index, total) in totals.into_iter().enumerate() {
                let value =
                    combine(isa, Binary::Mul, total, isa.constant(Scalar::F32, Number::float(1.0 / gain)));
                let (first, count) = vectors[index % vectors.len()];
                let pointer = output + ((&row + index / vectors.len()) * channels + &channel + first);
                isa.store(f, Piece { pointer, count, value });
            }
        });
    });
}
