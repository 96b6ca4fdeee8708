//! Parts of tensors: some indices of each axis, in every combination.

use std::ops::Range;
use std::rc::Rc;

use num_integer::gcd;
use tosaka_ir::Shape;

/// The most indices that are listed one by one.
pub(super) const MOST_LISTED: usize = 1 << 16;

/// Evenly spaced indices. The step of a single one is 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Run {
    pub first: usize,
    pub step: usize,
    pub count: usize,
}

impl Run {
    pub fn new(first: usize, step: usize, count: usize) -> Self {
        Self { first, step: if count == 1 { 1 } else { step }, count }
    }

    /// `step` divides the distance, and may be 0 if that is.
    pub fn between(first: usize, last: usize, step: usize) -> Self {
        Self::new(first, step, (last - first) / step.max(1) + 1)
    }

    pub fn last(self) -> usize {
        self.first + (self.count - 1) * self.step
    }

    /// The step, or 0 if any would do.
    pub fn spacing(self) -> usize {
        if self.count == 1 { 0 } else { self.step }
    }
}

/// At least one index, rising. Only those that are no run are a list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Indices {
    Run(Run),
    List(Rc<[usize]>),
}

impl Indices {
    pub fn range(range: Range<usize>) -> Self {
        Self::Run(Run::new(range.start, 1, range.len()))
    }

    /// The indices in order and without repeats, unless there are none.
    pub fn of(indices: impl IntoIterator<Item = usize>) -> Option<Self> {
        let mut indices = Vec::from_iter(indices);
        indices.sort_unstable();
        indices.dedup();
        let list = Self::List((!indices.is_empty()).then_some(indices)?.into());
        Some(if list.hull().count == list.count() { Self::Run(list.hull()) } else { list })
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Run(run) => run.count,
            Self::List(list) => list.len(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.count()).map(|position| self.get(position))
    }

    /// The shortest run that has them all.
    pub fn hull(&self) -> Run {
        match self {
            Self::Run(run) => *run,
            Self::List(list) => {
                let step = list.iter().fold(0, |step, index| gcd(step, index - list[0]));
                Run::between(list[0], list[list.len() - 1], step)
            }
        }
    }

    /// How many are less than `bound`.
    pub fn below(&self, bound: usize) -> usize {
        match self {
            Self::Run(run) => bound.saturating_sub(run.first).div_ceil(run.step).min(run.count),
            Self::List(list) => list.partition_point(|&index| index < bound),
        }
    }

    /// The indices at these `positions`.
    pub fn at(&self, positions: &Self) -> Option<Self> {
        match (self, positions) {
            (Self::Run(own), Self::Run(at)) => {
                Some(Self::Run(Run::new(self.get(at.first), own.step * at.step, at.count)))
            }
            _ => Self::of(positions.iter().map(|position| self.get(position))),
        }
    }

    /// Their positions among `others`, if they are all there.
    pub fn among(&self, others: &Self) -> Option<Self> {
        let position =
            |index| Some(others.below(index)).filter(|&at| at < others.count() && others.get(at) == index);
        match (self, others) {
            (Self::Run(own), Self::Run(other)) => {
                let (first, last) = (position(own.first)?, position(own.last())?);
                (own.spacing() % other.step == 0)
                    .then(|| Self::Run(Run::between(first, last, own.step / other.step)))
            }
            _ => Self::of(self.iter().map(position).collect::<Option<Vec<_>>>()?),
        }
    }

    /// Those in `range`, counted from its start, unless there are none.
    pub fn inside(&self, range: Range<usize>) -> Option<Self> {
        let positions =
            Some(self.below(range.start)..self.below(range.end)).filter(|kept| !kept.is_empty())?;
        self.at(&Self::range(positions))?.among(&Self::range(range))
    }

    /// The same elements, once an axis of this extent is reversed.
    pub fn mirrored(&self, extent: usize) -> Self {
        match self {
            Self::Run(run) => Self::Run(Run { first: extent - 1 - run.last(), ..*run }),
            Self::List(list) => Self::List(list.iter().rev().map(|index| extent - 1 - index).collect()),
        }
    }

    /// All of both. Unless gaps are to be kept, two runs give a run.
    fn union(&self, other: &Self, keeps_gaps: bool) -> Self {
        let has_list = matches!((self, other), (Self::List(_), _) | (_, Self::List(_)));
        let is_listed =
            (keeps_gaps || has_list) && self != other && self.count() + other.count() <= MOST_LISTED;
        is_listed.then(|| Self::of(self.iter().chain(other.iter()))).flatten().unwrap_or_else(|| {
            let [a, b] = [self.hull(), other.hull()];
            let step = gcd(gcd(a.spacing(), b.spacing()), a.first.abs_diff(b.first));
            Self::Run(Run::between(a.first.min(b.first), a.last().max(b.last()), step))
        })
    }

    fn get(&self, position: usize) -> usize {
        match self {
            Self::Run(run) => run.first + position * run.step,
            Self::List(list) => list[position],
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Region {
    pub axes: Vec<Indices>,
}

impl Region {
    pub fn whole(shape: &[usize]) -> Self {
        Self { axes: shape.iter().map(|&extent| Indices::range(0..extent)).collect() }
    }

    pub fn shape(&self) -> Shape {
        self.axes.iter().map(Indices::count).collect()
    }

    pub fn is_whole(&self, shape: &[usize]) -> bool {
        self.axes.iter().map(Indices::count).eq(shape.iter().copied())
    }

    pub fn with(mut self, axis: usize, indices: Indices) -> Self {
        self.axes[axis] = indices;
        self
    }

    /// Where it lies in the part `outer`, if it does.
    pub fn among(&self, outer: &Self) -> Option<Self> {
        let axes = self.axes.iter().zip(&outer.axes).map(|(own, outer)| own.among(outer));
        Some(Self { axes: axes.collect::<Option<_>>()? })
    }

    /// A region that has both. Channels keep their gaps, since weights can leave out any of them.
    pub fn union(&self, other: &Self) -> Self {
        let both = self.axes.iter().zip(&other.axes).enumerate();
        Self { axes: both.map(|(axis, (a, b))| a.union(b, axis + 1 == self.axes.len())).collect() }
    }
}
