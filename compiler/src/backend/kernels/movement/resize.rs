//! Resizing, with each output row's and column's sources worked out at compile time.

use tosaka_ir::op::{Resize, ResizeMode};
use tosaka_ir::{Number, ResizeTap, Scalar, Tensor, TensorType, resize_taps};

use crate::backend::code::{Binary, Builder, Expr, Type};
use crate::backend::formula::Step;
use crate::backend::kernels::common::epilogue::Epilogue;
use crate::backend::kernels::common::step::combine;
use crate::backend::kernels::common::tile::{Span, Tile};
use crate::backend::kernels::reduction::reducer::{VECTORS, store_vectors};
use crate::backend::kernels::{Anchor, Kernel};
use crate::backend::target::Isa;

/// What both modes start from.
struct Grid {
    /// For each row of the output, and for each column.
    taps: [Vec<ResizeTap>; 2],
    lane: Scalar,
    /// Of the input's axes.
    pitches: [i64; 4],
    /// Channels in a tile.
    block: usize,
}

pub fn build(f: &mut Builder, isa: &dyn Isa, kernel: &Kernel, anchor: &Anchor, resize: &Resize) {
    let (from, to) = (&anchor.operands[0].ty.shape, &anchor.result.shape);
    let taps = [0, 1].map(|axis| resize_taps(resize, axis, from[axis + 1], to[axis + 1]));
    let (lane, pitches) = (kernel.formula.accumulator_lane(), anchor.operands[0].strides());
    let grid = Grid { taps, lane, pitches, block: anchor.channels().min(VECTORS * isa.width()) };
    match resize.mode {
        ResizeMode::Nearest => nearest(f, isa, kernel, anchor, &grid),
        _ => bilinear(f, isa, kernel, anchor, &grid),
    }
}

fn nearest(f: &mut Builder, isa: &dyn Isa, kernel: &Kernel, anchor: &Anchor, grid: &Grid) {
    let (operand, [images, height, width, channels]) = (&anchor.operands[0], anchor.result.dims());
    let &Grid { taps: [ref rows, ref columns], lane, pitches, block } = grid;
    let (epilogue, input) = (Epilogue::new(f, isa, kernel, channels), f.input(&operand.view));
    let is_copy = *kernel.formula.step(kernel.root) == Step::Accumulator
        && kernel.output.element == operand.view.element
        && kernel.output.access.split(channels).is_some_and(|(_, pixel)| pixel.is_contiguous());
    f.share("row", images * height, |f, row| {
        let y = index(f, rows.iter().map(|tap| tap.nearest()), &(&row % height));
        let line =
            f.bind("line", input + (&row / height * Expr::index(pitches[0]) + y * Expr::index(pitches[1])));
        f.repeat("x", width, |f, x| {
            let column = index(f, columns.iter().map(|tap| tap.nearest()), &x);
            let (from, pixel) =
                (f.bind("from", line + column * Expr::index(pitches[2])), f.bind("pixel", &row * width + x));
            if is_copy {
                return f.copy(
                    &epilogue.output.pointer + epilogue.output.rows.offset(&pixel),
                    from,
                    channels,
                );
            }
            f.cover("c", channels, block, |f, channel| {
                let values = load(f, isa, &(from + &channel), block, lane);
                let tile =
                    Tile { rows: Span::one(pixel), channels: Span::covering(channel, block, channels) };
                epilogue.store(f, &tile, &values);
            });
        });
    });
}

