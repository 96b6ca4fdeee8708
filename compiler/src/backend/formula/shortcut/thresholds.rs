//! A rescale to 8 bits, as a line in floats that is proved equal to its [`Staircase`].

use tosaka_ir::{Number, Scalar};

use super::staircase::{Edge, Staircase};
use super::{Search, split_lines};
use crate::backend::code::Binary::Add;
use crate::backend::code::Compare::Greater;
use crate::backend::code::range::Range;
use crate::backend::formula::rescale::Scaling;
use crate::backend::formula::{Formula, Id, Step};

/// Floats from here to twice this are evenly spaced, and span every 8-bit result.
const EVEN_FLOATS: i64 = 256;
const HALF_SPACING: f64 = 1.0 / 65536.0;

/// How `trunc(x * high + (x * low + addend))` keeps its last sum from being rounded up to an integer.
#[derive(Clone, Copy, PartialEq)]
enum Truncation {
    /// The sum is rounded toward zero. A negative input negates the addend.
    TowardZero,
    /// The input is moved so that results fall among the [`EVEN_FLOATS`], where rounding to the nearest
    /// shifts every step by the same amount, which the addend takes back.
    Moved,
}

/// One channel's constants.
struct Line {
    high: f32,
    low: f32,
    /// For inputs that are not negative, and for those that are.
    addends: [f32; 2],
    moved_by: i64,
}

/// What all channels have in common.
#[derive(Clone, Copy)]
struct Problem {
    truncation: Truncation,
    /// Before the zero point is added.
    results: Range,
    /// Whether negative inputs have an addend of their own.
    two_sides: bool,
}

impl Search<'_> {
    pub(super) fn by_thresholds(&mut self, id: Id) -> Option<Id> {
        // A high product and a rounding shift are shorter still.
        if self.target.rounding_shift().is_some() {
            return None;
        }
        let limits = Some(self.formula.range(id)).filter(|limits| (2..=256).contains(&limits.count()))?;
        let scaled = if let Step::Clamp(scaled, _) = *self.formula.step(id) { scaled } else { id };
        let Scaling { value, scales, offset, signed } = self.formula.scalings.get(&scaled)?.clone();
        let results = Range::new(limits.low - i128::from(offset), limits.high - i128::from(offset));
        if results.magnitude() > 1 << 16 {
            // The proof assumes that every integer near a result is exact as a float.
            return None;
        }
        let inputs = self.formula.range(value);
        // A channel that training left dead has a tiny scale, whose steps lie far beyond its own sums.
        let ranges = self.formula.channel_ranges(value, scales.len());
        let staircase = |(&scale, inputs)| Staircase::new(scale, inputs, results, signed);
        let channels: Vec<Staircase> = scales.iter().zip(ranges).map(staircase).collect::<Option<_>>()?;
        if !self.target.fuses_multiply_add() {
            let x = self.shortest(value);
            let (result, below) = split_lines::rescale(self.formula, x, &channels, results)?;
            let found = self.formula.clamp_sum(result, offset + below, limits);
            // The plain steps have a product of 64 bits, which takes such a target longer than they count.
            return self.formula.long_scaling(scaled).map(|_| found);
        }

        let truncations = [Truncation::TowardZero, Truncation::Moved].into_iter();
        let truncations = truncations
            .filter(|&truncation| truncation == Truncation::Moved || self.target.rounds_toward_zero());
        let (problem, lines) = truncations
            .flat_map(|truncation| [(truncation, false), (truncation, true)])
            .find_map(|(truncation, precise)| {
            let two_sides =
                if truncation == Truncation::Moved { signed } else { results.low < 0 && inputs.low < 0 };
            let problem = Problem { truncation, results, two_sides };
            let lines: Option<Vec<Line>> =
                channels.iter().map(|channel| problem.solve(channel, precise)).collect();
            Some((problem, lines?))
        })?;
        let x = self.shortest(value);
        let result = problem.steps(self.formula, x, &lines);
        let found = self.formula.clamp_sum(result, offset - problem.base(), limits);
        self.if_cheaper(found, id, &[value])
    }
}

impl Problem {
    /// What the float formula's results are above the rescale's.
    fn base(&self) -> i64 {
        if self.truncation == Truncation::Moved { EVEN_FLOATS - self.results.low as i64 } else { 0 }
    }

