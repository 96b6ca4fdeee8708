//! Sums that are found in vectors of 32-bit lanes, for a formula that takes one element at a time, in up to 64 bits.

use tosaka_ir::{Number, Scalar};

use super::microkernel::{Dots, Factors, TileJob};
use super::sums::start_sums;
use super::weight_code::WeightCode;
use crate::backend::code::{Builder, Expr};
use crate::backend::kernels::common::tile::{Span, Tile, even_span};
use crate::backend::target::Piece;

/// So many products of 16 bits by weights of up to this magnitude cannot overflow 32.
const SAFE_TERMS: usize = 256;
pub const GREATEST_SAFE_WEIGHT: i64 = 255;

/// Weights of [`WeightCode::Words`] take a pass for each of their bytes.
pub fn compute(f: &mut Builder, dots: &Dots, TileJob { tile, factors, initial, epilogue }: TileJob) {
    let passes = match factors.code {
        WeightCode::Words => {
            vec![(WeightCode::Byte { is_high: false }, 1), (WeightCode::Byte { is_high: true }, 256)]
        }
        code => vec![(code, 1)],
    };
    let pass = |(code, factor)| (totals(f, dots, tile, &Factors { code, ..*factors }), factor);
    let passes: Vec<(Expr, i64)> = passes.into_iter().map(pass).collect();
    let (row_length, lane) =
        (tile.channels.count.next_multiple_of(dots.isa.width()), epilogue.accumulator_lane());
    f.repeat("p", tile.rows.count, |f, row| {
        f.repeat("c", tile.channels.count, |f, index| {
            let (channel, at) = (f.bind("c", &tile.channels.start + &index), &row * row_length + index);
            let term = |(totals, factor): &(Expr, i64)| match factor {
                1 => (totals + &at).load().to(lane),
                _ => (totals + &at).load().to(lane) * Expr::of(lane, *factor),
            };
            let terms = passes.iter().map(term).chain(initial.map(|initial| (initial + &channel).load()));
            let sum = f.bind("sum", terms.reduce(|sum, term| sum + term).expect("there is a pass"));
            let element = Tile { rows: Span::one(&tile.rows.start + &row), channels: Span::one(channel) };
            epilogue.store(f, &element, &[sum]);
        });
    });
}

/// An array of the tile's sums. If they could outgrow 32 bits, they move to totals of 64 every so often.
fn totals(f: &mut Builder, dots: &Dots, tile: &Tile, factors: &Factors) -> Expr {
    let Dots { isa, product, .. } = *dots;
    let (sums, width) = (start_sums(f, isa, product, tile, None), isa.width());
    let lanes = f.array("lanes", product.accumulator, sums.len() * width);
    let spill = |f: &mut Builder| {
        for (index, sum) in sums.iter().enumerate() {
            isa.store(f, Piece { pointer: &lanes + index * width, count: width, value: sum.clone() });
        }
    };
    if product.accumulator.is_float() || dots.steps() * product.depth <= SAFE_TERMS {
        dots.accumulate(f, &sums, factors);
        spill(f);
        return lanes;
    }
    let totals = f.array("totals", Scalar::I64, sums.len() * width);
    f.fill(totals.clone(), Number::Int(0), sums.len() * width);
    let add_steps = |f: &mut Builder, run: &Expr, first: Expr, count: usize| {
        dots.steps_of_run(f, &sums, factors, run, first, count);
        spill(f);
        sums.iter().for_each(|sum| f.set(sum, isa.splat(Expr::i32(0))));
        f.repeat("i", sums.len() * width, |f, i| {
            f.store(&totals + &i, (&totals + &i).load() + (&lanes + &i).load().to(Scalar::I64));
        });
    };
    let steps = dots.run_steps();
    let stretch = even_span(steps, SAFE_TERMS / product.depth);
    f.repeat("run", dots.runs.count(), |f, run| {
        let whole = steps / stretch * stretch;
        f.range("part", 0, whole, stretch, |f, first| add_steps(f, &run, first, stretch));
        if whole < steps {
            add_steps(f, &run, whole.into(), steps - whole);
        }
    });
    totals
}