/// Two input rows are widened once for all the output rows between them. Those are then blended as whole
/// lines, which fills the vectors however few the channels are.
fn bilinear(f: &mut Builder, isa: &dyn Isa, kernel: &Kernel, anchor: &Anchor, grid: &Grid) {
    let (operand, [images, height, width, channels]) = (&anchor.operands[0], anchor.result.dims());
    let &Grid { taps: [ref rows, ref columns], lane, pitches, block } = grid;
    let pixels =
        if block == channels && kernel.suits_rows(width * channels, isa.width()) { width } else { 1 };
    let (epilogue, input) = (Epilogue::new(f, isa, kernel, pixels * channels), f.input(&operand.view));
    let gaps: Vec<&[ResizeTap]> = rows.chunk_by(|a, b| (a.low, a.high) == (b.low, b.high)).collect();
    let mut starts = vec![0];
    gaps.iter().for_each(|gap| starts.push(starts[starts.len() - 1] + gap.len()));
    let blend = |f: &mut Builder, from: [Expr; 2], weights: &[Expr; 2], count: usize| -> Vec<Expr> {
        let weigh = |value, side: usize| combine(isa, Binary::Mul, value, weights[side].clone());
        let [low, high] = from.map(|from| load(f, isa, &from, count, lane));
        low.into_iter().zip(high).map(|(a, b)| combine(isa, Binary::Add, weigh(a, 0), weigh(b, 1))).collect()
    };
    f.share("gap", images * gaps.len(), |f, iteration| {
        let (image, gap) = (f.bind("n", &iteration / gaps.len()), f.bind("gap", &iteration % gaps.len()));
        let sources = ends(f, gaps.iter().map(|gap| &gap[0]), &gap, pitches[1]);
        let lines = [(); 2].map(|()| f.scratch("line", lane, width * block + isa.width()));
        let [first, end] = [gap.clone(), gap + 1].map(|gap| index(f, starts.iter().copied(), &gap));
        f.cover("c", channels, block, |f, channel| {
            let corner = f.bind("corner", input + (&image * Expr::index(pitches[0]) + &channel));
            f.repeat("x", width, |f, x| {
                let (sides, weights) =
                    (ends(f, columns.iter(), &x, pitches[2]), weights(f, isa, columns, lane, &x));
                for (line, source) in lines.iter().zip(&sources) {
                    let values =
                        blend(f, sides.clone().map(|side| &corner + (source + side)), &weights, block);
                    // Whole stores are quicker, and the next pixel overwrites what is too much.
                    let count = block.next_power_of_two().min(block.next_multiple_of(isa.width()));
                    store_vectors(f, isa, &(line + &x * block), count, &values);
                }
            });
            f.range("y", first, end, 1, |f, y| {
                let (weights, size) =
                    (weights(f, isa, rows, lane, &y), (pixels * block).min(VECTORS * isa.width()));
                f.repeat("x", width / pixels, |f, x| {
                    f.cover("i", pixels * block, size, |f, start| {
                        let values = blend(f, lines.map(|line| line + (&x * block + &start)), &weights, size);
                        let rows = Span::one(f.bind("row", (image * height + y) * (width / pixels) + x));
                        let channels = Span::covering(channel + start, size, pixels * channels);
                        epilogue.store(f, &Tile { rows, channels }, &values);
                    });
                });
            });
        });
    });
}

fn load(f: &mut Builder, isa: &dyn Isa, from: &Expr, count: usize, lane: Scalar) -> Vec<Expr> {
    let width = isa.width();
    (0..count).step_by(width).map(|first| isa.load(f, from + first, width.min(count - first), lane)).collect()
}

/// The offsets of the two inputs that `taps[at]` lies between.
fn ends<'a>(
    f: &mut Builder,
    taps: impl Iterator<Item = &'a ResizeTap> + Clone,
    at: &Expr,
    pitch: i64,
) -> [Expr; 2] {
    [index(f, taps.clone().map(|tap| tap.low), at), index(f, taps.map(|tap| tap.high), at)]
        .map(|index| index * Expr::index(pitch))
}

/// Their weights, in every lane.
fn weights(f: &mut Builder, isa: &dyn Isa, taps: &[ResizeTap], lane: Scalar, at: &Expr) -> [Expr; 2] {
    let weight = |part: i64, unit: i64| {
        if lane.is_float() { Number::float(part as f64 / unit as f64) } else { Number::Int(part) }
    };
    let both = taps
        .iter()
        .flat_map(|tap| [tap.unit - tap.fraction, tap.fraction].map(|part| weight(part, tap.unit)));
    let table = f.constant("weights", Tensor::from_numbers(TensorType::new(&[2 * taps.len()], lane), both));
    [0, 1].map(|side| f.bind("weight", isa.splat((&table + (at * 2 + side)).load())))
}

/// `indices[at]`.
fn index(f: &mut Builder, indices: impl Iterator<Item = usize>, at: &Expr) -> Expr {
    let indices: Vec<i64> = indices.map(|index| index as i64).collect();
    let table =
        f.constant("indices", Tensor::from_ints(TensorType::new(&[indices.len()], Scalar::I32), indices));
    f.bind("index", (table + at).load().convert(Type::Index))
}
