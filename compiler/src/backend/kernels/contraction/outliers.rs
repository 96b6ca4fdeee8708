//! Makes a saturating product of bytes exact, for any inputs.
//!
//! A pair of small inputs cannot saturate, and few activations are large. So the rare pairs that could are lowered in
//! the staged band, and what they lose is listed. Its products are added to the values from which the sums start.
//! Inputs that gather around the middle of their range are first moved down, by a distance taken from a sample.

use tosaka_ir::{Scalar, Tensor, TensorType};

use super::gemm::RowStarts;
use super::microkernel::Dots;
use super::staging::WORD;
use super::weights::Weights;
use crate::backend::code::{Binary, Builder, Compare, Expr, Type};
use crate::backend::kernels::common::step::combine;
use crate::backend::kernels::common::tile::Span;
use crate::backend::target::{Piece, SAFE_INPUT_PAIR, SaturatingProducts};

/// Where inputs are as likely to fall below zero as their pairs are to be too large, if the weights allow no more.
const LEAST_MEAN: i64 = 80;
/// Pairs of what falls below zero must be safe themselves.
const MOST_LOWERING: i64 = 128;
/// Inputs with a zero point this near the bottom of their range need no lowering.
const LOW_ZERO_POINT: i64 = 32;
const MOST_SAMPLES: usize = 64;
/// The instructions that search one vector of inputs, and those that each vector of sums gains.
const SEARCH_INSTRUCTIONS: usize = 14;
pub const START_INSTRUCTIONS: usize = 3;
const SETUP_CYCLES: f64 = 120.0;

/// What outliers typically add to products that take so many `cycles`, where so many inputs are searched.
pub fn extra_cycles(dots: &Dots, zero: i64, cycles: f64, searched: usize) -> f64 {
    let share = if zero > LOW_ZERO_POINT { 0.08 } else { 0.03 };
    let searching =
        (searched / dots.isa.lanes(Scalar::U8) * SEARCH_INSTRUCTIONS) as f64 * dots.product.timing.simple;
    share * cycles + searching + SETUP_CYCLES
}

pub struct Outliers<'a> {
    dots: &'a Dots<'a>,
    products: &'a dyn SaturatingProducts,
    bias: Expr,
    /// For each input of a row, and some of the next, the value up to which its pair of weights is safe in every channel.
    limits: Expr,
    /// The variable that counts the `words`.
    count: Expr,
    /// The places in the band of the vectors, and then of the words, that have lost something.
    vectors: Expr,
    words: Expr,
    /// At those places, what pairs were too large by.
    above: Expr,
    lowering: Option<Lowering>,
    /// Those of the band's rows, in one block of channels.
    starts: Expr,
    samples: usize,
}

struct Lowering {
    /// The variable that holds the band's distance.
    distance: Expr,
    /// What the band's mean is lowered to.
    mean: i64,
    /// The sum of each channel's weights.
    totals: Expr,
    /// As [`Outliers::above`], for how far inputs fell below zero.
    below: Expr,
}

impl<'a> Outliers<'a> {
    /// For bands of up to so many `rows`, in which `zero` stands for zero.
    pub fn new(
        f: &mut Builder,
        dots: &'a Dots,
        (rows, zero): (usize, i64),
        bias: Expr,
        weights: &Weights,
    ) -> Self {
        let lanes = dots.isa.lanes(Scalar::U8);
        let length = (rows * dots.run_length).next_multiple_of(lanes);
        let limit = |first: usize| {
            let pair = |channel| {
                (weights.get(channel, first).to_i64() + weights.get(channel, first + 1).to_i64()).abs()
            };
            let greatest = (0..weights.channels()).map(pair).fold(1, i64::max);
            [(i64::from(i16::MAX) / greatest).clamp(SAFE_INPUT_PAIR / 2, u8::MAX.into()); 2]
        };
        let limits: Vec<i64> = (0..weights.depth).step_by(2).flat_map(limit).collect();
        let (mean, ty) = (
            limits.iter().sum::<i64>() / limits.len() as i64 / 2,
            TensorType::new(&[limits.len() + lanes], Scalar::U8),
        );
        Self {
            dots,
            limits: f.constant(
                "limits",
                Tensor::from_ints(ty, limits.iter().copied().cycle().take(limits.len() + lanes)),
            ),
            products: dots.isa.saturating_products().expect("only such products have outliers"),
            bias,
            count: f.mutable("outliers", 0.into()),
            vectors: f.scratch("vectors", Scalar::I32, length / lanes),
            words: f.scratch("words", Scalar::I32, length / WORD),
            above: f.scratch("above", Scalar::U8, length),
            lowering: (zero > LOW_ZERO_POINT).then(|| Lowering {
                distance: f.mutable("distance", Expr::i32(0)),
                totals: f.constant("totals", weights.totals()),
                mean: mean.max(LEAST_MEAN),
                below: f.scratch("below", Scalar::U8, length),
            }),
            starts: f.scratch("starts", Scalar::I32, rows * dots.step_length() / WORD),
            samples: (length / lanes).clamp(WORD, MOST_SAMPLES),
        }
    }

