//! Seeded random and extreme inputs, for a comparison without samples.

use fastrand::Rng;
use tosaka_ir::{self as ir, Number, Scalar};

use super::indices::{has_loop, index_count};
use super::pair::{Operand, Pair};
use crate::program::signature::storage_type;
use crate::{Program, Result, Tensor};

/// Floats take these in turn. The last is past the bends of the usual activations, and overflows no `exp`.
const FLOAT_RANGES: [(f64, f64); 4] = [(-1.0, 1.0), (0.0, 1.0), (-1.0, 1.0), (-8.0, 8.0)];
/// Wide integers without a scale are flags, counts and divisors as often as sums, so they take these in turn.
const WIDE_RANGES: [(i64, i64); 5] = [(0, 1), (1, 100), (-128, 127), (-32768, 32767), (i64::MIN, i64::MAX)];
/// An integer may count the iterations of a loop.
const RANGE_WITH_LOOPS: (i64, i64) = (0, 16);
/// The odd ones of the first runs, so that a small count still has random inputs.
const EXTREMES: [Pattern; 5] =
    [Pattern::Zero, Pattern::Least, Pattern::Greatest, Pattern::Ends, Pattern::Beyond];

pub(super) struct Generator<'a> {
    inputs: Vec<(&'a Operand, Domain)>,
    seed: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Pattern {
    Random,
    Zero,
    Least,
    Greatest,
    /// Each element is the least or the greatest.
    Ends,
    /// Likewise, but indices are just out of range.
    Beyond,
}

/// The values that an input may take.
#[derive(Clone, Copy)]
enum Domain {
    /// Those that this type holds exactly.
    Floats(Scalar),
    Integers(i64, i64),
    WideIntegers(i64, i64),
    /// From 0 to below the first number, in a type that holds up to the second.
    Indices(i64, i64),
}

impl<'a> Generator<'a> {
    pub fn new(programs: [&Program; 2], pairs: &'a [Pair], seed: u64) -> Self {
        let input = |pair: &'a Pair| (&pair.0[pair.stored_side()], Domain::of(programs, pair));
        Self { inputs: pairs.iter().map(input).collect(), seed }
    }

    pub fn name(run: usize) -> String {
        let pattern = match Pattern::of(run) {
            Pattern::Random => "random",
            Pattern::Zero => "zeros",
            Pattern::Least => "the least values",
            Pattern::Greatest => "the greatest values",
            Pattern::Ends | Pattern::Beyond => "mixed extremes",
        };
        format!("generated input {run} ({pattern})")
    }

    /// It depends on the seed and the run alone, so any run can be made again.
    pub fn sample(&self, run: usize) -> Result<Vec<Tensor>> {
        let mut random =
            Rng::with_seed(Rng::with_seed(self.seed).u64(..) ^ Rng::with_seed(run as u64).fork().u64(..));
        let tensor = |&(operand, domain): &(&Operand, Domain)| {
            // This fails, where collecting would abort, if the input is too large.
            let ty = Tensor::zeros(&storage_type(&operand.ty))?.ty().clone();
            let numbers =
                operand.steps().take(operand.ty.count()).map(|(_, zero)| domain.draw(&mut random, run, zero));
            let numbers = numbers.map(|number| match number {
                Number::Int(integer) => Number::of(operand.ty.element, integer),
                float => float,
            });
            Tensor::from_bytes(ty, ir::Tensor::from_numbers(operand.ty.clone(), numbers).to_bytes())
        };
        self.inputs.iter().map(tensor).collect()
    }
}

impl Pattern {
    fn of(run: usize) -> Self {
        EXTREMES.get(run / 2).copied().filter(|_| run % 2 == 1).unwrap_or(Self::Random)
    }
}

impl Domain {
    fn of(programs: [&Program; 2], pair: &Pair) -> Self {
        let (own, other) = (&pair.0[pair.stored_side()], &pair.0[1 - pair.stored_side()]);
        let counts = (0..2).filter_map(|side| index_count(&programs[side].ir.graph, pair.0[side].value));
        let count = counts.min().filter(|_| own.quantization.is_none()).map(|count| count.max(1) as i64);
        if own.ty.element.is_float() {
            let narrowest = std::cmp::min_by_key(own.ty.element, other.ty.element, |scalar| scalar.bits());
            return count.map_or(Self::Floats(narrowest), |count| Self::Indices(count, i64::MAX));
        }
        let (least, greatest) = shared_range(own, other);
        match count {
            Some(count) => Self::Indices(count, greatest),
            None if own.is_real() => Self::Integers(least, greatest),
            None if own.ty.element.bits() <= 16 => Self::Integers(least, greatest),
            None if programs.iter().any(|program| has_loop(&program.ir.graph)) => {
                Self::Integers(RANGE_WITH_LOOPS.0, RANGE_WITH_LOOPS.1.min(greatest))
            }
            None => Self::WideIntegers(least, greatest),
        }
    }

    fn draw(self, random: &mut Rng, run: usize, zero_point: i64) -> Number {
        let pattern = Pattern::of(run);
        let (least, greatest) = match (self, pattern) {
            (Self::Floats(scalar), _) => {
                let choice = if pattern == Pattern::Random { run } else { FLOAT_RANGES.len() - 1 };
                let (low, high) = FLOAT_RANGES[choice % FLOAT_RANGES.len()];
                let value = extreme(random, pattern, [low, 0.0, high])
                    .unwrap_or_else(|| low + (high - low) * random.f64());
                return Number::float(scalar.round(value));
            }
            (Self::Indices(count, greatest), Pattern::Beyond) => (0, count.min(greatest)),
            (Self::Indices(count, greatest), _) => (0, (count - 1).min(greatest)),
            (Self::WideIntegers(least, greatest), Pattern::Random) => {
                let (low, high) = WIDE_RANGES[run % WIDE_RANGES.len()];
                (low.max(least), high.min(greatest))
            }
            (Self::Integers(least, greatest) | Self::WideIntegers(least, greatest), _) => (least, greatest),
        };
        let marks = [least, zero_point.clamp(least, greatest), greatest];
        Number::Int(extreme(random, pattern, marks).unwrap_or_else(|| random.i64(least..=greatest)))
    }
}

fn extreme<T>(random: &mut Rng, pattern: Pattern, [least, zero, greatest]: [T; 3]) -> Option<T> {
    match pattern {
        Pattern::Random => None,
        Pattern::Zero => Some(zero),
        Pattern::Least => Some(least),
        Pattern::Greatest => Some(greatest),
        Pattern::Ends | Pattern::Beyond => Some(if random.bool() { least } else { greatest }),
    }
}

/// The stored values of `own` that `other` can hold too, or all of them if there are none.
fn shared_range(own: &Operand, other: &Operand) -> (i64, i64) {
    let ends = |operand: &Operand| [operand.ty.element.min_int(), operand.ty.element.max_int()];
    let [least, greatest] = ends(own);
    let is_per_axis =
        |operand: &Operand| operand.quantization.as_ref().is_some_and(|it| it.scales.len() != 1);
    if other.ty.element.is_float() || is_per_axis(own) || is_per_axis(other) {
        return (least, greatest);
    }
    let [(scale, zero), (other_scale, other_zero)] =
        [own, other].map(|it| it.steps().next().unwrap_or((1.0, 0)));
    let [low, high] = ends(other)
        .map(|end| ((end as f64 - other_zero as f64) * other_scale / scale + zero as f64).round() as i64);
    Some((low.max(least), high.min(greatest))).filter(|(low, high)| low <= high).unwrap_or((least, greatest))
}
