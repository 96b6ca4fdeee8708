//! A rescale to 8 bits with no 64-bit product, no shift by lanes and no fused multiply-add:
//! `(x * whole + bits(float(x) * fraction + rounder)) >> shift`.
//!
//! The slope's leading bits are multiplied exactly, as integers, so a float has to carry only the rest. Adding the
//! rounder leaves that product in the float's low bits. Both terms only ever rise, so the formula is equal to the
//! rescale if they agree on both sides of each step.

use tosaka_ir::{Number, Scalar};

use super::staircase::Staircase;
use crate::backend::code::Binary::{Add, Mul, Shr};
use crate::backend::code::Compare::Greater;
use crate::backend::code::range::Range;
use crate::backend::formula::{Formula, Id};

/// What the rounder's last bit is worth: 2^-100. So small a float has bits that leave room for the other term.
const UNIT: f32 = f32::from_bits(27 << 23);
/// The bits of `1.5 * 2^23 * UNIT`.
const ROUNDER: i64 = 50 << 23 | 1 << 22;
/// An addend up to this size is part of the rounder, and costs no instruction.
const MOST_IN_ROUNDER: i64 = 1 << 21;
const GREATEST_SHIFT: i64 = 21;
/// How many neighbouring origins are tried. Each has its products rounded at other places.
const ORIGINS: usize = 512;

/// One channel's constants.
#[derive(Clone, Copy, Default)]
struct Line {
    moved_by: i64,
    whole: i64,
    fraction: f32,
    /// The bits of a float.
    rounder: i64,
    addend: i64,
    /// A further addend for negative inputs, for double rounding.
    nudge: i64,
}

/// A step, and what must be added to it before it is clamped to the `results`.
pub(super) fn rescale(
    formula: &mut Formula,
    x: Id,
    channels: &[Staircase],
    results: Range,
) -> Option<(Id, i64)> {
    let middle = ((results.low + results.high) / 2) as i64;
    let room = |channel: &Staircase| {
        let reach = channel.inputs.magnitude() as f64 * channel.slope + (middle.abs() + 2) as f64;
        ((i64::from(i32::MAX) - 2 * ROUNDER) as f64 / reach).log2() as i64
    };
    let shift = Some(channels.iter().map(room).fold(GREATEST_SHIFT, i64::min)).filter(|&shift| shift > 0)?;
    let offset = middle - (ROUNDER >> shift);
    let fit = |channel| Fit { channel, middle, shift, offset }.solve();
    let lines: Vec<Line> = channels.iter().map(fit).collect::<Option<_>>()?;

    let mut integers = |entry: fn(&Line) -> i64| {
        formula.per_channel_numbers(Scalar::I32, lines.iter().map(|line| Number::Int(entry(line))))
    };
    let [moves, wholes] = [integers(|line| line.moved_by), integers(|line| line.whole)];
    let [addends, nudges] = [integers(|line| line.addend), integers(|line| line.nudge)];
    let mut floats = |entry: fn(&Line) -> f32| {
        formula.per_channel_numbers(Scalar::F32, lines.iter().map(|line| Number::float(entry(line).into())))
    };
    let [fractions, rounders] = [floats(|line| line.fraction), floats(Line::rounder)];

    let moved = formula.binary(Add, x, moves);
    let input = formula.convert(moved, Scalar::F32);
    let rest = formula.binary(Mul, input, fractions);
    let rounded = formula.binary(Add, rest, rounders);
    let (leading, bits) = (formula.binary(Mul, moved, wholes), formula.reinterpret(rounded));
    let mut sum = formula.binary(Add, leading, bits);
    sum = formula.binary(Add, sum, addends);
    if lines.iter().any(|line| line.nudge != 0) {
        let zero = formula.constant(Scalar::I32, Number::Int(0));
        let nudge = formula.choose(Greater, [moves, moved], nudges, zero);
        sum = formula.binary(Add, sum, nudge);
    }
    Some((formula.with(Shr, sum, shift), offset))
}