    /// Only a `precise` line has a low part.
    fn solve(&self, channel: &Staircase, precise: bool) -> Option<Line> {
        let (slope, base) = (channel.slope, self.base());
        if slope * channel.inputs.magnitude() as f64 > f64::from(1 << 29) {
            return None;
        }
        if let Some(line) = self.level_line(channel) {
            return Some(line);
        }
        let nearest = slope as f32;
        let high = if precise && f64::from(nearest) > slope { nearest.next_down() } else { nearest };
        let low = if precise { (slope - f64::from(high)) as f32 } else { 0.0 };
        let mut line = Line { high, low, addends: [0.0; 2], moved_by: 0 };
        let mut ideal = 0.5;
        if self.truncation == Truncation::Moved {
            line.moved_by = ((base as f64 + 0.5) / slope).round() as i64;
            ideal += base as f64 - line.moved_by as f64 * slope;
            if channel.inputs.high + i128::from(line.moved_by) > i32::MAX.into() || line.moved_by < 0 {
                return None;
            }
        }

        let (slope, two_sides) = (f64::from(line.high) + f64::from(line.low), self.two_sides);
        let mut bounds = [[ideal - 0.5, ideal + 0.5]; 2];
        for &Edge { x, level, reaches } in &channel.edges {
            let (negative, product) = (two_sides && x < 0, (x + line.moved_by) as f64 * slope);
            let (side, is_least, bound) = match self.truncation {
                Truncation::Moved => {
                    (negative.into(), reaches, (level + base) as f64 - HALF_SPACING - product)
                }
                Truncation::TowardZero if level > 0 && !negative => (0, reaches, level as f64 - product),
                Truncation::TowardZero if level <= 0 && negative => {
                    (0, !reaches, (1 - level) as f64 + product)
                }
                Truncation::TowardZero => continue,
            };
            let [least, most] = &mut bounds[side];
            if is_least { *least = least.max(bound) } else { *most = most.min(bound) }
        }
        let [first, second] = bounds.map(|[least, most]| ((least + most) / 2.0) as f32);
        [first, first.next_up(), first.next_down()].into_iter().find_map(|first| {
            let second = match self.truncation {
                _ if !two_sides => first,
                Truncation::TowardZero => -first,
                Truncation::Moved => second,
            };
            let line = Line { addends: [first, second], ..line };
            (self.is_proved(&line, channel) && (self.truncation == Truncation::Moved || first > 0.0))
                .then_some(line)
        })
    }

    /// For a channel whose inputs all give one result.
    fn level_line(&self, channel: &Staircase) -> Option<Line> {
        let result = channel.only_result()?;
        let addend = (result + self.base()) as f32;
        let negates = self.truncation == Truncation::TowardZero && self.two_sides && channel.inputs.low < 0;
        let line = Line { high: 0.0, low: 0.0, addends: [addend; 2], moved_by: 0 };
        (!negates || result == 0).then_some(line)
    }

    fn is_proved(&self, line: &Line, channel: &Staircase) -> bool {
        let base = self.base();
        let result = |x: i64| {
            let input = (x + line.moved_by) as f32;
            let rest = input.mul_add(line.low, line.addends[usize::from(x < 0)]);
            let nearest = input.mul_add(line.high, rest);
            let whole = nearest as i64;
            if self.truncation == Truncation::Moved || whole as f32 != nearest {
                return whole - base;
            }
            // In `f64` the product is exact, and so is the greater term's distance from an integer this near.
            let (product, rest) = (f64::from(input) * f64::from(line.high), f64::from(rest));
            let (greater, lesser) =
                if product.abs() > rest.abs() { (product, rest) } else { (rest, product) };
            let excess = greater - whole as f64 + lesser;
            whole - if excess * (whole as f64) < 0.0 { whole.signum() } else { 0 }
        };
        // The formula rises on each side of zero, and must not fall between them.
        result(-1) <= result(0) && channel.agrees_with(result)
    }

    fn steps(&self, formula: &mut Formula, value: Id, lines: &[Line]) -> Id {
        let moves = formula.per_channel(Scalar::I32, lines.iter().map(|line| line.moved_by));
        let mut column = |entry: fn(&Line) -> f32| {
            formula
                .per_channel_numbers(Scalar::F32, lines.iter().map(|line| Number::float(entry(line).into())))
        };
        let [high, low] = [column(|line| line.high), column(|line| line.low)];
        let [mut addend, negative] = [column(|line| line.addends[0]), column(|line| line.addends[1])];
        let moved = formula.binary(Add, value, moves);
        let input = formula.convert(moved, Scalar::F32);
        if self.two_sides && self.truncation == Truncation::Moved {
            addend = formula.choose(Greater, [moves, moved], negative, addend);
        } else if self.two_sides {
            addend = formula.with_sign(addend, value);
        }
        if lines.iter().any(|line| line.low != 0.0) {
            addend = formula.multiply_add([input, low, addend], false);
        }
        let sum = formula.multiply_add([input, high, addend], self.truncation == Truncation::TowardZero);
        formula.push(Step::Convert(sum), Scalar::I32, Range::new(-1 << 30, 1 << 30))
    }
}