    /// Sets the distance from samples that fall on different channels, and gives it in every byte.
    fn choose_distance(
        &self,
        f: &mut Builder,
        Lowering { distance, mean, .. }: &Lowering,
        band: &Expr,
        length: &Expr,
    ) -> Expr {
        let (total, stride) =
            (f.mutable("total", Expr::i32(0)), f.bind("stride", (length - 1) / self.samples));
        f.repeat("i", self.samples, |f, sample| {
            f.set(&total, &total + (band + sample * &stride).load().to(Scalar::I32));
        });
        let excess = f.bind("excess", total / Expr::i32(self.samples as i64) - Expr::i32(*mean));
        let raised = f.bind("excess", excess.max(Expr::i32(0)));
        f.set(distance, raised.min(Expr::i32(MOST_LOWERING)));
        f.bind("distances", self.dots.isa.splat(distance.to(Scalar::U8)))
    }

    /// The vector `at` a place in the band, lowered, then its pairs' excess, and how far it fell below zero.
    fn parts(
        &self,
        f: &mut Builder,
        [band, at]: [&Expr; 2],
        distances: Option<&Expr>,
    ) -> (Expr, Expr, Option<Expr>) {
        let Dots { isa, run_length, .. } = *self.dots;
        let [inputs, limits] = [band + at, &self.limits + at % run_length]
            .map(|pointer| isa.load(f, pointer, isa.lanes(Scalar::U8), Scalar::U8));
        let inputs = f.bind("x", inputs);
        let mut less =
            |a: &Expr, b: &Expr| f.bind("x", self.products.saturating_difference(a.clone(), b.clone()));
        let below = distances.map(|distances| less(distances, &inputs));
        let lowered = distances.map_or(inputs.clone(), |distances| less(&inputs, distances));
        (lowered.clone(), f.bind("above", self.products.pair_excess(lowered, limits)), below)
    }

    fn store_bytes(&self, f: &mut Builder, pointer: Expr, value: Expr) {
        self.dots.isa.store(f, Piece { pointer, count: self.dots.isa.lanes(Scalar::U8), value });
    }

    /// Between the starts of neighbouring rows.
    fn pitch(&self) -> usize {
        self.dots.step_length() / WORD
    }
}

/// Lists `place` if `is_clear` is 0, without a branch, which would seldom be predicted.
fn list(f: &mut Builder, (places, count): (&Expr, &Expr), place: &Expr, is_clear: Expr) {
    f.store(places + count, place.clone());
    f.set(count, count + (Expr::i32(1) - is_clear).convert(Type::Index));
}

