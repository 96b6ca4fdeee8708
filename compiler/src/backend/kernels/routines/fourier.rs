//! The fast Fourier transform, along the rows and then along the columns.
//!
//! Each lane of a vector takes a line of its own, so every butterfly is a whole vector.

use std::f64::consts::PI;

use tosaka_ir::op::Fft;
use tosaka_ir::{Op, Scalar, Tensor, TensorType};

use crate::backend::code::{Binary, Builder, Expr, Type};
use crate::backend::kernels::Anchor;
use crate::backend::kernels::common::step::combine;
use crate::backend::target::{Isa, OneLane, Piece};

/// `count` lines of `length` elements. The first `kept` elements of each transform are stored.
struct Lines<'a> {
    count: usize,
    length: usize,
    kept: usize,
    /// The offsets of a line's element in the source and in the result.
    place: &'a dyn Fn(&Expr, &Expr) -> [Expr; 2],
}

/// Both `inputs` and `outputs` are a real part and an imaginary one, which the inputs may lack.
pub fn build(f: &mut Builder, isa: &dyn Isa, anchor: &Anchor, inputs: &[Expr], outputs: &[Expr]) {
    let ([batches, height, width], columns) = (anchor.operands[0].ty.dims(), anchor.channels());
    let sign = if anchor.op == Op::Fft2d(Fft { inverse: true }) { 1.0 } else { -1.0 };
    let in_row = |row: &Expr, column: &Expr| [width, columns].map(|pitch| row * pitch + column);
    let rows = Lines { count: batches * height, length: width, kept: columns, place: &in_row };
    transform(f, isa, &rows, sign, [inputs, outputs], height == 1);
    if height > 1 {
        let in_column = |line: &Expr, row: &Expr| {
            [(); 2].map(|()| (line / columns * height + row) * columns + line % columns)
        };
        let lines = Lines { count: batches * columns, length: height, kept: height, place: &in_column };
        transform(f, isa, &lines, sign, [outputs, outputs], false);
    }
}

fn transform(
    f: &mut Builder,
    isa: &dyn Isa,
    lines: &Lines,
    sign: f64,
    [from, to]: [&[Expr]; 2],
    is_shared: bool,
) {
    let (&Lines { count, length, kept, place }, element) = (lines, to[0].element());
    let isa = if count >= isa.width() { isa } else { &OneLane };
    let (lanes, bits) = (isa.width(), length.ilog2());
    let parts = ["real", "imaginary"].map(|name| f.scratch(name, element, length * lanes));
    let reversed =
        (0..length as u64).map(|index| index.reverse_bits().unbounded_shr(u64::BITS - bits) as i64);
    let order = f.constant("order", Tensor::from_ints(TensorType::new(&[length], Scalar::I32), reversed));
    let turns = (0..length.div_ceil(2)).flat_map(|index| {
        let (sin, cos) = libm::sincos(2.0 * sign * PI * index as f64 / length as f64);
        [cos, sin]
    });
    let turns = f.constant("turns", Tensor::from_floats(TensorType::new(&[length.max(2)], element), turns));

    let block = |f: &mut Builder, block: Expr| {
        let first = f.bind("first", block * lanes);
        // Spare lanes repeat the last line, which may be changed in place, so blocks cannot overlap.
        let line = |f: &mut Builder, lane: &Expr| f.bind("line", (&first + lane).min(count - 1));
        f.repeat("lane", lanes, |f, lane| {
            let line = line(f, &lane);
            f.repeat("i", length, |f, index| {
                let at = f.bind("at", (&order + &index).load().convert(Type::Index) * lanes + &lane);
                for (part, scratch) in parts.iter().enumerate() {
                    let value = from.get(part).map(|from| (from + &place(&line, &index)[0]).load());
                    f.store(scratch + &at, value.unwrap_or(Expr::of(element, 0)));
                }
            });
        });
        butterflies(f, isa, &parts, &turns, length);
        f.repeat("lane", lanes, |f, lane| {
            let line = line(f, &lane);
            f.repeat("i", kept, |f, index| {
                for (to, scratch) in to.iter().zip(&parts) {
                    f.store(to + &place(&line, &index)[1], (scratch + (&index * lanes + &lane)).load());
                }
            });
        });
    };
    let blocks = count.div_ceil(lanes);
    if is_shared { f.share("block", blocks, block) } else { f.repeat("block", blocks, block) }
}

/// Radix 2, in place, on elements in bit-reversed order.
fn butterflies(f: &mut Builder, isa: &dyn Isa, parts: &[Expr; 2], turns: &Expr, length: usize) {
    if length == 1 {
        return;
    }
    let (lanes, element, half) = (isa.width(), turns.element(), f.mutable("half", Expr::index(1)));
    f.repeat("stage", length.ilog2() as usize, |f, _| {
        let groups = f.bind("groups", Expr::from(length / 2) / &half);
        f.repeat("k", &half, |f, index| {
            let [cos, sin] =
                [0, 1].map(|part| f.bind("turn", isa.splat((turns + (&index * &groups * 2 + part)).load())));
            f.repeat("group", &groups, |f, group| {
                let even = f.bind("even", (group * &half * 2 + &index) * lanes);
                let odd = f.bind("odd", &even + &half * lanes);
                let [[a, b], [c, d]] = [&even, &odd].map(|at| {
                    parts.each_ref().map(|part| {
                        let loaded = isa.load(f, part + at, lanes, element);
                        f.bind("x", loaded)
                    })
                });
                let times = |x: &Expr, turn: &Expr| combine(isa, Binary::Mul, x.clone(), turn.clone());
                let real = f.bind("t", combine(isa, Binary::Sub, times(&c, &cos), times(&d, &sin)));
                let imaginary = f.bind("t", combine(isa, Binary::Add, times(&c, &sin), times(&d, &cos)));
                for (part, (x, turned)) in parts.iter().zip([(a, real), (b, imaginary)]) {
                    for (at, op) in [(&even, Binary::Add), (&odd, Binary::Sub)] {
                        let value = combine(isa, op, x.clone(), turned.clone());
                        isa.store(f, Piece { pointer: part + at, count: lanes, value });
                    }
                }
            });
        });
        f.set(&half, &half * 2);
    });
}