impl Line {
    fn rounder(&self) -> f32 {
        f32::from_bits(self.rounder as u32)
    }

    /// Before the shift. A negative float, whose bits would fall as it rises, gives more than 32 bits hold.
    fn sum(&self, x: i64) -> i64 {
        let moved = x + self.moved_by;
        let rounded = moved as f32 * self.fraction + self.rounder();
        let bits = if rounded > 0.0 { rounded.to_bits().into() } else { -1 << 62 };
        moved * self.whole + bits + self.addend + if x < 0 { self.nudge } else { 0 }
    }
}

struct Fit<'a> {
    channel: &'a Staircase,
    /// The result near which products are smallest, and so most precise.
    middle: i64,
    shift: i64,
    /// What the rescale's results are above the formula's.
    offset: i64,
}

impl Fit<'_> {
    fn solve(&self) -> Option<Line> {
        let Staircase { slope, inputs, signed, .. } = *self.channel;
        if let Some(level) = self.channel.only_result() {
            let line = Line { rounder: (level - self.offset) << self.shift, ..Line::default() };
            return self.is_proved(&line).then_some(line);
        }
        let scaled = Some(slope * (self.shift as f64).exp2()).filter(|scaled| (0.0..1e9).contains(scaled))?;
        let nearest = scaled.fract() as f32 * UNIT;
        let fractions = [nearest, nearest.next_up(), nearest.next_down()]
            .map(|fraction| if fraction.is_normal() { fraction } else { 0.0 });
        let line = |origin: i64, step: usize| Line {
            moved_by: step as i64 - origin,
            whole: scaled as i64,
            fraction: fractions[step % fractions.len()],
            rounder: ROUNDER,
            ..Line::default()
        };
        // The inputs of a channel that training left dead lie far from the middle result's, and need an addend.
        let origins = [(self.middle as f64 / slope) as i64, ((inputs.low + inputs.high) / 2) as i64];
        let origins = origins.into_iter().filter(|&origin| i32::try_from(origin).is_ok());
        let mut lines = origins.flat_map(|origin| (0..ORIGINS).map(move |step| line(origin, step)));
        lines.find_map(|line| self.with_addends(line, signed).filter(|line| self.is_proved(line)))
    }

    /// `line`, raised so that every edge is on its side of its step.
    fn with_addends(&self, line: Line, signed: bool) -> Option<Line> {
        let mut bounds = [[i64::MIN, i64::MAX]; 2];
        for edge in &self.channel.edges {
            let [least, most] = &mut bounds[usize::from(signed && edge.x < 0)];
            let reaching = ((edge.level - self.offset) << self.shift) - line.sum(edge.x);
            if edge.reaches {
                *least = reaching.max(*least)
            } else {
                *most = (reaching - 1).min(*most)
            }
            if least > most {
                return None;
            }
        }
        let [[least, most], [negative_least, negative_most]] = bounds;
        let addend = (1 << (self.shift - 1)).clamp(negative_least, negative_most).clamp(least, most);
        let nudge = addend.clamp(negative_least, negative_most) - addend;
        Some(match addend.abs() <= MOST_IN_ROUNDER {
            true => Line { rounder: ROUNDER + addend, nudge, ..line },
            false => Line { addend, nudge, ..line },
        })
    }

    fn is_proved(&self, line: &Line) -> bool {
        let fits = |value: i64| i32::try_from(value).is_ok();
        let [low, high] = [self.channel.inputs.low, self.channel.inputs.high].map(|end| end as i64);
        let result = |x: i64| (line.sum(x) >> self.shift) + self.offset;
        // The formula rises on each side of zero, so it overflows nowhere if not at the ends of those.
        let [before, after] = [-1, 0].map(|x: i64| x.clamp(low, high));
        [line.moved_by, line.addend, line.nudge].into_iter().all(fits)
            && line.rounder().is_normal()
            && [low, before, after, high].into_iter().all(|x| fits(x + line.moved_by) && fits(line.sum(x)))
            && result(before) <= result(after)
            && self.channel.agrees_with(result)
    }
}