impl RowStarts for Outliers<'_> {
    fn for_band(&self, f: &mut Builder, band: &Expr, rows: &Expr) {
        let (isa, length) = (self.dots.isa, f.bind("length", rows * self.dots.run_length));
        let lanes = isa.lanes(Scalar::U8);
        let distances = self.lowering.as_ref().map(|it| self.choose_distance(f, it, band, &length));
        // What the last vector has beyond the band must be no outlier.
        let harmless = distances.clone().unwrap_or_else(|| isa.splat(Expr::of(Scalar::U8, 0)));
        self.store_bytes(f, band + &length, harmless);

        let found = f.mutable("found", 0.into());
        f.range("i", 0, length, lanes, |f, at| {
            let (lowered, mut lost, below) = self.parts(f, [band, &at], distances.as_ref());
            if let Some((lowering, below)) = self.lowering.as_ref().zip(below) {
                self.store_bytes(f, band + &at, lowered);
                self.store_bytes(f, &lowering.below + &at, below.clone());
                lost = f.bind("lost", combine(isa, Binary::Or, lost, below));
            }
            list(f, (&self.vectors, &found), &at, self.products.is_clear(lost));
        });
        f.set(&self.count, 0.into());
        f.repeat("i", found, |f, index| {
            let at = f.bind("at", (&self.vectors + index).load().convert(Type::Index));
            let (inputs, above, _) = self.parts(f, [band, &at], None);
            self.store_bytes(f, band + &at, combine(isa, Binary::Sub, inputs, above.clone()));
            self.store_bytes(f, &self.above + &at, above);
            f.range("word", &at, &at + lanes, WORD, |f, word| {
                let losses = [&self.above].into_iter().chain(self.lowering.as_ref().map(|it| &it.below));
                let lost = losses.map(|lost| (lost + &word).load_unaligned(Scalar::I32));
                let lost = lost.reduce(|a, b| a.binary(Binary::Or, b)).expect("there is one");
                let is_clear = lost.compare(Compare::Equal, Expr::i32(0)).to(Scalar::I32);
                list(f, (&self.words, &self.count), &word, is_clear);
            });
        });
    }

    fn for_block(&self, f: &mut Builder, channels: &Span, weights: &Expr, rows: &Expr) {
        let Dots { isa, product, run_length, .. } = *self.dots;
        let (width, vectors) = (isa.width(), Vec::from_iter(channels.vectors(isa.width())));
        let store = |f: &mut Builder, pointer, value| isa.store(f, Piece { pointer, count: width, value });
        let start = |&(first, count): &(usize, usize)| {
            let mut load = |all: &Expr| isa.load(f, all + (&channels.start + first), count, Scalar::I32);
            let mut start = load(&self.bias);
            if let Some(Lowering { distance, totals, .. }) = &self.lowering {
                let lost = combine(isa, Binary::Mul, load(totals), isa.splat(distance.clone()));
                start = combine(isa, Binary::Add, start, lost);
            }
            f.bind("start", start)
        };
        let starts: Vec<Expr> = vectors.iter().map(start).collect();
        f.repeat("row", rows, |f, row| {
            for (&(first, _), start) in vectors.iter().zip(starts) {
                store(f, &self.starts + (&row * self.pitch() + first), start);
            }
        });
        f.repeat("i", &self.count, |f, index| {
            let at = f.bind("at", (&self.words + index).load().convert(Type::Index));
            let starts = f.bind("starts", &self.starts + &at / run_length * self.pitch());
            let weights = f.bind("w", weights + &at % run_length * self.pitch());
            let above = f.bind("x", isa.broadcast(product, &self.above + &at));
            let below = self.lowering.as_ref().map(|it| f.bind("x", isa.broadcast(product, &it.below + &at)));
            for &(first, _) in &vectors {
                let column = isa.load(f, &weights + first * WORD, width * WORD, product.weight);
                let start = isa.load(f, &starts + first, width, Scalar::I32);
                let (column, mut sum) = (f.bind("w", column), f.mutable("sum", start));
                isa.dot(f, product, &sum, above.clone(), column.clone());
                if let Some(below) = &below {
                    let gained = f.mutable("sum", isa.splat(Expr::i32(0)));
                    isa.dot(f, product, &gained, below.clone(), column);
                    sum = combine(isa, Binary::Sub, sum, gained);
                }
                store(f, &starts + first, sum);
            }
        });
    }

    fn of_tile(&self, f: &mut Builder, row: &Expr, _channels: &Span) -> Vec<Expr> {
        let (isa, first) = (self.dots.isa, f.bind("starts", &self.starts + row * self.pitch()));
        let offsets = (0..self.dots.tile.rows * self.pitch()).step_by(isa.width());
        offsets.map(|offset| isa.load(f, &first + offset, isa.width(), Scalar::I32)).collect()
    }
}
