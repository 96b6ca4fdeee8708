//! Functions of one value with few cases: a line, two lines as in a PReLU, or a table.

use std::collections::HashMap;

use tosaka_ir::{Scalar, Tensor, TensorType};

use super::Search;
use super::cases::{Cases, can_run, channel_row, holds};
use super::fit::{Interval, peak};
use crate::backend::code::Binary::{Add, And, Mul, Shr};
use crate::backend::code::range::Range;
use crate::backend::formula::{Formula, Id, Step};

/// The difference of two bytes has 511.
const MOST_CASES: i128 = 512;
/// Bounds the time that fitting a line to each channel takes.
const MOST_CHANNELS: usize = 2048;
/// Leaves 11 bits for a line's results, before they are clamped.
const SHIFT: i64 = 20;

/// For each step that depends on just one value with few cases, the earliest such value.
pub fn sources(formula: &Formula, root: Id) -> HashMap<Id, Id> {
    let mut sources = HashMap::new();
    for id in formula.needed(root) {
        let varying = formula.step(id).operands().into_iter().filter(|&id| !is_known(formula, id));
        let mut inherited = varying.map(|operand| sources.get(&operand).copied());
        let first = inherited.next().flatten();
        let source = first.filter(|_| can_run(formula, id) && inherited.all(|other| other == first));
        let has_few_cases = formula.lane(id) == Scalar::I32 && formula.range(id).count() <= MOST_CASES;
        sources.extend(source.or(has_few_cases.then_some(id)).map(|source| (id, source)));
    }
    sources
}

fn is_known(formula: &Formula, id: Id) -> bool {
    matches!(formula.step(id), Step::Constant(_) | Step::Load(_)) && can_run(formula, id)
}

impl Search<'_> {
    /// `(x * multiplier + addend) >> SHIFT`. A choice between two such picks the constants instead.
    pub(super) fn by_lines(&mut self, id: Id) -> Option<Id> {
        let (source, channels) = self.source_of(id)?;
        let limits = Some(self.formula.range(id)).filter(|limits| limits.magnitude() <= MOST_CASES)?;
        let choice = match *self.formula.step(id) {
            Step::Choose(how, [a, b, ..]) => Some((how, [a, b])),
            _ => None,
        };
        let mut sides = vec![Vec::new(); 1 + usize::from(choice.is_some())];
        for channel in 0..channels {
            let mut cases = Cases::all(self.formula, &[source], channel);
            let compared = choice.map(|(how, operands)| (how, operands.map(|id| cases.values(id))));
            let mut points = [Vec::new(), Vec::new()];
            for (case, (x, result)) in cases.values(source).into_iter().zip(cases.values(id)).enumerate() {
                let fails = compared.as_ref().is_some_and(|(how, [a, b])| !holds(*how, a[case], b[case]));
                points[usize::from(fails)].push((i64::from(x), Interval::giving(result, SHIFT, limits, 31)));
            }
            for (lines, points) in sides.iter_mut().zip(&points) {
                lines.push(fit_line(points)?);
            }
        }

        let choice = choice.map(|(how, operands)| (how, operands.map(|id| self.shortest(id))));
        let shortest = self.shortest(source);
        let ((x, offset), formula) = (self.formula.split_offset(shortest), &mut *self.formula);
        let mut column = |entry: &dyn Fn(&[i64; 2]) -> i64| {
            let of_side = |lines: &Vec<[i64; 2]>| {
                formula.per_channel(Scalar::I32, lines.iter().map(|line| Scalar::I32.wrap(entry(line))))
            };
            let ids: Vec<Id> = sides.iter().map(of_side).collect();
            choice.map_or(ids[0], |(how, compared)| formula.choose(how, compared, ids[0], ids[1]))
        };
        let multiplier = column(&|[multiplier, _]| *multiplier);
        let addend = column(&|[multiplier, addend]| addend + multiplier * offset);
        let product = formula.binary(Mul, x, multiplier);
        let sum = formula.binary(Add, product, addend);
        let shifted = formula.with(Shr, sum, SHIFT);
        let found = formula.clamp(shifted, limits);
        self.if_cheaper(found, id, &[source])
    }

    pub(super) fn by_table(&mut self, id: Id) -> Option<Id> {
        let (source, _) = self.source_of(id).filter(|&(_, channels)| channels == 1)?;
        let (domain, limits) = (self.formula.range(source), self.formula.range(id));
        let results = Cases::all(self.formula, &[source], 0).values(id);
        let result = |x: i128| i64::from(results[(x.clamp(domain.low, domain.high) - domain.low) as usize]);
        let table = |element, entries: Vec<i64>| {
            Tensor::from_ints(TensorType::new(&[entries.len()], element), entries)
        };
        let x = self.shortest(source);
        let found = if domain.fits(Scalar::I8) && limits.fits(Scalar::I8) {
            let entries = table(Scalar::I8, (-128..128).map(result).collect());
            self.formula.push(Step::ByteTable(entries, x), Scalar::I32, limits)
        } else {
            // Equal entries at either end become one. The low bits of what is left tell its cases apart.
            let low = (domain.low..domain.high).find(|&x| result(x) != result(x + 1)).unwrap_or(domain.high);
            let high = (low + 1..=domain.high).rfind(|&x| result(x) != result(x - 1)).unwrap_or(low);
            let size = ((high - low + 1) as u64).next_power_of_two() as i128;
            let entries = (0..size).map(|bits| result(low + (bits - low).rem_euclid(size))).collect();
            let clamped = self.formula.clamp(x, Range::new(low, high));
            let index = self.formula.with(And, clamped, size as i64 - 1);
            self.formula.lookup(table(Scalar::I32, entries), index)
        };
        self.if_cheaper(found, id, &[source])
    }

    /// The value that `id` is a function of, and over how many channels that function varies.
    fn source_of(&self, id: Id) -> Option<(Id, usize)> {
        let source = self.sources.get(&id).copied().filter(|&source| source != id)?;
        let between = self.formula.needed_after(id, &[source]).into_iter();
        let mut lengths = between.filter_map(|id| match self.formula.step(id) {
            Step::Load(view) => channel_row(view).map(|row| row.count()),
            _ => None,
        });
        let channels = lengths.next().unwrap_or(1);
        (channels <= MOST_CHANNELS && lengths.all(|other| other == channels)).then_some((source, channels))
    }
}

/// A multiplier and an addend that take each point into its interval.
fn fit_line(points: &[(i64, Interval)]) -> Option<[i64; 2]> {
    let addends = |multiplier| Interval::of_addends(points.iter().map(|&(x, sums)| (x * multiplier, sums)));
    let multiplier = peak(0, 1 << (SHIFT + 8), |multiplier| addends(multiplier).width());
    Some([multiplier, addends(multiplier).middle()?])
}
